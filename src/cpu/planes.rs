//! An image's levels to planes of floats and back, one plane at a time.
//! Its twins are `shaders/unpack.wgsl` and `shaders/pack.wgsl`.

use super::passes::Passes;
use super::real::Real;
use crate::grid::Block;
use crate::options::clear_alpha;
use crate::pixels::Image;
use crate::plan::planes::{LUMA, Planes};

/// The conversion between one image's levels and the values that are averaged.
pub struct Curve {
    /// The value of each level.
    values: Vec<f64>,
    /// In linear light, the value half-way from each level to the next.
    halves: Option<Vec<f64>>,
}

impl Curve {
    pub fn new(top: u16, linear: bool) -> Self {
        let value = |level: f64| match level / f64::from(top) {
            stored if !linear => stored,
            stored if stored <= 0.04045 => stored / 12.92,
            stored => ((stored + 0.055) / 1.055).powf(2.4),
        };
        Self {
            values: (0..=top).map(|level| value(f64::from(level))).collect(),
            halves: linear.then(|| (0..top).map(|level| value(f64::from(level) + 0.5)).collect()),
        }
    }

    #[inline]
    pub fn value(&self, level: u16) -> f64 {
        self.values[usize::from(level)]
    }

    #[inline]
    pub fn luma(&self, [red, green, blue, _]: [u16; 4]) -> f64 {
        LUMA[0] * self.value(red) + LUMA[1] * self.value(green) + LUMA[2] * self.value(blue)
    }

    /// The nearest level.
    #[inline]
    pub fn level(&self, value: f64) -> u16 {
        match &self.halves {
            Some(halves) => halves.partition_point(|&half| half <= value) as u16,
            None => (value.clamp(0.0, 1.0) * (self.values.len() - 1) as f64 + 0.5) as u16,
        }
    }
}

/// Filters `image`, and stores the part in `window` in `output`.
pub(super) fn filter<T: Real>(
    image: &Image,
    output: &mut Image,
    window: Block,
    planes: Planes,
    passes: &mut Passes<T>,
) {
    let (top, channels, colours) = (image.top(), image.channels, image.colours());
    let (curve, alpha_curve) = (Curve::new(top, planes.linear), Curve::new(top, false));
    let alpha_of = |pixel: usize| alpha_curve.value(image.level(pixel * channels + colours));

    let alphas = image.has_alpha().then(|| {
        if planes.filters_alpha {
            return passes.run(unpack(image, alpha_of));
        }
        let row = |(_, y)| {
            (window.start[2]..window.end(2)).map(move |x| T::of(alpha_of(y * image.width + x)))
        };
        window.rows().flat_map(row).collect()
    });
    if let Some(alphas) = &alphas {
        pack(output, colours..channels, |pixel| alpha_curve.level(alphas[pixel].wide()));
    }

    let clear = clear_alpha(top);
    for plane in 0..planes.colours {
        let is_luma = planes.colours < colours;
        let filtered = passes.run(unpack(image, |pixel| {
            let colour = match is_luma {
                true => curve.luma(image.rgba(pixel)),
                false => curve.value(image.level(pixel * channels + plane)),
            };
            if alphas.is_some() { colour * alpha_of(pixel) } else { colour }
        }));
        pack(output, if is_luma { 0..colours } else { plane..plane + 1 }, |pixel| {
            match alphas.as_ref().map(|alphas| alphas[pixel].wide()) {
                None => curve.level(filtered[pixel].wide()),
                Some(alpha) if alpha > clear => curve.level(filtered[pixel].wide() / alpha),
                Some(_) => 0,
            }
        });
    }
}

#[inline(never)]
fn unpack<T: Real>(image: &Image, value: impl Fn(usize) -> f64) -> Vec<T> {
    (0..image.width * image.height).map(|pixel| T::of(value(pixel))).collect()
}

#[inline(never)]
fn pack(image: &mut Image, channels: std::ops::Range<usize>, level: impl Fn(usize) -> u16) {
    for pixel in 0..image.width * image.height {
        let level = level(pixel);
        for channel in channels.clone() {
            image.set_level(pixel * image.channels + channel, level);
        }
    }
}
