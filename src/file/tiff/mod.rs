//! TIFF and BigTIFF.
//!
//! Reading goes strip by strip, or tile by tile: `layout` finds the blocks, `compression` expands
//! them, and `colour` turns their samples into pixels. The `tiff` crate only writes here, since its
//! decoder refuses palettes and reversed bit order, and lets a cut JPEG strip pass.

mod colour;
mod compression;
mod layout;
mod write;

use super::fault::Fault;
use super::ifd::{Directory, tag};
use super::notes::{self, Notes};
use super::samples;
use crate::data::image::{Image, Samples};
use colour::Colour;
use compression::Codec;
use layout::Layout;
pub(super) use write::write;

/// How many of the directories after the first are looked at. Their chain may be a loop.
const LATER_DIRECTORIES: usize = 64;

pub(super) fn read(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    let directory = Directory::first(bytes)?;
    let is_preview = |directory: &Directory| directory.number(tag::SUBFILE_TYPE) == Some(1);
    if directory.has(tag::DNG_VERSION)
        || bytes.get(8..11) == Some(b"CR\x02")
        || is_preview(&directory) && directory.has(tag::SUBDIRECTORIES)
    {
        return Err(Fault::unsupported("camera raw data"));
    }
    directory.check_present(&[
        tag::BITS_PER_SAMPLE,
        tag::SAMPLE_FORMAT,
        tag::EXTRA_SAMPLES,
        tag::PALETTE,
        tag::JPEG_TABLES,
        tag::PROFILE,
    ])?;
    let layout = Layout::new(&directory)?;
    let codec = Codec::new(&directory, &layout)?;
    let colour = Colour::new(&directory, &layout)?;
    let mut image = read_pixels(&directory, &layout, &codec, &colour)?;

    if colour.is_cmyk() {
        notes.cmyk();
    } else {
        image.profile = directory.bytes(tag::PROFILE).map(Vec::from);
    }
    if colour.unused_samples() > 0 {
        notes.warnings.push("Channels beyond the colour and its alpha were dropped.".into());
    }
    notes.tags(&directory);
    let later = std::iter::successors(directory.next(), Directory::next).take(LATER_DIRECTORIES);
    if later.clone().any(|directory| is_preview(&directory)) {
        notes.remove(notes::THUMBNAIL);
    }
    if later.clone().any(|directory| !is_preview(&directory)) {
        notes.pages();
    }
    Ok(image)
}

fn read_pixels(
    directory: &Directory,
    layout: &Layout,
    codec: &Codec,
    colour: &Colour,
) -> Result<Image, Fault> {
    let (width, height, channels) = (layout.width, layout.height, colour.channels());
    samples::check_size(width as u64, height as u64, channels, colour.is_deep())?;
    let blocks = layout.blocks(directory)?;
    let mut image = samples::blank(width as u64, height as u64, channels, colour.is_deep())?;
    let per_plane = blocks.len() / layout.planes;
    let across = width.div_ceil(layout.block_width);
    let (mut stored, mut pixels) = (Vec::new(), Vec::new());
    for index in 0..per_plane {
        let (left, top) =
            (index % across * layout.block_width, index / across * layout.block_height);
        let columns = layout.block_width.min(width - left);
        let rows = layout.block_height.min(height - top);
        let planes: Result<Vec<_>, Fault> = blocks[index..]
            .iter()
            .step_by(per_plane)
            .map(|block| codec.expand(block, rows))
            .collect();
        let planes = planes?;
        for row in 0..rows {
            layout.unpack_row(&planes, row, columns, &mut stored);
            colour.convert(&stored, &mut pixels);
            let start = ((top + row) * width + left) * channels;
            match &mut image.samples {
                Samples::U8(samples) => {
                    let pairs = samples[start..].iter_mut().zip(&pixels);
                    pairs.for_each(|(sample, &level)| *sample = level as u8);
                }
                Samples::U16(samples) => samples[start..][..pixels.len()].copy_from_slice(&pixels),
            }
        }
    }
    Ok(image)
}
