//! Reads BMP.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::error::UnsupportedErrorKind;
use image::{ImageDecoder, ImageError};

use super::fault::{Fault, field, span};
use super::samples;
use crate::data::image::Image;

/// Where the info header starts. The profile's offset counts from here.
const INFO: usize = 14;

impl From<ImageError> for Fault {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(error) => Self::unsupported(match error.kind() {
                UnsupportedErrorKind::GenericFeature(name) => format!("a rare feature ({name})"),
                _ => "a rare kind of pixel".into(),
            }),
            error => Self::damaged(error),
        }
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Image, Fault> {
    check_header(bytes)?;
    let decoder = BmpDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    let channels = decoder.color_type().channel_count().into();
    let mut image = samples::blank(width.into(), height.into(), channels, false)?;
    decoder.read_image(image.bytes_mut())?;
    if info(bytes, 0)? >= 124 && info(bytes, 56)? == u32::from_be_bytes(*b"MBED") {
        let start = INFO as u64 + u64::from(info(bytes, 112)?);
        image.profile = Some(span(bytes, start, info(bytes, 116)?.into())?.to_vec());
    }
    Ok(image)
}

fn info(bytes: &[u8], offset: usize) -> Result<u32, Fault> {
    field(bytes, INFO + offset).map(u32::from_le_bytes)
}

/// Refuses a size past the limits, or one that uncompressed pixels in this file cannot fill.
fn check_header(bytes: &[u8]) -> Result<(), Fault> {
    if info(bytes, 0)? < 40 {
        return Ok(());
    }
    let side = |offset| info(bytes, offset).map(|side| u64::from((side as i32).unsigned_abs()));
    let (width, height) = (side(4)?, side(8)?);
    samples::check_size(width, height, 3, false)?;
    let bits = u64::from(info(bytes, 12)? >> 16);
    let uncompressed = matches!(info(bytes, 16)?, 0 | 3);
    if uncompressed && bits <= 32 && width * height * bits / 8 > bytes.len() as u64 {
        return Err(Fault::CutShort);
    }
    Ok(())
}
