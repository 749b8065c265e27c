//! Direct convolution on the CPU.
//!
//! A patch of the input is copied out with its padding, so that the sums meet no edge. Mirrored
//! taps are added before their shared multiply, and [`WIDTH`] outputs are summed at a time in
//! SIMD registers.

use bytemuck::Zeroable;

use super::padded::Padded;
use super::real::{LANES, Real};
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Meter;
use crate::plan::Pass;
use crate::weights::Weights;

/// Vectors of sums, which leave half of 16 registers for the taps.
const VECTORS: usize = 8;
const WIDTH: usize = VECTORS * LANES;
/// Outputs in a patch along each axis, which keeps a small stencil's patch in the cache.
const PATCH: Dims = [8, 64, 512];
/// Terms in a partial sum. Adding partial sums keeps the rounding of a long sum small.
const RUN: usize = 32;

/// A weight, and the places in a patch of the `N` taps that share it.
type Term<T, const N: usize> = (T, [usize; N]);

pub struct Direct<T> {
    /// Outputs in a patch.
    outputs: Dims,
    /// The patch with its padding.
    padded: Dims,
    patch: Vec<T>,
    fours: Vec<Term<T, 4>>,
    twos: Vec<Term<T, 2>>,
    ones: Vec<Term<T, 1>>,
}

impl<T: Real> Direct<T> {
    pub fn new(mut weights: Weights, window: Dims) -> Self {
        if T::IS_SINGLE {
            weights.round_to_f32();
        }
        let radius = weights.radius;
        let outputs: Dims = std::array::from_fn(|axis| match radius[axis] {
            0 if axis < 2 => 1,
            _ => PATCH[axis].min(window[axis]),
        });
        let mut padded: Dims = std::array::from_fn(|axis| outputs[axis] + 2 * radius[axis]);
        padded[2] = outputs[2].next_multiple_of(WIDTH) + 2 * radius[2];

        let mut places = vec![Vec::new(); weights.values.len()];
        for (z, y) in Block::whole(radius.map(|radius| 2 * radius + 1)).rows() {
            for x in 0..=2 * radius[2] {
                let offset =
                    std::array::from_fn(|axis| [z, y, x][axis] as isize - radius[axis] as isize);
                if let Some(index) = weights.index(offset) {
                    places[index].push((z * padded[1] + y) * padded[2] + x);
                }
            }
        }
        let (mut fours, mut twos, mut ones) = (Vec::new(), Vec::new(), Vec::new());
        for (&weight, places) in
            weights.values.iter().zip(places).filter(|(weight, _)| **weight != 0.0)
        {
            let weight = T::of(weight);
            match places[..] {
                [a] => ones.push((weight, [a])),
                [a, b] => twos.push((weight, [a, b])),
                _ => fours.extend(places.as_chunks().0.iter().map(|&four| (weight, four))),
            }
        }
        Self { outputs, padded, patch: vec![T::zeroed(); grid::volume(padded)], fours, twos, ones }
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
                        self.sum_row(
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

    // A call for each row lets V8 swap in its optimised code part-way through a job.
    #[inline(never)]
    fn sum_row(&self, patch: &[T], line: &mut [T]) {
        for (number, outputs) in line.chunks_mut(WIDTH).enumerate() {
            let patch = &patch[number * WIDTH..];
            let mut sums = [Zeroable::zeroed(); VECTORS];
            add_terms(&mut sums, patch, &self.fours);
            add_terms(&mut sums, patch, &self.twos);
            add_terms(&mut sums, patch, &self.ones);
            let sums = sums.map(Into::<[T; LANES]>::into);
            match outputs.len() {
                WIDTH => outputs.copy_from_slice(sums.as_flattened()),
                count => outputs.copy_from_slice(&sums.as_flattened()[..count]),
            }
        }
    }
}

#[inline(always)]
fn add_terms<T: Real, const N: usize>(
    sums: &mut [T::Vector; VECTORS],
    patch: &[T],
    terms: &[Term<T, N>],
) {
    for run in terms.chunks(RUN) {
        let mut partial = [T::Vector::zeroed(); VECTORS];
        for &(weight, places) in run {
            let taps: [&[[T; LANES]]; N] =
                std::array::from_fn(|tap| patch[places[tap]..places[tap] + WIDTH].as_chunks().0);
            for (index, partial) in partial.iter_mut().enumerate() {
                let mirrored = taps[1..]
                    .iter()
                    .fold(T::Vector::from(taps[0][index]), |sum, tap| sum + tap[index].into());
                *partial = *partial + mirrored * weight.into();
            }
        }
        for (sum, partial) in sums.iter_mut().zip(partial) {
            *sum = *sum + partial;
        }
    }
}
