//! A part of a mask: an outline, perhaps with notches, or a bitmap.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bitmap::Bitmap;
use super::outline::Outline;
use crate::base::error::Result;
use crate::base::memory;
use crate::spec::region::{OWN_FACE, Region, SPARED_FACE, SPARING_FEATHER};
use crate::spec::shape::{SLACK, Shape};

/// A few roundings of a float32, as a share of its size.
const F32_ERROR: f64 = 2e-7;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Outline(Outline),
    /// An outline, less some others.
    Notched(Outline, Vec<Outline>),
    Bitmap(Arc<Bitmap>),
}

impl Part {
    /// The parts of a region, on an image of this width and height.
    pub(super) fn all_of(region: &Region, picture: [usize; 2]) -> Result<Vec<Self>> {
        let Region { angle, feather, .. } = *region;
        let boxed = |is_ellipse, sides| Outline::boxed(is_ellipse, sides, angle, feather);
        Ok(match &region.shape {
            Shape::Rectangle(sides) => vec![Self::Outline(boxed(false, *sides))],
            Shape::Ellipse(sides) => {
                let face = |sides, angle, share: f64| {
                    let head = Outline::boxed(true, sides, angle, SPARING_FEATHER * feather);
                    Outline { half: [2, 3].map(|side| share * sides[side] / 2.0 + SLACK), ..head }
                };
                let whole = boxed(true, *sides);
                let notches =
                    region.spared.iter().map(|&(sides, angle)| face(sides, angle, SPARED_FACE));
                let is_near = |it: &Outline| {
                    whole.distance(it.centre) <= feather + it.feather + it.half[0].max(it.half[1])
                };
                match Vec::from_iter(notches.filter(is_near)) {
                    notches if notches.is_empty() => vec![Self::Outline(whole)],
                    notches => vec![
                        Self::Outline(face(*sides, angle, OWN_FACE)),
                        Self::Notched(whole, notches),
                    ],
                }
            }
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
        let centre = [x as f64 + 0.5, y as f64 + 0.5];
        match self {
            Self::Outline(outline) => outline.cover(centre),
            Self::Notched(outline, notches) => notches
                .iter()
                .map(|it| 1.0 - it.cover(centre))
                .fold(outline.cover(centre), f64::min),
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
            // No shader knows notches.
            Self::Notched(..) => f64::INFINITY,
            Self::Bitmap(_) => F32_ERROR,
        }
    }
}
