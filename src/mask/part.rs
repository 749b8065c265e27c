//! A part of a mask: an outline or a bitmap.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bitmap::Bitmap;
use super::outline::Outline;
use crate::base::error::Result;
use crate::base::memory;
use crate::spec::region::Region;
use crate::spec::shape::Shape;

/// A few roundings of a float32, as a share of its size.
const F32_ERROR: f64 = 2e-7;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Outline(Outline),
    Bitmap(Arc<Bitmap>),
}

impl Part {
    /// The parts of a region, on an image of this width and height.
    pub(super) fn all_of(region: &Region, picture: [usize; 2]) -> Result<Vec<Self>> {
        let Region { angle, feather, .. } = *region;
        let boxed = |is_ellipse, sides| Outline::boxed(is_ellipse, sides, angle, feather);
        Ok(match &region.shape {
            Shape::Rectangle(sides) => vec![Self::Outline(boxed(false, *sides))],
            Shape::Ellipse(sides) => vec![Self::Outline(boxed(true, *sides))],
            Shape::Brush { .. } | Shape::Strokes(_) => {
                let mut parts = Vec::new();
                for (points, width) in region.shape.strokes() {
                    let piece = |from, to| Self::Outline(Outline::stroke(from, to, width, feather));
                    let before = parts.len();
                    let moves = points.windows(2).filter(|pair| pair[0] != pair[1]);
                    parts.extend(moves.map(|pair| piece(pair[0], pair[1])));
                    if parts.len() == before {
                        parts.push(piece(points[0], points[0]));
                    }
                }
                parts
            }
            Shape::Mask { data, width, height } => {
                memory::check_for::<u8>(data.len())?;
                let bitmap = Bitmap { data: data.clone(), size: [*width, *height], picture };
                vec![Self::Bitmap(Arc::new(bitmap))]
            }
        })
    }

    #[inline]
    pub(super) fn cover(&self, x: usize, y: usize) -> f64 {
        match self {
            Self::Outline(outline) => outline.cover([x as f64 + 0.5, y as f64 + 0.5]),
            Self::Bitmap(bitmap) => bitmap.cover(x, y),
        }
    }

    /// How far off a cover may be if it is worked out in float32. At a hard edge, a rounding can
    /// put a pixel on the wrong side, so there the error is infinite.
    pub(super) fn f32_error(&self) -> f64 {
        match self {
            Self::Outline(Outline { centre: [x, y], half: [a, b], rounding, feather, .. }) => {
                // The fade is steepest half-way, at 1.5 over the feather.
                F32_ERROR * (x.abs() + y.abs() + a + b + rounding + feather) * 1.5 / feather
            }
            Self::Bitmap(_) => F32_ERROR,
        }
    }
}
