//! Buffers that are freed when dropped and counted while they live.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use wgpu::BufferUsages as Usage;

use super::memory_budget::{MemoryBudget, ORDINARY_BYTES};

pub struct Buffer {
    raw: wgpu::Buffer,
    tally: Rc<Cell<u64>>,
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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scratch {
    Input,
    Output,
    /// Data that a step carries beside its output: its input for an unsharp mask, or its rounding
    /// errors.
    Carried,
    /// A tile in floats, between its first mix and its last.
    Canvas,
    /// The uniforms of one submission.
    Params,
    FftWork,
    Spectrum,
    Bitmap,
    /// The input or the output of a one-shot call, or an array between two filters.
    Pixels(usize),
    /// Wide numbers. Their bits could pass for NaN, so they share no buffer with floats.
    Wide(usize),
    /// In a search: the halved pictures, a batch of tiles, a layer that is read twice, and
    /// what is found.
    Pyramid,
    Tiles,
    Layer(usize),
    Hits,
    /// What a survey finds, and the staging buffer for that.
    Survey,
    Answer,
    /// A slot in a ring of staging buffers.
    Readback(usize),
}

/// Makes a device's buffers, and caches the scratch buffers between jobs.
pub struct Buffers {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Bytes in live buffers: for images and their results, and for everything else.
    tallies: [Rc<Cell<u64>>; 2],
    /// The highest sum of the tallies so far.
    peak: Cell<u64>,
    memory_budget: MemoryBudget,
    scratch: RefCell<Vec<(Scratch, Rc<Buffer>)>>,
    /// Whether a scratch buffer was made since this flag was last taken. That is when memory runs
    /// out.
    pub has_grown: Cell<bool>,
}

impl Buffers {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, memory_budget: MemoryBudget) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            tallies: Default::default(),
            peak: Cell::new(0),
            memory_budget,
            scratch: RefCell::default(),
            has_grown: Cell::new(false),
        }
    }

    /// Bytes held for images and their results, and for everything else.
    pub fn memory(&self) -> [u64; 2] {
        self.tallies.each_ref().map(|tally| tally.get())
    }

    /// The bytes of a tile's buffer: ordinarily, and at the very most.
    pub fn tile_bytes(&self) -> [usize; 2] {
        let binding = self.device.limits().max_storage_buffer_binding_size as usize;
        self.memory_budget.tile_bytes(self.memory()[0]).map(|bytes| bytes.min(binding))
    }

    /// Whether this many more bytes of pixels may stay on the device.
    pub fn can_hold(&self, pixels: u64) -> bool {
        self.memory_budget.holds(self.memory()[0] + pixels)
    }

    pub(super) fn smaller_budget(&self) -> Option<MemoryBudget> {
        self.memory_budget.after_failure(self.peak.get())
    }

    fn counted(
        &self,
        tally: &Rc<Cell<u64>>,
        label: &str,
        bytes: usize,
        usage: Usage,
    ) -> Rc<Buffer> {
        let size = bytes.next_multiple_of(16) as u64;
        tally.set(tally.get() + size);
        self.peak.set(self.peak.get().max(self.memory().iter().sum()));
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Rc::new(Buffer { raw: self.device.create_buffer(&descriptor), tally: tally.clone() })
    }

    /// A buffer for the pixels of an image or its result.
    pub fn for_pixels(&self, bytes: usize) -> Rc<Buffer> {
        self.counted(&self.tallies[0], "pixels", bytes, STORAGE)
    }

    pub fn working(&self, label: &str, bytes: usize, usage: Usage) -> Rc<Buffer> {
        self.counted(&self.tallies[1], label, bytes, usage)
    }

    /// A storage buffer that holds these numbers in float32.
    pub fn table(&self, label: &str, values: impl IntoIterator<Item = f64>) -> Rc<Buffer> {
        self.table_of(label, &values.into_iter().map(|value| value as f32).collect::<Vec<_>>())
    }

    pub fn table_of<T: bytemuck::Pod>(&self, label: &str, values: &[T]) -> Rc<Buffer> {
        let buffer = self.working(label, size_of_val(values), STORAGE);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }

    /// A cached buffer of at least `bytes`. A buffer over 128 MiB is freed when a smaller size is
    /// asked for.
    pub fn scratch(&self, which: Scratch, bytes: usize) -> Rc<Buffer> {
        // Sizes go up in coarse steps, so that a moving slider does not reallocate on every value.
        let bytes = if bytes <= ORDINARY_BYTES { bytes.next_power_of_two() } else { bytes };
        let fitting = bytes as u64..=bytes.next_multiple_of(16).max(ORDINARY_BYTES) as u64;
        self.release_if(which, |buffer| !fitting.contains(&buffer.size()));
        let usage = match which {
            Scratch::Readback(_) | Scratch::Answer => Usage::MAP_READ | Usage::COPY_DST,
            Scratch::Params => Usage::UNIFORM | Usage::COPY_DST,
            _ => STORAGE,
        };
        let mut kept = self.scratch.borrow_mut();
        if let Some((_, buffer)) = kept.iter().find(|(kept, _)| *kept == which) {
            return buffer.clone();
        }
        self.has_grown.set(true);
        let buffer = self.working(&format!("{which:?}"), bytes, usage);
        kept.push((which, buffer.clone()));
        buffer
    }

    /// Like [`Buffers::scratch`], for contents that must last: a buffer still in use is left to its user.
    pub fn exclusive_scratch(&self, which: Scratch, bytes: usize) -> Rc<Buffer> {
        self.release_if(which, |buffer| {
            Rc::strong_count(buffer) > 1 || buffer.size() as usize > bytes.max(ORDINARY_BYTES / 2)
        });
        self.scratch(which, bytes)
    }

    /// Frees the cached buffers that are larger than usual, or all of them if large pictures leave
    /// little memory. Tells whether it freed all.
    pub fn trim(&self) -> bool {
        let is_tight = self.tile_bytes()[0] < ORDINARY_BYTES / 2;
        let is_kept = |buffer: &Buffer| !is_tight && buffer.size() <= ORDINARY_BYTES as u64;
        self.scratch.borrow_mut().retain(|(_, buffer)| is_kept(buffer));
        is_tight
    }

    pub fn release(&self, which: Scratch) {
        self.release_if(which, |_| true);
    }

    fn release_if(&self, which: Scratch, is_unfit: impl Fn(&Rc<Buffer>) -> bool) {
        self.scratch.borrow_mut().retain(|(kept, buffer)| !(*kept == which && is_unfit(buffer)));
    }
}
