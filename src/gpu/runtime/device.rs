//! An open device, and the one place where its errors are collected.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use futures_util::future::{join, join_all};

use super::adapter::{self, AdapterId, AdapterInfo};
use super::buffer::Buffers;
use super::encoder::Encoder;
use super::mapping::until_cancelled;
use super::memory_budget::MemoryBudget;
use super::pipelines::Pipelines;
use super::queue::Queue;
use super::scopes::Scopes;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::gpu::shader::Shader;

/// The largest binding that is asked for. Indices into a binding must fit an `i32` with a margin.
const LARGEST_BINDING: u64 = 1 << 30;

pub struct Device {
    pub info: AdapterInfo,
    #[cfg(bindings)]
    pub(super) instance: wgpu::Instance,
    pub(super) raw: wgpu::Device,
    pub buffers: Rc<Buffers>,
    pub pipelines: Rc<Pipelines>,
    pub queue: Queue,
    failure: Arc<OnceLock<Failure>>,
    /// Whether a caller has the device too. An error outside our own scopes may then be theirs.
    #[cfg(bindings)]
    is_shared: Arc<AtomicBool>,
}

/// Why a device can no longer be trusted.
enum Failure {
    Loss(String),
    /// A command was refused. Not all browsers report a lack of memory as such.
    Refusal(String),
}

impl Device {
    /// With `default_limits`, the device keeps to what every WebGPU adapter offers.
    pub async fn open(
        id: AdapterId,
        default_limits: bool,
        memory_budget: MemoryBudget,
    ) -> Result<Self> {
        let (_instance, adapter, info) = adapter::request(id).await?;
        let (mut limits, mut features) = (wgpu::Limits::default(), wgpu::Features::empty());
        if !default_limits {
            let offered = adapter.limits();
            limits.max_buffer_size = offered.max_buffer_size.min(LARGEST_BINDING);
            limits.max_storage_buffer_binding_size =
                offered.max_storage_buffer_binding_size.min(limits.max_buffer_size);
            features =
                adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SHADER_F64);
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("gpublur"),
            required_features: features,
            required_limits: limits.or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        #[cfg(target_arch = "wasm32")]
        let request =
            super::browser::with_buffer_limits_only(|| adapter.request_device(&descriptor));
        #[cfg(not(target_arch = "wasm32"))]
        let request = adapter.request_device(&descriptor);
        let (device, queue) = request.await.map_err(|error| {
            Error::NoGpu(format!("{} would not open: {}", info.name, reason(&error.to_string())))
        })?;

        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| Failure::Loss(format!("the device was lost. {message}")));
        });
        let is_shared = Arc::new(AtomicBool::new(false));
        let is_ignored = is_shared.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            if !is_ignored.load(Ordering::Relaxed) {
                on_error.get_or_init(|| Failure::Refusal(describe(&error)));
            }
        }));

        let buffers = Rc::new(Buffers::new(&device, &queue, memory_budget));
        let pipelines = Rc::new(Pipelines::new(&device));
        let encoder = Encoder::new(&device, &queue, buffers.clone(), pipelines.clone());
        Ok(Self {
            queue: Queue::new(&device, queue, encoder, buffers.clone(), info.software),
            info,
            #[cfg(bindings)]
            instance: _instance,
            raw: device,
            buffers,
            pipelines,
            failure,
            #[cfg(bindings)]
            is_shared,
        })
    }

    /// Destroys the device, as a driver's reset would.
    pub fn destroy(&self) {
        self.raw.destroy();
    }

    #[cfg(bindings)]
    pub fn as_webgpu(&self) -> wasm_bindgen::JsValue {
        self.raw.as_webgpu().cloned().into()
    }

    #[cfg(bindings)]
    pub fn share(&self) {
        self.is_shared.store(true, Ordering::Relaxed);
    }

    pub fn has_float64(&self) -> bool {
        self.raw.features().contains(wgpu::Features::SHADER_F64)
    }

    /// The most bytes in one storage binding.
    pub fn largest_binding(&self) -> usize {
        self.raw.limits().max_storage_buffer_binding_size as usize
    }

    /// Compiles shaders side by side, and tells for each whether the driver took it. If the wait is
    /// cancelled, they go on compiling.
    pub async fn compile(&self, shaders: &[Shader], progress: Progress<'_>) -> Result<Vec<bool>> {
        let compiled = join_all(shaders.iter().map(|&shader| self.pipelines.start(shader)));
        let pipelines = until_cancelled(&self.queue.raw, compiled, progress).await?;
        self.check_failure().map(|()| pipelines.iter().map(Option::is_some).collect())
    }

    /// Runs `work` to its end on the GPU, and fails if any command in it was refused. A refused
    /// command leaves the old contents in its output, so no result counts until this has returned.
    pub async fn guard<T>(
        &self,
        progress: Progress<'_>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.check_failure()?;
        let scopes = Scopes::push(&self.raw);
        let result = work.await;
        self.queue.flush();
        if !matches!(result, Err(Error::Cancelled)) {
            self.collect_errors(scopes, progress, self.queue.finish(progress)).await?;
        }
        result
    }

    /// Like [`Device::guard`], for work that ends by asking for its output. `receive` waits for that, while
    /// the answer about refusals is on its way too.
    pub async fn guard_until<T, Output>(
        &self,
        progress: Progress<'_>,
        work: impl Future<Output = Result<T>>,
        receive: impl AsyncFnOnce(T) -> Result<Output>,
    ) -> Result<Output> {
        self.check_failure()?;
        let scopes = Scopes::push(&self.raw);
        let asked = work.await;
        self.queue.flush();
        match asked {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            _ => self.collect_errors(scopes, progress, async { receive(asked?).await }).await,
        }
    }

    async fn collect_errors<T>(
        &self,
        scopes: Scopes,
        progress: Progress<'_>,
        end: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        // Both answers come in one round trip.
        let error = until_cancelled(&self.queue.raw, scopes.pop(), progress);
        let (error, finished) = join(error, end).await;
        if let Some(error) = error? {
            self.failure.get_or_init(|| Failure::Refusal(describe(&error)));
        }
        self.check_failure().and(finished)
    }

    pub fn check_failure(&self) -> Result<()> {
        match self.failure.get() {
            Some(Failure::Loss(why) | Failure::Refusal(why)) => {
                Err(Error::Gpu(why.trim_end().into()))
            }
            None => Ok(()),
        }
    }

    /// The memory budget for another try, if the device may have failed for lack of memory.
    pub fn smaller_budget(&self) -> Option<MemoryBudget> {
        let is_refusal = matches!(self.failure.get(), Some(Failure::Refusal(_)));
        self.buffers.smaller_budget().filter(|_| is_refusal)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.destroy();
    }
}

fn describe(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "it ran out of memory.".into(),
        other => other.to_string(),
    }
}

/// The message alone. In a browser, wgpu gives a thrown error as `JsValue(message and stack)`.
fn reason(error: &str) -> &str {
    let line = error.lines().next().unwrap_or_default();
    line.split_once("JsValue(").map_or(line, |(_, message)| message.trim_end_matches(')'))
}
