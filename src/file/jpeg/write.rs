//! Writing a baseline JFIF file: its segments, and the order of the blocks in its one scan.

use std::io;

use super::colour::{self, Differences, Strip};
use super::dct::{Block, Quantiser};
use super::huffman::{Coder, Scan};
use super::tables::{self, CHROMA, LUMA, Tables, ZIGZAG};
use crate::base::error::Error;
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;
use crate::data::origin::{Coding, JpegCoding};
use crate::file::fault::{check_sides, not_written};
use crate::file::saving::Saving;
use crate::file::watch::Watch;
use crate::file::{profile, samples};

/// The format allows 65,535, but libjpeg, and so most viewers, stop here.
const LONGEST_SIDE: usize = 65_500;
/// A profile is split among numbered segments. A segment holds this many bytes beside its length
/// and label.
const PROFILE_CHUNK_BYTES: usize = 65_535 - 16;
const MOST_PROFILE_CHUNKS: usize = 254;

pub fn write(
    image: &Image,
    saving: &Saving,
    warnings: &mut Vec<Warning>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    check_sides(image, "JPEG", LONGEST_SIDE)?;
    samples::warn_of_depth(image, "JPEG", warnings);
    let is_opaque = image.is_opaque();
    if !is_opaque {
        warnings.push(
            WarningCode::TransparencyLost
                .with("JPEG has no transparency, so the image was laid on white."),
        );
    }
    let grey = samples::is_grey(image);
    let mut profile = profile::for_output(image, grey, warnings).unwrap_or_default();
    if profile.len() > MOST_PROFILE_CHUNKS * PROFILE_CHUNK_BYTES {
        warnings.push(
            WarningCode::ColorsChanged
                .with("The colour profile is too large for JPEG, so it was dropped."),
        );
        profile = Default::default();
    }
    let mut coding = match &image.origin.coding {
        Coding::Jpeg(own) if saving.keeps_quality => own.clone(),
        _ => tables::standard_coding(saving.quality),
    };
    if grey {
        coding.sampling = [1, 1];
    }

    let frame = Frame { image, coding, is_opaque };
    // Enough capacity for a photograph.
    let mut file = Vec::with_capacity(image.width * image.height / 2);
    file.extend(b"\xff\xd8");
    frame.write_metadata(&mut file, &profile, warnings);
    frame.write_headers(&mut file);
    frame.write_scan(&mut file, watch).map_err(|error| not_written("JPEG", error))?;
    file.extend(b"\xff\xd9");
    Ok(file)
}

struct Frame<'a> {
    image: &'a Image,
    coding: JpegCoding,
    is_opaque: bool,
}

impl Frame<'_> {
    fn write_metadata(&self, file: &mut Vec<u8>, profile: &[u8], warnings: &mut Vec<Warning>) {
        let resolution = self.image.origin.resolution;
        let (density, is_per_inch) =
            resolution.map_or(([1, 1], false), |it| it.in_whole_numbers(1.0, u16::MAX.into()));
        if !is_per_inch && resolution.is_some_and(|it| it.is_per_inch) {
            warnings.push(
                WarningCode::ResolutionLost
                    .with("JPEG cannot hold so high or low a resolution, so it was dropped."),
            );
        }
        let [across, down] = density.map(|pixels| (pixels as u16).to_be_bytes());
        // Version 1.2, and no thumbnail.
        segment(file, 0xe0, &[b"JFIF\0\x01\x02", &[is_per_inch.into()], &across, &down, &[0, 0]]);
        let count = profile.len().div_ceil(PROFILE_CHUNK_BYTES) as u8;
        for (number, chunk) in (1..=count).zip(profile.chunks(PROFILE_CHUNK_BYTES)) {
            segment(file, 0xe2, &[b"ICC_PROFILE\0", &[number, count], chunk]);
        }
    }

    /// Writes the tables and the headers of the frame and the scan (section B.2).
    fn write_headers(&self, file: &mut Vec<u8>) {
        let JpegCoding { ref steps, sampling: [across, down] } = self.coding;
        let components = if samples::is_grey(self.image) { 1 } else { 3 };
        let red_table = if steps[2] == steps[1] { 1 } else { 2 };
        for (id, steps) in (0..components.min(red_table + 1)).zip(steps.iter()) {
            let in_order = ZIGZAG.map(|index| steps.as_flattened()[usize::from(index)]);
            segment(file, 0xdb, &[&[id], &in_order]);
        }
        for (id, tables) in (0..components).zip([&LUMA, &CHROMA]) {
            segment(file, 0xc4, &[&[id], &tables.dc.counts, &tables.dc.symbols()]);
            segment(file, 0xc4, &[&[0x10 | id], &tables.ac.counts, &tables.ac.symbols()]);
        }
        let count = usize::from(components);
        let [height, width] =
            [self.image.height, self.image.width].map(|side| (side as u16).to_be_bytes());
        // Each component's number, sampling factors and quantisation table.
        let layout = [1, (across << 4 | down) as u8, 0, 2, 0x11, 1, 3, 0x11, red_table];
        segment(file, 0xc0, &[&[8], &height, &width, &[components], &layout[..3 * count]]);
        // Each component's number and Huffman tables. The scan holds coefficients 0 to 63, in full.
        let codes = [1, 0x00, 2, 0x11, 3, 0x11];
        segment(file, 0xda, &[&[components], &codes[..2 * count], &[0, 63, 0]]);
    }

    /// Writes the picture unit by unit: a unit's luma blocks, then one block of each chroma.
    fn write_scan(&self, file: &mut Vec<u8>, watch: &Watch) -> io::Result<()> {
        let Self { image, is_opaque, coding: JpegCoding { ref steps, sampling } } = *self;
        let ([across, down], unit) = (sampling, sampling.map(|blocks| 8 * blocks));
        let mut strip = Strip::new(image, unit, is_opaque);
        let mut scan = Scan::new(file);
        let mut luma = Component::new(&LUMA, &steps[0]);
        let mut chromas = [1, 2].map(|index| Component::new(&CHROMA, &steps[index]));
        let mut block = Block::default();
        let (mut full, mut sums) = (Differences::default(), Differences::default());
        let is_subsampled = sampling != [1, 1];
        for top in (0..image.height).step_by(unit[1]) {
            watch.report(top, image.height)?;
            strip.load(top);
            for left in (0..image.width).step_by(unit[0]) {
                for row in 0..down {
                    for column in 0..across {
                        strip.split(left + 8 * column, 8 * row, &mut block, &mut full);
                        luma.write(&block, &mut scan);
                        if is_subsampled {
                            colour::subsample(&full, &mut sums, sampling, [column, row]);
                        }
                    }
                }
                if samples::is_grey(image) {
                    continue;
                }
                let differences = if is_subsampled { &sums } else { &full };
                for (chroma, &weights) in chromas.iter_mut().zip(&colour::BLUE_AND_RED) {
                    colour::chroma(differences, weights, across * down, &mut block);
                    chroma.write(&block, &mut scan);
                }
            }
        }
        scan.finish();
        Ok(())
    }
}

struct Component {
    quantiser: Quantiser,
    coder: Coder,
}

impl Component {
    #[inline(never)]
    fn new(tables: &Tables, steps: &[[u8; 8]; 8]) -> Self {
        Self { quantiser: Quantiser::new(bytemuck::cast_ref(steps)), coder: Coder::new(tables) }
    }

    fn write(&mut self, block: &Block, scan: &mut Scan) {
        scan.write_block(&self.quantiser.coefficients(block), &mut self.coder);
    }
}

/// Writes a marker, and the length and bytes of `parts`.
fn segment(file: &mut Vec<u8>, marker: u8, parts: &[&[u8]]) {
    let length = 2 + parts.iter().map(|part| part.len()).sum::<usize>();
    let [high, low] = (length as u16).to_be_bytes();
    file.extend([0xff, marker, high, low]);
    parts.iter().for_each(|part| file.extend_from_slice(part));
}
