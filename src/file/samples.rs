//! An image's samples in the forms that readers and writers need.

use std::borrow::Cow;

use crate::base::error::Error;
use crate::base::memory;
use crate::data::image::{Image, Samples};

/// An image of zeros, allocated only if its size is within the limits. `deep` means 16 bits.
pub(super) fn blank(width: u64, height: u64, channels: usize, deep: bool) -> Result<Image, Error> {
    check_size(width, height, channels, deep)?;
    let (width, height) = (width as usize, height as usize);
    let count = width * height * channels;
    check_room((count << u8::from(deep)) as f64, height)?;
    let samples = if deep { Samples::U16(vec![0; count]) } else { Samples::U8(vec![0; count]) };
    Ok(Image { width, height, channels, samples, profile: None })
}

pub(super) fn check_size(
    width: u64,
    height: u64,
    channels: usize,
    deep: bool,
) -> Result<(), Error> {
    Image::check_size(width, height, (channels as u64) << u8::from(deep))
}

/// Fails unless there is room for `bytes` of samples in `height` rows, and for the few rows that
/// any codec works on.
pub(super) fn check_room(bytes: f64, height: usize) -> Result<(), Error> {
    memory::check(&[&[bytes][..], &[bytes / height as f64; 4]].concat())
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
pub(super) fn warn_of_depth(image: &Image, format: &str, warnings: &mut Vec<String>) {
    if is_deep(image) {
        warnings.push(format!("{format} holds 8 bits a sample, so the 16-bit image was rounded."));
    }
}

/// The level out of `to` that is nearest to `level` out of `from`. `level` is at most `from`.
pub(super) fn rescale(level: u16, from: u16, to: u16) -> u16 {
    ((u32::from(level) * u32::from(to) + u32::from(from / 2)) / u32::from(from)) as u16
}
