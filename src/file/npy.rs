//! NumPy's `.npy` files.
//!
//! The header is a Python literal, which is respelled as JSON for `serde_json`. The `npyz` crate
//! does not serve: it refuses Python 2's `(2L, 3L)`, overflows on a huge shape, and takes time
//! exponential in the depth of a damaged header's brackets.

use serde_json::Value;

use super::fault::{Fault, field, span};
use super::notes::Notes;
use super::numbers::Number;
use super::{profile, samples};
use crate::base::warning::{Warning, WarningCode};
use crate::data::array::{Array, Values};
use crate::data::image::Image;

/// NumPy's own reader stops at 10,000. Only record types come near it.
const LONGEST_HEADER: usize = 1 << 16;

struct Header {
    /// NumPy's code for the type, without the byte order: `f4`, `u1`, `i8`.
    code: String,
    big_endian: bool,
    fortran_order: bool,
    shape: Vec<u64>,
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes) -> Result<Array, Fault> {
    let (start, length) = match field(bytes, 6)? {
        [1, _] => (10, u16::from_le_bytes(field(bytes, 8)?).into()),
        [2 | 3, _] => (12, u32::from_le_bytes(field(bytes, 8)?).into()),
        [major, minor] => return Err(Fault::unsupported(format!("version {major}.{minor}"))),
    };
    let header = Header::parse(span(bytes, start, length)?)?;
    let data = &bytes[(start + length) as usize..];
    let code = header.code.as_str();
    let number = code
        .split_at_checked(1)
        .and_then(|(kind, size)| Number::new(kind.as_bytes()[0], size.parse().ok()?));
    let number =
        number.ok_or_else(|| Fault::unsupported(format!("the dtype {}", type_name(code))))?;
    let count = Array::check_shape(&header.shape, number.held_bytes())?;
    let stored = span(data, 0, count as u64 * number.bytes as u64)?;
    let shape: Vec<usize> = header.shape.iter().map(|&side| side as usize).collect();
    let values = match number.values(stored, header.big_endian)? {
        Values::F32(all) if header.fortran_order => in_row_major_order(&all, &shape).into(),
        Values::F64(all) if header.fortran_order => in_row_major_order(&all, &shape).into(),
        values => values,
    };
    if let [height, width, channels @ (3 | 4)] = shape[..]
        && height.min(width) > channels
    {
        notes.warn(WarningCode::AxesMixed.with(format!(
            "This array is shaped like a colour picture with {channels} channels, and a single size \
             also mixes those. To keep them apart, give a size for each axis, with 0 for the last."
        )));
    }
    Ok(Array::new(&shape, values)?)
}

fn in_row_major_order<T: Copy>(column_major: &[T], shape: &[usize]) -> Vec<T> {
    let side = |axis: usize| shape.get(axis).copied().unwrap_or(1);
    let mut values = Vec::with_capacity(column_major.len());
    for first in 0..side(0) {
        for second in 0..side(1) {
            values
                .extend(column_major[first + second * side(0)..].iter().step_by(side(0) * side(1)));
        }
    }
    values
}

fn type_name(code: &str) -> String {
    let name = match code.as_bytes() {
        b"f12" | b"f16" => "long double",
        b"c8" => "complex64",
        b"c16" => "complex128",
        [b'c', ..] => "complex",
        [b'U' | b'S' | b'a', ..] => "string",
        [b'O', ..] => "object",
        [b'M', ..] => "datetime64",
        [b'm', ..] => "timedelta64",
        [b'V', ..] => "void",
        _ => return format!("“{code:.16}”"),
    };
    format!("{name} ({code:.16})")
}

impl Header {
    fn parse(text: &[u8]) -> Result<Self, Fault> {
        let unreadable = || Fault::damaged("its header does not give a type, an order and a shape");
        let text = &text[..text.len().min(LONGEST_HEADER)];
        if text
            .split(|&byte| byte == b':')
            .skip(1)
            .any(|value| value.trim_ascii().starts_with(b"[("))
        {
            return Err(Fault::unsupported("a structured dtype (records with named fields)"));
        }
        let header: Value = serde_json::from_slice(&as_json(text)).map_err(|_| unreadable())?;
        let descr = header["descr"].as_str().ok_or_else(unreadable)?;
        let sides = header["shape"].as_array().ok_or_else(unreadable)?;
        Ok(Self {
            code: descr.trim_start_matches(['<', '>', '|', '=']).into(),
            big_endian: descr.starts_with('>'),
            fortran_order: header["fortran_order"].as_bool().ok_or_else(unreadable)?,
            shape: sides.iter().map(Value::as_u64).collect::<Option<_>>().ok_or_else(unreadable)?,
        })
    }
}

fn as_json(literal: &[u8]) -> Vec<u8> {
    let mut json = Vec::new();
    let mut quoted = false;
    for &byte in literal {
        match byte {
            b'\'' | b'"' => {
                quoted = !quoted;
                json.push(b'"');
            }
            _ if quoted => json.push(byte),
            b'(' => json.push(b'['),
            b')' | b'}' => {
                json.pop_if(|last| *last == b',');
                json.push(if byte == b')' { b']' } else { byte });
            }
            // Python 2 wrote an L after long integers.
            b'L' | b'\0'..=b' ' => {}
            _ => json.push(byte.to_ascii_lowercase()),
        }
    }
    json
}

pub(super) fn write_array(array: &Array, warnings: &mut Vec<Warning>) -> Vec<u8> {
    samples::warn_of_resolution(&array.origin, "A .npy file", warnings);
    match &array.values {
        Values::F32(values) => write("f4", &array.shape, bytemuck::cast_slice(values)),
        Values::F64(values) => write("f8", &array.shape, bytemuck::cast_slice(values)),
    }
}

/// Writes the samples as `[height, width]`, or as `[height, width, channels]` if there are several.
pub(super) fn write_image(image: &Image, warnings: &mut Vec<Warning>) -> Vec<u8> {
    profile::warn_of_loss(image, "A .npy file", warnings);
    samples::warn_of_resolution(&image.origin, "A .npy file", warnings);
    let shape = [image.height, image.width, image.channels];
    let axes = if image.channels == 1 { 2 } else { 3 };
    write(if samples::is_deep(image) { "u2" } else { "u1" }, &shape[..axes], image.bytes())
}

/// `data` is in the machine's byte order.
fn write(code: &str, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let order = match code {
        "u1" => '|',
        _ if cfg!(target_endian = "big") => '>',
        _ => '<',
    };
    let sides = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let fields = format!(
        "{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sides}{comma}), }}"
    );
    // The data starts at a multiple of 64, after 10 bytes of prefix and the header's newline.
    let padded = (fields.len() + 11).next_multiple_of(64) - 11;
    let header = format!("{fields:padded$}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}
