//! The stored types of an array's numbers, in `.npy` and TIFF files.

use crate::base::error::Error;
use crate::base::{memory, simd};
use crate::data::array::Values;

/// A type by NumPy's letter for its kind (`f`, `i`, `u` or `b` for bool) and its size.
#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub kind: u8,
    pub bytes: usize,
    pub is_big_endian: bool,
}

impl Number {
    /// `None` for a type that cannot be read.
    pub fn new(kind: u8, bytes: usize, is_big_endian: bool) -> Option<Self> {
        let is_known =
            matches!((kind, bytes), (b'b', 1) | (b'f', 2 | 4 | 8) | (b'i' | b'u', 1 | 2 | 4 | 8));
        is_known.then_some(Self { kind, bytes, is_big_endian })
    }

    /// The size of the float that holds this type: float32 where that is exact, and else float64.
    pub fn held_bytes(self) -> u64 {
        if self.bytes <= 2 || (self.kind, self.bytes) == (b'f', 4) { 4 } else { 8 }
    }

    /// Converts stored numbers, in their order.
    pub fn values(self, data: &[u8]) -> Result<Values, Error> {
        fn all<T: bytemuck::Zeroable, const N: usize>(
            data: &[u8],
            big_endian: bool,
            convert: impl Fn([u8; N]) -> T,
        ) -> Result<Vec<T>, Error> {
            let mut values = memory::zeroed(data.len() / N)?;
            let swapped = |mut bytes: [u8; N]| {
                bytes.reverse();
                convert(bytes)
            };
            match big_endian {
                true => simd::convert(data.as_chunks().0, &mut values, swapped),
                false => simd::convert(data.as_chunks().0, &mut values, &convert),
            }
            Ok(values)
        }
        macro_rules! read {
            ($stored:ty, $convert:expr) => {
                all(data, self.is_big_endian, |bytes| $convert(<$stored>::from_le_bytes(bytes)))?
                    .into()
            };
        }
        Ok(match (self.kind, self.bytes) {
            (b'b', _) => read!(u8, |byte| f32::from(byte != 0)),
            (b'f', 2) => read!(half::f16, f32::from),
            (b'f', 4) => read!(f32, f32::from),
            (b'f', _) => read!(f64, f64::from),
            (b'u', 1) => read!(u8, f32::from),
            (b'u', 2) => read!(u16, f32::from),
            (b'u', 4) => read!(u32, f64::from),
            (b'u', _) => read!(u64, |number| number as f64),
            (_, 1) => read!(i8, f32::from),
            (_, 2) => read!(i16, f32::from),
            (_, 4) => read!(i32, f64::from),
            _ => read!(i64, |number| number as f64),
        })
    }
}
