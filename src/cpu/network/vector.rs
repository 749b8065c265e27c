//! Arithmetic on a block of eight channels, and the activations in it.

use bytemuck::{Pod, cast};

use crate::detect::network::{Row, activation};

/// The normal distribution's Φ(x) is 0.5 + x P(x²) up to this size of x. The coefficients of P are a
/// minimax fit, which leaves GELU within 2e-4.
const GELU_REACH: f32 = 4.0;
const GELU_FIT: [f32; 8] = [
    0.398_669_45,
    -0.065_880_47,
    0.009_500_782,
    -0.001_005_132_6,
    7.464_265e-5,
    -3.638_934e-6,
    1.033_889_3e-7,
    -1.286_789_1e-9,
];

/// An instruction set. No sum is fused with a product, so each gives the same bits.
pub trait Vectors: Copy {
    type Block: Pod;

    fn splat(self, value: f32) -> Self::Block;
    fn add(self, a: Self::Block, b: Self::Block) -> Self::Block;
    fn mul(self, a: Self::Block, b: Self::Block) -> Self::Block;
    fn min(self, a: Self::Block, b: Self::Block) -> Self::Block;
    fn max(self, a: Self::Block, b: Self::Block) -> Self::Block;

    #[inline(always)]
    fn clamp(self, x: Self::Block, least: f32, most: f32) -> Self::Block {
        self.min(self.max(x, self.splat(least)), self.splat(most))
    }

    /// Applies one of the [`activation`]s in place.
    #[inline(always)]
    fn activate(self, which: u32, rows: &mut [Row]) {
        let half = self.splat(0.5);
        for row in rows {
            let x: Self::Block = cast(*row);
            *row = cast(match which {
                activation::RELU => self.max(x, self.splat(0.0)),
                activation::GELU => {
                    let near = self.clamp(x, -GELU_REACH, GELU_REACH);
                    let (square, mut sum) = (self.mul(near, near), self.splat(GELU_FIT[7]));
                    for power in (0..7).rev() {
                        sum = self.add(self.mul(sum, square), self.splat(GELU_FIT[power]));
                    }
                    self.mul(x, self.clamp(self.add(self.mul(sum, near), half), 0.0, 1.0))
                }
                activation::CLAMP => self.clamp(x, 0.0, 1.0),
                activation::HARD_SWISH => {
                    let gate = self.add(self.mul(x, self.splat(1.0 / 6.0)), half);
                    self.mul(x, self.clamp(gate, 0.0, 1.0))
                }
                activation::SIGMOID => cast(row.map(sigmoid)),
                _ => return,
            });
        }
    }
}

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + f64::from(-x).exp() as f32)
}

/// Implements [`Vectors`] by the expressions for its five methods.
macro_rules! vectors {
    ($name:ty, $block:ty, |$set:ident, $a:ident, $b:ident| $splat:expr, $($method:ident: $body:expr,)*) => {
        impl Vectors for $name {
            type Block = $block;

            #[inline(always)]
            fn splat($set, $a: f32) -> $block {
                $splat
            }

            $(#[inline(always)]
            fn $method($set, $a: $block, $b: $block) -> $block {
                $body
            })*
        }
    };
}

/// Two vectors of four, which every processor and wasm have.
#[derive(Clone, Copy)]
pub struct Portable;

vectors!(Portable, wide::f32x8, |self, a, b| wide::f32x8::splat(a),
    add: a + b,
    mul: a * b,
    min: a.fast_min(b),
    max: a.fast_max(b),
);

#[cfg(target_arch = "x86_64")]
vectors!(pulp::x86::V3, pulp::f32x8, |self, a, b| self.splat_f32x8(a),
    add: self.add_f32x8(a, b),
    mul: self.mul_f32x8(a, b),
    min: self.min_f32x8(a, b),
    max: self.max_f32x8(a, b),
);
