//! TIFF and BigTIFF.
//!
//! Reading goes strip by strip, or tile by tile: `layout` finds the blocks, `compression` expands
//! them, and `colour` turns their samples into pixels, or `array` into numbers. The `tiff` crate only
//! writes here, since its decoder refuses palettes and two-dimensional Group 3 fax, ignores reversed
//! bit order, and lets a cut JPEG strip pass.

mod array;
mod calibration;
mod colour;
mod compression;
mod layout;
mod write;
mod write_array;

use std::collections::BTreeSet;

use super::fault::Fault;
use super::ifd::{Directory, tag};
use super::notes::{self, Notes};
use super::numbers::Number;
use super::samples;
use super::watch::Watch;
use crate::base::error::Error;
use crate::base::warning::WarningCode;
use crate::base::{grid, limits};
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::origin::{Calibration, Coding, Resolution};
use colour::Colour;
use compression::Codec;
use layout::Layout;
pub(super) use write::write_image;
pub(super) use write_array::write_array;

/// How many of the directories after the first are looked at. Their chain may be a loop.
const LATER_DIRECTORIES: usize = 64;

/// The first directory, if it describes a picture and whole.
fn first_page(bytes: &[u8]) -> Result<Directory<'_>, Fault> {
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
    Ok(directory)
}

/// Reads the first page.
pub(super) fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Content, Fault> {
    let directory = first_page(bytes)?;
    let layout = Layout::new(&directory)?;
    let codec = Codec::new(&directory, &layout)?;
    let described_pages = note_tags(&directory, notes);
    if later(&directory).any(|it| !is_preview(&it)) || described_pages > 1 {
        notes.pages();
    }
    if let Some(number) = layout.number {
        return Ok(with_origin(array::read(&[directory], number, watch)?, number, notes).into());
    }
    // A picture's levels are turned round as they are read.
    notes.origin.tiff.is_white_at_zero = false;
    notes.origin.tiff.calibration.iter_mut().for_each(|calibration| calibration.fit_to(1));

    let colour = Colour::new(&directory, &layout)?;
    let mut image = read_pixels(&layout, &codec, &colour, watch)?;
    if colour.is_cmyk() {
        notes.cmyk();
    } else {
        image.profile = directory.bytes(tag::PROFILE).map(Vec::from);
    }
    if colour.unused_samples() > 0 {
        notes.warn(
            WarningCode::ChannelsChanged
                .with("Channels beyond the colour and its alpha were dropped."),
        );
    }
    if layout.bits < 8 || directory.has(tag::PALETTE) {
        notes.origin.coding = Coding::Indexed;
    }
    Ok(image.into())
}

/// Reads all pages, if they are grey and equal, and hold at least `least_slices` slices.
pub(super) fn read_stack(
    bytes: &[u8],
    least_slices: usize,
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Option<Array>, Fault> {
    let first = first_page(bytes)?;
    let layout = Layout::new(&first)?;
    let Some(number) = array::number_of(&first, &layout) else { return Ok(None) };
    let (pages, is_whole) = pages_from(first)?;
    if !is_whole {
        // OME's description comes last, and without it a stack would pass for its first page.
        first.check_present(&[tag::DESCRIPTION])?;
    }
    let described_pages = note_tags(&first, notes);
    let is_raw = notes.origin.tiff.is_uncompressed
        && first.has(tag::STRIP_OFFSETS)
        && layout.bits == 8 * number.bytes;
    let counts_several = |it: &Calibration| it.counts().iter().any(|&count| count > 1);
    let kind = |page: &Directory| {
        let tags = [
            tag::WIDTH,
            tag::HEIGHT,
            tag::BITS_PER_SAMPLE,
            tag::SAMPLE_FORMAT,
            tag::SAMPLES_PER_PIXEL,
            tag::PLANAR,
        ];
        tags.map(|tag| page.number(tag).unwrap_or(1))
    };
    // Pages that were split off a stack still count all of it, but have their directories after them.
    let may_hold_more =
        !is_whole || pages.len() == 1 && first.number(tag::STRIP_OFFSETS) > Some(first.offset);
    let stack =
        if described_pages > pages.len() as u64 && is_raw && may_hold_more && layout.samples == 1 {
            array::read_contiguous(&first, described_pages, number)?
        } else if !is_whole
            && (pages.len() > 1 || notes.origin.tiff.calibration.iter().any(counts_several))
        {
            return Err(Fault::CutShort);
        } else if pages.len() * layout.planes >= least_slices
            && pages.iter().all(|page| kind(page) == kind(&first))
        {
            array::read(&pages, number, watch)?
        } else {
            return Ok(None);
        };
    Ok(Some(with_origin(stack, number, notes)))
}

/// The chain of directories without its previews, and whether all of it lies in the file.
fn pages_from(first: Directory) -> Result<(Vec<Directory>, bool), Fault> {
    let (mut pages, mut last, mut seen) = (vec![first], first, BTreeSet::from([0]));
    while seen.insert(last.next_offset()) {
        let Some(next) = last.next() else { return Ok((pages, false)) };
        if seen.len() as u64 > limits::FRAMES {
            let most = limits::FRAMES;
            return Err(Error::TooLarge(format!(
                "The stack has more pages than the limit, {most}."
            ))
            .into());
        }
        pages.extend(Some(next).filter(|next| !is_preview(next)));
        last = next;
    }
    Ok((pages, true))
}

fn with_origin(array: Array, number: Number, notes: &mut Notes) -> Array {
    let (mut origin, [slices, ..]) =
        (std::mem::take(&mut notes.origin), grid::pad_axes(&array.shape, 1));
    origin.tiff.integers = (number.kind != b'f').then_some((number.kind == b'i', number.bytes));
    if let Some(calibration) = &mut origin.tiff.calibration {
        if slices > 1 && !calibration.is_one_run_of(slices) {
            notes.warn(
                WarningCode::AxesMixed.with("The pages of this stack run through several channels or positions, or through both \
                 slices and times, and a single size mixes them. To keep them apart, give a size for \
                 each axis, with 0 for the first."),
            );
        }
        calibration.fit_to(slices);
    }
    Array { origin, ..array }
}

/// The first few directories after this one.
fn later<'a>(directory: &Directory<'a>) -> impl Iterator<Item = Directory<'a>> + use<'a> {
    std::iter::successors(directory.next(), Directory::next).take(LATER_DIRECTORIES)
}

fn is_preview(directory: &Directory) -> bool {
    directory.number(tag::SUBFILE_TYPE) == Some(1)
}

/// Returns the pages that the description counts. Not all of these pages need have a directory.
fn note_tags(directory: &Directory, notes: &mut Notes) -> u64 {
    notes.tags(directory);
    let named = [tag::EXIF, tag::GPS, tag::IPTC, tag::PHOTOSHOP, tag::PROFILE];
    let is_unnamed = |tag| !named.contains(&tag) && !tag::GEOTIFF.contains(&tag);
    if directory
        .tags()
        .any(|tag| tag::NAMES.contains(&tag) || tag >= tag::FIRST_PRIVATE && is_unnamed(tag))
    {
        notes.remove(notes::OTHER);
    }
    if later(directory).any(|it| is_preview(&it)) {
        notes.remove(notes::THUMBNAIL);
    }

    let (origin, description) = (&mut notes.origin, directory.bytes(tag::DESCRIPTION));
    origin.tiff.is_uncompressed = directory.number(tag::COMPRESSION).unwrap_or(1) == 1;
    origin.tiff.is_white_at_zero = directory.number(tag::PHOTOMETRIC) == Some(0);
    origin.tiff.is_metric = directory.number(tag::RESOLUTION_UNIT) == Some(3);
    let Some((calibration, pages)) = description.and_then(calibration::read) else { return 1 };
    if let Some(resolution) = calibration.resolution() {
        (origin.resolution, origin.tiff.is_metric) = (Some(resolution), true);
    } else if origin.resolution.is_none() && calibration.get("unit").is_some() {
        // Square pixels with no unit would otherwise say nothing.
        let density = directory.reals(tag::X_RESOLUTION).next().filter(|it| it.is_normal());
        origin.resolution = density.map(|it| Resolution { density: [it; 2], is_per_inch: false });
    }
    origin.tiff.calibration = Some(calibration);
    pages.unwrap_or(1)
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
    codec.visit_rows(watch, [0, 1], &mut |planes, first, columns| {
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
