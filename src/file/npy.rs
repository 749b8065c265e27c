//! NumPy's `.npy` files.
//!
//! The header is a Python literal, which is respelled as JSON for `serde_json`. The `npyz` crate
//! does not serve: it refuses Python 2's `(2L, 3L)`, overflows on a huge shape, and takes time
//! exponential in the depth of a damaged header's brackets.

use serde_json::Value;

use super::fault::{Fault, field, span};
use super::notes::Notes;
use super::numbers::Number;
use super::source::Source;
use super::watch::Watch;
use super::{profile, samples};
use crate::base::error::{Error, require};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::axes::ambiguous_names;
use crate::data::content::{Content, SampleType};
use crate::data::slabs::Slabs;

/// NumPy's own reader stops at 10,000. Only record types come near it.
const LONGEST_HEADER: u64 = 1 << 16;

struct Header {
    /// NumPy's code for the type, without the byte order: `f4`, `u1`, `i8`.
    code: String,
    big_endian: bool,
    fortran_order: bool,
    shape: Vec<u64>,
}

/// A file's array, and where its numbers lie.
pub(super) struct Located {
    /// The array without its values.
    pub like: Array,
    pub number: Number,
    pub start: u64,
    pub is_column_major: bool,
}

pub(super) fn locate(file: Source, notes: &mut Notes, most_bytes: u64) -> Result<Located, Fault> {
    let (start, length) = match field(file.span(6, 2)?, 0)? {
        [1, _] => (10, u16::from_le_bytes(field(file.span(8, 2)?, 0)?).into()),
        [2 | 3, _] => (12, u32::from_le_bytes(field(file.span(8, 4)?, 0)?).into()),
        [major, minor] => return Err(Fault::unsupported(format!("version {major}.{minor}"))),
    };
    file.check(start, length)?;
    let header = Header::parse(file.span(start, length.min(LONGEST_HEADER))?)?;
    let (code, start) = (header.code.as_str(), start + length);
    let number = code.split_at_checked(1).and_then(|(kind, size)| {
        Number::new(kind.as_bytes()[0], size.parse().ok()?, header.big_endian)
    });
    let number =
        number.ok_or_else(|| Fault::unsupported(format!("the dtype {}", type_name(code))))?;
    let count = Array::check_shape_within(&header.shape, most_bytes / number.held_bytes())?;
    let length = count as u64 * number.bytes as u64;
    file.check(start, length)?;
    if file.span(start + length, 6).is_ok_and(|next| next == b"\x93NUMPY") {
        notes.several_pictures();
    }
    let shape: Vec<usize> = header.shape.iter().map(|&side| side as usize).collect();
    let axes = ambiguous_names(&shape);
    let like = Array { axes, ..Array::without_values(&shape, number.held_bytes() as usize) };
    Ok(Located { like, number, start, is_column_major: header.fortran_order })
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Array, Fault> {
    let Located { like, number, start, is_column_major } =
        locate(Source::Memory(bytes), notes, limits::DATA_BYTES)?;
    let count = like.shape.iter().product::<usize>() as u64;
    watch.announce(count * number.held_bytes());
    let mut array =
        Array { values: number.values(span(bytes, start, count * number.bytes as u64)?)?, ..like };
    if is_column_major {
        array.values = Slabs::of_column_major(&array.shape).gather(&array, 0)?.values;
    }
    Ok(array)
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

/// Writes an array, or a picture as `[height, width]` or `[height, width, channels]`. Several pages get
/// one more axis in front.
pub(super) fn write(pages: &[&Content], warnings: &mut Vec<Warning>) -> Result<Vec<u8>, Error> {
    let mut file = header_of(pages, warnings)?;
    file.reserve_exact(pages.len() * pages[0].bytes().len());
    for page in pages {
        match page {
            Content::Image(image) => file.extend_from_slice(samples::unstretched(image).bytes()),
            Content::Array(_) => file.extend_from_slice(page.bytes()),
        }
    }
    Ok(file)
}

/// All that comes before the numbers of these pages.
pub(super) fn header_of(pages: &[&Content], warnings: &mut Vec<Warning>) -> Result<Vec<u8>, Error> {
    let first = pages[0];
    require!(
        pages.iter().all(|page| page.is_like(first)),
        "The pages differ in size or type, so one .npy file cannot hold them. Save them as tiff."
    );
    samples::warn_of_resolution(first.origin(), "A .npy file", warnings);
    first.as_image().inspect(|image| profile::warn_of_loss(image, "A .npy file", warnings));
    let [count, channels] = [pages.len(), first.channels()].map(|it| Some(it).filter(|&it| it > 1));
    let shape = Vec::from_iter(count.into_iter().chain(first.shape()).chain(channels));
    let code = match first.sample_type() {
        SampleType::Uint8 => "u1",
        SampleType::Uint16 => "u2",
        SampleType::Float32 => "f4",
        SampleType::Float64 => "f8",
    };
    Ok(header(code, &shape))
}

/// The header for data in the machine's byte order.
fn header(code: &str, shape: &[usize]) -> Vec<u8> {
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
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}
