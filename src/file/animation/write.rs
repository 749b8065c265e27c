//! Writes an animation. Each frame after the first holds only the box in which it differs from the one
//! before, and that box is clear where little of it does.

use std::borrow::Cow;

use ::png::{BlendOp, ColorType, DeflateCompression, Encoder, EncodingError};

use super::frames::{Animation, Frame};
use super::gif;
use crate::base::control::Control;
use crate::base::error::{Error, Result, require};
use crate::base::warning::Warning;
use crate::data::image::Image;
use crate::file::encoded::Encoded;
use crate::file::fault::not_written;
use crate::file::format::Format;
use crate::file::saving::Saving;
use crate::file::watch::{self, Watch};
use crate::file::{geometry, heavy, png, profile, samples, webp};

/// Encodes an animation as GIF, APNG or WebP.
pub fn encode_animation(
    animation: &Animation,
    saving: &Saving,
    control: &Control,
) -> Result<Encoded> {
    saving.check()?;
    heavy::check_animation_codecs()?;
    let [Frame { image: first, .. }, ..] = &animation.frames[..] else {
        return Err(Error::Invalid("An animation needs at least one frame.".into()));
    };
    let kind = |image: &Image| (image.width, image.height, image.channels, image.top());
    require!(
        animation.frames.iter().all(|it| kind(&it.image) == kind(first)),
        "An animation's frames must have one size, the same channels, and the same depth."
    );
    let mut warnings = Vec::new();
    let bytes = watch::run(control, |watch| {
        let animation = &scaled_down(animation, saving.max_side.unwrap_or(usize::MAX))?;
        match saving.format {
            Format::Gif => gif::write(animation, &mut warnings, watch),
            Format::Png => write_png(animation, &mut warnings, watch),
            Format::Webp => write_webp(
                animation,
                saving.webp_quality(&first.origin.coding)?,
                &mut warnings,
                watch,
            ),
            _ => Err(Error::Invalid("An animation can be saved only as gif, png or webp.".into())),
        }
    })?;
    Ok(Encoded::new(bytes, saving.format, Some(first), warnings))
}

fn scaled_down(animation: &Animation, side: usize) -> Result<Cow<'_, Animation>> {
    let mut frames = Vec::new();
    for &Frame { ref image, delay } in &animation.frames {
        let Some(image) = geometry::scaled_down(image, side)? else {
            return Ok(Cow::Borrowed(animation));
        };
        frames.push(Frame { image, delay });
    }
    Ok(Cow::Owned(Animation { frames, plays: animation.plays }))
}

fn write_png(animation: &Animation, warnings: &mut Vec<Warning>, watch: &Watch) -> Result<Vec<u8>> {
    let (first, count, mut file) = (&animation.frames[0].image, animation.frames.len(), Vec::new());
    let failed = |error: EncodingError| not_written("PNG", error);
    let mut parts = Vec::new();
    for number in 0..count {
        let block = animation.changes(number);
        parts.push((block, !samples::is_grey(first) && animation.suits_overlay(number, block)));
    }
    // Every frame needs alpha if one does, which costs the others about a tenth more.
    let cells = |is_wanted: bool| {
        parts.iter().filter(|it| it.1 == is_wanted).map(|it| it.0.cells()).sum::<usize>()
    };
    let has_overlays = first.channels == 4 || 5 * cells(true) > cells(false);
    let mut info = png::describe(first, warnings);
    if has_overlays {
        info.color_type = ColorType::Rgba;
    }
    let mut encoder = Encoder::with_info(&mut file, info).map_err(failed)?;
    encoder.set_deflate_compression(DeflateCompression::Level(png::QUICK_LEVEL));
    encoder.set_animated(count as u32, animation.plays).map_err(failed)?;
    let mut writer = encoder.write_header().map_err(failed)?;
    for (number, Frame { image, delay }) in animation.frames.iter().enumerate() {
        let ((block, is_sparse), seconds) = (parts[number], delay.as_secs_f64());
        let (blend, part) = match has_overlays {
            true if is_sparse => (BlendOp::Over, animation.overlay(number, block)?),
            true => (BlendOp::Source, samples::as_rgba(image.crop(block)?)?),
            false => (BlendOp::Source, image.crop(block)?),
        };
        // A delay is a fraction of two 16-bit numbers. 60,000 is a multiple of the usual frame rates.
        let ticks =
            [60_000.0, 1000.0, 100.0].into_iter().find(|it| it * seconds < 65_535.0).unwrap_or(1.0);
        let mut write = || {
            watch.report(number, count)?;
            writer.set_frame_delay((seconds * ticks).round() as u16, ticks as u16)?;
            writer.reset_frame_position()?;
            writer.set_frame_dimension(part.width as u32, part.height as u32)?;
            writer.set_frame_position(block.start[2] as u32, block.start[1] as u32)?;
            writer.set_blend_op(blend)?;
            writer.write_image_data(&Vec::from_iter(samples::big_endian_rows(&part)).concat())
        };
        write().map_err(failed)?;
    }
    writer.finish().map_err(failed)?;
    Ok(png::with_colour_chunks(file, first))
}

/// No library in Rust writes an animated WebP, so each frame is written as a still, and its chunks moved.
fn write_webp(
    animation: &Animation,
    quality: Option<u8>,
    warnings: &mut Vec<Warning>,
    watch: &Watch,
) -> Result<Vec<u8>> {
    const IS_ANIMATION: u8 = 0x02;
    const HAS_ALPHA: u8 = 0x10;
    const REPLACES_WHAT_IS_BENEATH: u8 = 0x02;
    let first = &animation.frames[0].image;
    let mut has_alpha = first.has_alpha();
    let plays = u16::try_from(animation.plays).unwrap_or(u16::MAX).to_le_bytes();
    let mut chunks = webp::chunk(b"ANIM", &[&[0; 4][..], &plays].concat());
    for (number, Frame { image, delay }) in animation.frames.iter().enumerate() {
        watch.report(number, animation.frames.len()).map_err(|_| Error::Cancelled)?;
        let block = animation.changes(number);
        let (is_sparse, [_, top, left]) = (animation.suits_overlay(number, block), block.start);
        has_alpha |= is_sparse;
        let (blending, mut part) = match is_sparse {
            true => (0, animation.overlay(number, block)?),
            false => (REPLACES_WHAT_IS_BENEATH, image.crop(block)?),
        };
        // The first frame has all the warnings, and the profile is written once.
        let mut repeated = Vec::new();
        part.profile.take_if(|_| number > 0);
        let still =
            webp::write(&part, quality, if number == 0 { warnings } else { &mut repeated })?;
        let ms = ((delay.as_secs_f64() * 1000.0).round() as usize).min(0xff_ffff);
        let fields = [left / 2, top / 2, part.width - 1, part.height - 1, ms];
        let mut frame: Vec<u8> =
            fields.iter().flat_map(|it| it.to_le_bytes().into_iter().take(3)).collect();
        frame.push(blending);
        for (name, data) in webp::chunks(&still[12..]).expect("it was just written") {
            if matches!(&name, b"ALPH" | b"VP8 " | b"VP8L") {
                frame.extend(webp::chunk(&name, data));
            }
        }
        chunks.extend(webp::chunk(b"ANMF", &frame));
    }
    let flags = IS_ANIMATION | if has_alpha { HAS_ALPHA } else { 0 };
    let profile = profile::for_output(first, false, &mut Vec::new()).unwrap_or_default();
    Ok(webp::extended(flags, [first.width as u32, first.height as u32], &profile, &chunks))
}
