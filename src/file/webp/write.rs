//! Writes WebP: lossless through the `image` crate, and lossy through libwebp.

use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::base::error::Error;
use crate::base::memory;
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;
use crate::data::origin::Coding;
use crate::file::fault::{check_sides, not_written};
use crate::file::{heavy, profile, samples};

const LONGEST_SIDE: usize = 16_383;

/// With no `quality` the file is lossless.
pub fn write(
    image: &Image,
    quality: Option<u8>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<u8>, Error> {
    check_sides(image, "WebP", LONGEST_SIDE)?;
    samples::warn_of_depth(image, "WebP", warnings);
    if samples::is_grey(image) {
        warnings.push(
            WarningCode::ChannelsChanged
                .with("WebP has no grey mode, so the image was saved as RGB."),
        );
    }
    samples::warn_of_resolution(&image.origin, "WebP", warnings);
    let profile = profile::for_output(image, false, warnings).unwrap_or_default();
    if let Some(quality) = quality {
        return lossy(image, quality, &profile);
    }
    if matches!(image.origin.coding, Coding::LossyWebp(_)) {
        warnings.push(
            WarningCode::LargerFile.with("The original is a lossy WebP and this one is lossless, so it may be many times larger."),
        );
    }
    lossless(image, &profile)
}

fn lossless(image: &Image, profile: &[u8]) -> Result<Vec<u8>, Error> {
    let colour = match image.channels {
        1 => ExtendedColorType::L8,
        2 => ExtendedColorType::La8,
        3 => ExtendedColorType::Rgb8,
        _ => ExtendedColorType::Rgba8,
    };
    let mut file = Vec::new();
    let mut encoder = WebPEncoder::new_lossless(&mut file);
    encoder.set_icc_profile(profile.to_vec()).expect("WebP takes a profile");
    let pixels = samples::rows_in_8_bits(image, 0..image.height);
    encoder
        .encode(&pixels, image.width as u32, image.height as u32, colour)
        .map_err(|_| not_written("WebP", "its encoder failed."))?;
    Ok(file)
}

fn lossy(image: &Image, quality: u8, profile: &[u8]) -> Result<Vec<u8>, Error> {
    let mut rgba: Vec<[u8; 4]> = memory::zeroed(image.width * image.height)?;
    let narrow = |level| {
        if samples::is_deep(image) { samples::rescale(level, u16::MAX, 255) } else { level }
    };
    for (index, pixel) in rgba.iter_mut().enumerate() {
        *pixel = image.rgba(index).map(|level| narrow(level) as u8);
    }
    let size = [image.width as u32, image.height as u32];
    let file = heavy::libwebp::lossy_webp(rgba.as_flattened(), size[0], size[1], quality)
        .ok_or_else(|| {
            not_written(
                "WebP",
                "the picture is too large for its encoder. Scale it down, or use JPEG.",
            )
        })?;
    Ok(if profile.is_empty() { file } else { with_profile(&file, size, profile) })
}

/// libwebp's encoder writes no profile. A profile goes right after the extended header, which only
/// a file with alpha has yet.
fn with_profile(file: &[u8], size: [u32; 2], profile: &[u8]) -> Vec<u8> {
    let (flags, pictures) =
        if &file[12..16] == b"VP8X" { (file[20], &file[30..]) } else { (0, &file[12..]) };
    extended(flags, size, profile, pictures)
}

/// A file with the extended header, a profile unless that is empty, and then these chunks.
pub fn extended(flags: u8, [width, height]: [u32; 2], profile: &[u8], chunks: &[u8]) -> Vec<u8> {
    const HAS_PROFILE: u8 = 0x20;
    let (flags, profile) = match profile {
        [] => (flags, Vec::new()),
        _ => (flags | HAS_PROFILE, chunk(b"ICCP", profile)),
    };
    let [across, down] = [width, height].map(|side| (side - 1).to_le_bytes());
    let header = [&[flags, 0, 0, 0], &across[..3], &down[..3]].concat();
    chunk(b"RIFF", &[b"WEBP", &chunk(b"VP8X", &header)[..], &profile, chunks].concat())
}

pub fn chunk(name: &[u8], data: &[u8]) -> Vec<u8> {
    [name, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
}
