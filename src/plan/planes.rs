//! Which planes of floats an image is filtered as.

use serde::{Deserialize, Serialize};

use crate::data::image::{Image, light_of};
use crate::spec::edge::Edge;
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::options::Light;

/// The Rec. 709 weights of red, green and blue in luma. They must match `LUMA` in
/// `shaders/shared/pixels.wgsl`.
pub const LUMA: [f64; 3] = [0.2126, 0.7152, 0.0722];

/// Colour planes, then perhaps alpha.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Planes {
    /// 3, or 1 for luma.
    pub colours: usize,
    /// Whether alpha is filtered too. If not, each pixel keeps its alpha.
    pub filters_alpha: bool,
    /// Whether colour is weighted by alpha, as it is for all but rank filters.
    pub is_weighted: bool,
    /// Whether all planes are also weighted by the layer's cover. The filtered alpha then only divides the
    /// colours, and each pixel keeps its own.
    pub is_isolated: bool,
}

impl Planes {
    pub fn new(image: &Image, stencil: &Stencil3, is_grey: bool, is_opaque: bool) -> Self {
        // An opaque image stays opaque unless zeros come in from outside.
        let filters_alpha = image.has_alpha()
            && stencil.alpha() != Alpha::Kept
            && (stencil.edge == Edge::Constant || stencil.kernel().is_some() || !is_opaque);
        let colours = if is_grey { 1 } else { image.colours() };
        Self {
            colours,
            filters_alpha,
            is_weighted: stencil.alpha() != Alpha::Apart,
            is_isolated: false,
        }
    }

    #[must_use]
    pub fn isolated(self) -> Self {
        Self { filters_alpha: true, is_isolated: true, ..self }
    }

    /// Each plane's value outside the picture, for a `cval` of this share of the top level.
    pub fn outside(&self, stored: f64, light: Light) -> [f64; 4] {
        let mut values = [if light == Light::Linear { light_of(stored) } else { stored }; 4];
        values[self.colours] = if self.is_weighted && stored > 0.0 { 1.0 } else { stored };
        values
    }

    pub fn count(&self) -> usize {
        self.colours + usize::from(self.filters_alpha)
    }
}
