//! From levels to the values that are averaged, and back.

use crate::data::image::Image;
use crate::spec::options::{Light, Tone, clear_alpha};

/// One channel of a pixel, from 0 to 1. Colour is weighted by alpha.
pub fn value(image: &Image, pixel: usize, channel: usize, tone: Tone) -> f64 {
    let rgba = image.rgba(pixel).map(|level| f64::from(level) / f64::from(image.top()));
    if channel == image.colours() {
        return rgba[3];
    }
    let light = |channel: usize| match (tone.light, rgba[channel]) {
        (Light::Stored, stored) => stored,
        (Light::Linear, stored) if stored <= 0.04045 => stored / 12.92,
        (Light::Linear, stored) => ((stored + 0.055) / 1.055).powf(2.4),
    };
    let colour = if tone.grey {
        0.2126 * light(0) + 0.7152 * light(1) + 0.0722 * light(2)
    } else {
        light(channel)
    };
    colour * rgba[3]
}

/// The levels for a pixel's filtered values. With `keep_alpha`, its alpha stays as it was.
pub fn levels(
    image: &Image,
    pixel: usize,
    values: [f64; 4],
    tone: Tone,
    keep_alpha: bool,
) -> [f64; 4] {
    let (top, colours) = (f64::from(image.top()), image.colours());
    let alpha = if image.has_alpha() && !keep_alpha {
        values[colours]
    } else {
        f64::from(image.rgba(pixel)[3]) / top
    };
    let mut stored = values.map(|weighted| {
        let colour = if alpha > clear_alpha(image.top()) { weighted / alpha } else { 0.0 };
        match tone.light {
            Light::Stored => colour,
            Light::Linear if colour <= 0.003_130_8 => colour * 12.92,
            Light::Linear => 1.055 * colour.powf(1.0 / 2.4) - 0.055,
        }
    });
    stored[colours] = alpha;
    stored.map(|value| (value.clamp(0.0, 1.0) * top).round())
}
