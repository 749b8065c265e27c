//! Direct convolution on the CPU.
//!
//! A patch of the input is copied out with its padding, so that the sums meet no edge. Mirrored
//! taps are added before their shared multiply, and [`LANES`] outputs are summed at a time in
//! arrays that the compiler keeps in SIMD registers.

use super::passes::Padded;
use super::real::Real;
use crate::grid::{self, Block, Dims};
use crate::plan::Pass;
use crate::weights::Weights;

const LANES: usize = 16;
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
        padded[2] = outputs[2].next_multiple_of(LANES) + 2 * radius[2];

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
        Self { outputs, padded, patch: vec![T::zero(); grid::volume(padded)], fours, twos, ones }
    }

    pub fn run(&mut self, input: &Padded<T>, pass: &Pass, output: &mut [T]) {
        let (window, outputs) = (pass.window, self.outputs);
        let starts = |axis: usize| (window.start[axis]..window.end(axis)).step_by(outputs[axis]);
        for z in starts(0) {
            for y in starts(1) {
                for x in starts(2) {
                    let start = [z, y, x];
                    let size = std::array::from_fn(|axis| {
                        outputs[axis].min(window.end(axis) - start[axis])
                    });
                    self.run_patch(input, pass, Block { start, size }, output);
                }
            }
        }
    }

    fn run_patch(&mut self, input: &Padded<T>, pass: &Pass, block: Block, output: &mut [T]) {
        let [_, patch_height, patch_width] = self.padded;
        let corner: [isize; 3] =
            std::array::from_fn(|axis| block.start[axis] as isize - pass.radius[axis] as isize);
        let needed = std::array::from_fn(|axis| block.size[axis] + 2 * pass.radius[axis]);
        for (z, y) in Block::whole(needed).rows() {
            let line = &mut self.patch[(z * patch_height + y) * patch_width..][..needed[2]];
            input.read([corner[0] + z as isize, corner[1] + y as isize, corner[2]], line);
        }
        for (z, y) in Block::whole(block.size).rows() {
            let row = (block.start[0] + z) * pass.shape[1] + block.start[1] + y;
            let line = &mut output[row * pass.shape[2] + block.start[2]..][..block.size[2]];
            self.sum_row(&self.patch[(z * patch_height + y) * patch_width..], line);
        }
    }

    // A call for each row lets V8 swap in its optimised code part-way through a job.
    #[inline(never)]
    fn sum_row(&self, patch: &[T], line: &mut [T]) {
        for (number, outputs) in line.chunks_mut(LANES).enumerate() {
            let patch = &patch[number * LANES..];
            let mut sums = [T::zero(); LANES];
            add_terms(&mut sums, patch, &self.fours);
            add_terms(&mut sums, patch, &self.twos);
            add_terms(&mut sums, patch, &self.ones);
            match <&mut [T; LANES]>::try_from(&mut *outputs) {
                Ok(whole) => *whole = sums,
                Err(_) => outputs.copy_from_slice(&sums[..outputs.len()]),
            }
        }
    }
}

#[inline(always)]
fn add_terms<T: Real, const N: usize>(sums: &mut [T; LANES], patch: &[T], terms: &[Term<T, N>]) {
    let Some(last) = patch.len().checked_sub(LANES) else { return };
    // No place is past `last`; clamping proves that to the compiler, and drops its bounds checks.
    let lanes = |place: usize| &patch[place.min(last)..][..LANES];
    for run in terms.chunks(RUN) {
        let mut partial = [T::zero(); LANES];
        for &(weight, places) in run {
            let taps = places.map(lanes);
            for lane in 0..LANES {
                let mirrored = taps[1..].iter().fold(taps[0][lane], |sum, tap| sum + tap[lane]);
                partial[lane] = partial[lane] + weight * mirrored;
            }
        }
        for lane in 0..LANES {
            sums[lane] = sums[lane] + partial[lane];
        }
    }
}
