//! Turns the commands of one submission into WebGPU's.

use std::collections::HashMap;
use std::num::NonZero;
use std::rc::Rc;

use super::buffer::{Buffer, Buffers, STORAGE, Scratch};
use super::pipelines::Pipelines;
use super::recording::{Command, Dispatch, Launch, Slot};

const GROUPS_PER_ROW: u32 = 32_768;
/// WebGPU's default alignment of a uniform in its buffer.
const UNIFORM_ALIGNMENT: usize = 256;

/// Tells dispatches apart. A stencil's steps repeat the same dispatches, which are bound only once.
type Key = (*const Launch, usize, usize);

fn key(Dispatch { launch, groups }: &Dispatch) -> Key {
    (Rc::as_ptr(launch), groups.start, groups.end)
}

pub struct Encoder {
    device: wgpu::Device,
    queue: wgpu::Queue,
    buffers: Rc<Buffers>,
    pipelines: Rc<Pipelines>,
    /// Placeholders, bound where a shader uses nothing: one buffer to read, and one for each
    /// output.
    unused: [Rc<Buffer>; 3],
}

impl Encoder {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        buffers: Rc<Buffers>,
        pipelines: Rc<Pipelines>,
    ) -> Self {
        let unused = [(); 3].map(|()| buffers.working("unused", 16, STORAGE));
        Self { device: device.clone(), queue: queue.clone(), buffers, pipelines, unused }
    }

    /// The result must be submitted before the next call, which overwrites its uniforms. With
    /// `timestamps`, the commands must all be dispatches, so that they make one pass.
    pub fn encode(
        &self,
        commands: &[Command],
        mut timestamps: Option<wgpu::ComputePassTimestampWrites>,
    ) -> wgpu::CommandEncoder {
        let label = Some("gpublur");
        let mut encoder =
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let bound = self.bind_all(commands);
        for run in commands.chunk_by(|a, b| a.as_dispatch().and(b.as_dispatch()).is_some()) {
            match &run[0] {
                Command::Clear(buffer) => encoder.clear_buffer(buffer, 0, None),
                Command::Copy(from, to) => {
                    encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size().min(to.size()))
                }
                Command::Dispatch(_) => {
                    let descriptor =
                        wgpu::ComputePassDescriptor { label, timestamp_writes: timestamps.take() };
                    let mut pass = encoder.begin_compute_pass(&descriptor);
                    for dispatch in run.iter().filter_map(Command::as_dispatch) {
                        let ((pipeline, bindings, offset), groups) =
                            (&bound[&key(dispatch)], dispatch.groups.len() as u32);
                        pass.set_pipeline(pipeline);
                        pass.set_bind_group(0, bindings, &[*offset]);
                        pass.dispatch_workgroups(
                            groups.min(GROUPS_PER_ROW),
                            groups.div_ceil(GROUPS_PER_ROW),
                            1,
                        );
                    }
                }
            }
        }
        encoder
    }

    /// Writes all uniforms into one buffer, and binds each distinct dispatch. Those with the same buffers, such as
    /// a network's ops, share a bind group and differ in their uniform's offset, since a browser is slow to make one.
    fn bind_all(
        &self,
        commands: &[Command],
    ) -> HashMap<Key, (wgpu::ComputePipeline, wgpu::BindGroup, u32)> {
        let (mut bytes, mut places) = (Vec::new(), HashMap::new());
        for dispatch in commands.iter().filter_map(Command::as_dispatch) {
            places.entry(key(dispatch)).or_insert_with(|| {
                let (offset, uniform) = (bytes.len(), dispatch.uniform());
                bytes.extend(&uniform);
                bytes.resize(bytes.len().next_multiple_of(UNIFORM_ALIGNMENT), 0);
                (&*dispatch.launch, offset as u32, uniform.len().next_multiple_of(16) as u64)
            });
        }
        if bytes.is_empty() {
            return HashMap::new();
        }
        let buffer = &self.buffers.scratch(Scratch::Params, bytes.len());
        self.queue.write_buffer(buffer, 0, &bytes);
        let mut groups = HashMap::new();
        let bind = |(key, (launch, offset, size)): (Key, (&Launch, u32, u64))| {
            let storage = Slot::ALL.map(|slot| self.storage(launch, slot));
            let uniform = wgpu::BufferBinding { buffer, offset: 0, size: NonZero::new(size) };
            let group = groups.entry((storage.map(Rc::as_ptr), size));
            let group = group.or_insert_with(|| self.bind(storage, uniform)).clone();
            (key, (self.pipelines.get(launch.shader), group, offset))
        };
        places.into_iter().map(bind).collect()
    }

    fn storage<'a>(&'a self, launch: &'a Launch, slot: Slot) -> &'a Rc<Buffer> {
        match (launch.buffers.iter().find(|(used, _)| *used == slot), slot) {
            (Some((_, buffer)), _) => buffer,
            (None, Slot::Output) => &self.unused[1],
            (None, Slot::SecondOutput) => &self.unused[2],
            (None, _) => &self.unused[0],
        }
    }

    fn bind(&self, storage: [&Rc<Buffer>; 6], uniform: wgpu::BufferBinding) -> wgpu::BindGroup {
        let mut entries = vec![wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::Buffer(uniform),
        }];
        entries.extend(Slot::ALL.into_iter().zip(storage).map(|(slot, buffer)| {
            wgpu::BindGroupEntry { binding: slot as u32, resource: buffer.as_entire_binding() }
        }));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("launch"),
            layout: &self.pipelines.bindings,
            entries: &entries,
        })
    }
}
