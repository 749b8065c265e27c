//! A tile's keys, with the cells around it that its windows hold.

use super::key::Key;
use crate::base::grid::Dims;

pub struct Patch<K> {
    /// Row-major in `padded`, with spare keys at the end.
    pub keys: Vec<K>,
    /// The outputs, and a whole tile's outputs with their windows.
    pub size: Dims,
    pub padded: Dims,
    pub radius: Dims,
}

impl<K: Key> Patch<K> {
    /// The index of a cell, counted from the corner of the first window.
    pub fn index(&self, [z, y, x]: Dims) -> usize {
        (z * self.padded[1] + y) * self.padded[2] + x
    }

    /// Replaces the first cell of each window by the best in it. The span that a cell stands for is
    /// doubled until it is the window's, so the cost grows only with the radius's logarithm.
    #[inline(never)]
    pub fn keep_extremes(&mut self, spare: &mut Vec<K>, better: impl Fn(K, K) -> K) {
        let mut length = self.index([self.padded[0], 0, 0]);
        for (axis, stride) in [[1, 0, 0], [0, 1, 0], [0, 0, 1]].into_iter().enumerate() {
            let (mut span, side) = (1, 2 * self.radius[axis] + 1);
            while span < side {
                let growth = span.min(side - span);
                let ahead = &self.keys[growth * self.index(stride)..length];
                for ((best, &own), &other) in spare.iter_mut().zip(&self.keys).zip(ahead) {
                    *best = better(own, other);
                }
                (length, span) = (ahead.len(), span + growth);
                std::mem::swap(&mut self.keys, spare);
            }
        }
    }
}
