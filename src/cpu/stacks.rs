//! Sums down the columns of an 8-bit picture, four output rows at a time.
//!
//! They are in 16-bit integers, where one instruction multiplies two rows and adds them. Weights
//! keep 15 bits and levels 7 past the point, which costs at most 0.02 of a level.

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u16x8, u32x4};

use super::real::Real;
use crate::weights::factors::GROUP;

/// Levels that are read or written at a time.
pub const CHUNK: usize = 16;
/// Rows that are read side by side. The processor fetches ahead in only so many.
pub const ROWS_AT_ONCE: usize = 16;
/// What a level is multiplied by where its fraction is kept.
const FINE: f32 = 128.0;
/// Added to a number, this leaves the nearest integer in the low bits of the float.
const ROUNDER: f32 = 8_388_608.0;

/// The same chunk of each row of a group. Its samples are as four words would hold them, so vector
/// `b` has byte `b` of each word.
pub type Stack = [[f32x4; 4]; GROUP];
/// A chunk of two rows, with each sample of the upper beside that of the lower.
pub type Pair = [i16x8; 4];

/// A group's weights as integers, in pairs of rows.
pub struct Taps {
    pairs: Vec<[i16x8; GROUP]>,
    /// What turns each output's sum into levels.
    scales: [f32x4; GROUP],
    /// The bytes of a word that are summed. The last of RGBA is alpha, which is not.
    bytes: usize,
}

impl Taps {
    /// For whole levels, and [`ROWS_AT_ONCE`] rows at a time.
    pub fn of_levels(weights: &[[f32; GROUP]], channels: usize) -> Self {
        Self::new(weights, [f32::INFINITY, 1.0], channels)
    }

    /// For the levels of [`pair_up`]. The first pair's upper row is left out if it `skips`.
    pub fn of_pairs(weights: &[[f32; GROUP]], skips: bool, channels: usize) -> Self {
        let weights = [&[[0.0; GROUP]][..skips.into()], weights].concat();
        Self::new(&weights, [65_000.0, FINE], channels)
    }

    /// An output's weights add up to about `most` at most, and the inputs are levels times `unit`.
    fn new(weights: &[[f32; GROUP]], [most, unit]: [f32; 2], channels: usize) -> Self {
        let mut pairs = vec![[[[0_i16; 2]; 4]; GROUP]; weights.len().div_ceil(2)];
        let scales = std::array::from_fn(|output| {
            let own = || weights.iter().map(|weights| weights[output]);
            let (sum, mut rounded_sum) = (own().map(f64::from).sum::<f64>() as f32, 0.0);
            let scale = (f32::from(i16::MAX) / own().fold(0.0, f32::max)).min(most / sum);
            for (tap, weight) in own().enumerate() {
                let rounded = (weight * scale + 0.5) as i16;
                pairs[tap / 2][output].iter_mut().for_each(|lane| lane[tap % 2] = rounded);
                rounded_sum += f64::from(rounded);
            }
            f32x4::splat(sum / (unit * rounded_sum.max(1.0) as f32))
        });
        let pairs = pairs.into_iter().map(|pair| pair.map(cast)).collect();
        Self { pairs, scales, bytes: if channels == 4 { 3 } else { 4 } }
    }

    /// Sums rows, which are the taps' from number `first` on. Unless that is 0, it adds
    /// to what the stacks hold.
    #[inline(never)]
    pub fn sum_levels(&self, first: usize, rows: &[&[u8]], stacks: &mut [Stack]) {
        let (mut pairs, count) = ([Pair::default(); ROWS_AT_ONCE / 2], rows.len().div_ceil(2));
        let weights = &self.pairs[first / 2..][..count];
        for (number, stack) in stacks.iter_mut().enumerate() {
            for (pair, rows) in pairs.iter_mut().zip(rows.chunks(2)) {
                let [upper, lower] = [0, rows.len() - 1].map(|row| load(rows[row], number));
                let halves = [
                    (upper & u32x4::splat(0xffff)) | (lower << 16),
                    (upper >> 16) | (lower & u32x4::splat(0xffff_0000)),
                ];
                let [low, high]: [u16x8; 2] = halves.map(cast);
                let byte = u16x8::splat(255);
                *pair = [low & byte, low >> 8, high & byte, high >> 8].map(cast);
            }
            self.sum(weights, &pairs, first > 0, stack);
        }
    }

    /// Sums pairs of rows, each given as a line of [`pair_up`] and its place in that.
    #[inline(never)]
    pub fn sum_pairs(&self, rows: &[(&[[Pair; 2]], usize)], stacks: &mut [Stack]) {
        let mut pairs = vec![Pair::default(); rows.len()];
        for (number, stack) in stacks.iter_mut().enumerate() {
            for (pair, &(line, place)) in pairs.iter_mut().zip(rows) {
                *pair = line[number][place % 2];
            }
            self.sum(&self.pairs, &pairs, false, stack);
        }
    }

    #[inline(always)]
    fn sum(&self, weights: &[[i16x8; GROUP]], pairs: &[Pair], adds: bool, stack: &mut Stack) {
        for byte in 0..self.bytes.min(4) {
            let mut sums = [i32x4::ZERO; GROUP];
            for (weights, pair) in weights.iter().zip(pairs) {
                (0..GROUP).for_each(|row| sums[row] += pair[byte].dot(weights[row]));
            }
            for row in 0..GROUP {
                let levels = sums[row].round_float() * self.scales[row];
                stack[row][byte] = if adds { stack[row][byte] + levels } else { levels };
            }
        }
    }
}

/// The chunk of a row with this number. Only the picture's very last is short.
#[inline(always)]
fn load(row: &[u8], number: usize) -> u32x4 {
    #[cold]
    #[inline(never)]
    fn padded(bytes: &[u8]) -> [u8; CHUNK] {
        std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
    }
    match row.as_chunks::<CHUNK>().0.get(number) {
        Some(&chunk) => cast(chunk),
        None => cast(padded(row.as_chunks::<CHUNK>().1)),
    }
}

/// The nearest integers, of which only the bits in `mask` are kept.
#[inline(always)]
fn rounded(values: f32x4, mask: u32) -> u32x4 {
    cast::<_, u32x4>(values + ROUNDER) & u32x4::splat(mask)
}

/// A group's rows as two pairs, to be summed again.
#[inline(never)]
pub fn pair_up(stacks: &[Stack], line: &mut Vec<[Pair; 2]>) {
    line.resize(stacks.len(), Default::default());
    for (pairs, stack) in line.iter_mut().zip(stacks) {
        for (pair, [upper, lower]) in pairs.iter_mut().zip(stack.as_chunks().0) {
            for byte in 0..4 {
                let [upper, lower] = [upper, lower].map(|row| rounded(row[byte] * FINE, 0xffff));
                pair[byte] = cast(upper | (lower << 16));
            }
        }
    }
}

/// Rounds one row of a group to opaque pixels. No mean of levels needs clamping.
#[inline(never)]
pub fn pack(stacks: &[Stack], row: usize, channels: usize, line: &mut [u8]) {
    let alphas = u32x4::splat([0, 0xff00_ff00, 0, 0xff00_0000][channels - 1]);
    let packed = |stack: &Stack| -> [u8; CHUNK] {
        let level = |byte: usize| rounded(stack[row % GROUP][byte], 255) << (8 * byte as u32);
        cast(level(0) | level(1) | level(2) | level(3) | alphas)
    };
    let (chunks, rest) = line.as_chunks_mut();
    for (chunk, stack) in chunks.iter_mut().zip(stacks) {
        *chunk = packed(stack);
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&packed(&stacks[chunks.len()])[..rest.len()]);
    }
}

/// Appends these samples of one row of a group to a plane, as values from 0 to 1.
#[inline(never)]
pub fn extract<T: Real>(
    stacks: &[Stack],
    row: usize,
    samples: impl Iterator<Item = usize>,
    plane: &mut Vec<T>,
) {
    let sample = |at: usize| stacks[at / CHUNK][row][at % 4].as_array()[at % CHUNK / 4];
    plane.extend(samples.map(|at| T::of((sample(at) * (1.0 / 255.0)).into())));
}
