//! From pixels to blocks of luma and chroma.
//!
//! JFIF's conversion is written here in terms of R − G and B − G. Luma is G plus a weighted sum of
//! that pair, and each chroma is another weighted sum, so each takes one dot product.

use std::array;

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u8x16};

use super::dct::Block;
use crate::data::image::Image;
use crate::file::samples;

/// The weights of R − G and B − G, in units of 2⁻¹⁵.
type Weights = [i16; 2];
const LUMA: Weights = [9798, 3736];
pub const BLUE_AND_RED: [Weights; 2] = [[-5529, 16384], [16384, -2664]];

/// R − G and B − G for each of 8×8 pixels, laid out like a [`Block`].
pub type Differences = [[i16x8; 2]; 8];

/// The rows under one row of blocks, in 8 bits, laid on white, and padded to whole blocks with
/// copies of the last row and column.
pub struct Strip<'a> {
    image: &'a Image,
    is_opaque: bool,
    bytes: Vec<u8>,
    row_bytes: usize,
    /// Shuffles that turn four pixels into 16-bit pairs of (R, B) and of (G, G).
    red_blue: u8x16,
    green_green: u8x16,
}

impl<'a> Strip<'a> {
    /// Allocates a strip for a row of units of this width and height.
    pub fn new(image: &'a Image, [width, height]: [usize; 2], is_opaque: bool) -> Self {
        // The spare pixels let a whole vector be loaded at the end of a row.
        let row_bytes = (image.width.next_multiple_of(width) + 16) * image.channels;
        let shuffle = |pair: [usize; 2]| {
            u8x16::from_array(array::from_fn(|byte| {
                let channel = if samples::is_grey(image) { 0 } else { pair[byte / 2 % 2] };
                // An index out of range selects zero.
                if byte % 2 == 0 { (byte / 4 * image.channels + channel) as u8 } else { 0x80 }
            }))
        };
        let (red_blue, green_green) = (shuffle([0, 2]), shuffle([1, 1]));
        let bytes = vec![0; height * row_bytes];
        Self { image, is_opaque, bytes, row_bytes, red_blue, green_green }
    }

    pub fn load(&mut self, top: usize) {
        let Image { width, height, channels, .. } = *self.image;
        for (y, row) in (top..).zip(self.bytes.chunks_exact_mut(self.row_bytes)) {
            let y = y.min(height - 1);
            let pixels = &mut row[..width * channels];
            pixels.copy_from_slice(&samples::rows_in_8_bits(self.image, y..y + 1));
            if !self.is_opaque {
                lay_on_white(pixels, channels);
            }
            for index in width * channels..row.len() {
                row[index] = row[index - channels];
            }
        }
    }

    /// Converts the 8×8 pixels whose top left corner is at `x`, `y` in the strip.
    #[inline(never)]
    pub fn split(&self, x: usize, y: usize, luma: &mut Block, differences: &mut Differences) {
        let channels = self.image.channels;
        // The bias rounds to the nearest level, and centres the levels on zero.
        let bias = i32x4::splat((1 << 14) - (128 << 15));
        for row in 0..8 {
            for half in 0..2 {
                let start = (y + row) * self.row_bytes + (x + 4 * half) * channels;
                let pixels: u8x16 = bytemuck::pod_read_unaligned(&self.bytes[start..start + 16]);
                let green: i16x8 = cast(pixels.shuffle(self.green_green));
                let pairs = cast::<_, i16x8>(pixels.shuffle(self.red_blue)) - green;
                let level = ((weigh(pairs, LUMA) + bias) >> 15) + (cast::<_, i32x4>(green) >> 16);
                luma[row][half] = f32x4::from_i32x4(level);
                differences[row][half] = pairs;
            }
        }
    }
}

fn lay_on_white(pixels: &mut [u8], channels: usize) {
    for pixel in pixels.chunks_exact_mut(channels) {
        if let [levels @ .., alpha @ 0..=254] = pixel {
            for level in levels {
                *level = 255 - samples::rescale((255 - *level).into(), 255, (*alpha).into()) as u8;
            }
        }
    }
}

fn weigh(pairs: i16x8, weights: Weights) -> i32x4 {
    pairs.dot(cast([weights; 4]))
}

/// Adds up each `across` × `down` pixels, into the part of `sums` that the block at this `column` and
/// `row` of a unit covers. The unit's first block starts the sums afresh.
pub fn subsample(
    full: &Differences,
    sums: &mut Differences,
    [across, down]: [usize; 2],
    [column, row]: [usize; 2],
) {
    if [across, down] == [2, 2] {
        return sum_into_quarter(full, sums, column, row);
    }
    let full: &[[i16; 2]; 64] = bytemuck::cast_ref(full);
    let sums: &mut [[i16; 2]; 64] = bytemuck::cast_mut(sums);
    if [column, row] == [0, 0] {
        sums.fill([0; 2]);
    }
    let [x_shift, y_shift] = [across, down].map(usize::ilog2);
    for (index, [red, blue]) in full.iter().enumerate() {
        let (x, y) = ((8 * column + index % 8) >> x_shift, (8 * row + index / 8) >> y_shift);
        let sum = &mut sums[8 * y + x];
        *sum = [sum[0] + red, sum[1] + blue];
    }
}

/// Like [`subsample`], for the usual 2×2, in vectors.
fn sum_into_quarter(full: &Differences, sums: &mut Differences, column: usize, row: usize) {
    for (y, [upper, lower]) in full.as_chunks().0.iter().enumerate() {
        // As one 32-bit lane, a pixel's pair stays together through the shuffles.
        let [left, right]: [f32x4; 2] = cast([upper[0] + lower[0], upper[1] + lower[1]]);
        let (low, high) = (left.interleave_low(right), left.interleave_high(right));
        let [even, odd]: [i16x8; 2] = cast([low.interleave_low(high), low.interleave_high(high)]);
        sums[4 * row + y][column] = even + odd;
    }
}

/// A chroma component, from differences that are each a sum over `pixels` pixels: 1, 2, 4 or 8.
pub fn chroma(differences: &Differences, weights: Weights, pixels: usize, block: &mut Block) {
    let shift = 15 + pixels.ilog2();
    // Halves round down, so that the largest chroma, 127.5, stays within 8 bits.
    let bias = i32x4::splat((1 << (shift - 1)) - 1);
    for (levels, &pairs) in block.as_flattened_mut().iter_mut().zip(differences.as_flattened()) {
        *levels = f32x4::from_i32x4((weigh(pairs, weights) + bias) >> shift);
    }
}
