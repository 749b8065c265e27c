//! Moving many bytes to a buffer and back.
//!
//! In a browser each byte is copied by the page's process and again by the GPU's. In small pieces
//! the two processes copy side by side, through memory that they have touched before: in Chromium
//! that is five times quicker going up, and twice coming back. Both are busy either way, so sending
//! and fetching at the same time gains nothing. Natively, several threads copy each piece.

use std::collections::VecDeque;
use std::ops::Range;

use super::buffer::Scratch;
use super::device::Device;
use super::mapping::{Mapping, Piece, until_cancelled};
use crate::base::IS_WASM;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::progress::Progress;

/// The bytes in a piece: a whole number of any pixel or float. With pieces twice as large, a 1080p
/// frame's round trip takes 3 ms longer in Chromium.
pub const PIECE_BYTES: usize = if IS_WASM { 1 << 20 } else { 16 << 20 };
/// Pieces whose readback is in flight at once.
const PIECES_IN_FLIGHT: usize = if IS_WASM { 16 } else { 2 };

/// Bytes in host memory.
#[derive(Clone, Copy)]
pub enum HostBytes<'a> {
    Own(&'a [u8]),
    /// A JavaScript caller's, and their number when the call began. They never enter wasm memory.
    #[cfg(bindings)]
    Foreign(&'a js_sys::Uint8Array, usize),
}

impl HostBytes<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Own(bytes) => bytes.len(),
            #[cfg(bindings)]
            Self::Foreign(_, length) => length,
        }
    }
}

/// Writes to a buffer, after all that is queued.
pub async fn write(
    device: &Device,
    target: &wgpu::Buffer,
    offset: usize,
    bytes: HostBytes<'_>,
    progress: Progress<'_>,
) -> Result<()> {
    let queue = &device.queue.raw;
    device.queue.flush();
    for start in (0..bytes.len()).step_by(PIECE_BYTES) {
        let piece = start..bytes.len().min(start + PIECE_BYTES);
        match bytes {
            HostBytes::Own(bytes) => {
                let share = parallel::share_of_copy(piece.len());
                let parts = bytes[piece].chunks(share).zip((offset + start..).step_by(share));
                parallel::for_each(parts, |(part, at)| queue.write_buffer(target, at as u64, part));
            }
            #[cfg(bindings)]
            HostBytes::Foreign(array, _) => {
                super::browser::write_buffer(&device.raw, target, offset + start, array, piece)?
            }
        }
        if !IS_WASM && start + PIECE_BYTES < bytes.len() {
            // The next piece can then take this one's staging memory.
            device.queue.wait(progress).await?;
        }
        queue.submit([]);
        progress.check().await?;
    }
    Ok(())
}

/// Submits all that is queued, and gives the queue for writes from several threads.
#[cfg(not(target_arch = "wasm32"))]
pub fn shared_queue(device: &Device) -> &wgpu::Queue {
    device.queue.flush();
    &device.queue.raw
}

/// Submits all that is queued, and asks for a part of a buffer by way of a staging buffer.
pub fn request(
    device: &Device,
    source: &wgpu::Buffer,
    part: Range<usize>,
    staging: Scratch,
) -> Mapping {
    let staging = device.buffers.scratch(staging, part.len());
    device.queue.flush_with(|encoder| {
        encoder.copy_buffer_to_buffer(source, part.start as u64, &staging, 0, part.len() as u64);
    });
    Mapping::new(&staging, part.len())
}

/// Waits for what was requested.
pub async fn receive(
    device: &Device,
    mapping: Mapping,
    progress: Progress<'_>,
    take: &mut dyn FnMut(Piece),
) -> Result<()> {
    until_cancelled(&device.queue.raw, mapping.read(&device.raw, take), progress).await?
}

/// The start of a buffer on its way to the host. The first pieces are asked for at once.
pub struct Readback<'a> {
    device: &'a Device,
    source: wgpu::Buffer,
    bytes: usize,
    in_flight: VecDeque<Mapping>,
}

impl<'a> Readback<'a> {
    pub fn start(device: &'a Device, source: &wgpu::Buffer, bytes: usize) -> Self {
        let mut readback =
            Self { device, source: source.clone(), bytes, in_flight: VecDeque::new() };
        (0..PIECES_IN_FLIGHT).for_each(|number| readback.ask_for(number));
        readback
    }

    fn ask_for(&mut self, number: usize) {
        let piece = number * PIECE_BYTES..self.bytes.min((number + 1) * PIECE_BYTES);
        if !piece.is_empty() {
            let staging = Scratch::Readback(number % PIECES_IN_FLIGHT);
            self.in_flight.push_back(request(self.device, &self.source, piece, staging));
        }
    }

    /// `take` gets each piece's offset and bytes, in order.
    pub async fn finish(
        mut self,
        progress: Progress<'_>,
        take: &mut dyn FnMut(usize, Piece),
    ) -> Result<()> {
        let (device, mut number) = (self.device, 0);
        let pieces = async {
            while let Some(mapping) = self.in_flight.pop_front() {
                mapping.read(&device.raw, |piece| take(number * PIECE_BYTES, piece)).await?;
                if number == 0 {
                    device.queue.note_finished();
                }
                self.ask_for(number + PIECES_IN_FLIGHT);
                progress.check().await?;
                number += 1;
            }
            Ok(())
        };
        until_cancelled(&device.queue.raw, pieces, progress).await?
    }
}

/// Reads the first `bytes` of a buffer, as [`Readback::finish`] does.
pub async fn read(
    device: &Device,
    source: &wgpu::Buffer,
    bytes: usize,
    progress: Progress<'_>,
    take: &mut dyn FnMut(usize, Piece),
) -> Result<()> {
    Readback::start(device, source, bytes).finish(progress, take).await
}

/// Fills `target` from the start of a buffer.
pub async fn read_into(
    device: &Device,
    source: &wgpu::Buffer,
    target: &mut [u8],
    progress: Progress<'_>,
) -> Result<()> {
    let length = target.len();
    read(device, source, length, progress, &mut |offset, piece| {
        piece.copy_to(&mut target[offset..])
    })
    .await
}
