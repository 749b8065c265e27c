//! A tile's keys, with the cells around it that its windows hold.

use super::key::Key;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::{memory, simd};
use crate::plan::rank::padded;

/// The bytes of the columns that go through a network at once: enough to hide the cost of reading a step.
pub const RUN_BYTES: usize = if cfg!(target_arch = "x86_64") { 256 } else { 128 };

pub struct Patch<K> {
    /// Row-major in `padded`, with spare keys at the end.
    pub keys: Vec<K>,
    /// The outputs, and a whole tile's outputs with their windows.
    pub size: Dims,
    pub padded: Dims,
    pub radius: Dims,
}

impl<K: Key> Patch<K> {
    /// Room for a tile of this many outputs.
    pub fn new(size: Dims, radius: Dims) -> Result<Self> {
        let padded = padded(size, radius);
        Ok(Self { keys: memory::zeroed(grid::volume(padded) + RUN_BYTES)?, size, padded, radius })
    }

    /// The index of a cell, counted from the corner of the first window.
    pub fn index(&self, [z, y, x]: Dims) -> usize {
        (z * self.padded[1] + y) * self.padded[2] + x
    }

    /// Replaces the first cell of each window by the best in a box of it. The span that a cell stands for is
    /// doubled until it is the window's, so the cost grows only with the radius's logarithm.
    #[inline(never)]
    pub fn keep_extremes(&mut self, part: Block, spare: &mut Vec<K>, better: impl Fn(K, K) -> K) {
        let (first, end) = (self.index(part.start), self.index([self.padded[0], 0, 0]));
        let mut length = end - first;
        if first > 0 {
            self.keys.copy_within(first..end, 0);
        }
        for (axis, stride) in [[1, 0, 0], [0, 1, 0], [0, 0, 1]].into_iter().enumerate() {
            let (mut span, side) = (1, part.size[axis]);
            while span < side {
                let growth = span.min(side - span);
                let ahead = &self.keys[growth * self.index(stride)..length];
                simd::vectorized(
                    #[inline(always)]
                    || {
                        for ((best, &own), &other) in spare.iter_mut().zip(&self.keys).zip(ahead) {
                            *best = better(own, other);
                        }
                    },
                );
                (length, span) = (ahead.len(), span + growth);
                std::mem::swap(&mut self.keys, spare);
            }
        }
    }
}
