//! Expands a TIFF's strips and tiles.

use std::borrow::Cow;
use std::ops::Range;

use hayro_ccitt::{DecodeSettings, DecoderContext, EncodingMode};

use super::layout::Layout;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::source::Source;
use crate::file::watch::Watch;
use crate::file::{heavy, jpeg};

#[derive(Clone, Copy, PartialEq)]
enum Method {
    None,
    Fax(EncodingMode),
    Lzw,
    Jpeg,
    Deflate,
    PackBits,
    Zstandard,
}

type RowVisitor<'a> = dyn FnMut(&[&[u8]], usize, usize) + 'a;

pub(super) struct Codec<'a> {
    method: Method,
    layout: &'a Layout,
    file: Source<'a>,
    blocks: Vec<[u64; 2]>,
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
            3 if two_dimensional => Method::Fax(EncodingMode::Group3_2D { k: 1 }),
            3 => Method::Fax(EncodingMode::Group3_1D),
            4 => Method::Fax(EncodingMode::Group4),
            5 => Method::Lzw,
            6 => return refuse("old-style JPEG"),
            7 => Method::Jpeg,
            8 | 32946 => Method::Deflate,
            32773 => Method::PackBits,
            34712 => return refuse("JPEG 2000"),
            34925 => return refuse("LZMA"),
            34926 | 50000 => Method::Zstandard,
            50001 => return refuse("WebP"),
            other => return refuse(&format!("type {other}")),
        };
        let fits = match method {
            Method::Fax(_) => layout.bits * layout.samples == 1,
            Method::Jpeg => layout.bits == 8,
            _ => true,
        };
        if !fits {
            return Err(Fault::unsupported("a compression that does not suit its depth"));
        }
        Ok(Self {
            method,
            layout,
            file: directory.file,
            blocks: layout.blocks(directory)?,
            reversed: directory.number(tag::FILL_ORDER) == Some(2) && method != Method::Jpeg,
            jpeg_tables: directory.bytes(tag::JPEG_TABLES).unwrap_or_default(),
        })
    }

    /// Calls `visit` for each `wanted` row of each block, with its bytes in each plane, the index of its first
    /// pixel among those rows, and how many of its pixels lie inside. For progress, the picture is
    /// number `page` of `pages`.
    pub fn visit_rows(
        &self,
        wanted: Range<usize>,
        watch: &Watch,
        [page, pages]: [usize; 2],
        visit: &mut RowVisitor,
    ) -> Result<(), Fault> {
        let Layout { width, height, depth, block_width, block_height, block_depth, planes, .. } =
            *self.layout;
        let (across, down) = (width.div_ceil(block_width), height.div_ceil(block_height));
        let (per_plane, row_bytes, mut done) =
            (self.blocks.len() / planes, self.layout.row_bytes(), 0);
        for index in 0..per_plane {
            let (left, top) = (index % across * block_width, index / across % down * block_height);
            let (columns, rows) = (block_width.min(width - left), block_height.min(height - top));
            let rows = wanted.start.max(top) - top..wanted.end.saturating_sub(top).min(rows);
            if rows.is_empty() {
                continue;
            }
            let front = index / across / down * block_depth;
            let slices = block_depth.min(depth - front);
            let blocks = self.blocks[index..].iter().step_by(per_plane);
            let expanded: Result<Vec<_>, _> = blocks
                .map(|&[start, length]| {
                    self.expand(
                        self.file.read(start, length)?,
                        (slices - 1) * block_height + block_height.min(height - top),
                    )
                })
                .collect();
            let (expanded, mut in_planes) = (expanded?, Vec::with_capacity(planes));
            for (slice, row) in
                (0..slices).flat_map(|slice| rows.clone().map(move |row| (slice, row)))
            {
                let start = (slice * block_height + row) * row_bytes;
                in_planes.clear();
                in_planes.extend(expanded.iter().map(|all| &all[start..][..row_bytes]));
                visit(
                    &in_planes,
                    ((front + slice) * wanted.len() + top + row - wanted.start) * width + left,
                    columns,
                );
                done += columns;
                let share = done as f64 / (depth * height * width) as f64;
                watch.report_share((page as f64 + share) / pages as f64)?;
            }
        }
        Ok(())
    }

    /// The bytes of the first `rows` rows of a block.
    fn expand<'b>(&self, block: Cow<'b, [u8]>, rows: usize) -> Result<Cow<'b, [u8]>, Fault> {
        let length = rows * self.layout.row_bytes();
        let block: Cow<[u8]> = if self.reversed {
            block.iter().map(|byte| byte.reverse_bits()).collect()
        } else {
            block
        };
        // A whole tile is stored, though only its first rows may lie in the picture.
        let Layout { block_height, block_depth, .. } = *self.layout;
        let most = block_height * block_depth * self.layout.row_bytes();
        let expanded = match self.method {
            Method::None if block.len() >= length => return Ok(block),
            Method::None => None,
            Method::Fax(encoding) => self.fax(&block, rows, encoding),
            Method::Lzw => lzw(&block, length),
            Method::Jpeg => self.jpeg(&block)?,
            Method::Deflate => inflate(&block, length),
            Method::Zstandard => heavy::zstandard::expand(&block, most)?,
            Method::PackBits => unpack_runs(&block, length),
        };
        expanded
            .filter(|bytes| bytes.len() >= length)
            .map(Cow::Owned)
            .ok_or_else(|| Fault::damaged("a strip or tile does not hold all of its pixels"))
    }

    fn fax(&self, block: &[u8], rows: usize, encoding: EncodingMode) -> Option<Vec<u8>> {
        let mut context = DecoderContext::new(DecodeSettings {
            columns: self.layout.block_width as u32,
            rows: rows as u32,
            end_of_block: true,
            end_of_line: encoding != EncodingMode::Group4,
            rows_are_byte_aligned: false,
            encoding,
            invert_black: false,
        });
        let mut bits = FaxBits::default();
        hayro_ccitt::decode(block, &mut bits, &mut context).ok()?;
        Some(bits.bytes)
    }

    fn jpeg(&self, block: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let Layout { block_width, block_height, .. } = *self.layout;
        // The tables lose their end marker, and the block its start marker.
        let file = match (self.jpeg_tables, block) {
            ([tables @ .., _, _], [_, _, scan @ ..]) => Cow::Owned([tables, scan].concat()),
            _ => Cow::Borrowed(block),
        };
        let image = jpeg::read_components(&file, block_width, block_height)?;
        let fits =
            image.width == block_width && image.width * image.channels == self.layout.row_bytes();
        Ok(fits.then(|| image.bytes().to_vec()))
    }
}

/// Rows of a bit a pixel, with 1 for black.
#[derive(Default)]
struct FaxBits {
    bytes: Vec<u8>,
    /// The bits of the last byte that are still free.
    free: u8,
}

impl hayro_ccitt::Decoder for FaxBits {
    fn push_pixel(&mut self, white: bool) {
        if self.free == 0 {
            self.bytes.push(0);
            self.free = 8;
        }
        self.free -= 1;
        *self.bytes.last_mut().expect("one was pushed") |= u8::from(!white) << self.free;
    }

    fn push_pixel_chunk(&mut self, white: bool, bytes: u32) {
        self.bytes.resize(self.bytes.len() + bytes as usize, if white { 0 } else { 0xff });
    }

    fn next_line(&mut self) {
        self.free = 0;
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
