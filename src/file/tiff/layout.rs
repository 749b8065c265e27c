//! Where a TIFF's samples lie: in blocks (strips or tiles), in planes, and packed into bytes.

use std::borrow::Cow;

use crate::base::limits;
use crate::data::image::Image;
use crate::file::fault::{Fault, span};
use crate::file::ifd::{Directory, tag};

const MOST_SAMPLES: u64 = 16;

pub(super) struct Layout {
    pub width: usize,
    pub height: usize,
    pub block_width: usize,
    pub block_height: usize,
    /// Samples in a pixel, over all planes.
    pub samples: usize,
    /// 1, or as many as `samples`.
    pub planes: usize,
    /// Bits in a sample: 1 to 16.
    pub bits: usize,
    tiled: bool,
    big_endian: bool,
    /// Whether each sample is stored as its difference from the pixel to the left.
    differenced: bool,
}

impl Layout {
    pub fn new(directory: &Directory) -> Result<Self, Fault> {
        let required = |tag, name: &str| {
            let value = directory.number(tag).filter(|&value| value > 0);
            value.ok_or_else(|| Fault::damaged(format!("its {name} is missing or 0")))
        };
        let (width, height) = (required(tag::WIDTH, "width")?, required(tag::HEIGHT, "height")?);
        let bits = sample_bits(directory)?;
        let samples = directory.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
        if !(1..=MOST_SAMPLES).contains(&samples) {
            return Err(Fault::unsupported(format!("{samples} channels")));
        }
        let pixel_bytes = (samples * bits).div_ceil(8);
        Image::check_size(width, height, pixel_bytes)?;

        let tiled = directory.has(tag::TILE_WIDTH);
        let (block_width, block_height) = if tiled {
            (required(tag::TILE_WIDTH, "tile width")?, required(tag::TILE_HEIGHT, "tile height")?)
        } else {
            let rows = directory.number(tag::ROWS_PER_STRIP).filter(|&rows| rows > 0);
            (width, rows.unwrap_or(height).min(height))
        };
        // Tiles that reach far past the image would cost time and memory that its size does not show.
        let padded = |side: u64, block: u64| side.div_ceil(block).saturating_mul(block);
        let area = padded(width, block_width).saturating_mul(padded(height, block_height));
        if area > 2 * limits::PIXELS
            || Image::check_size(block_width, block_height, pixel_bytes).is_err()
        {
            return Err(Fault::damaged(format!("its tiles are {block_width}×{block_height}")));
        }

        // The predictor belongs to LZW and Deflate; with other codecs the tag means nothing.
        let predictor = match directory.number(tag::COMPRESSION) {
            Some(5 | 8 | 32946) => directory.number(tag::PREDICTOR).unwrap_or(1),
            _ => 1,
        };
        if predictor > 2 {
            return Err(Fault::unsupported(format!("predictor {predictor}")));
        }
        Ok(Self {
            width: width as usize,
            height: height as usize,
            block_width: block_width as usize,
            block_height: block_height as usize,
            samples: samples as usize,
            planes: if directory.number(tag::PLANAR) == Some(2) { samples as usize } else { 1 },
            bits: bits as usize,
            tiled,
            big_endian: directory.big_endian,
            differenced: predictor == 2,
        })
    }

    /// The highest level that a sample can hold.
    pub fn top_level(&self) -> u16 {
        u16::MAX >> (16 - self.bits)
    }

    /// Bytes in a row of one block.
    pub fn row_bytes(&self) -> usize {
        let pixel_bits = self.samples / self.planes * self.bits;
        (self.block_width as u64 * pixel_bits as u64).div_ceil(8) as usize
    }

    /// Each block's stored bytes: plane after plane, and within a plane row after row.
    pub fn blocks<'a>(&self, directory: &Directory<'a>) -> Result<Vec<&'a [u8]>, Fault> {
        let tags = if self.tiled && directory.has(tag::TILE_OFFSETS) {
            [tag::TILE_OFFSETS, tag::TILE_LENGTHS]
        } else {
            [tag::STRIP_OFFSETS, tag::STRIP_LENGTHS]
        };
        directory.check_present(&tags)?;
        let [offsets, lengths] = tags.map(|tag| directory.numbers(tag));
        let across = self.width.div_ceil(self.block_width);
        let count = across * self.height.div_ceil(self.block_height) * self.planes;
        if offsets.len().min(lengths.len()) < count {
            return Err(Fault::damaged("some of its strips or tiles are missing"));
        }
        let places = offsets.zip(lengths).take(count);
        places.map(|(offset, length)| span(directory.file, offset, length)).collect()
    }

    /// Puts the first `columns` pixels of a row of expanded blocks, one a plane, into `levels`.
    pub fn unpack_row(
        &self,
        planes: &[Cow<[u8]>],
        row: usize,
        columns: usize,
        levels: &mut Vec<u16>,
    ) {
        levels.resize(columns * self.samples, 0);
        for (plane, block) in planes.iter().enumerate() {
            let bytes = &block[row * self.row_bytes()..][..self.row_bytes()];
            let slots = levels[plane..].iter_mut().step_by(self.planes);
            match self.bits {
                8 => slots.zip(bytes).for_each(|(slot, &byte)| *slot = byte.into()),
                16 => {
                    let read =
                        if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                    slots.zip(bytes.as_chunks().0).for_each(|(slot, &pair)| *slot = read(pair));
                }
                _ => self.unpack_bits(bytes, slots),
            }
        }
        if self.differenced {
            for index in self.samples..levels.len() {
                let sum = levels[index].wrapping_add(levels[index - self.samples]);
                levels[index] = sum & self.top_level();
            }
        }
    }

    fn unpack_bits<'a>(&self, bytes: &[u8], slots: impl Iterator<Item = &'a mut u16>) {
        let (mut next, mut window, mut held) = (0, 0_u32, 0);
        for slot in slots {
            while held < self.bits {
                window = window << 8 | u32::from(bytes[next]);
                next += 1;
                held += 8;
            }
            held -= self.bits;
            *slot = (window >> held) as u16 & self.top_level();
        }
    }
}

fn sample_bits(directory: &Directory) -> Result<u64, Fault> {
    let bits = directory.number(tag::BITS_PER_SAMPLE).unwrap_or(1);
    let kind = match directory.number(tag::SAMPLE_FORMAT) {
        Some(2) => "signed integer",
        Some(3) => "floating-point",
        Some(5 | 6) => "complex",
        _ if !(1..=16).contains(&bits) => "integer",
        _ if directory.numbers(tag::BITS_PER_SAMPLE).all(|other| other == bits) => return Ok(bits),
        _ => return Err(Fault::unsupported("channels of different depths")),
    };
    Err(Fault::unsupported(format!("{bits}-bit {kind} samples")))
}
