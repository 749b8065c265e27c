//! Where a TIFF's samples lie: in blocks (strips or tiles), in planes, and packed into bytes.

use crate::base::error::Error;
use crate::base::limits;
use crate::data::image::Image;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::numbers::Number;
use crate::file::samples;

const MOST_SAMPLES: u64 = u16::MAX as u64;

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
    /// The slices in the page, which is rarely more than 1.
    pub depth: usize,
    pub block_width: usize,
    pub block_height: usize,
    pub block_depth: usize,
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
        directory.check_present(&[
            tag::BITS_PER_SAMPLE,
            tag::SAMPLE_FORMAT,
            tag::EXTRA_SAMPLES,
            tag::JPEG_TABLES,
        ])?;
        let required = |tag, name: &str| {
            let value = directory.number(tag).filter(|&value| value > 0);
            value.ok_or_else(|| Fault::damaged(format!("its {name} is missing or 0")))
        };
        let (width, height) = (required(tag::WIDTH, "width")?, required(tag::HEIGHT, "height")?);
        let samples = directory.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
        if !(1..=MOST_SAMPLES).contains(&samples) {
            return Err(Fault::unsupported(format!("{samples} channels")));
        }
        let (bits, number) = sample_type(directory)?;
        let pixel_bytes = (samples * bits).div_ceil(8);
        samples::check_size(width, height, 1, false)?;
        let [depth, block_depth] =
            [tag::DEPTH, tag::TILE_DEPTH].map(|tag| directory.number(tag).unwrap_or(1).max(1));
        Image::check_size(width, height.saturating_mul(depth), pixel_bytes)?;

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
        if area.saturating_mul(padded(depth, block_depth)) > 2 * limits::PIXELS
            || block_width > limits::FILE_SIDE
            || Image::check_size(block_width, block_height * block_depth, pixel_bytes).is_err()
        {
            return Err(Fault::damaged(format!("its tiles are {block_width}×{block_height}")));
        }

        // The predictor belongs to LZW, Deflate and Zstandard; with other codecs the tag means nothing.
        let predictor = match directory.number(tag::COMPRESSION) {
            Some(5 | 8 | 32946 | 34926 | 50000) => directory.number(tag::PREDICTOR).unwrap_or(1),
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
            depth: depth as usize,
            block_depth: if tiled { block_depth as usize } else { 1 },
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

    /// The tags in which the pages of a stack must agree.
    pub fn kind_of(page: &Directory) -> [u64; 8] {
        use tag::{
            BITS_PER_SAMPLE, DEPTH, HEIGHT, PHOTOMETRIC, PLANAR, SAMPLE_FORMAT, SAMPLES_PER_PIXEL,
            WIDTH,
        };
        [
            WIDTH,
            HEIGHT,
            DEPTH,
            BITS_PER_SAMPLE,
            SAMPLE_FORMAT,
            SAMPLES_PER_PIXEL,
            PLANAR,
            PHOTOMETRIC,
        ]
        .map(|tag| page.number(tag).unwrap_or(1))
    }

    /// The names and lengths of the page's axes, in the order in which its numbers lie.
    pub fn axes(&self) -> (String, Vec<usize>) {
        let lengths =
            [self.planes, self.depth, self.height, self.width, self.samples / self.planes];
        "SZYXS"
            .chars()
            .zip(lengths)
            .filter(|&(name, length)| length > 1 || "YX".contains(name))
            .unzip()
    }

    /// The numbers in the page.
    pub fn cells(&self) -> u64 {
        (self.depth * self.height * self.width) as u64 * self.samples as u64
    }

    /// The least type that holds a sample.
    pub fn stored_number(&self) -> Number {
        self.number.unwrap_or(Number {
            kind: b'u',
            bytes: self.bits.div_ceil(8),
            is_big_endian: self.big_endian,
        })
    }

    /// Whether the numbers lie in the file as they would in memory.
    pub fn is_raw(&self, page: &Directory) -> bool {
        page.number(tag::COMPRESSION).unwrap_or(1) == 1
            && !self.tiled
            && self.bits.is_multiple_of(8)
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

    /// Where a page's numbers begin, if they all lie together in the file as they would in memory.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn raw_start(&self, page: &Directory) -> Result<Option<u64>, Fault> {
        let (blocks, row_bytes) = (self.blocks(page)?, self.row_bytes() as u64);
        let (start, strips) = (blocks[0][0], self.height.div_ceil(self.block_height));
        let mut next = start;
        let follows = |(number, &[offset, length]): (usize, &[u64; 2])| {
            let needed = row_bytes
                * self.block_height.min(self.height - number % strips * self.block_height) as u64;
            next += needed;
            offset + needed == next && length >= needed
        };
        let is_coded =
            page.number(tag::FILL_ORDER) == Some(2) || page.number(tag::PHOTOMETRIC) == Some(6);
        let is_whole_bytes = self.bits == 8 * self.stored_number().bytes;
        Ok((self.is_raw(page)
            && is_whole_bytes
            && !is_coded
            && blocks.iter().enumerate().all(follows))
        .then_some(start))
    }

    /// Each block's offset and length: plane after plane, and within a plane slice after slice and row after row.
    pub fn blocks(&self, directory: &Directory) -> Result<Vec<[u64; 2]>, Fault> {
        let tags = if self.tiled && directory.has(tag::TILE_OFFSETS) {
            [tag::TILE_OFFSETS, tag::TILE_LENGTHS]
        } else {
            [tag::STRIP_OFFSETS, tag::STRIP_LENGTHS]
        };
        directory.check_present(&tags)?;
        let [offsets, lengths] = tags.map(|tag| directory.numbers(tag));
        let across = self.width.div_ceil(self.block_width);
        let layers = self.depth.div_ceil(self.block_depth) * self.planes;
        let count = across * self.height.div_ceil(self.block_height) * layers;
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
        let blocks = places.map(|(offset, length)| {
            directory.file.check(offset, length).map(|()| [offset, length])
        });
        let mut blocks = blocks.collect::<Result<Vec<_>, _>>()?;
        // Blocks that share their bytes could each claim the whole file, and take that long. No
        // compression grows its input this much, headers included.
        if blocks.iter().map(|block| block[1]).fold(0, u64::saturating_add) > directory.file.len() {
            let most = (self.row_bytes() * self.block_height * self.block_depth)
                .saturating_mul(16)
                .saturating_add(1024);
            blocks.iter_mut().for_each(|block| block[1] = block[1].min(most as u64));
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
fn sample_type(directory: &Directory) -> Result<(u64, Option<Number>), Fault> {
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
    match Number::new(kind, bits as usize / 8, directory.big_endian)
        .filter(|number| 8 * number.bytes as u64 == bits)
    {
        Some(number) => Ok((bits, Some(number))),
        None => Err(Fault::unsupported(format!("{bits}-bit {name} samples"))),
    }
}
