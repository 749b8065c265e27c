//! Weighted sums along a row, of taps that lie at fixed offsets. Mirrored taps are added before their
//! shared multiply, and many outputs are summed at a time in SIMD registers.

use super::real::Real;
use crate::base::grid::{Block, Dims};
use crate::base::simd;
use crate::weights::Weights;

/// The most outputs that are summed at a time. An input must have room for a multiple of this.
pub const WIDTH: usize = if cfg!(target_arch = "x86_64") { 64 } else { 32 };
/// Terms in a partial sum. Adding partial sums keeps the rounding of a long sum small.
const RUN: usize = 32;

/// A weight, and the offsets of the `N` taps that share it.
type Term<T, const N: usize> = (T, [usize; N]);

#[derive(Default)]
pub struct Terms<T> {
    fours: Vec<Term<T, 4>>,
    twos: Vec<Term<T, 2>>,
    ones: Vec<Term<T, 1>>,
}

impl<T: Real> Terms<T> {
    /// The taps of a window, from its first cell on, in an input with these strides.
    pub fn of(mut weights: Weights, strides: Dims) -> Self {
        if T::IS_SINGLE {
            weights.round_to_f32();
        }
        let (radius, mut places) = (weights.radius, vec![Vec::new(); weights.values.len()]);
        for (z, y) in Block::whole(radius.map(|radius| 2 * radius + 1)).rows() {
            for x in 0..=2 * radius[2] {
                let offset =
                    std::array::from_fn(|axis| [z, y, x][axis] as isize - radius[axis] as isize);
                if let Some(index) = weights.index(offset) {
                    places[index].push(z * strides[0] + y * strides[1] + x * strides[2]);
                }
            }
        }
        let mut terms = Self::default();
        weights.values.iter().zip(places).for_each(|(&weight, places)| terms.add(weight, &places));
        terms
    }

    pub fn clear(&mut self) {
        self.fours.clear();
        self.twos.clear();
        self.ones.clear();
    }

    /// Adds a weight for no, one, two or a multiple of four taps.
    pub fn add(&mut self, weight: f64, offsets: &[usize]) {
        match (T::of(weight), offsets) {
            _ if weight == 0.0 => {}
            (weight, &[a]) => self.ones.push((weight, [a])),
            (weight, &[a, b]) => self.twos.push((weight, [a, b])),
            (weight, _) => {
                self.fours.extend(offsets.as_chunks().0.iter().map(|&four| (weight, four)))
            }
        }
    }

    pub fn sum_row(&self, input: &[T], line: &mut [T]) {
        self.sum::<true, false, T>(input, line, |sum| sum);
    }

    /// The same as quickly as this processor can, so the last bit may differ on another.
    #[cfg(feature = "python")]
    pub fn sum_fused(&self, input: &[T], line: &mut [T]) {
        match self.fours.len() + self.twos.len() + self.ones.len() <= 2 * RUN && simd::can_fuse() {
            true => self.sum::<false, true, T>(input, line, |sum| sum),
            false => self.sum_row(input, line),
        }
    }

    /// The same for a few terms, with each sum passed through `finish`.
    pub fn sum_few<To: Copy>(&self, input: &[T], line: &mut [To], finish: impl Fn(T) -> To) {
        self.sum::<false, false, To>(input, line, finish);
    }

    // A call for each row lets V8 swap in its optimised code part-way through a job.
    #[inline(never)]
    fn sum<const MANY: bool, const FUSED: bool, To: Copy>(
        &self,
        input: &[T],
        line: &mut [To],
        finish: impl Fn(T) -> To,
    ) {
        // The sums may take eight registers, which leaves as many for the taps.
        let is_wide =
            WIDTH > 32 && 8 * simd::vector_bytes() >= WIDTH * size_of::<T>() && line.len() > 32;
        simd::vectorized(
            #[inline(always)]
            || {
                if is_wide {
                    self.sum_by::<MANY, FUSED, WIDTH, To>(input, line, finish)
                } else {
                    self.sum_by::<MANY, FUSED, 32, To>(input, line, finish)
                }
            },
        );
    }

    #[inline(always)]
    fn sum_by<const MANY: bool, const FUSED: bool, const OUTPUTS: usize, To: Copy>(
        &self,
        input: &[T],
        line: &mut [To],
        finish: impl Fn(T) -> To,
    ) {
        for (number, outputs) in line.chunks_mut(OUTPUTS).enumerate() {
            let (input, mut sums) = (&input[number * OUTPUTS..], [T::zeroed(); OUTPUTS]);
            if MANY {
                add_in_runs(&mut sums, input, &self.fours);
                add_in_runs(&mut sums, input, &self.twos);
                add_in_runs(&mut sums, input, &self.ones);
            } else {
                debug_assert!(FUSED || self.fours.is_empty());
                add::<FUSED, _, _, _>(&mut sums, input, if FUSED { &self.fours[..] } else { &[] });
                add::<FUSED, _, _, _>(&mut sums, input, &self.twos);
                add::<FUSED, _, _, _>(&mut sums, input, &self.ones);
            }
            match outputs.first_chunk_mut::<OUTPUTS>() {
                Some(whole) => {
                    for index in 0..OUTPUTS {
                        whole[index] = finish(sums[index]);
                    }
                }
                None => outputs.iter_mut().zip(&{ sums }).for_each(|(to, &sum)| *to = finish(sum)),
            }
        }
    }
}

#[inline(always)]
fn add_in_runs<T: Real, const N: usize, const OUTPUTS: usize>(
    sums: &mut [T; OUTPUTS],
    input: &[T],
    terms: &[Term<T, N>],
) {
    for run in terms.chunks(RUN) {
        let mut partial = [T::zeroed(); OUTPUTS];
        add::<false, _, _, _>(&mut partial, input, run);
        for index in 0..OUTPUTS {
            sums[index] = sums[index] + partial[index];
        }
    }
}

#[inline(always)]
fn add<const FUSED: bool, T: Real, const N: usize, const OUTPUTS: usize>(
    sums: &mut [T; OUTPUTS],
    input: &[T],
    terms: &[Term<T, N>],
) {
    for &(weight, offsets) in terms {
        let tap = |number: usize| &input[offsets[number % N]..][..OUTPUTS];
        let (a, b, c, d) = (tap(0), tap(1), tap(2), tap(3));
        for index in 0..OUTPUTS {
            let mirrored = match N {
                1 => a[index],
                2 => a[index] + b[index],
                _ => a[index] + b[index] + c[index] + d[index],
            };
            sums[index] = sums[index].plus_product::<FUSED>(mirrored, weight);
        }
    }
}
