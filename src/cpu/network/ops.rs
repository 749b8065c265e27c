//! The ops without a window.

use bytemuck::cast;
use wide::{f32x4, f32x8};

use super::tensor::Tensor;
use super::vector::sigmoid;
use crate::detect::network::{Op, Row, kind};

/// Beyond this logit, a chance rounds to 0 or to 255.
const SATURATED: f32 = 6.3;

pub fn pixels(pixels: &[[u8; 3]], weights: &[Row], output: &mut [f32]) {
    let [[terms, _], [factors, _]]: [[f32x4; 2]; 2] = cast([weights[0], weights[1]]);
    for (cell, &[red, green, blue]) in output.as_chunks_mut::<4>().0.iter_mut().zip(pixels) {
        *cell = cast(f32x4::from([red, green, blue, 0].map(f32::from)) * factors + terms);
    }
}

/// Sets each block of `output` from the same blocks of `sources`.
#[inline(always)]
fn map<const N: usize>(output: &mut [f32], sources: [&[f32]; N], of: impl Fn([f32x8; N]) -> f32x8) {
    for (at, block) in output.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut blocks = [f32x8::ZERO; N];
        for source in 0..N {
            blocks[source] = cast(sources[source].as_chunks::<8>().0[at]);
        }
        *block = cast(of(blocks));
    }
}

pub fn mean(Tensor { values, grid: [width, height], channels }: Tensor, output: &mut [f32]) {
    output.fill(0.0);
    // Summing by rows keeps the digits of a large tile's mean.
    for row in values.chunks(width * channels).take(height) {
        for (at, mean) in output.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let blocks = row.as_chunks::<8>().0[at..].iter().step_by(channels / 8);
            let sum = blocks.fold(f32x8::ZERO, |sum, &block| sum + f32x8::from(block));
            *mean = cast(f32x8::from(*mean) + sum / (width * height) as f32);
        }
    }
}

pub fn join(op: &Op, [a, b]: [Tensor; 2], [width, height]: [usize; 2], output: &mut [f32]) {
    let columns = Vec::from_iter((0..width).map(|x| [a, b].map(|it| x * it.grid[0] / width)));
    for (y, row) in output.chunks_mut(width * op.channels as usize).enumerate() {
        let rows = [a, b].map(|it| y * it.grid[1] / height);
        for (cell, columns) in row.chunks_mut(op.channels as usize).zip(&columns) {
            let both = [a.at(columns[0], rows[0]), b.at(columns[1], rows[1])];
            match op.kind {
                kind::MULTIPLY => map(cell, both, |[a, b]| a * b),
                kind::ADD => map(cell, both, |[a, b]| a + b),
                _ => {
                    let (first, second) = cell.split_at_mut(a.channels);
                    map(first, [both[0]], |[it]| it);
                    map(second, [both[1]], |[it]| it);
                }
            }
        }
    }
}

pub fn bilinear(source: Tensor, output: &mut [f32]) {
    // An output lies a quarter of the way from its own cell to the next, which at an edge is the same.
    let pair = |at: usize, axis: usize| {
        [at / 2, (at / 2 + 2 * (at % 2)).saturating_sub(1).min(source.grid[axis] - 1)]
    };
    for (y, row) in output.chunks_mut(2 * source.grid[0] * source.channels).enumerate() {
        for (x, cell) in row.chunks_mut(source.channels).enumerate() {
            let ([x, other_x], [y, other_y]) = (pair(x, 0), pair(y, 1));
            let four = [
                source.at(x, y),
                source.at(other_x, y),
                source.at(x, other_y),
                source.at(other_x, other_y),
            ];
            map(cell, four, |[a, b, c, d]| a * 0.5625 + (b + c) * 0.1875 + d * 0.0625);
        }
    }
}

pub fn depth_to_space(source: Tensor, output: &mut [f32]) {
    let half = source.channels / 2;
    for (y, row) in output.chunks_mut(source.grid[0] * half).enumerate() {
        for (x, pair) in row.chunks_mut(half).enumerate() {
            map(pair, [&source.at(x, y / 2)[y % 2 * half..]], |[it]| it);
        }
    }
}

pub fn chances(cell: &[f32]) -> u32 {
    let byte = |at: usize| match cell[at] {
        logit if logit.abs() > SATURATED => 255 * u32::from(logit > 0.0),
        logit => (255.0 * sigmoid(logit) + 0.5) as u32,
    };
    byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24
}

pub fn best(cell: &[f32]) -> u32 {
    let best = (0..cell.len()).fold(0, |best, at| if cell[at] > cell[best] { at } else { best });
    // The rest add nothing to a byte.
    let near = cell.iter().map(|it| f64::from(it - cell[best])).filter(|&it| it > -14.0);
    best as u32 | ((255.0 / near.map(f64::exp).sum::<f64>() + 0.5) as u32) << 16
}
