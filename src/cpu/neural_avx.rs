//! The two inner loops of `neural.rs` in vectors of eight, which takes half the time. Each sum has the same
//! terms in the same order, so the results have the same bits.

use bytemuck::cast;
use pulp::x86::V3;
use pulp::{Simd, f32x8};
use wide::f32x4;

/// Cells that are mixed together, as in `neural.rs`, which leaves room for them at the end of each line.
const CELLS: usize = 4;

/// Mixes a row of input into the two lines of each of `BLOCKS` blocks. With two, the sums fill the registers.
pub fn mix<const BLOCKS: usize>(
    simd: V3,
    input: &[f32x4],
    weights: [&[[f32x4; 2]]; BLOCKS],
    columns: usize,
    pitch: usize,
    lines: &mut [f32x4],
) {
    let vectors = input.len() / pitch;
    let biases: [f32x8; BLOCKS] = weights.map(|it| cast(it[4 * vectors]));
    let by_vector = weights.map(|it| &it.as_chunks::<4>().0[..vectors]);
    simd.vectorize(
        #[inline(always)]
        || {
            for x in (0..columns).step_by(CELLS) {
                let mut sums = [biases; CELLS];
                for vector in 0..vectors {
                    let cells = &input[vector * pitch + x..][..CELLS];
                    for lane in 0..4 {
                        for (sums, cell) in sums.iter_mut().zip(cells) {
                            let value = simd.splat_f32x8(cell.as_array()[lane]);
                            for (sum, weights) in sums.iter_mut().zip(by_vector) {
                                *sum = simd.add_f32s(
                                    *sum,
                                    simd.mul_f32s(value, cast(weights[vector][lane])),
                                );
                            }
                        }
                    }
                }
                for block in 0..BLOCKS {
                    for half in 0..2 {
                        let line = &mut lines[(2 * block + half) * pitch + x + 1..][..CELLS];
                        for (to, sums) in line.iter_mut().zip(&sums) {
                            *to = cast::<_, [f32x4; 2]>(sums[block])[half];
                        }
                    }
                }
            }
        },
    );
}

/// Computes a line of the 3×3 stencil, two cells at a time. The line must have an even length.
pub fn stencil(
    simd: V3,
    rows: [&[f32x4]; 3],
    weights: [f32x4; 10],
    floor: f32x4,
    line: &mut [f32x4],
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut doubled = [simd.splat_f32x8(0.0); 10];
            for (pair, weight) in doubled.iter_mut().zip(weights) {
                *pair = cast([weight; 2]);
            }
            let (line, floor) = (line.as_chunks_mut::<2>().0, cast([floor; 2]));
            let count = line.len();
            let (upper, middle, lower) =
                (&rows[0][..2 * count + 2], &rows[1][..2 * count + 2], &rows[2][..2 * count + 2]);
            for (at, pair) in line.iter_mut().enumerate() {
                let (upper, middle, lower) =
                    (&upper[2 * at..][..4], &middle[2 * at..][..4], &lower[2 * at..][..4]);
                let mut sum = doubled[9];
                for x in 0..3 {
                    let a = simd.mul_f32s(cast([upper[x], upper[x + 1]]), doubled[x]);
                    let b = simd.mul_f32s(cast([middle[x], middle[x + 1]]), doubled[3 + x]);
                    let c = simd.mul_f32s(cast([lower[x], lower[x + 1]]), doubled[6 + x]);
                    sum = simd.add_f32s(sum, simd.add_f32s(simd.add_f32s(a, b), c));
                }
                *pair = cast(simd.max_f32s(sum, floor));
            }
        },
    );
}
