//! Integers that sort as the values they stand for. Unlike floats, their minimum is one instruction.

use bytemuck::Pod;

pub trait Key: Pod + Ord + Into<i64> {
    /// The least and the greatest key. Of a float's keys, both are NaN.
    const ENDS: [Self; 2];

    /// NaN gets the key `nan`.
    fn of(value: f64, nan: Self) -> Self;

    fn value(self) -> f64;
}

/// A level, from a value between 0 and 1.
impl Key for u8 {
    const ENDS: [Self; 2] = [Self::MIN, Self::MAX];

    #[inline]
    fn of(value: f64, _: Self) -> Self {
        // Adding 2^23 rounds, and leaves the whole number in the low bits.
        (value as f32 * 255.0 + 8_388_608.0).to_bits() as u8
    }

    #[inline]
    fn value(self) -> f64 {
        (f32::from(self) * (1.0 / 255.0)).into()
    }
}

/// A number of 16 bits, as it is.
#[cfg(feature = "python")]
impl Key for u16 {
    const ENDS: [Self; 2] = [Self::MIN, Self::MAX];

    fn of(value: f64, _: Self) -> Self {
        value as Self
    }

    fn value(self) -> f64 {
        self.into()
    }
}

macro_rules! key_of_float {
    ($key:ty, $float:ty) => {
        /// The float's bits, with those after the sign flipped if it is negative.
        impl Key for $key {
            const ENDS: [Self; 2] = [Self::MIN, Self::MAX];

            #[inline]
            fn of(value: f64, nan: Self) -> Self {
                let value = value as $float;
                let bits = value.to_bits().cast_signed();
                if value.is_nan() { nan } else { bits ^ (bits >> (Self::BITS - 1) & Self::MAX) }
            }

            #[inline]
            fn value(self) -> f64 {
                let bits = self ^ (self >> (Self::BITS - 1) & Self::MAX);
                <$float>::from_bits(bits.cast_unsigned()).into()
            }
        }
    };
}

key_of_float!(i32, f32);
key_of_float!(i64, f64);
