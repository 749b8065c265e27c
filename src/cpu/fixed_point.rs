//! Weighted sums of an 8-bit picture's rows or pixels, for four outputs at a time.
//!
//! The sums use 16-bit fixed point, where one instruction multiplies two inputs and adds them.
//! Weights keep 15 bits and levels 7 past the point, which costs at most 0.04 of a level.

use std::borrow::Borrow;

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u16x8, u32x4};

use super::real::Real;
use crate::weights::factors::{GROUP, Group};

/// Levels that are read or written at a time.
pub const CHUNK: usize = 16;
/// Rows that are read side by side. The processor prefetches only a limited number of rows.
pub const ROWS_AT_ONCE: usize = 16;
/// The fixed-point scale of a level where its fraction is kept.
const FINE: f32 = 128.0;
/// Added to a number, this constant leaves the nearest integer in the low bits of the float.
const ROUNDER: f32 = 8_388_608.0;

/// The sums of one chunk in each row of a group. The samples are ordered as four words would hold
/// them, so vector `b` has byte `b` of each word.
pub type Accumulator = [[f32x4; 4]; GROUP];
/// A chunk of two rows, with each sample of the upper beside that of the lower.
type Pair = [i16x8; 4];
/// Chunks per pass, chosen so that the rows being summed fit in L1.
pub type PairBlock = [Pair; BLOCK];
const BLOCK: usize = 16;

/// A group's weights as integers, in pairs of rows.
pub struct Taps {
    pairs: Vec<[i16x8; GROUP]>,
    /// The factor that turns each output's sum into levels.
    scales: [f32x4; GROUP],
    channels: usize,
}

impl Taps {
    /// Taps for whole levels, and [`ROWS_AT_ONCE`] rows at a time.
    pub fn of_levels(group: &Group, channels: usize) -> Self {
        Self::new(&group.weights, [f32::INFINITY, 1.0], channels)
    }

    /// Taps for fixed-point levels in pairs, each of which starts at an even row or pixel.
    pub fn of_pairs(group: &Group, channels: usize) -> Self {
        let weights = [&[[0.0; GROUP]][..group.first % 2], &group.weights].concat();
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
        Self { pairs, scales, channels }
    }

    /// Sums rows, which meet the taps from number `first` on. If `first` is not 0, the sums are
    /// added to the accumulators.
    #[inline(never)]
    pub fn sum_levels(&self, first: usize, rows: &[&[u8]], accumulators: &mut [Accumulator]) {
        let mut block = vec![[Pair::default(); BLOCK]; rows.len().div_ceil(2)];
        for (number, accumulators) in accumulators.chunks_mut(BLOCK).enumerate() {
            for (pairs, rows) in block.iter_mut().zip(rows.chunks(2)) {
                let [upper, lower] =
                    [0, rows.len() - 1].map(|row| &rows[row][number * BLOCK * CHUNK..]);
                match (upper.first_chunk(), lower.first_chunk()) {
                    (Some(upper), Some(lower)) => interleave(upper, lower, pairs),
                    _ => interleave(&padded(upper), &padded(lower), pairs),
                }
            }
            self.sum(first / 2, &block, accumulators);
        }
    }

    /// Sums pairs of rows from [`pair_up`].
    #[inline(never)]
    pub fn sum_pairs(&self, rows: &[&[PairBlock]], accumulators: &mut [Accumulator]) {
        let mut block: Vec<&PairBlock> = Vec::new();
        for (number, accumulators) in accumulators.chunks_mut(BLOCK).enumerate() {
            block.clear();
            block.extend(rows.iter().map(|row| &row[number]));
            self.sum(0, &block, accumulators);
        }
    }

    /// Sums the colours of [`pair_pixels`], and gives a group of pixels.
    #[inline(always)]
    pub fn sum_pixels(&self, pairs: &[[i16x8; 3]], pixels: &mut [f32x4]) {
        for colour in 0..if self.channels < 3 { 1 } else { 3 } {
            let mut sums = [i32x4::ZERO; GROUP];
            for (weights, pair) in self.pairs.iter().zip(pairs) {
                (0..GROUP).for_each(|pixel| sums[pixel] += pair[colour].dot(weights[pixel]));
            }
            for (pixel, (sum, scale)) in sums.into_iter().zip(self.scales).enumerate() {
                pixels[pixel * self.channels + colour] = sum.round_float() * scale;
            }
        }
    }

    #[inline(always)]
    fn sum(
        &self,
        first: usize,
        block: &[impl Borrow<PairBlock>],
        accumulators: &mut [Accumulator],
    ) {
        let weights = &self.pairs[first..][..block.len()];
        for (number, two) in accumulators.chunks_mut(2).enumerate().take(BLOCK / 2) {
            // The last byte of RGBA is alpha, which is not summed.
            for byte in 0..if self.channels == 4 { 3 } else { 4 } {
                let mut sums = [[i32x4::ZERO; GROUP]; 2];
                for (weights, pairs) in weights.iter().zip(block) {
                    for row in 0..GROUP {
                        for (side, sums) in sums.iter_mut().enumerate() {
                            sums[row] += pairs.borrow()[2 * number + side][byte].dot(weights[row]);
                        }
                    }
                }
                for (accumulator, sums) in two.iter_mut().zip(sums) {
                    for row in 0..GROUP {
                        let levels = sums[row].round_float() * self.scales[row];
                        accumulator[row][byte] =
                            if first > 0 { accumulator[row][byte] + levels } else { levels };
                    }
                }
            }
        }
    }
}

/// Pads a block with zeros. Only the picture's very last bytes need that.
#[cold]
fn padded(bytes: &[u8]) -> [u8; BLOCK * CHUNK] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

#[inline(never)]
fn interleave(upper: &[u8; BLOCK * CHUNK], lower: &[u8; BLOCK * CHUNK], pairs: &mut PairBlock) {
    let chunks = upper.as_chunks::<CHUNK>().0.iter().zip(lower.as_chunks::<CHUNK>().0);
    for (pair, (&upper, &lower)) in pairs.iter_mut().zip(chunks) {
        let [upper, lower]: [u32x4; 2] = [upper, lower].map(cast);
        let low: u16x8 = cast((upper & u32x4::splat(0xffff)) | (lower << 16));
        let high: u16x8 = cast((upper >> 16) | (lower & u32x4::splat(0xffff_0000)));
        let byte = u16x8::splat(255);
        *pair = [low & byte, low >> 8, high & byte, high >> 8].map(cast);
    }
}

/// The nearest integers, of which only the bits in `mask` are kept.
#[inline(always)]
fn rounded(values: f32x4, mask: u32) -> u32x4 {
    cast::<_, u32x4>(values + ROUNDER) & u32x4::splat(mask)
}

#[inline(always)]
fn fine_pair(first: f32x4, second: f32x4) -> i16x8 {
    cast(rounded(first * FINE, 0xffff) | (rounded(second * FINE, u32::MAX) << 16))
}

/// The colours of each two neighbours in a line of pixels.
#[inline(never)]
pub fn pair_pixels(line: &[f32x4], channels: usize, pairs: &mut Vec<[i16x8; 3]>) {
    let pair = |pixels: &[f32x4]| {
        let (left, right) = pixels.split_at(channels);
        match (left.first_chunk::<3>(), right.first_chunk::<3>()) {
            (Some(left), Some(right)) => std::array::from_fn(|it| fine_pair(left[it], right[it])),
            _ => [fine_pair(left[0], right[0]); 3],
        }
    };
    pairs.clear();
    pairs.extend(line.chunks_exact(2 * channels).map(pair));
}

/// A group's rows as two pairs, to be summed again.
#[inline(never)]
pub fn pair_up(accumulators: &[Accumulator], lines: &mut [Vec<PairBlock>; 2]) {
    for (half, line) in lines.iter_mut().enumerate() {
        line.resize(accumulators.len().div_ceil(BLOCK), PairBlock::default());
        for (pair, accumulator) in line.as_flattened_mut().iter_mut().zip(accumulators) {
            for (byte, pair) in pair.iter_mut().enumerate() {
                *pair = fine_pair(accumulator[2 * half][byte], accumulator[2 * half + 1][byte]);
            }
        }
    }
}

/// Rounds one row of a group to opaque pixels. No mean of levels needs clamping.
#[inline(never)]
pub fn pack(accumulators: &[Accumulator], row: usize, channels: usize, line: &mut [u8]) {
    let alphas = u32x4::splat([0, 0xff00_ff00, 0, 0xff00_0000][channels - 1]);
    let packed = |accumulator: &Accumulator| -> [u8; CHUNK] {
        let level = |byte: usize| rounded(accumulator[row % GROUP][byte], 255) << (8 * byte as u32);
        cast(level(0) | level(1) | level(2) | level(3) | alphas)
    };
    let (chunks, rest) = line.as_chunks_mut();
    for (chunk, accumulator) in chunks.iter_mut().zip(accumulators) {
        *chunk = packed(accumulator);
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&packed(&accumulators[chunks.len()])[..rest.len()]);
    }
}

/// Appends these samples of one row of a group to a plane, as values from 0 to 1.
#[inline(never)]
pub fn extract<T: Real>(
    accumulators: &[Accumulator],
    row: usize,
    samples: impl Iterator<Item = usize>,
    plane: &mut Vec<T>,
) {
    let sample = |at: usize| accumulators[at / CHUNK][row][at % 4].as_array()[at % CHUNK / 4];
    plane.extend(samples.map(|at| T::of((sample(at) * (1.0 / 255.0)).into())));
}
