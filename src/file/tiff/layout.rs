//! Where a TIFF's samples lie: in blocks (strips or tiles), in planes, and packed into bytes.

use crate::base::error::Error;
use crate::base::limits;
use crate::data::image::Image;
use crate::file::fault::{Fault, span};
use crate::file::ifd::{Directory, tag};
use crate::file::numbers::Number;
use crate::file::samples;

const MOST_SAMPLES: u64 = 16;

/// How samples were changed so as to compress better.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Predictor {
    None,
    /// Each sample is stored as its difference from the pixel to the left.
    Differences,
    Floats,
}

pub(super) struct Layout {
    pub width: usize,
    pub height: usize,
    pub block_width: usize,
    pub block_height: usize,
    /// Samples in a pixel, over all planes.
    pub samples: usize,
    /// The number of planes: 1, or as many as `samples`.
    pub planes: usize,
    /// Bits in a sample: 1 to 16 for a picture.
    pub bits: usize,
    /// The samples' type, if they are an array's numbers.
    pub number: Option<Number>,
    pub big_endian: bool,
    pub predictor: Predictor,
    tiled: bool,
}

impl Layout {
    pub fn new(directory: &Directory) -> Result<Self, Fault> {
        let required = |tag, name: &str| {
            let value = directory.number(tag).filter(|&value| value > 0);
            value.ok_or_else(|| Fault::damaged(format!("its {name} is missing or 0")))
        };
        let (width, height) = (required(tag::WIDTH, "width")?, required(tag::HEIGHT, "height")?);
        let samples = directory.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
        if !(1..=MOST_SAMPLES).contains(&samples) {
            return Err(Fault::unsupported(format!("{samples} channels")));
        }
        let (bits, number) = sample_type(directory, samples)?;
        let pixel_bytes = (samples * bits).div_ceil(8);
        samples::check_size(width, height, 1, false)?;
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
            || block_width > limits::FILE_SIDE
            || Image::check_size(block_width, block_height, pixel_bytes).is_err()
        {
            return Err(Fault::damaged(format!("its tiles are {block_width}×{block_height}")));
        }

        // The predictor belongs to LZW and Deflate; with other codecs the tag means nothing.
        let predictor = match directory.number(tag::COMPRESSION) {
            Some(5 | 8 | 32946) => directory.number(tag::PREDICTOR).unwrap_or(1),
            _ => 1,
        };
        let predictor = match predictor {
            0 | 1 => Predictor::None,
            2 => Predictor::Differences,
            3 if number.is_some() => Predictor::Floats,
            other => return Err(Fault::unsupported(format!("predictor {other}"))),
        };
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
            number,
            predictor,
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
        if count > limits::TIFF_STRIPS {
            return Err(Fault::Other(Error::TooLarge(format!(
                "The TIFF file has {count} strips or tiles; the limit is {} million.",
                limits::TIFF_STRIPS / 1_000_000
            ))));
        }
        if offsets.len().min(lengths.len()) < count {
            return Err(Fault::damaged("some of its strips or tiles are missing"));
        }
        let places = offsets.zip(lengths).take(count);
        let blocks = places.map(|(offset, length)| span(directory.file, offset, length));
        let mut blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        // Blocks that share their bytes could each claim the whole file, and take that long. No
        // compression grows its input this much, headers included.
        if blocks.iter().map(|block| block.len() as u64).sum::<u64>() > directory.file.len() as u64
        {
            let most =
                (self.row_bytes() * self.block_height).saturating_mul(16).saturating_add(1024);
            blocks.iter_mut().for_each(|block| *block = &block[..block.len().min(most)]);
        }
        Ok(blocks)
    }

    /// Puts the first `columns` pixels of a row, given plane by plane, into `levels`.
    pub fn unpack_row(&self, planes: &[&[u8]], columns: usize, levels: &mut Vec<u16>) {
        levels.resize(columns * self.samples, 0);
        for (plane, &bytes) in planes.iter().enumerate() {
            let slots = levels[plane..].iter_mut().step_by(self.planes);
            match self.bits {
                8 => slots.zip(bytes).for_each(|(slot, &byte)| *slot = byte.into()),
                16 => {
                    let turn = if self.big_endian { 8 } else { 0 };
                    let read = |pair| u16::from_le_bytes(pair).rotate_left(turn);
                    slots.zip(bytes.as_chunks().0).for_each(|(slot, &pair)| *slot = read(pair));
                }
                _ => self.unpack_bits(bytes, slots),
            }
        }
        if self.predictor == Predictor::Differences {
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

/// The bits in a sample, and its type unless it is a level of a picture.
fn sample_type(directory: &Directory, samples: u64) -> Result<(u64, Option<Number>), Fault> {
    let bits = directory.number(tag::BITS_PER_SAMPLE).unwrap_or(1);
    let (kind, name) = match directory.number(tag::SAMPLE_FORMAT) {
        Some(2) => (b'i', "signed integer"),
        Some(3) => (b'f', "floating-point"),
        Some(5 | 6) => (b'c', "complex"),
        _ if !(1..=16).contains(&bits) => (b'u', "integer"),
        _ if directory.numbers(tag::BITS_PER_SAMPLE).all(|other| other == bits) => {
            return Ok((bits, None));
        }
        _ => return Err(Fault::unsupported("channels of different depths")),
    };
    match Number::new(kind, bits as usize / 8).filter(|number| 8 * number.bytes as u64 == bits) {
        // tifffile writes an array of three or four slices as that many planes.
        Some(number) if samples == 1 || directory.number(tag::PLANAR) == Some(2) => {
            Ok((bits, Some(number)))
        }
        Some(_) => {
            Err(Fault::unsupported(format!("several channels of {bits}-bit {name} samples")))
        }
        None => Err(Fault::unsupported(format!("{bits}-bit {name} samples"))),
    }
}
