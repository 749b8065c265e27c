//! The discrete cosine transform and quantisation of a block.
//!
//! The transform is Arai, Agui and Nakajima's, on four columns at a time. It needs only five
//! multiplications for eight samples because it leaves each output scaled by a constant, and
//! quantisation divides that out at no cost.

use std::array;

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, i32x8};

/// Eight rows of eight levels from −128 to 127, each row in two halves.
pub type Block = [[f32x4; 2]; 8];
/// A block's quantised coefficients, column by column.
pub type Coefficients = [i16x8; 8];

/// cos(kπ/16) for k from 0 to 7.
const COS: [f32; 8] = [
    1.0,
    0.980_785_25,
    0.923_879_5,
    0.831_469_6,
    std::f32::consts::FRAC_1_SQRT_2,
    0.555_570_24,
    0.382_683_43,
    0.195_090_32,
];

pub struct Quantiser {
    /// The factor for each output of the transform, column by column.
    factors: Block,
}

impl Quantiser {
    /// `steps` are given row by row.
    pub fn new(steps: &[u8; 64]) -> Self {
        // The gain of `transform` at each frequency, over √8 times an orthonormal transform's.
        let gain = |k: usize| if k == 0 { 1.0 } else { COS[k] / COS[4] };
        let factors: [f32; 64] = array::from_fn(|index| {
            let (column, row) = (index / 8, index % 8);
            1.0 / (8.0 * gain(column) * gain(row) * f32::from(steps[8 * row + column]))
        });
        Self { factors: cast(factors) }
    }

    pub fn coefficients(&self, block: &Block) -> Coefficients {
        let mut transposed = Block::default();
        for half in 0..2 {
            let [a, b, c, d, e, f, g, h] = transform(array::from_fn(|row| block[row][half]));
            let (upper, lower) = (f32x4::transpose([a, b, c, d]), f32x4::transpose([e, f, g, h]));
            for column in 0..4 {
                transposed[4 * half + column] = [upper[column], lower[column]];
            }
        }
        let mut rounded = [[i32x4::ZERO; 2]; 8];
        for half in 0..2 {
            let outputs = transform(array::from_fn(|column| transposed[column][half]));
            for column in 0..8 {
                rounded[column][half] = round(outputs[column] * self.factors[column][half]);
            }
        }
        array::from_fn(|column| i16x8::from_i32x8_saturate(cast::<_, i32x8>(rounded[column])))
    }
}

/// The nearest integers. Floats near 1.5 × 2²³ are one apart, so adding that number rounds, and
/// leaves the result in the low bits. Wasm's own conversion is slower, as it must handle overflow.
fn round(values: f32x4) -> i32x4 {
    let offset = f32x4::splat(12_582_912.0);
    cast::<_, i32x4>(values + offset) - cast::<_, i32x4>(offset)
}

/// The scaled transform of eight samples, in each lane.
#[inline(always)]
fn transform(x: [f32x4; 8]) -> [f32x4; 8] {
    let butterfly = |a: f32x4, b: f32x4| (a + b, a - b);
    let [(s0, d0), (s1, d1), (s2, d2), (s3, d3)] = array::from_fn(|i| butterfly(x[i], x[7 - i]));

    // The even frequencies come from the sums of mirrored samples.
    let (outer_sum, outer_difference) = butterfly(s0, s3);
    let (inner_sum, inner_difference) = butterfly(s1, s2);
    let (y0, y4) = butterfly(outer_sum, inner_sum);
    let (y2, y6) = butterfly(outer_difference, (outer_difference + inner_difference) * COS[4]);

    // The odd frequencies come from their differences, through a rotation by π/8.
    let (outer, inner) = (d0 + d1, d2 + d3);
    let shared = (inner - outer) * COS[6];
    let (plus, minus) = butterfly(d0, (d1 + d2) * COS[4]);
    let (y1, y7) = butterfly(plus, outer * (COS[2] + COS[6]) + shared);
    let (y5, y3) = butterfly(minus, inner * (COS[2] - COS[6]) + shared);
    [y0, y1, y2, y3, y4, y5, y6, y7]
}
