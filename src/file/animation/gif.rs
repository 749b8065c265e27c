//! Writes GIF.

use std::time::Duration;

use gif::{DisposalMethod, Encoder, EncodingError, Repeat};

use super::frames::{Animation, Frame};
use super::palette::{self, Pixel};
use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;
use crate::file::fault::{check_sides, not_written};
use crate::file::watch::Watch;
use crate::file::{profile, samples};

/// Browsers show a frame with a shorter delay for a tenth of a second.
const SHORTEST_DELAY: Duration = Duration::from_millis(20);

pub fn write_still(image: &Image, warnings: &mut Vec<Warning>, watch: &Watch) -> Result<Vec<u8>> {
    let image = image.clone();
    write(
        &Animation { frames: vec![Frame { image, delay: Duration::ZERO }], plays: 1 },
        warnings,
        watch,
    )
}

pub fn write(animation: &Animation, warnings: &mut Vec<Warning>, watch: &Watch) -> Result<Vec<u8>> {
    let first = &animation.frames[0].image;
    check_sides(first, "GIF", u16::MAX.into())?;
    samples::warn_of_depth(first, "GIF", warnings);
    if profile::to_srgb(first).is_some() {
        warnings.push(
            WarningCode::ColorsChanged
                .with("GIF cannot hold the colour profile, so the colours may shift."),
        );
    }
    let (mut file, mut is_reduced) = (Vec::new(), false);
    encode(animation, &mut file, &mut is_reduced, watch)
        .map_err(|error| not_written("GIF", error))?;
    if animation.frames.iter().any(|it| it.delay.as_millis() > 10 && it.delay < SHORTEST_DELAY) {
        warnings.push(
            WarningCode::TimingChanged
                .with("GIF shows at most 50 frames a second, so it may play more slowly."),
        );
    }
    if is_reduced {
        warnings.push(
            WarningCode::ColorsChanged.with("GIF holds 256 colours a frame, so some were merged."),
        );
    }
    let is_partly_clear = |image: &Image| {
        let mut alphas = (0..image.width * image.height).map(|pixel| image.rgba(pixel)[3]);
        image.has_alpha() && alphas.any(|alpha| alpha != 0 && alpha != image.top())
    };
    if animation.frames.iter().any(|frame| is_partly_clear(&frame.image)) {
        warnings.push(
            WarningCode::TransparencyLost
                .with("GIF has no partial transparency, so each pixel is now clear or opaque."),
        );
    }
    Ok(file)
}

fn encode(
    animation: &Animation,
    file: &mut Vec<u8>,
    is_reduced: &mut bool,
    watch: &Watch,
) -> std::result::Result<(), EncodingError> {
    let (frames, first) = (&animation.frames, &animation.frames[0].image);
    let mut encoder = Encoder::new(file, first.width as u16, first.height as u16, &[])?;
    match animation.plays {
        0 => encoder.set_repeat(Repeat::Infinite)?,
        1 => {}
        plays => encoder.set_repeat(Repeat::Finite((plays - 1).min(u16::MAX.into()) as u16))?,
    }
    // A pixel can turn clear only by wiping the frame before, so then every frame is whole.
    let is_shown = |image: &Image, pixel| image.rgba(pixel)[3] > image.top() / 2;
    let turns_clear = |[before, after]: [&Image; 2]| {
        !after.is_opaque()
            && (0..after.width * after.height)
                .any(|it| is_shown(before, it) && !is_shown(after, it))
    };
    // The first frame follows the last.
    let only_adds = !(0..frames.len())
        .any(|it| turns_clear([it, (it + 1) % frames.len()].map(|it| &frames[it].image)));
    let dispose = if only_adds { DisposalMethod::Keep } else { DisposalMethod::Background };
    let (mut elapsed, mut hundredths) = (Duration::ZERO, 0);
    for (number, Frame { image, delay }) in frames.iter().enumerate() {
        watch.report(number, frames.len())?;
        let block = animation.changes(if only_adds { number } else { 0 });
        let whole = pixels(image, block);
        // Pixels that stay are left out. They cost next to nothing, and cannot flicker between palettes.
        let mut changed = whole.clone();
        if only_adds && number > 0 {
            for (pixel, old) in changed.iter_mut().zip(pixels(&frames[number - 1].image, block)) {
                pixel.take_if(|new| Some(*new) == old);
            }
        }
        let frame =
            palette::exact(&changed).or_else(|| palette::exact(&whole)).unwrap_or_else(|| {
                *is_reduced = true;
                palette::reduced(&changed)
            });
        // Rounding the sum keeps the animation's length, as far as the shortest delay allows.
        elapsed += *delay;
        let due = ((elapsed.as_micros() + 5000) / 10_000).saturating_sub(hundredths);
        let least = if delay.as_millis() > 10 { SHORTEST_DELAY.as_millis() / 10 } else { 0 };
        let delay = due.clamp(least, u16::MAX.into()) as u16;
        hundredths += u128::from(delay);
        let [[_, top, left], [_, height, width]] =
            [block.start, block.size].map(|it| it.map(|n| n as u16));
        encoder.write_frame(&gif::Frame { delay, dispose, left, top, width, height, ..frame })?;
    }
    encoder.into_inner().map(drop)
}

fn pixels(image: &Image, block: Block) -> Vec<Pixel> {
    let places = grid::row_ranges([1, image.height, image.width], block, 1).flatten();
    let levels = places.map(|place| {
        image.rgba(place).map(|level| samples::rescale(level, image.top(), 255) as u8)
    });
    levels.map(|[red, green, blue, alpha]| (alpha >= 128).then_some([red, green, blue])).collect()
}
