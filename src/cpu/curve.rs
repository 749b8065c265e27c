//! Converts between an image's levels and the values that are averaged.

use super::real::Real;
use crate::data::image::light_of;

pub struct Curve {
    /// The value of each level.
    values: Vec<f64>,
    /// In linear light, the value half-way from each level to the next.
    halves: Option<Vec<f64>>,
}

impl Curve {
    pub fn new(top: u16, linear: bool) -> Self {
        let value = |level: f64| match level / f64::from(top) {
            stored if linear => light_of(stored),
            stored => stored,
        };
        Self {
            values: (0..=top).map(|level| value(f64::from(level))).collect(),
            halves: linear.then(|| (0..top).map(|level| value(f64::from(level) + 0.5)).collect()),
        }
    }

    /// The value of each level.
    pub fn table<T: Real>(&self) -> Vec<T> {
        self.values.iter().map(|&value| T::of(value)).collect()
    }

    #[inline(never)]
    pub fn levels_of<T: Real>(&self, values: &[T]) -> Vec<u16> {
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
