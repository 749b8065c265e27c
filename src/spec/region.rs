//! A part of an image, and what is done to it.

use crate::base::error::{Result, require};
use crate::base::limits;
use crate::spec::stencil::Stencil;

/// No position or size in a region is larger than this, in pixels.
const FARTHEST: f64 = 1e9;

/// An outline in pixels of the upright image. The top left pixel spans 0 to 1, and a pixel is
/// inside if its centre is.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangle: left, top, width and height.
    Rectangle([f64; 4]),
    /// The ellipse inside a rectangle: left, top, width and height.
    Ellipse([f64; 4]),
    /// A stroke with round ends.
    Brush {
        /// The `[x, y]` points that the stroke passes through.
        points: Vec<[f64; 2]>,
        /// The stroke's width.
        width: f64,
    },
}

impl Shape {
    /// A sixth of the shorter side: the sigma or block size that hides what the shape holds.
    pub(crate) fn hiding_size(&self) -> f64 {
        let side = match self {
            Self::Rectangle([.., width, height]) | Self::Ellipse([.., width, height]) => {
                width.min(*height)
            }
            Self::Brush { width, .. } => *width,
        };
        (side / 6.0).clamp(1.0, limits::RADIUS as f64 / 4.0)
    }
}

/// What replaces a region's pixels.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// A stencil's output. With `None`, a Gaussian whose sigma is a sixth of the shorter side.
    Blur(Option<Stencil>),
    /// The mean of each square of this many pixels a side. With `None`, a sixth of the shorter side.
    Pixelate(Option<usize>),
    /// An opaque colour. No part of the output depends on the pixels under it.
    Fill([u8; 3]),
}

/// A shape and its effect.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    pub(crate) shape: Shape,
    pub(crate) effect: Effect,
    pub(crate) feather: f64,
    pub(crate) invert: bool,
}

impl Region {
    /// A region with a hard edge.
    pub fn new(shape: Shape, effect: Effect) -> Result<Self> {
        let (positions, sizes) = match &shape {
            Shape::Rectangle(sides) | Shape::Ellipse(sides) => sides.split_at(2),
            Shape::Brush { points, width } => (points.as_flattened(), std::slice::from_ref(width)),
        };
        require!(!positions.is_empty(), "A brush region needs at least one of its points.");
        for &position in positions {
            require!(position.abs() <= FARTHEST, "A region cannot lie at position {position}.");
        }
        for &size in sizes {
            require!(
                size > 0.0 && size <= FARTHEST,
                "A region's width and height must be above 0 and finite, not {size}."
            );
        }
        require!(effect != Effect::Pixelate(Some(0)), "A region's block must be 1 or more, not 0.");
        Ok(Self { shape, effect, feather: 0.0, invert: false })
    }

    /// Fades the effect over this many pixels outside the shape.
    pub fn with_feather(self, feather: f64) -> Result<Self> {
        require!(
            (0.0..=FARTHEST).contains(&feather),
            "A region's feather must be 0 or more and finite, not {feather}."
        );
        Ok(Self { feather, ..self })
    }

    /// Keeps the shape as it is. The first inverted region's effect covers all that no inverted
    /// region holds.
    #[must_use]
    pub fn inverted(self) -> Self {
        Self { invert: true, ..self }
    }
}
