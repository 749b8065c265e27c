//! An image's samples in the forms that readers and writers need.

use std::borrow::Cow;

use image::ImageDecoder;

use super::fault::Fault;
use super::watch::Watch;
use crate::base::error::Error;
use crate::base::limits;
use crate::base::memory::{self, zeroed};
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::{Image, Samples};
use crate::data::origin::Origin;

/// An image of zeros, allocated only if its size is within the limits. `deep` means 16 bits.
pub(super) fn blank(width: u64, height: u64, channels: usize, deep: bool) -> Result<Image, Error> {
    check_size(width, height, channels, deep)?;
    let (width, height) = (width as usize, height as usize);
    let count = width * height * channels;
    let samples = if deep { Samples::U16(zeroed(count)?) } else { Samples::U8(zeroed(count)?) };
    Image::new(width, height, channels, samples)
}

pub(super) fn check_size(
    width: u64,
    height: u64,
    channels: usize,
    deep: bool,
) -> Result<(), Error> {
    Image::check_size(width, height, (channels as u64) << u8::from(deep))?;
    if width.max(height) > limits::FILE_SIDE {
        return Err(Error::TooLarge(format!(
            "The image is {width}×{height}; the limit for a file is {} million pixels a side.",
            limits::FILE_SIDE / 1_000_000
        )));
    }
    Ok(())
}

/// The first frame and the profile, from one of the `image` crate's decoders.
pub(super) fn decode(mut decoder: impl ImageDecoder, watch: &Watch) -> Result<Image, Fault> {
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let channels = colour.channel_count();
    let deep = colour.bytes_per_pixel() > channels;
    watch.announce(decoder.total_bytes());
    let mut image = blank(width.into(), height.into(), channels.into(), deep)?;
    image.profile = decoder.icc_profile()?.map(Into::into);
    decoder.read_image(image.bytes_mut())?;
    Ok(image)
}

/// The image with the numbers that its file had, if those were stretched.
pub(super) fn unstretched(image: &Image) -> Cow<'_, Image> {
    let mut own = Cow::Borrowed(image);
    let Some(maxval) = image.maxval() else { return own };
    for index in 0..image.width * image.height * image.channels {
        own.to_mut().set_level(index, rescale(image.level(index), image.top(), maxval));
    }
    own
}

/// The image in the colours of its lookup table, if it has one that is not grey.
pub(super) fn in_false_colour(image: &Image) -> Result<Option<Image>, Error> {
    let Some(colours) = lookup_colours(image) else { return Ok(None) };
    let levels = image.bytes().iter().flat_map(|&number| colours[usize::from(number)]);
    let samples = memory::collect(3 * image.bytes().len(), levels)?.into();
    Ok(Some(Image { channels: 3, samples, profile: None, origin: image.origin.clone(), ..*image }))
}

/// The colour of each of an 8-bit image's numbers, unless each is that same grey.
pub(super) fn lookup_colours(image: &Image) -> Option<[[u8; 3]; 256]> {
    let table = image
        .origin
        .tiff
        .lookup_table
        .as_ref()
        .filter(|it| it.len() == 768 && image.channels == 1)?;
    // Some old writers do not widen 8-bit colours.
    let shift = if table.iter().all(|&level| level < 256) { 0 } else { 8 };
    let colours = std::array::from_fn(|number| {
        [0, 1, 2].map(|part| (table[256 * part + number] >> shift) as u8)
    });
    Some(colours).filter(|all| all.iter().zip(0..=255).any(|(colour, grey)| *colour != [grey; 3]))
}

pub(super) fn as_rgba(image: Image) -> Result<Image, Error> {
    if image.channels == 4 {
        return Ok(image);
    }
    let mut rgba = blank(image.width as u64, image.height as u64, 4, is_deep(&image))?;
    (0..image.width * image.height).for_each(|pixel| rgba.set_rgba(pixel, image.rgba(pixel)));
    Ok(rgba)
}

/// Drops the last channel, in place.
pub(super) fn drop_alpha(image: &mut Image) {
    fn compact<T: Copy>(samples: &mut Vec<T>, channels: usize) {
        let mut lanes = (1..=channels).cycle();
        samples.retain(|_| lanes.next() != Some(channels));
        samples.shrink_to_fit();
    }
    match &mut image.samples {
        Samples::U8(samples) => compact(samples, image.channels),
        Samples::U16(samples) => compact(samples, image.channels),
    }
    image.channels -= 1;
}

pub(super) fn is_deep(image: &Image) -> bool {
    matches!(image.samples, Samples::U16(_))
}

pub(super) fn is_grey(image: &Image) -> bool {
    image.channels < 3
}

/// Each row's bytes, with 16-bit samples high byte first.
pub(super) fn big_endian_rows(image: &Image) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let all = image.bytes();
    all.chunks_exact(all.len() / image.height).map(|row| {
        let mut row = Cow::Borrowed(row);
        if is_deep(image) {
            for pair in row.to_mut().as_chunks_mut().0 {
                *pair = u16::from_ne_bytes(*pair).to_be_bytes();
            }
        }
        row
    })
}

/// The samples of `rows`, rounded to 8 bits.
pub(super) fn rows_in_8_bits(image: &Image, rows: std::ops::Range<usize>) -> Cow<'_, [u8]> {
    let row_samples = image.width * image.channels;
    let range = rows.start * row_samples..rows.end * row_samples;
    match &image.samples {
        Samples::U8(samples) => Cow::Borrowed(&samples[range]),
        Samples::U16(samples) => {
            samples[range].iter().map(|&level| rescale(level, u16::MAX, 255) as u8).collect()
        }
    }
}

/// Warns if `format`, which holds 8 bits a sample, loses some of the image's depth.
pub(super) fn warn_of_depth(image: &Image, format: &str, warnings: &mut Vec<Warning>) {
    if is_deep(image) {
        warnings.push(
            WarningCode::DepthReduced
                .with(format!("{format} holds 8 bits a sample, so the 16-bit image was rounded.")),
        );
    }
}

/// Warns if there is a resolution, which `format` cannot hold. Programs write 72 or 96 pixels
/// to the inch when they know of none, so those are no loss.
pub(super) fn warn_of_resolution(origin: &Origin, format: &str, warnings: &mut Vec<Warning>) {
    let is_default =
        |density: [f64; 2]| matches!(density.map(|it| it.round() as u32), [72, 72] | [96, 96]);
    if origin.resolution.is_some_and(|resolution| !is_default(resolution.density)) {
        warnings.push(
            WarningCode::ResolutionLost
                .with(format!("{format} cannot hold the resolution, so it was dropped.")),
        );
    }
}

/// The level out of `to` that is nearest to `level` out of `from`. `level` is at most `from`.
pub(super) fn rescale(level: u16, from: u16, to: u16) -> u16 {
    ((u32::from(level) * u32::from(to) + u32::from(from / 2)) / u32::from(from)) as u16
}
