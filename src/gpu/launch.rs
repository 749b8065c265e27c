//! Dispatches, and submitting them in portions that a slow GPU finishes before its watchdog bites.

use std::rc::Rc;

use web_time::Instant;

use super::buffer::Buffer;
use super::device::Gpu;
use super::shader::Shader;
use crate::base::error::Result;
use crate::base::progress::Progress;

/// Binding 0 is a shader's uniform, and the rest are storage buffers.
pub const BINDINGS: u32 = 7;
pub const FIRST_WRITABLE: u32 = 5;
/// Twin: `GROUPS_PER_ROW` in `shaders/dispatch.wgsl`.
const GROUPS_PER_ROW: u32 = 32_768;
/// The most cost in one submission: as much as copying 300 million floats. A phone's GPU, at
/// 10 GB/s, takes a quarter of a second over it, and Windows resets a GPU after two.
pub const SUBMISSION_COST: f64 = 3e8;

/// A shader with all that it runs on.
pub struct Launch {
    pub shader: Shader,
    /// The shader's `Params`, after its `Groups`.
    pub params: Vec<u8>,
    pub buffers: Vec<(u32, Rc<Buffer>)>,
    pub groups: usize,
    pub cost: f64,
}

/// A launch, or a part of a costly one, ready to be recorded any number of times.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    groups: u32,
    pub cost: f64,
    _buffers: Vec<Rc<Buffer>>,
}

impl Launch {
    pub fn record(self, gpu: &Gpu) -> Vec<Dispatch> {
        let portion = self.groups.div_ceil((self.cost / SUBMISSION_COST) as usize + 1);
        let dispatch = |first: usize| {
            let end = self.groups.min(first + portion);
            let mut bytes = bytemuck::cast_slice(&[first as u32, end as u32, 0, 0]).to_vec();
            bytes.extend(&self.params);
            let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
            let uniform = Rc::new(gpu.buffer("params", bytes.len(), usage));
            gpu.queue.write_buffer(&uniform, 0, &bytes);

            let entry = |binding: u32| {
                let buffer = match self.buffers.iter().find(|(number, _)| *number == binding) {
                    Some((_, buffer)) => buffer,
                    None if binding == 0 => &uniform,
                    None => &gpu.unused[(binding + 1).saturating_sub(FIRST_WRITABLE) as usize],
                };
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            };
            let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("launch"),
                layout: &gpu.pipelines.bindings,
                entries: &(0..BINDINGS).map(entry).collect::<Vec<_>>(),
            });
            Dispatch {
                pipeline: gpu.pipelines.get(self.shader),
                bindings,
                groups: (end - first) as u32,
                cost: self.cost * (end - first) as f64 / self.groups as f64,
                _buffers: self
                    .buffers
                    .iter()
                    .map(|(_, buffer)| buffer.clone())
                    .chain([uniform])
                    .collect(),
            }
        };
        (0..self.groups).step_by(portion).map(dispatch).collect()
    }
}

/// Dispatches in order. One may stand in it many times, for a stencil's steps.
#[derive(Default)]
pub struct Sequence {
    runs: Vec<Rc<Vec<Dispatch>>>,
}

impl Sequence {
    pub fn push(&mut self, run: Rc<Vec<Dispatch>>) {
        self.runs.push(run);
    }

    pub fn launch(&mut self, gpu: &Gpu, launches: impl IntoIterator<Item = Launch>) {
        self.push(Rc::new(launches.into_iter().flat_map(|launch| launch.record(gpu)).collect()));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Dispatch> + Clone {
        self.runs.iter().flat_map(|run| run.iter())
    }

    pub fn cost(&self) -> f64 {
        self.iter().map(|dispatch| dispatch.cost).sum()
    }
}

/// Records dispatches as one compute pass.
pub fn encode<'a>(
    encoder: &mut wgpu::CommandEncoder,
    dispatches: impl Iterator<Item = &'a Dispatch>,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
) {
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some("gpublur"),
        timestamp_writes,
    });
    for dispatch in dispatches {
        pass.set_pipeline(&dispatch.pipeline);
        pass.set_bind_group(0, &dispatch.bindings, &[]);
        pass.dispatch_workgroups(
            dispatch.groups.min(GROUPS_PER_ROW),
            dispatch.groups.div_ceil(GROUPS_PER_ROW),
            1,
        );
    }
}

impl Gpu {
    pub(super) fn submit<'a>(&self, dispatches: impl Iterator<Item = &'a Dispatch>) {
        let mut encoder = self.encoder();
        encode(&mut encoder, dispatches, None);
        self.queue.submit([encoder.finish()]);
    }

    /// Submits a sequence, and waits whenever much of it is in flight. The last of it may still be
    /// running on return.
    pub(super) async fn run(&self, sequence: &Sequence, progress: Progress<'_>) -> Result<()> {
        let (total, mut done) = (sequence.cost(), 0.0);
        let mut dispatches = sequence.iter().peekable();
        while dispatches.peek().is_some() {
            if self.in_flight.get() == 0.0 {
                self.busy_since.set(Instant::now());
            }
            let mut cost = 0.0;
            self.submit(std::iter::from_fn(|| {
                let next = dispatches
                    .next_if(|next| cost == 0.0 || cost + next.cost <= SUBMISSION_COST)?;
                cost += next.cost;
                Some(next)
            }));
            done += cost;
            self.in_flight.set(self.in_flight.get() + cost);
            if self.in_flight.get() >= self.stride.get() {
                self.wait().await?;
            }
            progress.report(done / total).await?;
        }
        Ok(())
    }
}
