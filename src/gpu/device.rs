//! An open device, and the one place where its errors are collected.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use futures_util::future::{join, join_all};
use web_time::Instant;

use super::adapter::{self, AdapterId, AdapterInfo};
use super::buffer::{Buffer, ORDINARY_BYTES, STORAGE, ScratchBuffers, Tally};
use super::mapping::Mapping;
use super::pipelines::Pipelines;
use super::program::Program;
use crate::base::error::{Error, Result};
use crate::plan::{Forced, Method};

/// The largest binding that is asked for. Indices into one must fit an `i32` with room to spare.
const LARGEST_BINDING: u64 = 1 << 30;

/// The time aimed for between two waits, each of which is a chance to report and to cancel.
pub const SECONDS_PER_WAIT: f64 = 0.1;

pub struct Gpu {
    pub info: AdapterInfo,
    #[cfg(target_arch = "wasm32")]
    pub(super) instance: wgpu::Instance,
    #[cfg(target_arch = "wasm32")]
    pub(super) canvas: std::cell::OnceCell<Result<super::browser::Canvas>>,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub forced: Cell<Forced>,
    pub(super) pipelines: Pipelines,
    pub(super) tally: Tally,
    pub(super) scratch: RefCell<ScratchBuffers>,
    /// What is bound where a shader uses nothing: one buffer to read, and two to write.
    pub(super) unused: [Buffer; 3],
    /// The latest program, whose tables and spectra serve again if the job is the same.
    pub(super) program: RefCell<Option<Rc<Program>>>,
    /// Whether each method that was tried on this device gave the right answer.
    pub(super) checked: RefCell<HashMap<Method, bool>>,
    /// The cost that may be in flight before the next wait; it follows the device's speed.
    pub(super) stride: Cell<f64>,
    /// The cost submitted since the last wait, and when the first of it was.
    pub(super) in_flight: Cell<f64>,
    pub(super) busy_since: Cell<Instant>,
    fence: Buffer,
    /// Why the device can no longer be trusted.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub async fn open(id: AdapterId, forced: Forced) -> Result<Self> {
        let (_instance, adapter, info) = adapter::request(id).await?;
        let (mut limits, mut features) = (wgpu::Limits::default(), wgpu::Features::empty());
        if !forced.default_limits {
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

        let tally = Tally::default();
        let small = |label, usage| Buffer::new(&device, &tally.working, label, 16, usage);
        Ok(Self {
            info,
            #[cfg(target_arch = "wasm32")]
            instance: _instance,
            #[cfg(target_arch = "wasm32")]
            canvas: std::cell::OnceCell::new(),
            forced: Cell::new(forced),
            pipelines: Pipelines::new(&device),
            scratch: RefCell::default(),
            unused: [(); 3].map(|()| small("unused", STORAGE)),
            program: RefCell::default(),
            checked: RefCell::default(),
            stride: Cell::default(),
            in_flight: Cell::default(),
            busy_since: Cell::new(Instant::now()),
            fence: small("fence", wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST),
            fault,
            tally,
            device,
            queue,
        })
    }

    /// Bytes held for inputs and outputs, and for everything else.
    pub fn memory(&self) -> [u64; 2] {
        [self.tally.content.get(), self.tally.working.get()]
    }

    /// Destroys the device, as a driver's reset would.
    pub fn destroy(&self) {
        self.device.destroy();
    }

    /// The most floats in a buffer: ordinarily, and at the very most.
    pub(super) fn buffer_cells(&self) -> [usize; 2] {
        let largest = self.device.limits().max_storage_buffer_binding_size as usize / 4;
        let ordinary = self.forced.get().tile_cells.unwrap_or(ORDINARY_BYTES / 4);
        [ordinary.min(largest), largest]
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("gpublur") })
    }

    /// Runs `work` to its end on the GPU, and fails if any command in it was refused. A refused
    /// command leaves the old contents in its output, so no result counts until this has returned.
    pub(super) async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.check_fault()?;
        // Listed innermost first, which is the order in which they must be popped or dropped.
        let mut scopes = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::OutOfMemory,
            wgpu::ErrorFilter::Internal,
        ]
        .map(|filter| self.device.push_error_scope(filter));
        scopes.reverse();
        let result = work.await;
        // Both answers come in one trip.
        let finished =
            async { if self.in_flight.get() > 0.0 { self.wait().await } else { Ok(()) } };
        let (errors, finished) =
            join(join_all(scopes.map(wgpu::ErrorScopeGuard::pop)), finished).await;
        if let Some(error) = errors.iter().flatten().next() {
            self.fault.get_or_init(|| describe(error));
        }
        self.check_fault().and(finished).and(result)
    }

    pub(super) fn check_fault(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
    }

    /// Waits for all submitted work. Unlike the queue's own signal, a mapping fails on a lost device.
    pub(super) async fn wait(&self) -> Result<()> {
        // A mapping waits only for work on its own buffer, so the queue is given some.
        let mut encoder = self.encoder();
        encoder.clear_buffer(&self.fence, 0, None);
        self.queue.submit([encoder.finish()]);
        Mapping::new(&self.fence, 4).read(&self.device, drop).await?;
        // A short job's time is mostly the trip, so it can only show that the device is quicker.
        let seconds = self.busy_since.get().elapsed().as_secs_f64().max(1e-3);
        let stride = self.in_flight.take() * SECONDS_PER_WAIT / seconds;
        if stride > self.stride.get() || stride > 0.0 && seconds > SECONDS_PER_WAIT {
            self.stride.set(stride);
        }
        Ok(())
    }
}

impl Drop for Gpu {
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
