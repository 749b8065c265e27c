//! Which planes of floats an image is filtered as.

use serde::{Deserialize, Serialize};

use crate::data::image::Image;
use crate::spec::edge::Edge;
use crate::spec::stencil::Stencil3;

/// The Rec. 709 shares of red, green and blue in luma.
pub const LUMA: [f64; 3] = [0.2126, 0.7152, 0.0722];

/// Colour planes weighted by alpha, then perhaps alpha itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Planes {
    /// 3, or 1 for luma.
    pub colours: usize,
    /// If not, each pixel keeps its alpha.
    pub filters_alpha: bool,
}

impl Planes {
    pub fn new(image: &Image, stencil: &Stencil3, is_grey: bool, is_opaque: bool) -> Self {
        // Weights that sum to 0 would leave nothing visible, and an opaque image stays opaque
        // unless zeros come in from outside.
        let filters_alpha = image.has_alpha()
            && !stencil.sums_to_zero()
            && (stencil.edge == Edge::Constant || stencil.kernel().is_some() || !is_opaque);
        let colours = if is_grey { 1 } else { image.colours() };
        Self { colours, filters_alpha }
    }

    pub fn count(&self) -> usize {
        self.colours + usize::from(self.filters_alpha)
    }
}

/// The linear light of a stored value from 0 to 1, by the sRGB curve.
pub fn light_of(stored: f64) -> f64 {
    if stored <= 0.04045 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}
