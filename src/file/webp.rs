//! WebP. All kinds are read; it is written lossless.

use std::io::Cursor;

use image_webp::{ColorType, DecodingError, WebPDecoder, WebPEncoder};

use super::fault::{Fault, check_sides, field, not_written, span};
use super::notes::{self, Notes};
use super::{profile, samples};
use crate::base::error::Error;
use crate::base::memory;
use crate::data::image::Image;

const LONGEST_SIDE: usize = 16_383;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::damaged(error),
        }
    }
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    let length = u32::from_le_bytes(field(bytes, 4)?);
    let body = || span(bytes, 12, length.saturating_sub(4).into());
    let mut decoder = WebPDecoder::new(Cursor::new(bytes))
        .map_err(|error| body().err().unwrap_or(error.into()))?;
    let (width, height) = decoder.dimensions();
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    samples::check_size(width.into(), height.into(), channels, false)?;

    let mut profile = None;
    for (name, data) in chunks(body()?)? {
        match &name {
            b"ICCP" => profile = Some(data.to_vec()),
            b"EXIF" => notes.exif(data),
            b"XMP " => notes.xmp(data),
            b"C2PA" => notes.remove(notes::CREDENTIALS),
            b"VP8 " if !decoder.is_animated() => check_lossy_size(data, [width, height])?,
            b"ANMF" => check_frame(data)?,
            _ => {}
        }
    }
    if decoder.num_frames() > 1 {
        notes.animation();
    }
    let mut image = samples::blank(width.into(), height.into(), channels, false)?;
    // The decoder holds the picture again as RGBA, and for an animation a canvas and its planes too.
    let copies = if decoder.is_animated() { 3 } else { 2 };
    memory::check(&vec![4.0 * f64::from(width) * f64::from(height); copies])?;
    decoder.read_image(image.bytes_mut())?;
    Ok(Image { profile, ..image })
}

/// A chunk's name and data.
type Chunk<'a> = ([u8; 4], &'a [u8]);

fn chunks(bytes: &[u8]) -> Result<Vec<Chunk<'_>>, Fault> {
    let mut chunks = Vec::new();
    let mut start = 0;
    while let Ok([name @ .., a, b, c, d]) = field::<8>(bytes, start) {
        let data = span(bytes, start as u64 + 8, u32::from_le_bytes([a, b, c, d]).into())?;
        if name != [0; 4] {
            chunks.push((name, data));
        }
        start += 8 + data.len().next_multiple_of(2);
    }
    Ok(chunks)
}

fn check_frame(frame: &[u8]) -> Result<(), Fault> {
    let [w0, w1, w2, h0, h1, h2, ..] = field::<10>(frame, 6)?;
    let size = [[w0, w1, w2, 0], [h0, h1, h2, 0]].map(|side| u32::from_le_bytes(side) + 1);
    match chunks(&frame[16..])?[..] {
        [([b'A', b'L', b'P', b'H'], _), (_, lossy), ..] => check_lossy_size(lossy, size),
        [([b'A', b'L', b'P', b'H'], _)] => Err(Fault::CutShort),
        _ => Ok(()),
    }
}

/// The decoder trusts that lossy data has the size of its frame, and can panic if it has not.
fn check_lossy_size(lossy: &[u8], size: [u32; 2]) -> Result<(), Fault> {
    let [w0, w1, h0, h1] = field(lossy, 6)?;
    if [[w0, w1], [h0, h1]].map(|side| u32::from(u16::from_le_bytes(side) & 0x3fff)) != size {
        return Err(Fault::damaged("its headers give two different sizes"));
    }
    Ok(())
}

pub(super) fn write(image: &Image, warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
    check_sides(image, "WebP", LONGEST_SIDE)?;
    samples::warn_of_depth(image, "WebP", warnings);
    if samples::is_grey(image) {
        warnings.push("WebP has no grey mode, so the image was saved as RGB.".into());
    }
    let colour = match image.channels {
        1 => ColorType::L8,
        2 => ColorType::La8,
        3 => ColorType::Rgb8,
        _ => ColorType::Rgba8,
    };
    // The encoder holds the picture again as RGBA, and grows a stream of up to its size by doubling.
    let (area, deep) = ((image.width * image.height) as f64, f64::from(samples::is_deep(image)));
    let stored = area * image.channels as f64;
    memory::check(&[deep * stored, 4.0 * area, stored, 2.0 * stored])?;
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new(&mut file);
    if let Some(profile) = profile::for_output(image, false, warnings) {
        encoder.set_icc_profile(profile.to_vec());
    }
    let pixels = samples::rows_in_8_bits(image, 0..image.height);
    encoder
        .encode(&pixels, image.width as u32, image.height as u32, colour)
        .map_err(|error| not_written("WebP", error))?;
    Ok(file)
}
