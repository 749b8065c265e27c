//! The ops that slide a window, which are nearly all of a network's work.

use bytemuck::cast;

use super::tensor::Tensor;
use super::vector::{Portable, Vectors};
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

/// An op with all that it runs on. Its source is [`padded`].
pub struct Sliding<'a> {
    pub op: &'a Op,
    pub source: Tensor<'a>,
    pub weights: &'a [Row],
    /// The columns of the output.
    pub width: usize,
    pub output: &'a mut [f32],
}

impl Sliding<'_> {
    /// Runs it in the widest vectors that suit it.
    #[inline(never)]
    pub fn run(self) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx) = pulp::x86::V3::try_new() {
            return avx.vectorize(InAvx(avx, self));
        }
        slide::<_, 4>(Portable, self);
    }
}

/// Unlike a closure, this is inlined in a build for tests too, which is then twenty times as fast.
#[cfg(target_arch = "x86_64")]
struct InAvx<'a>(pulp::x86::V3, Sliding<'a>);

#[cfg(target_arch = "x86_64")]
impl pulp::NullaryFnOnce for InAvx<'_> {
    type Output = ();

    #[inline(always)]
    fn call(self) {
        slide::<_, 8>(self.0, self.1);
    }
}

/// Computes `CELLS` cells at a time, whose sums for one block fill the registers.
#[inline(always)]
fn slide<V: Vectors, const CELLS: usize>(
    simd: V,
    Sliding { op, source, weights, width, output }: Sliding,
) {
    let (blocks, rows) = (op.channels as usize / BLOCK, 1 + op.taps(source.channels as u32));
    let pitch = source.grid[0] * source.channels;
    let steps = [op.stride[0] as usize * source.channels, op.stride[1] as usize * pitch];
    let (mut x, mut y, mut inputs) = (0, 0, vec![[0.0; CELLS]; rows - 1]);
    for cells in output.as_chunks_mut().0.chunks_mut(CELLS * blocks) {
        // Where each window begins. Spare ones in the last group read the first window.
        let (mut starts, count) = ([0; CELLS], cells.len() / blocks);
        for start in &mut starts[..count] {
            *start = y * steps[1] + x * steps[0];
            (x, y) = if x + 1 == width { (0, y + 1) } else { (x + 1, y) };
        }
        if op.kind == kind::DENSE {
            gather(op, source, starts, &mut inputs);
        }
        for block in 0..blocks {
            let own = weights.get(block * rows..).unwrap_or_default();
            let sums = match op.kind {
                kind::DENSE => dense(simd, &inputs, own),
                _ => by_channel(simd, op, source, starts, block, own),
            };
            for (cell, sum) in cells.chunks_exact_mut(blocks).zip(sums) {
                cell[block] = cast(sum);
            }
        }
        simd.activate(op.activation, cells);
    }
}

/// Puts the values of some windows side by side. All blocks then read those in one plain loop.
#[inline(always)]
fn gather<const CELLS: usize>(
    op: &Op,
    source: Tensor,
    starts: [usize; CELLS],
    inputs: &mut [[f32; CELLS]],
) {
    for (y, row) in inputs.chunks_exact_mut(op.window[0] as usize * source.channels).enumerate() {
        for cell in 0..CELLS {
            let values = &source.values[starts[cell] + y * source.grid[0] * source.channels..];
            for (input, &value) in row.iter_mut().zip(values) {
                input[cell] = value;
            }
        }
    }
}

#[inline(always)]
fn dense<V: Vectors, const CELLS: usize>(
    simd: V,
    inputs: &[[f32; CELLS]],
    weights: &[Row],
) -> [V::Block; CELLS] {
    let mut sums = [cast(weights[0]); CELLS];
    for (input, &weight) in inputs.iter().zip(&weights[1..]) {
        for cell in 0..CELLS {
            sums[cell] = simd.add(sums[cell], simd.mul(simd.splat(input[cell]), cast(weight)));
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
