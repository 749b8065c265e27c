//! The types in which a TIFF can store an array's values.

use std::borrow::Cow;

use super::packer::Packer;
use crate::base::error::Result;
use crate::base::{memory, simd};
use crate::data::array::{Array, Values};
use crate::file::measurement::{self, Curve};

/// Added to a float32 of up to 22 bits, this leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    /// The integers of the array's own file.
    Integers {
        is_signed: bool,
        bits: usize,
    },
    Float32,
    Float64,
}

impl Encoding {
    /// The encodings to try, narrowest first. The last holds every value.
    pub fn all_for(array: &Array) -> impl Iterator<Item = Self> {
        let (integers, is_single) = (array.origin.tiff.integers, array.value_bytes() == 4);
        // ImageJ reads 32-bit integers, and must be able to read what is made of them.
        let may_be_single = is_single || integers.is_some_and(|(_, bits)| bits == 32);
        let integers = integers.map(|(is_signed, bits)| Self::Integers { is_signed, bits });
        [integers, may_be_single.then_some(Self::Float32), (!is_single).then_some(Self::Float64)]
            .into_iter()
            .flatten()
    }

    /// The whole bytes that a number takes.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn bytes(self) -> usize {
        match self {
            Self::Integers { bits, .. } => bits.div_ceil(8),
            Self::Float32 => 4,
            Self::Float64 => 8,
        }
    }

    /// The values in the machine's byte order and in rows of this length, if the type holds each of them.
    pub fn encode(self, array: &Array, row: usize) -> Result<Option<Cow<'_, [u8]>>> {
        match self {
            Self::Integers { is_signed, bits } => {
                Ok(as_integers(array, is_signed, bits, row)?.map(Cow::from))
            }
            // No whole number may be lost.
            Self::Float32
                if array.value_bytes() == 8
                    && array.largest() > f64::from(1 << f32::MANTISSA_DIGITS) =>
            {
                Ok(None)
            }
            _ => as_floats(array, self == Self::Float32).map(Some),
        }
    }
}

fn as_integers(array: &Array, is_signed: bool, bits: usize, row: usize) -> Result<Option<Vec<u8>>> {
    let span = 2_f64.powi(bits as i32);
    let range = if is_signed { -span / 2.0..span / 2.0 } else { 0.0..span };
    let curve = measurement::curve_of(&array.origin);
    let [offset, step] = if let Some(Curve::Line(line)) = curve { line } else { [0.0, 1.0] };
    // Floats would lose a bent curve, and no viewer would show them as colours.
    let may_round = curve == Some(Curve::Bent) || array.origin.tiff.is_of_levels;
    let (is_single, no_data) = (matches!(array.values, Values::F32(_)), array.origin.no_data);
    if let (Values::F32(all), 8 | 16, None, [0.0, 1.0]) =
        (&array.values, bits, no_data, [offset, step])
    {
        // This is the usual case, in loops that are vectorised.
        let (least, most, slack) =
            (range.start as f32, range.end as f32 - 1.0, if may_round { 0.5 } else { 0.0 });
        let fits = |value: f32, nearest: f32| {
            (nearest >= least) & (nearest <= most) & ((nearest - value).abs() <= slack)
        };
        if !all
            .chunks(1 << 14)
            .all(|part| simd::fold(part, true, |all, it| all & fits(it, it + ROUNDER - ROUNDER)))
        {
            return Ok(None);
        }
        let mut bytes = memory::zeroed(all.len() * bits / 8)?;
        match bits {
            8 => simd::convert(all, &mut bytes, |it| (it + ROUNDER).to_bits() as u8),
            _ => simd::convert(all, bytes.as_chunks_mut().0, |it| {
                ((it + ROUNDER).to_bits() as u16).to_ne_bytes()
            }),
        }
        return Ok(Some(bytes));
    }
    let integer = |value: f64| {
        if value.is_nan() {
            return no_data
                .filter(|it| range.contains(it) && it.fract() == 0.0)
                .map(|it| it as i64);
        }
        let number = (value - offset) / step;
        let nearest = (number + 0.5_f64.copysign(number)) as i64;
        let back = offset + step * nearest as f64;
        let is_exact = back == value || is_single && back as f32 == value as f32;
        let fits = range.contains(&(nearest as f64)) && Some(nearest as f64) != no_data;
        (fits && (is_exact || may_round && value.is_finite())).then_some(nearest)
    };
    let (mut packer, count) =
        (Packer::new(bits, row, array.values.len() / row)?, array.values.len());
    let packed =
        (0..count).try_for_each(|cell| integer(array.values.get(cell)).map(|it| packer.push(it)));
    Ok(packed.map(|()| packer.bytes))
}

fn as_floats(array: &Array, is_narrowed: bool) -> Result<Cow<'_, [u8]>> {
    let (no_data, count) = (array.origin.no_data.filter(|it| !it.is_nan()), array.values.len());
    macro_rules! marked {
        ($float:ty) => {{
            let marker = no_data.unwrap_or(f64::NAN) as $float;
            let number = |cell| match array.values.get(cell) as $float {
                value if value.is_nan() => marker,
                // A result must not pass for a cell without data.
                value if value == marker => {
                    if value < 0.0 {
                        value.next_up()
                    } else {
                        value.next_down()
                    }
                }
                value => value,
            };
            let bytes = (0..count).flat_map(|cell| number(cell).to_ne_bytes());
            memory::collect(count * size_of::<$float>(), bytes)?.into()
        }};
    }
    Ok(match (&array.values, no_data) {
        (all, None) if is_narrowed == (array.value_bytes() == 4) => all.bytes().into(),
        (Values::F64(_), _) if !is_narrowed => marked!(f64),
        _ => marked!(f32),
    })
}
