//! From levels to the values that are averaged, and back.

use crate::data::image::Image;
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::options::{Light, Tone, clear_alpha};

/// A channel of a pixel, from 0 to 1. Colour is weighted by alpha.
pub fn value(image: &Image, pixel: usize, channel: usize, tone: Tone) -> f64 {
    let alpha = f64::from(image.rgba(pixel)[3]) / f64::from(image.top());
    unweighted(image, pixel, channel, tone) * if channel < image.colours() { alpha } else { 1.0 }
}

/// Like [`value`], with colour not weighted.
pub fn unweighted(image: &Image, pixel: usize, channel: usize, tone: Tone) -> f64 {
    let rgba = image.rgba(pixel).map(|level| f64::from(level) / f64::from(image.top()));
    if channel == image.colours() {
        return rgba[3];
    }
    let light = |channel: usize| light(rgba[channel], tone);
    if tone.grey { luma([0, 1, 2].map(light)) } else { light(channel) }
}

/// A channel of the colour that a stencil sees outside: an opaque grey, unless `cval` is 0 or alpha
/// is apart.
pub fn outside(image: &Image, stencil: &Stencil3, channel: usize, tone: Tone) -> f64 {
    let stored = stencil.cval / f64::from(image.top());
    match stencil.alpha() {
        _ if channel < image.colours() => light(stored, tone),
        Alpha::Apart => stored,
        _ => stored.ceil(),
    }
}

/// The value that is averaged for a stored value from 0 to 1.
pub fn light(stored: f64, tone: Tone) -> f64 {
    match tone.light {
        Light::Stored => stored,
        Light::Linear if stored <= 0.04045 => stored / 12.92,
        Light::Linear => ((stored + 0.055) / 1.055).powf(2.4),
    }
}

pub fn luma([red, green, blue]: [f64; 3]) -> f64 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// The levels for a pixel's filtered values.
pub fn levels(image: &Image, pixel: usize, values: [f64; 4], tone: Tone, rule: Alpha) -> [f64; 4] {
    let (top, colours) = (f64::from(image.top()), image.colours());
    let alpha = if image.has_alpha() && rule != Alpha::Kept {
        values[colours]
    } else {
        f64::from(image.rgba(pixel)[3]) / top
    };
    let is_seen = alpha > clear_alpha(image.top());
    let mut stored = values.map(|value| {
        let colour = match rule {
            Alpha::Apart if is_seen || !tone.clears_invisible => value,
            _ if is_seen => value / alpha,
            _ => 0.0,
        };
        match tone.light {
            Light::Stored => colour,
            Light::Linear if colour <= 0.003_130_8 => colour * 12.92,
            Light::Linear => 1.055 * colour.powf(1.0 / 2.4) - 0.055,
        }
    });
    stored[colours] = alpha;
    stored.map(|value| (value.clamp(0.0, 1.0) * top).round())
}
