//! The types of single options: how each is read, and what TypeScript calls it.

use serde::Deserialize;
use serde_json::Value;

use super::fields::{Field, names_of, read_name, refuse};
use super::kernel;
use crate::base::error::{Error, Result};
use crate::base::warning::WarningCode;
use crate::data::axes;
use crate::engine::Backend;
use crate::file::Format;
use crate::gpu::AdapterId;
use crate::spec::edge::Edge;
use crate::spec::kernel::Slices;
use crate::spec::options::{Light, Overlap};
use crate::spec::per_axis::PerAxis;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FilterName {
    Manhattan,
    Gaussian,
    Box,
    Disc,
    Custom,
    Median,
    Minimum,
    Maximum,
    Unsharp,
    Motion,
    Rank,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Nan {
    Propagate,
    Ignore,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameChoice {
    First,
    All,
    Pages,
    Stack,
}

/// Implements [`Field`] from a TypeScript type and a function that reads.
macro_rules! field {
    ($type:ty as $typescript:expr, $read:expr) => {
        impl Field for $type {
            fn read(key: &str, value: Value) -> Result<Self> {
                let read: fn(&str, Value) -> Result<Self> = $read;
                read(key, value)
            }

            fn typescript() -> String {
                $typescript.into()
            }
        }
    };
}

/// Plain enums, each with its name in TypeScript.
macro_rules! named {
    ($($type:ty as $name:literal),+) => {
        $(field!($type as $name, |key, value| read_name(key, &value));)+

        /// The enums' TypeScript declarations.
        pub fn declare_names() -> String {
            [$(format!("export type {} = {};\n", $name, names_of::<$type>())),+].concat()
        }
    };
}

named!(
    AdapterId as "AdapterId", Backend as "Backend", Edge as "Edge", FilterName as "Filter",
    Format as "Format", Light as "Light", Nan as "Nan", Overlap as "Overlap",
    FrameChoice as "FrameChoice", WarningCode as "WarningCode"
);

field!(bool as "boolean", |key, value| value.as_bool().ok_or_else(|| refuse(key, "true or false", &value)));

field!(String as "string", |key, value| value.as_str().map(String::from).ok_or_else(|| refuse(key, "text", &value)));

field!(f64 as "number", |key, value| value.as_f64().ok_or_else(|| refuse(key, "a finite number", &value)));

field!(usize as "number", |key, value| match value.as_f64() {
    Some(number) if number < 0.0 => Err(refuse(key, "a whole number that is not negative", &value)),
    Some(number) if number > u32::MAX.into() => Err(refuse(key, "within its limit", &value)),
    Some(number) if number.fract() == 0.0 => Ok(number as usize),
    _ => Err(refuse(key, "a whole number", &value)),
});

field!(i32 as "number", |key, value| match value.as_f64() {
    Some(number) if f64::from(number as i32) == number => Ok(number as i32),
    _ => Err(refuse(key, "a whole number", &value)),
});

field!([f64; 2] as "readonly [number, number]", |key, value| match value.as_array().map(Vec::as_slice) {
    Some([first, second]) => Ok([f64::read(key, first.clone())?, f64::read(key, second.clone())?]),
    _ => Err(refuse(key, "given as two numbers", &value)),
});

pub struct AxisNames(pub String);
field!(AxisNames as "string", |key, value| axes::parse(&String::read(key, value)?).map(Self));

/// A backend, or `None` for `auto`.
pub struct BackendOrAuto(pub Option<Backend>);
field!(BackendOrAuto as "Backend | \"auto\"", |key, value| match Backend::read(key, value.clone()) {
    Err(_) if value != "auto" => Err(refuse(key, "auto, gpu, cpu or serial", &value)),
    backend => Ok(Self(backend.ok())),
});

pub enum Quality {
    Level(u8),
    Keep,
}
field!(Quality as "number | \"keep\"", |key, value| match usize::read(key, value.clone()) {
    Ok(quality @ 1..=100) => Ok(Self::Level(quality as u8)),
    _ if value == "keep" => Ok(Self::Keep),
    _ => Err(refuse(key, "a whole number from 1 to 100, or keep", &value)),
});

/// A length in pixels.
pub struct Side(pub usize);
field!(Side as "number", |key, value| match usize::read(key, value.clone())? {
    0 => Err(refuse(key, "at least 1", &value)),
    pixels => Ok(Self(pixels)),
});

pub struct Colour(pub [u8; 3]);
field!(Colour as "string", |key, value| {
    let digits = value.as_str().and_then(|text| text.strip_prefix('#'));
    let digits = digits.filter(|it| it.len() == 6 && it.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let packed = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let [_, rgb @ ..] = packed.ok_or_else(|| refuse(key, "written as #rrggbb", &value))?.to_be_bytes();
    Ok(Self(rgb))
});

pub struct KernelWeights(pub Slices);
field!(KernelWeights as "readonly number[] | readonly (readonly number[])[] | readonly (readonly (readonly number[])[])[] | string", |key, value| {
    let rows = |rows: Value| {
        let Value::Array(rows) = rows else { return Err(refuse("kernel's slice", "rows of numbers", &rows)) };
        let row = |(number, row)| Vec::read(&format!("weights in the kernel's row {number}"), row);
        (1..).zip(rows).map(row).collect()
    };
    let slices = match value {
        Value::String(text) => return kernel::parse(&text).map(Self),
        Value::Array(slices) if slices.first().is_some_and(|it| it[0].is_array()) => slices,
        Value::Array(_) if value[0].is_array() => vec![value],
        Value::Array(_) => vec![Value::Array(vec![value])],
        other => return Err(refuse(key, "a list of numbers, or of such lists", &other)),
    };
    slices.into_iter().map(rows).collect::<Result<_>>().map(Self)
});

pub enum Bytes {
    /// The bytes come beside the JSON, at this place, from `toRequest` in `web/js/options.js`.
    Attached(usize),
    /// As in a file of regions.
    Listed(Vec<u8>),
}
field!(Bytes as "Uint8Array | Uint8ClampedArray", |key, value| {
    let listed = || value.as_array()?.iter().map(|it| u8::try_from(it.as_u64()?).ok()).collect::<Option<_>>();
    let bytes = value["attachment"].as_u64().map(|place| Self::Attached(place as usize));
    bytes.or_else(|| listed().map(Self::Listed)).ok_or_else(|| refuse(key, "bytes from 0 to 255", &value))
});

impl<T: Field> Field for Option<T> {
    fn read(key: &str, value: Value) -> Result<Self> {
        if value.is_null() { Ok(None) } else { T::read(key, value).map(Some) }
    }

    fn typescript() -> String {
        T::typescript()
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(key: &str, value: Value) -> Result<Self> {
        let Value::Array(items) = value else { return Err(refuse(key, "a list", &value)) };
        let count = items.len();
        let item = |(index, item)| numbered(T::NOUN, index, count, T::read(key, item));
        items.into_iter().enumerate().map(item).collect()
    }

    fn typescript() -> String {
        format!("readonly ({})[]", T::typescript())
    }
}

/// Where there are several, lets a complaint say which item it is about.
pub fn numbered<T>(
    noun: Option<&str>,
    index: usize,
    count: usize,
    outcome: Result<T>,
) -> Result<T> {
    outcome.map_err(|error| match noun {
        Some(noun) if count > 1 && !matches!(error, Error::OutOfMemory(_)) => {
            Error::Invalid(format!("{noun} {}: {error}", index + 1))
        }
        _ => error,
    })
}

impl<T: Field> Field for PerAxis<T> {
    fn read(key: &str, value: Value) -> Result<Self> {
        match value {
            Value::Array(_) => Vec::<T>::read(key, value).map(Self::from),
            _ => T::read(key, value).map(Self::from),
        }
    }

    fn typescript() -> String {
        format!("{} | {}", T::typescript(), Vec::<T>::typescript())
    }
}
