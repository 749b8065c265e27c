//! The types of number that a caller's array may hold, and their way to floats or keys and back.

use bytemuck::Pod;
use serde::Deserialize;

use crate::cpu::{Key, Real};

/// By NumPy's codes: the kind, and the bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NumberType {
    U1,
    I1,
    U2,
    I2,
    U4,
    I4,
    U8,
    I8,
    F4,
    F8,
}

/// What becomes of a value that an integer type cannot hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    /// Only its low bits are kept, as in SciPy.
    Wrap,
    /// It becomes the nearest that the type has, as in a picture.
    Clamp,
}

/// Evaluates an expression with `$name` as the Rust type of a [`NumberType`].
macro_rules! with_type {
    ($kind:expr, $name:ident => $body:expr) => {
        with_type!($kind, $name, $body, U1 u8 I1 i8 U2 u16 I2 i16 U4 u32 I4 i32 U8 u64 I8 i64 F4 f32 F8 f64)
    };
    ($kind:expr, $name:ident, $body:expr, $($variant:ident $type:ty)+) => {
        match $kind {
            $($crate::chain::numbers::NumberType::$variant => {
                type $name = $type;
                $body
            })+
        }
    };
}
pub(super) use with_type;

impl NumberType {
    pub fn bytes(self) -> usize {
        with_type!(self, N => size_of::<N>())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F4 | Self::F8)
    }

    /// Whether float32 holds every value.
    pub fn fits_single(self) -> bool {
        self == Self::F4 || self.bytes() <= 2
    }

    pub fn holds(self, value: f64) -> bool {
        with_type!(self, N => self.is_float() || N::holds(value) && value.fract() == 0.0)
    }
}

pub trait Number: Pod + Send + Sync {
    /// Integers of the same size that sort as the numbers do.
    type Key: Key + Send + Sync;

    /// The least and the greatest value.
    const RANGE: [f64; 2];

    fn to_real<T: Real>(self) -> T;

    /// An integer is rounded to the nearest, or to the even one of two, and wraps.
    fn of_real<T: Real>(value: T) -> Self;

    /// Whether [`Number::of_real`] needs no wrapping.
    fn holds<T: Real>(value: T) -> bool;

    fn key(self) -> Self::Key;

    fn of_key(key: Self::Key) -> Self;
}

macro_rules! integers {
    ($($type:ty: $key:ty),+) => {$(
        impl Number for $type {
            type Key = $key;

            const RANGE: [f64; 2] = [Self::MIN as f64, Self::MAX as f64];

            #[inline(always)]
            fn to_real<T: Real>(self) -> T {
                T::of(self as f64)
            }

            // Adding 1.5 × 2^23, or 2^52 for a double, rounds and leaves the whole number in the low bits.
            #[inline(always)]
            fn of_real<T: Real>(value: T) -> Self {
                match size_of::<Self>() {
                    ..=2 if T::IS_SINGLE => (value.wide() as f32 + 12_582_912.0).to_bits() as Self,
                    ..=4 => (value.wide() + 6_755_399_441_055_744.0).to_bits() as Self,
                    _ if value.wide() < 0.0 => value.wide().round_ties_even() as i64 as Self,
                    _ => value.wide().round_ties_even() as Self,
                }
            }

            #[inline(always)]
            fn holds<T: Real>(value: T) -> bool {
                let [least, greatest] = Self::RANGE;
                (value >= T::of(least - 0.5)) & (value < T::of(greatest + 0.5))
            }

            #[inline(always)]
            fn key(self) -> $key {
                (self ^ Self::MIN) as $key ^ <$key>::MIN
            }

            #[inline(always)]
            fn of_key(key: $key) -> Self {
                (key ^ <$key>::MIN) as Self ^ Self::MIN
            }
        }
    )+};
}

integers!(u8: u8, i8: u8, u16: u16, i16: u16, u32: i32, i32: i32, u64: i64, i64: i64);

macro_rules! floats {
    ($($type:ty: $key:ty),+) => {$(
        impl Number for $type {
            type Key = $key;

            const RANGE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

            #[inline(always)]
            fn to_real<T: Real>(self) -> T {
                T::of(self.into())
            }

            #[inline(always)]
            fn of_real<T: Real>(value: T) -> Self {
                value.wide() as Self
            }

            #[inline(always)]
            fn holds<T: Real>(_: T) -> bool {
                true
            }

            /// A NaN's key lies beyond those of the infinities.
            #[inline(always)]
            fn key(self) -> $key {
                let bits = self.to_bits().cast_signed();
                bits ^ (bits >> (<$key>::BITS - 1) & <$key>::MAX)
            }

            #[inline(always)]
            fn of_key(key: $key) -> Self {
                Self::from_bits((key ^ (key >> (<$key>::BITS - 1) & <$key>::MAX)).cast_unsigned())
            }
        }
    )+};
}

floats!(f32: i32, f64: i64);
