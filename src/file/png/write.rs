//! Writes PNG with `png`, the crate beneath `image`, since `image` writes no palette, resolution or
//! colour chunks.

use std::borrow::Cow;
use std::io::Write;

use png::{BitDepth, ColorType, DeflateCompression, EncodingError, Filter, Info, Unit};

use super::indexed::Indexed;
use crate::base::error::Error;
use crate::base::warning::Warning;
use crate::data::image::Image;
use crate::data::origin::{Coding, Resolution};
use crate::file::fault::not_written;
use crate::file::watch::Watch;
use crate::file::{profile, samples};

/// Where the header chunk ends.
const HEADER_END: usize = 33;
const CHUNK_BYTES: usize = 1 << 16;
/// On photographs, level 6 saves another 1 to 10% and takes three to five times as long.
pub const QUICK_LEVEL: u8 = 3;
/// Up to this many bytes of samples, level 6 is quick too.
const SMALL_BYTES: usize = 2 << 20;

pub fn write(image: &Image, warnings: &mut Vec<Warning>, watch: &Watch) -> Result<Vec<u8>, Error> {
    let mut info = describe(image, warnings);
    let indexed = (image.origin.coding == Coding::Indexed).then(|| Indexed::new(image)).flatten();
    let written = if let Some(indexed) = indexed {
        info.bit_depth = BitDepth::from_u8(indexed.bits as u8).expect("it is 1, 2, 4 or 8");
        if let Some(palette) = &indexed.palette {
            info.color_type = ColorType::Indexed;
            info.palette = Some(palette.iter().flat_map(|&[rgb @ .., _]| rgb).collect());
            info.trns = image.has_alpha().then(|| palette.iter().map(|rgba| rgba[3]).collect());
        }
        // The difference of two indices means nothing.
        compress(info, Filter::NoFilter, &mut indexed.rows().map(Cow::Owned), watch)
    } else {
        compress(info, Filter::Adaptive, &mut samples::big_endian_rows(image), watch)
    };
    Ok(with_colour_chunks(written.map_err(|error| not_written("PNG", error))?, image))
}

pub fn describe<'a>(image: &'a Image, warnings: &mut Vec<Warning>) -> Info<'a> {
    let mut info = Info::with_size(image.width as u32, image.height as u32);
    info.icc_profile =
        profile::embedded(image, samples::is_grey(image), warnings).map(Cow::Borrowed);
    info.pixel_dims = image.origin.resolution.map(|resolution| {
        let ([xppu, yppu], has_size) =
            resolution.in_whole_numbers(Resolution::INCHES_PER_METRE, i32::MAX as u32);
        png::PixelDimensions {
            xppu,
            yppu,
            unit: if has_size { Unit::Meter } else { Unit::Unspecified },
        }
    });
    info.bit_depth = if samples::is_deep(image) { BitDepth::Sixteen } else { BitDepth::Eight };
    info.color_type = match image.channels {
        1 => ColorType::Grayscale,
        2 => ColorType::GrayscaleAlpha,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    info
}

/// Inserts the colour chunks. They must come before a palette, which the encoder writes along with
/// the header.
pub fn with_colour_chunks(mut file: Vec<u8>, image: &Image) -> Vec<u8> {
    let mut chunks = Vec::new();
    for (name, data) in &image.origin.colour_chunks {
        let body = [&name[..], data].concat();
        let [length, checksum] = [data.len() as u32, crc32fast::hash(&body)].map(u32::to_be_bytes);
        chunks.extend([&length[..], &body, &checksum].concat());
    }
    file.splice(HEADER_END..HEADER_END, chunks);
    file
}

fn compress(
    info: Info,
    filter: Filter,
    rows: &mut dyn Iterator<Item = Cow<[u8]>>,
    watch: &Watch,
) -> Result<Vec<u8>, EncodingError> {
    let height = info.height as usize;
    let level = if info.raw_bytes() <= SMALL_BYTES { 6 } else { QUICK_LEVEL };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::with_info(&mut file, info)?;
    encoder.set_deflate_compression(DeflateCompression::Level(level));
    encoder.set_filter(filter);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    for (index, row) in rows.enumerate() {
        watch.report(index, height)?;
        stream.write_all(&row)?;
    }
    stream.finish()?;
    writer.finish()?;
    Ok(file)
}
