//! The ops that slide a window, which are nearly all of a network's work.

use bytemuck::cast;

use super::Tensor;
use super::vector::Vectors;
use crate::detect::network::{BLOCK, Op, Row, kind};

/// The source with all the zeros that the op's windows read, for an output of this grid.
pub fn padded<'a>(
    op: &Op,
    source: Tensor<'a>,
    grid: [usize; 2],
    room: &'a mut Vec<f32>,
) -> Tensor<'a> {
    if op.window == op.stride {
        return source;
    }
    let [left, top] = op.padding.map(|it| it as usize);
    let [width, height] = [0, 1].map(|axis| {
        let read = (grid[axis] - 1) * op.stride[axis] as usize + op.window[axis] as usize;
        read.max(op.padding[axis] as usize + source.grid[axis])
    });
    let (pitch, length) = (width * source.channels, source.grid[0] * source.channels);
    room.clear();
    for (y, row) in source.values.chunks(length).take(source.grid[1]).enumerate() {
        room.resize((top + y) * pitch + left * source.channels, 0.0);
        room.extend_from_slice(row);
    }
    room.resize(height * pitch, 0.0);
    Tensor { values: room, grid: [width, height], channels: source.channels }
}

/// Computes `CELLS` cells at a time, whose sums for one block fill the registers.
#[inline(always)]
pub fn slide<V: Vectors, const CELLS: usize>(
    simd: V,
    op: &Op,
    source: Tensor,
    weights: &[Row],
    [width, _]: [usize; 2],
    output: &mut [f32],
) {
    let (blocks, rows) = (op.channels as usize / BLOCK, 1 + op.taps(source.channels as u32));
    let pitch = source.grid[0] * source.channels;
    let steps = [op.stride[0] as usize * source.channels, op.stride[1] as usize * pitch];
    let (mut x, mut y) = (0, 0);
    for cells in output.as_chunks_mut().0.chunks_mut(CELLS * blocks) {
        // Where each window begins. Spare ones in the last group read the first window.
        let (mut starts, count) = ([0; CELLS], cells.len() / blocks);
        for start in &mut starts[..count] {
            *start = y * steps[1] + x * steps[0];
            (x, y) = if x + 1 == width { (0, y + 1) } else { (x + 1, y) };
        }
        for block in 0..blocks {
            let own = weights.get(block * rows..).unwrap_or_default();
            let sums = match op.kind {
                kind::DENSE => dense(simd, op, source, starts, own),
                _ => by_channel(simd, op, source, starts, block, own),
            };
            for (cell, sum) in cells.chunks_exact_mut(blocks).zip(sums) {
                cell[block] = cast(sum);
            }
        }
        simd.activate(op.activation, cells);
    }
}

#[inline(always)]
fn dense<V: Vectors, const CELLS: usize>(
    simd: V,
    op: &Op,
    Tensor { values, grid, channels }: Tensor,
    starts: [usize; CELLS],
    weights: &[Row],
) -> [V::Block; CELLS] {
    // A row of the window is one run of values, in groups of four.
    let (mut sums, run) = ([cast(weights[0]); CELLS], op.window[0] as usize * channels / 4);
    for row in 0..op.window[1] as usize {
        let weights = &weights[1 + 4 * row * run..].as_chunks::<4>().0[..run];
        let mut inputs: [&[[f32; 4]]; CELLS] = [&[]; CELLS];
        for cell in 0..CELLS {
            inputs[cell] = &values[starts[cell] + row * grid[0] * channels..].as_chunks().0[..run];
        }
        for at in 0..run {
            for lane in 0..4 {
                let weight = cast(weights[at][lane]);
                for cell in 0..CELLS {
                    let product = simd.mul(simd.splat(inputs[cell][at][lane]), weight);
                    sums[cell] = simd.add(sums[cell], product);
                }
            }
        }
    }
    sums
}

/// A depthwise convolution, or the greatest value.
#[inline(always)]
fn by_channel<V: Vectors, const CELLS: usize>(
    simd: V,
    op: &Op,
    Tensor { values, grid, channels }: Tensor,
    starts: [usize; CELLS],
    block: usize,
    weights: &[Row],
) -> [V::Block; CELLS] {
    let ([across, down], blocks) = (op.window.map(|it| it as usize), channels / BLOCK);
    let span = ((down - 1) * grid[0] + across - 1) * blocks + 1;
    let mut inputs: [&[Row]; CELLS] = [&[]; CELLS];
    for cell in 0..CELLS {
        inputs[cell] = &values[starts[cell] + block * BLOCK..].as_chunks().0[..span];
    }
    let is_sum = op.kind == kind::DEPTHWISE;
    let mut results = [if is_sum { cast(weights[0]) } else { simd.splat(0.0) }; CELLS];
    for y in 0..down {
        for x in 0..across {
            let at = (y * grid[0] + x) * blocks;
            if is_sum {
                let weight = cast(weights[1 + y * across + x]);
                for cell in 0..CELLS {
                    results[cell] =
                        simd.add(results[cell], simd.mul(cast(inputs[cell][at]), weight));
                }
            } else {
                for cell in 0..CELLS {
                    results[cell] = simd.max(results[cell], cast(inputs[cell][at]));
                }
            }
        }
    }
    results
}
