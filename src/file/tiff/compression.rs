//! Expands a TIFF's strips and tiles.

use std::borrow::Cow;
use std::convert::Infallible;

use fax::decoder::{DecodeStatus, Group3Decoder, Group4Decoder, pels};

use super::layout::Layout;
use crate::base::memory;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::jpeg;

#[derive(Clone, Copy, PartialEq)]
enum Method {
    None,
    Group3,
    Group4,
    Lzw,
    Jpeg,
    Deflate,
    PackBits,
}

pub(super) struct Codec<'a> {
    method: Method,
    layout: &'a Layout,
    /// Whether the bits of each stored byte run from lowest to highest.
    reversed: bool,
    /// A JPEG file of the tables that all blocks share.
    jpeg_tables: &'a [u8],
}

impl<'a> Codec<'a> {
    pub fn new(directory: &Directory<'a>, layout: &'a Layout) -> Result<Self, Fault> {
        let refuse = |name: &str| Err(Fault::unsupported(format!("{name} compression")));
        let two_dimensional = directory.number(tag::GROUP_3_OPTIONS).unwrap_or(0) & 1 == 1;
        let method = match directory.number(tag::COMPRESSION).unwrap_or(1) {
            1 => Method::None,
            2 => return refuse("CCITT run-length"),
            3 if two_dimensional => return refuse("two-dimensional Group 3 fax"),
            3 => Method::Group3,
            4 => Method::Group4,
            5 => Method::Lzw,
            6 => return refuse("old-style JPEG"),
            7 => Method::Jpeg,
            8 | 32946 => Method::Deflate,
            32773 => Method::PackBits,
            34712 => return refuse("JPEG 2000"),
            34925 => return refuse("LZMA"),
            50000 => return refuse("Zstandard"),
            50001 => return refuse("WebP"),
            other => return refuse(&format!("type {other}")),
        };
        let fits = match method {
            Method::Group3 | Method::Group4 => {
                layout.bits * layout.samples == 1 && layout.block_width <= u16::MAX.into()
            }
            Method::Jpeg => layout.bits == 8,
            _ => true,
        };
        if !fits {
            return Err(Fault::unsupported("a compression that does not suit its depth or width"));
        }
        Ok(Self {
            method,
            layout,
            reversed: directory.number(tag::FILL_ORDER) == Some(2) && method != Method::Jpeg,
            jpeg_tables: directory.bytes(tag::JPEG_TABLES).unwrap_or_default(),
        })
    }

    /// The bytes of the first `rows` rows of a block.
    pub fn expand<'b>(&self, block: &'b [u8], rows: usize) -> Result<Cow<'b, [u8]>, Fault> {
        let length = rows * self.layout.row_bytes();
        if self.reversed || self.method != Method::None {
            // The block with its bits reversed or its tables in front, and the expanded one.
            memory::check(&[block.len() as f64, length as f64])?;
        }
        let block: Cow<[u8]> = if self.reversed {
            block.iter().map(|byte| byte.reverse_bits()).collect()
        } else {
            block.into()
        };
        let expanded = match self.method {
            Method::None if block.len() >= length => return Ok(block),
            Method::None => None,
            Method::Group3 | Method::Group4 => self.fax(&block, rows),
            Method::Lzw => lzw(&block, length),
            Method::Jpeg => self.jpeg(&block)?,
            Method::Deflate => inflate(&block, length),
            Method::PackBits => unpack_runs(&block, length),
        };
        expanded
            .filter(|bytes| bytes.len() >= length)
            .map(Cow::Owned)
            .ok_or_else(|| Fault::damaged("a strip or tile does not hold all of its pixels"))
    }

    fn fax(&self, block: &[u8], rows: usize) -> Option<Vec<u8>> {
        let width = self.layout.block_width as u16;
        // The decoders look ahead, and TIFF leaves out the end-of-line code after the last row.
        let input =
            block.iter().chain(&[0, 0, 1, 0xff, 0xff, 0xff]).copied().map(Ok::<_, Infallible>);
        let mut bytes = Vec::new();
        let mut push_row = |transitions: &[u16]| {
            let start = bytes.len();
            bytes.resize(start + self.layout.row_bytes(), 0);
            for (x, colour) in pels(transitions, width).enumerate() {
                bytes[start + x / 8] |= u8::from(colour == fax::Color::Black) << (7 - x % 8);
            }
        };
        if self.method == Method::Group3 {
            let mut decoder = Group3Decoder::new(input).ok()?;
            for _ in 0..rows {
                decoder.advance().ok().filter(|_| decoder.transitions().last() == Some(&width))?;
                push_row(decoder.transitions());
            }
        } else {
            let mut decoder = Group4Decoder::new(input, width).ok()?;
            for _ in 0..rows {
                decoder.advance().ok().filter(|status| *status == DecodeStatus::Incomplete)?;
                push_row(decoder.transition());
            }
        }
        Some(bytes)
    }

    fn jpeg(&self, block: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let Layout { block_width, block_height, .. } = *self.layout;
        // The tables lose their end marker, and the block its start marker.
        let file = match (self.jpeg_tables, block) {
            ([tables @ .., _, _], [_, _, scan @ ..]) => Cow::Owned([tables, scan].concat()),
            _ => Cow::Borrowed(block),
        };
        let image = jpeg::read_components(&file, block_width, block_height)?;
        memory::check_for::<u8>(image.bytes().len())?;
        let fits =
            image.width == block_width && image.width * image.channels == self.layout.row_bytes();
        Ok(fits.then(|| image.bytes().to_vec()))
    }
}

fn lzw(mut block: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut decoder = weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
        .with_yield_on_full_buffer(true)
        .build();
    let mut bytes = vec![0; length];
    let mut filled = 0;
    while filled < length {
        let step = decoder.decode_bytes(block, &mut bytes[filled..]);
        block = &block[step.consumed_in..];
        filled += step.consumed_out;
        if filled < length && (step.status.is_err() || step.consumed_in + step.consumed_out == 0) {
            return None;
        }
    }
    Some(bytes)
}

fn inflate(block: &[u8], length: usize) -> Option<Vec<u8>> {
    // The spare byte lets the decompressor reach the checksum.
    let mut bytes = vec![0; length + 1];
    let (_, filled) = fdeflate::Decompressor::new().read(block, &mut bytes, 0, true).ok()?;
    bytes.truncate(filled);
    Some(bytes)
}

/// PackBits: a count, then that many bytes, or one byte to repeat.
fn unpack_runs(mut block: &[u8], length: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(block.len().saturating_mul(64)));
    while bytes.len() < length {
        match usize::from(*block.split_off_first()?) {
            count @ 0..128 => bytes.extend_from_slice(block.split_off(..=count)?),
            128 => {}
            code => bytes.resize(bytes.len() + 257 - code, *block.split_off_first()?),
        }
    }
    Some(bytes)
}
