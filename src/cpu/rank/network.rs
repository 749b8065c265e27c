//! Small medians, by running a selection network on many columns side by side.

use super::key::Key;
use super::patch::Patch;
use crate::base::grid::{self, Block, Dims};
use crate::plan::rank::CPU_BLOCK;
use crate::plan::selection_network::{SelectionNetwork, Step};

/// The bytes of the columns that go through at once: enough to hide the cost of reading a step.
pub const RUN_BYTES: usize = 128;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
struct Run([u8; RUN_BYTES]);

pub struct MedianNetwork {
    network: SelectionNetwork,
    values: Vec<Run>,
}

impl MedianNetwork {
    pub fn new(radius: Dims) -> Self {
        let network = SelectionNetwork::new(CPU_BLOCK, radius);
        let values = bytemuck::zeroed_vec(grid::volume(network.input) + network.steps.len());
        Self { network, values }
    }

    /// Puts each median in `medians`, at the index of its window's first cell. Both `medians` and
    /// the patch are padded to whole blocks and runs.
    pub fn select<K: Key>(&mut self, patch: &Patch<K>, medians: &mut [K]) {
        let ([depth, height, width], lanes) = (patch.size, RUN_BYTES / size_of::<K>());
        let input = self.network.input;
        let cells: Vec<usize> = (Block::whole(input).rows())
            .flat_map(|(z, y)| (0..input[2]).map(move |x| patch.index([z, y, x])))
            .collect();
        for (z, block) in Block::whole([depth, height.div_ceil(CPU_BLOCK[1]), 1]).rows() {
            for x in (0..width).step_by(lanes) {
                let first = patch.index([z, block * CPU_BLOCK[1], x]);
                self.run(&patch.keys[first..], &cells);
                for (row, &median) in self.network.medians.iter().enumerate() {
                    let count = lanes.min(width - x);
                    let keys = &bytemuck::cast_slice(&self.values[median].0)[..count];
                    medians[first + row * patch.padded[2]..][..count].copy_from_slice(keys);
                }
            }
        }
    }

    #[inline(never)]
    fn run<K: Key>(&mut self, keys: &[K], cells: &[usize]) {
        let lanes = RUN_BYTES / size_of::<K>();
        let values: &mut [K] = bytemuck::cast_slice_mut(&mut self.values);
        for (run, &cell) in values.chunks_exact_mut(lanes).zip(cells) {
            run.copy_from_slice(&keys[cell..cell + lanes]);
        }
        for (number, &Step { is_maximum, operands }) in (cells.len()..).zip(&self.network.steps) {
            let (earlier, rest) = values.split_at_mut(number * lanes);
            let [a, b] = operands.map(|value| &earlier[value * lanes..][..lanes]);
            let pairs = rest[..lanes].iter_mut().zip(a.iter().zip(b));
            match is_maximum {
                true => pairs.for_each(|(result, (&a, &b))| *result = a.max(b)),
                false => pairs.for_each(|(result, (&a, &b))| *result = a.min(b)),
            }
        }
    }
}
