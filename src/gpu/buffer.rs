//! Buffers that are freed when dropped and counted while they live.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;

use wgpu::BufferUsages as Usage;

use super::device::Gpu;

/// WebGPU's default limit for a storage binding. Work is cut to fit it unless that would be wasteful.
pub const ORDINARY_BYTES: usize = 128 << 20;

/// Bytes in live buffers.
#[derive(Default)]
pub struct Tally {
    /// Inputs and outputs.
    pub content: Rc<Cell<u64>>,
    pub working: Rc<Cell<u64>>,
}

pub struct Buffer {
    raw: wgpu::Buffer,
    tally: Rc<Cell<u64>>,
}

impl Buffer {
    pub fn new(
        device: &wgpu::Device,
        tally: &Rc<Cell<u64>>,
        label: &str,
        bytes: usize,
        usage: Usage,
    ) -> Self {
        let size = bytes.next_multiple_of(16) as u64;
        tally.set(tally.get() + size);
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Self { raw: device.create_buffer(&descriptor), tally: tally.clone() }
    }
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.raw
    }
}

impl Drop for Buffer {
    /// A browser would otherwise keep the memory until its next garbage collection.
    fn drop(&mut self) {
        self.tally.set(self.tally.get() - self.raw.size());
        self.raw.destroy();
    }
}

pub const STORAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

/// The buffers that are kept from one job to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scratch {
    Input,
    Output,
    Between,
    FftWork,
    Spectrum,
    Bitmap,
    /// One of several that take turns.
    Readback(usize),
}

pub type ScratchBuffers = HashMap<Scratch, Rc<Buffer>>;

impl Gpu {
    pub(super) fn buffer(&self, label: &str, bytes: usize, usage: Usage) -> Buffer {
        Buffer::new(&self.device, &self.tally.working, label, bytes, usage)
    }

    /// A storage buffer that holds these floats.
    pub(super) fn table(&self, label: &str, values: impl IntoIterator<Item = f64>) -> Rc<Buffer> {
        self.table_of(label, &values.into_iter().map(|value| value as f32).collect::<Vec<_>>())
    }

    pub(super) fn table_of(&self, label: &str, values: &[f32]) -> Rc<Buffer> {
        let buffer = self.buffer(label, 4 * values.len(), STORAGE);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        Rc::new(buffer)
    }

    /// A kept buffer of at least `bytes`. One that grew past the ordinary size is not kept for less.
    pub(super) fn scratch(&self, which: Scratch, bytes: usize) -> Rc<Buffer> {
        // Sizes go up in coarse steps, so that a moving slider does not reallocate on every value.
        let bytes = if bytes <= ORDINARY_BYTES { bytes.next_power_of_two() } else { bytes };
        let fitting = bytes as u64..=bytes.next_multiple_of(16).max(ORDINARY_BYTES) as u64;
        self.release_if(which, |buffer| !fitting.contains(&buffer.size()));
        let usage = match which {
            Scratch::Readback(_) => Usage::MAP_READ | Usage::COPY_DST,
            _ => STORAGE,
        };
        let create = || Rc::new(self.buffer(&format!("{which:?}"), bytes, usage));
        self.scratch.borrow_mut().entry(which).or_insert_with(create).clone()
    }

    /// Like [`Gpu::scratch`], for contents that must last: a buffer still in use is left to its user.
    pub(super) fn borrow(&self, which: Scratch, bytes: usize) -> Rc<Buffer> {
        self.release_if(which, |buffer| {
            Rc::strong_count(buffer) > 1 || buffer.size() as usize > bytes.max(ORDINARY_BYTES / 2)
        });
        self.scratch(which, bytes)
    }

    pub(super) fn release(&self, which: Scratch) {
        self.scratch.borrow_mut().remove(&which);
    }

    fn release_if(&self, which: Scratch, is_unfit: impl FnOnce(&Rc<Buffer>) -> bool) {
        if self.scratch.borrow().get(&which).is_some_and(is_unfit) {
            self.release(which);
        }
    }
}
