//! An image's levels to planes of floats and back, one plane at a time.
//! Its twins are `shaders/unpack.wgsl` and `shaders/pack.wgsl`.

use super::passes::Passes;
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::data::image::{Image, Samples};
use crate::plan::planes::{LUMA, Planes};
use crate::spec::options::clear_alpha;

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

    #[inline(never)]
    fn values_of<T: Real>(&self, levels: &[u16]) -> Vec<T> {
        levels.iter().map(|&level| T::of(self.value(level))).collect()
    }

    #[inline(never)]
    fn levels_of<T: Real>(&self, values: &[T]) -> Vec<u16> {
        if self.halves.is_some() {
            return values.iter().map(|value| self.level(value.wide())).collect();
        }
        // Written so that it is vectorised: the product, clamped, is rounded by the conversion.
        let top = (self.values.len() - 1) as i32;
        let (scale, half) = (T::of(top.into()), T::of(0.5));
        values
            .iter()
            .map(|&value| (value * scale + half).truncated().clamp(0, top) as u16)
            .collect()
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

/// The part in `window` of the filtered image.
pub(super) fn filter<T: Real>(
    image: &Image,
    window: Block,
    planes: Planes,
    passes: &mut Passes<T>,
) -> Result<Image> {
    let mut output = image.blank(window.size)?;
    let (top, channels, colours) = (image.top(), image.channels, image.colours());
    let (curve, alpha_curve) = (Curve::new(top, planes.linear), Curve::new(top, false));
    // Every level is 16 bits here, so that the loops below are compiled only once.
    let channel = |channel: usize| -> Vec<u16> {
        match &image.samples {
            Samples::U8(all) => {
                all.chunks_exact(channels).map(|pixel| pixel[channel].into()).collect()
            }
            Samples::U16(all) => all.chunks_exact(channels).map(|pixel| pixel[channel]).collect(),
        }
    };
    let alphas = image.has_alpha().then(|| alpha_curve.values_of::<T>(&channel(colours)));
    let new_alphas = alphas.as_ref().map(|alphas| match planes.filters_alpha {
        true => passes.run(alphas.into()),
        false => grid::crop(alphas, [1, image.height, image.width], 1, window),
    });
    let new_alphas = new_alphas.transpose()?;
    if let Some(new_alphas) = &new_alphas {
        store(&mut output, colours, &alpha_curve.levels_of(new_alphas));
    }

    let (clear, is_luma) = (clear_alpha(top), planes.colours < colours);
    for plane in 0..planes.colours {
        let mut values = match is_luma {
            true => (0..image.width * image.height)
                .map(|pixel| T::of(curve.luma(image.rgba(pixel))))
                .collect(),
            false => curve.values_of(&channel(plane)),
        };
        for (value, &alpha) in values.iter_mut().zip(alphas.as_deref().unwrap_or_default()) {
            *value = *value * alpha;
        }
        let mut values = passes.run(values.into())?;
        for (value, &alpha) in values.iter_mut().zip(new_alphas.as_deref().unwrap_or_default()) {
            *value = if alpha > T::of(clear) { *value / alpha } else { T::zeroed() };
        }
        let levels = curve.levels_of(&values);
        (if is_luma { 0..colours } else { plane..plane + 1 })
            .for_each(|channel| store(&mut output, channel, &levels));
    }
    Ok(output)
}

#[inline(never)]
fn store(image: &mut Image, channel: usize, levels: &[u16]) {
    match &mut image.samples {
        Samples::U8(all) => all
            .chunks_exact_mut(image.channels)
            .zip(levels)
            .for_each(|(pixel, &level)| pixel[channel] = level as u8),
        Samples::U16(all) => all
            .chunks_exact_mut(image.channels)
            .zip(levels)
            .for_each(|(pixel, &level)| pixel[channel] = level),
    }
}
