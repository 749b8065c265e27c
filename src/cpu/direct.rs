//! Direct convolution on the CPU.
//!
//! A patch of the input is copied out with its padding, so that the sums meet no edge.

use super::padded::Padded;
use super::real::Real;
use super::sums::{Terms, WIDTH};
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Meter;
use crate::plan::Pass;
use crate::weights::Weights;

/// Outputs in a patch along each axis, which keeps a small stencil's patch in the cache.
const PATCH: Dims = [8, 64, 512];

pub struct Direct<T> {
    /// Outputs in a patch.
    outputs: Dims,
    /// The patch with its padding.
    padded: Dims,
    patch: Vec<T>,
    terms: Terms<T>,
}

impl<T: Real> Direct<T> {
    pub fn new(weights: Weights, window: Dims) -> Self {
        let radius = weights.radius;
        let outputs: Dims = std::array::from_fn(|axis| match radius[axis] {
            0 if axis < 2 => 1,
            _ => PATCH[axis].min(window[axis]),
        });
        let mut padded: Dims = std::array::from_fn(|axis| outputs[axis] + 2 * radius[axis]);
        padded[2] = outputs[2].next_multiple_of(WIDTH) + 2 * radius[2];

        let terms = Terms::of(weights, [padded[1] * padded[2], padded[2], 1]);
        Self { outputs, padded, patch: vec![T::zeroed(); grid::volume(padded)], terms }
    }

    pub async fn run(
        &mut self,
        input: &Padded<'_, T>,
        pass: &Pass,
        output: &mut [T],
        meter: &Meter<'_>,
    ) -> Result<()> {
        let (window, outputs) = (pass.window, self.outputs);
        let starts = |axis: usize| window.range(axis).step_by(outputs[axis]);
        let cell_cost = pass.cost / grid::wide_volume(window.size);
        for z in starts(0) {
            for y in starts(1) {
                for x in starts(2) {
                    let start = [z, y, x];
                    let size: Dims = std::array::from_fn(|axis| {
                        outputs[axis].min(window.end(axis) - start[axis])
                    });
                    self.read_patch(input, pass, Block { start, size });
                    for (dz, dy) in Block::whole(size).rows() {
                        let row = (z + dz) * pass.shape[1] + y + dy;
                        let line = &mut output[row * pass.shape[2] + x..][..size[2]];
                        self.terms.sum_row(
                            &self.patch[(dz * self.padded[1] + dy) * self.padded[2]..],
                            line,
                        );
                        meter.spend(cell_cost * size[2] as f64).await?;
                    }
                }
            }
        }
        Ok(())
    }

    fn read_patch(&mut self, input: &Padded<T>, pass: &Pass, block: Block) {
        let [_, patch_height, patch_width] = self.padded;
        let corner: [isize; 3] =
            std::array::from_fn(|axis| block.start[axis] as isize - pass.radius[axis] as isize);
        let needed = std::array::from_fn(|axis| block.size[axis] + 2 * pass.radius[axis]);
        for (z, y) in Block::whole(needed).rows() {
            let line = &mut self.patch[(z * patch_height + y) * patch_width..][..needed[2]];
            input.read([corner[0] + z as isize, corner[1] + y as isize, corner[2]], line);
        }
    }
}
