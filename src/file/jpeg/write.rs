//! Writing a baseline JFIF file: its segments, and the order of the blocks in its one scan.

use std::io::{self, Write};

use super::colour::{self, Differences, Strip};
use super::dct::{Block, Quantiser};
use super::huffman::{Coder, Scan};
use super::tables::{CHROMA, LUMA, Tables, ZIGZAG};
use crate::base::error::Error;
use crate::base::memory::Sink;
use crate::data::image::Image;
use crate::file::fault::{check_sides, not_written};
use crate::file::{profile, samples};

/// The format allows 65,535, but libjpeg, and so most viewers, stop here.
const LONGEST_SIDE: usize = 65_500;
/// Below this quality, chroma has half the resolution of luma along both axes.
const FULL_CHROMA_QUALITY: u8 = 90;
/// A profile is split among numbered segments. This is what one holds beside its length and label.
const PROFILE_CHUNK_BYTES: usize = 65_535 - 16;
const MOST_PROFILE_CHUNKS: usize = 254;

pub fn write(image: &Image, quality: u8, warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
    check_sides(image, "JPEG", LONGEST_SIDE)?;
    samples::warn_of_depth(image, "JPEG", warnings);
    let is_opaque = image.is_opaque();
    if !is_opaque {
        warnings.push("JPEG has no transparency, so the image was laid on white.".into());
    }
    let grey = samples::is_grey(image);
    let mut profile = profile::for_output(image, grey, warnings).unwrap_or_default();
    if profile.len() > MOST_PROFILE_CHUNKS * PROFILE_CHUNK_BYTES {
        warnings.push("The colour profile is too large for JPEG, so it was dropped.".into());
        profile = &[];
    }
    let sampling = if grey || quality >= FULL_CHROMA_QUALITY { 1 } else { 2 };
    let frame = Frame { image, quality, is_opaque, sampling };
    // Wasm memory never shrinks, so this is room for a photograph, not for the worst case.
    let mut file = Sink(Vec::with_capacity(image.width * image.height / 2));
    frame.write(&mut file, profile).map_err(|error| not_written("JPEG", error))?;
    Ok(file.0)
}

struct Frame<'a> {
    image: &'a Image,
    quality: u8,
    is_opaque: bool,
    /// How many luma samples there are to one of chroma, along each axis.
    sampling: usize,
}

impl Frame<'_> {
    fn write(&self, file: &mut Sink, profile: &[u8]) -> io::Result<()> {
        file.write_all(b"\xff\xd8")?;
        // Version 1.2, square pixels of no stated size, and no thumbnail.
        segment(file, 0xe0, &[b"JFIF\0\x01\x02\0\0\x01\0\x01\0\0"])?;
        let count = profile.len().div_ceil(PROFILE_CHUNK_BYTES) as u8;
        for (number, chunk) in (1..=count).zip(profile.chunks(PROFILE_CHUNK_BYTES)) {
            segment(file, 0xe2, &[b"ICC_PROFILE\0", &[number, count], chunk])?;
        }
        self.write_headers(file)?;
        self.write_scan(file)?;
        file.write_all(b"\xff\xd9")
    }

    /// Writes the tables and the headers of the frame and the scan (section B.2).
    fn write_headers(&self, file: &mut Sink) -> io::Result<()> {
        let components = if samples::is_grey(self.image) { 1 } else { 3 };
        for (id, tables) in (0..components).zip([&LUMA, &CHROMA]) {
            let steps = tables.steps(self.quality);
            segment(file, 0xdb, &[&[id], &ZIGZAG.map(|index| steps[usize::from(index)])])?;
            segment(file, 0xc4, &[&[id], &tables.dc.counts, &tables.dc.symbols()])?;
            segment(file, 0xc4, &[&[0x10 | id], &tables.ac.counts, &tables.ac.symbols()])?;
        }
        let count = usize::from(components);
        let [height, width] =
            [self.image.height, self.image.width].map(|side| (side as u16).to_be_bytes());
        // Each component's number, sampling factors and quantisation table.
        let layout = [1, 0x11 * self.sampling as u8, 0, 2, 0x11, 1, 3, 0x11, 1];
        segment(file, 0xc0, &[&[8], &height, &width, &[components], &layout[..3 * count]])?;
        // Each component's number and Huffman tables. The scan holds coefficients 0 to 63, in full.
        let codes = [1, 0x00, 2, 0x11, 3, 0x11];
        segment(file, 0xda, &[&[components], &codes[..2 * count], &[0, 63, 0]])
    }

    /// Writes the picture square by square: a square's luma blocks, then one block of each chroma.
    fn write_scan(&self, file: &mut Sink) -> io::Result<()> {
        let Self { image, quality, is_opaque, sampling } = *self;
        let side = 8 * sampling;
        let mut strip = Strip::new(image, side, is_opaque);
        let mut scan = Scan::new(file);
        let mut luma = Component::new(&LUMA, quality);
        let mut chromas = [Component::new(&CHROMA, quality), Component::new(&CHROMA, quality)];
        let mut block = Block::default();
        let (mut full, mut halved) = (Differences::default(), Differences::default());
        for top in (0..image.height).step_by(side) {
            strip.load(top);
            for left in (0..image.width).step_by(side) {
                for index in 0..sampling * sampling {
                    let (column, row) = (index % 2, index / 2 % 2);
                    strip.split(left + 8 * column, 8 * row, &mut block, &mut full);
                    luma.write(&block, &mut scan)?;
                    if sampling == 2 {
                        colour::sum_into_quarter(&full, &mut halved, column, row);
                    }
                }
                if samples::is_grey(image) {
                    continue;
                }
                let differences = if sampling == 2 { &halved } else { &full };
                for (chroma, &weights) in chromas.iter_mut().zip(&colour::BLUE_AND_RED) {
                    colour::chroma(differences, weights, sampling * sampling, &mut block);
                    chroma.write(&block, &mut scan)?;
                }
            }
        }
        scan.finish()
    }
}

struct Component {
    quantiser: Quantiser,
    coder: Coder,
}

impl Component {
    #[inline(never)]
    fn new(tables: &Tables, quality: u8) -> Self {
        Self { quantiser: Quantiser::new(&tables.steps(quality)), coder: Coder::new(tables) }
    }

    fn write(&mut self, block: &Block, scan: &mut Scan) -> io::Result<()> {
        scan.write_block(&self.quantiser.coefficients(block), &mut self.coder)
    }
}

/// Writes a marker, and the length and bytes of `parts`.
#[inline(never)]
fn segment(file: &mut Sink, marker: u8, parts: &[&[u8]]) -> io::Result<()> {
    let length = 2 + parts.iter().map(|part| part.len()).sum::<usize>();
    let [high, low] = (length as u16).to_be_bytes();
    file.write_all(&[0xff, marker, high, low])?;
    parts.iter().try_for_each(|part| file.write_all(part))
}
