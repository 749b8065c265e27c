//! Reads BMP. The `image` crate decodes it, but gives neither its profile nor its resolution.

use image::codecs::bmp::BmpDecoder;

use super::fault::{Fault, field, span};
use super::notes::Notes;
use super::samples;
use super::watch::Watch;
use crate::data::image::Image;
use crate::data::origin::{Coding, Resolution};

/// Where the info header starts. The profile's offset counts from here.
const INFO: usize = 14;

pub(super) fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    if info(bytes, 0)? >= 40 {
        read_header(bytes, notes)?;
    }
    let mut image = samples::decode(BmpDecoder::new(watch.reader(bytes))?, watch)?;
    if info(bytes, 0)? >= 124 && info(bytes, 56)? == u32::from_be_bytes(*b"MBED") {
        let start = INFO as u64 + u64::from(info(bytes, 112)?);
        image.profile = Some(span(bytes, start, info(bytes, 116)?.into())?.into());
    }
    Ok(image)
}

fn info(bytes: &[u8], offset: usize) -> Result<u32, Fault> {
    field(bytes, INFO + offset).map(u32::from_le_bytes)
}

/// Refuses a size past the limits, or a size that uncompressed pixels in this file cannot fill.
fn read_header(bytes: &[u8], notes: &mut Notes) -> Result<(), Fault> {
    let side = |offset| info(bytes, offset).map(|side| u64::from((side as i32).unsigned_abs()));
    let (width, height) = (side(4)?, side(8)?);
    samples::check_size(width, height, 3, false)?;
    let bits = u64::from(info(bytes, 12)? >> 16);
    let uncompressed = matches!(info(bytes, 16)?, 0 | 3);
    if uncompressed && bits <= 32 && width * height * bits / 8 > bytes.len() as u64 {
        return Err(Fault::CutShort);
    }
    let density = [info(bytes, 24)?, info(bytes, 28)?].map(|pixels| f64::from(pixels as i32));
    notes.origin.resolution = Resolution::new(density, Some(Resolution::INCHES_PER_METRE));
    if bits <= 8 {
        notes.origin.coding = Coding::Indexed;
    }
    Ok(())
}
