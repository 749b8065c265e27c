//! An open device, and the one place where its errors are collected.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use futures_util::future::{join, join_all};

use super::adapter::{self, AdapterId, AdapterInfo};
use super::buffer::Buffers;
use super::encoder::Encoder;
use super::mapping::until_cancelled;
use super::pipelines::Pipelines;
use super::queue::Queue;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

/// The largest binding that is asked for. Indices into one must fit an `i32` with room to spare.
const LARGEST_BINDING: u64 = 1 << 30;

pub struct Device {
    pub info: AdapterInfo,
    #[cfg(bindings)]
    pub(super) instance: wgpu::Instance,
    pub(super) raw: wgpu::Device,
    pub buffers: Rc<Buffers>,
    pub pipelines: Rc<Pipelines>,
    pub queue: Queue,
    /// Why the device can no longer be trusted.
    fault: Arc<OnceLock<String>>,
}

impl Device {
    /// With `default_limits`, it keeps to what every WebGPU adapter offers.
    pub async fn open(id: AdapterId, default_limits: bool) -> Result<Self> {
        let (_instance, adapter, info) = adapter::request(id).await?;
        let (mut limits, mut features) = (wgpu::Limits::default(), wgpu::Features::empty());
        if !default_limits {
            let offered = adapter.limits();
            limits.max_buffer_size = offered.max_buffer_size.min(LARGEST_BINDING);
            limits.max_storage_buffer_binding_size =
                offered.max_storage_buffer_binding_size.min(limits.max_buffer_size);
            features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        }
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("gpublur"),
            required_features: features,
            required_limits: limits.or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::NoGpu(format!("{} would not open: {error}", info.name)))?;

        let fault = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| format!("the device was lost. {message}").trim_end().to_owned());
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| describe(&error));
        }));

        let buffers = Rc::new(Buffers::new(&device, &queue));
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
            fault,
        })
    }

    /// Destroys the device, as a driver's reset would.
    pub fn destroy(&self) {
        self.raw.destroy();
    }

    /// The most bytes in one storage binding.
    pub fn largest_binding(&self) -> usize {
        self.raw.limits().max_storage_buffer_binding_size as usize
    }

    /// Runs `work` to its end on the GPU, and fails if any command in it was refused. A refused
    /// command leaves the old contents in its output, so no result counts until this has returned.
    pub async fn guard<T>(
        &self,
        progress: Progress<'_>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.check_fault()?;
        // Listed innermost first, which is the order in which they must be popped or dropped.
        let mut scopes = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::OutOfMemory,
            wgpu::ErrorFilter::Internal,
        ]
        .map(|filter| self.raw.push_error_scope(filter));
        scopes.reverse();
        let result = work.await;
        self.queue.flush();
        if matches!(result, Err(Error::Cancelled)) {
            return result;
        }
        // Both answers come in one trip.
        let errors = join_all(scopes.map(wgpu::ErrorScopeGuard::pop));
        let (errors, finished) =
            join(until_cancelled(errors, progress), self.queue.finish(progress)).await;
        let errors = errors?;
        if let Some(error) = errors.iter().flatten().next() {
            self.fault.get_or_init(|| describe(error));
        }
        self.check_fault().and(finished).and(result)
    }

    pub fn check_fault(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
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
