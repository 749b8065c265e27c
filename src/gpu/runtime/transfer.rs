//! Moving many bytes to a buffer and back.
//!
//! In a browser each byte is copied by the page's process and again by the GPU's. In small pieces
//! the two processes copy side by side, through memory that they have touched before: in Chromium
//! that is five times quicker going up, and twice coming back.

use std::collections::VecDeque;

use super::buffer::Scratch;
use super::device::Device;
use super::mapping::{Mapping, Piece, until_cancelled};
use crate::base::error::Result;
use crate::base::progress::Progress;

/// The bytes in a piece: a whole number of any pixel or float. With pieces twice as large, a 1080p
/// frame's round trip takes 7 ms longer in Chromium.
pub const PIECE_BYTES: usize = 1 << 20;
/// Pieces whose readback is in flight at once.
const PIECES_IN_FLIGHT: usize = 16;

/// Writes to a buffer, after all that is queued.
pub async fn write(
    device: &Device,
    target: &wgpu::Buffer,
    offset: usize,
    bytes: &[u8],
    progress: Progress<'_>,
) -> Result<()> {
    device.queue.flush();
    for (piece, offset) in bytes.chunks(PIECE_BYTES).zip((offset..).step_by(PIECE_BYTES)) {
        device.queue.raw.write_buffer(target, offset as u64, piece);
        device.queue.raw.submit([]);
        progress.check().await?;
    }
    Ok(())
}

/// Reads the first `bytes` of a buffer. `take` gets each piece's offset and bytes, in order.
pub async fn read(
    device: &Device,
    source: &wgpu::Buffer,
    bytes: usize,
    progress: Progress<'_>,
    take: &mut dyn FnMut(usize, Piece),
) -> Result<()> {
    let mut requests = (0..bytes).step_by(PIECE_BYTES).enumerate().map(|(number, offset)| {
        let length = PIECE_BYTES.min(bytes - offset);
        let staging = device.buffers.scratch(Scratch::Readback(number % PIECES_IN_FLIGHT), length);
        device.queue.flush_with(|encoder| {
            encoder.copy_buffer_to_buffer(source, offset as u64, &staging, 0, length as u64);
        });
        (offset, Mapping::new(&staging, length))
    });
    let mut in_flight: VecDeque<_> = requests.by_ref().take(PIECES_IN_FLIGHT).collect();
    while let Some((offset, mapping)) = in_flight.pop_front() {
        let taken = mapping.read(&device.raw, |piece| take(offset, piece));
        until_cancelled(&device.queue.raw, taken, progress).await??;
        progress.check().await?;
        in_flight.extend(requests.next());
    }
    Ok(())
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
