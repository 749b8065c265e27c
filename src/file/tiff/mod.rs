//! TIFF and BigTIFF.
//!
//! Reading goes strip by strip, or tile by tile: `layout` finds the blocks, `compression` expands
//! them, and `colour` turns their samples into pixels, or `array` into numbers. The `tiff` crate only
//! writes here, since its decoder refuses palettes and two-dimensional Group 3 fax, ignores reversed
//! bit order, and lets a cut JPEG strip pass.

mod array;
mod colour;
mod compression;
mod layout;
mod write;

use super::fault::Fault;
use super::ifd::{Directory, tag};
use super::notes::{self, Notes};
use super::samples;
use super::watch::Watch;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::origin::Coding;
use colour::Colour;
use compression::Codec;
use layout::Layout;
pub(super) use write::{write_array, write_image};

/// How many of the directories after the first are looked at. Their chain may be a loop.
const LATER_DIRECTORIES: usize = 64;

pub(super) fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Content, Fault> {
    let directory = Directory::first(bytes)?;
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
    note_tags(&directory, notes);
    if let Some(number) = layout.number {
        if notes.origin.resolution.is_some() {
            notes.warn("An array has no resolution, so the file's is dropped.");
        }
        return Ok(array::read(&layout, &codec, number, watch)?.into());
    }

    let colour = Colour::new(&directory, &layout)?;
    let mut image = read_pixels(&layout, &codec, &colour, watch)?;
    if colour.is_cmyk() {
        notes.cmyk();
    } else {
        image.profile = directory.bytes(tag::PROFILE).map(Vec::from);
    }
    if colour.unused_samples() > 0 {
        notes.warn("Channels beyond the colour and its alpha were dropped.");
    }
    if layout.bits < 8 || directory.has(tag::PALETTE) {
        notes.origin.coding = Coding::Indexed;
    }
    Ok(image.into())
}

fn is_preview(directory: &Directory) -> bool {
    directory.number(tag::SUBFILE_TYPE) == Some(1)
}

fn note_tags(directory: &Directory, notes: &mut Notes) {
    notes.tags(directory);
    let named = [tag::EXIF, tag::GPS, tag::IPTC, tag::PHOTOSHOP, tag::PROFILE];
    let is_unnamed = |tag| !named.contains(&tag) && !tag::GEOTIFF.contains(&tag);
    if directory
        .tags()
        .any(|tag| tag::NAMES.contains(&tag) || tag >= tag::FIRST_PRIVATE && is_unnamed(tag))
    {
        notes.remove(notes::OTHER);
    }
    let later = std::iter::successors(directory.next(), Directory::next).take(LATER_DIRECTORIES);
    if later.clone().any(|directory| is_preview(&directory)) {
        notes.remove(notes::THUMBNAIL);
    }
    if later.clone().any(|directory| !is_preview(&directory)) || is_imagej_stack(directory) {
        notes.pages();
    }
}

/// ImageJ may give a stack only one directory, and count its slices in the description.
fn is_imagej_stack(directory: &Directory) -> bool {
    let description = directory.bytes(tag::DESCRIPTION).unwrap_or_default();
    let mut lines = description.split(|&byte| byte == b'\n');
    description.starts_with(b"ImageJ=")
        && lines.any(|line| line.strip_prefix(b"images=").is_some_and(|count| count != b"1"))
}

fn read_pixels(
    layout: &Layout,
    codec: &Codec,
    colour: &Colour,
    watch: &Watch,
) -> Result<Image, Fault> {
    let (width, height, channels) = (layout.width, layout.height, colour.channels());
    let mut image = samples::blank(width as u64, height as u64, channels, colour.is_deep())?;
    let (mut stored, mut pixels) = (Vec::new(), Vec::new());
    codec.visit_rows(watch, &mut |planes, first, columns| {
        layout.unpack_row(planes, columns, &mut stored);
        colour.convert(&stored, &mut pixels);
        let start = first * channels;
        match &mut image.samples {
            Samples::U8(samples) => {
                let pairs = samples[start..].iter_mut().zip(&pixels);
                pairs.for_each(|(sample, &level)| *sample = level as u8);
            }
            Samples::U16(samples) => samples[start..][..pixels.len()].copy_from_slice(&pixels),
        }
    })?;
    Ok(image)
}
