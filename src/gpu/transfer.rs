//! Moving many bytes to a buffer and back.
//!
//! In a browser each byte is copied by the page's process and again by the GPU's. In small pieces
//! the two copy side by side, through memory that they have touched before: in Chromium that is
//! five times quicker going up, and twice coming back.

use std::collections::VecDeque;

use super::buffer::Scratch;
use super::device::Gpu;
use super::mapping::{Mapping, Piece};
use crate::base::error::Result;

/// The bytes in a piece: a whole number of any pixel or float.
pub const PIECE_BYTES: usize = 2 << 20;
/// Pieces that are on their way back at once. Firefox answers only ten times a second.
const PIECES_IN_FLIGHT: usize = 8;

impl Gpu {
    pub(super) fn write(&self, target: &wgpu::Buffer, offset: usize, bytes: &[u8]) {
        for (piece, offset) in bytes.chunks(PIECE_BYTES).zip((offset..).step_by(PIECE_BYTES)) {
            self.queue.write_buffer(target, offset as u64, piece);
            self.queue.submit([]);
        }
    }

    /// Reads the first `bytes` of a buffer. `take` gets each piece's offset and bytes, in order.
    pub(super) async fn read(
        &self,
        source: &wgpu::Buffer,
        bytes: usize,
        mut take: impl FnMut(usize, Piece),
    ) -> Result<()> {
        let mut requests = (0..bytes).step_by(PIECE_BYTES).enumerate().map(|(number, offset)| {
            let length = PIECE_BYTES.min(bytes - offset);
            let staging = self.scratch(Scratch::Readback(number % PIECES_IN_FLIGHT), length);
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(source, offset as u64, &staging, 0, length as u64);
            self.queue.submit([encoder.finish()]);
            (offset, Mapping::new(&staging, length))
        });
        let mut in_flight: VecDeque<_> = requests.by_ref().take(PIECES_IN_FLIGHT).collect();
        while let Some((offset, mapping)) = in_flight.pop_front() {
            mapping.read(&self.device, |piece| take(offset, piece)).await?;
            in_flight.extend(requests.next());
        }
        Ok(())
    }

    /// Fills `target` from the start of a buffer.
    pub(super) async fn read_into(&self, source: &wgpu::Buffer, target: &mut [u8]) -> Result<()> {
        self.read(source, target.len(), |offset, piece| piece.copy_to(&mut target[offset..])).await
    }
}
