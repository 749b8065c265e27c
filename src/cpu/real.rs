//! The two float types that the CPU computes in, each with its SIMD vector.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::Pod;
use wide::{f32x4, f64x4};

/// Floats in a vector.
pub const LANES: usize = 4;

pub trait Number: Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}

impl<T: Pod + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Number for T {}

pub trait Real: Number + Div<Output = Self> + PartialOrd + Default {
    type Vector: Number + From<Self> + From<[Self; LANES]> + Into<[Self; LANES]>;

    /// Whether weights must be rounded with care to keep their sum.
    const IS_SINGLE: bool;

    fn of(value: f64) -> Self;

    fn wide(self) -> f64;

    fn truncated(self) -> i32;

    /// `self + a * b`, which is rounded only once if it is `FUSED`.
    fn plus_product<const FUSED: bool>(self, a: Self, b: Self) -> Self;

    fn transpose(rows: [Self::Vector; LANES]) -> [Self::Vector; LANES];
}

macro_rules! real {
    ($float:ty, $vector:ty) => {
        impl Real for $float {
            type Vector = $vector;

            const IS_SINGLE: bool = size_of::<Self>() == 4;

            #[inline]
            fn of(value: f64) -> Self {
                value as _
            }

            #[inline]
            fn wide(self) -> f64 {
                self.into()
            }

            #[inline]
            fn truncated(self) -> i32 {
                self as i32
            }

            #[inline(always)]
            fn plus_product<const FUSED: bool>(self, a: Self, b: Self) -> Self {
                if FUSED { a.mul_add(b, self) } else { self + a * b }
            }

            #[inline]
            fn transpose(rows: [$vector; LANES]) -> [$vector; LANES] {
                <$vector>::transpose(rows)
            }
        }
    };
}

real!(f32, f32x4);
real!(f64, f64x4);
