//! A region's shape, and the shapes between a track's keys.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::detect::faces::face::Face;
use crate::detect::text::TextBox;
use crate::spec::region::{Effect, Region};
use crate::spec::shape::{self, Shape};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "lowercase", deny_unknown_fields)]
pub enum Outline {
    Rectangle(Figure),
    Ellipse(Figure),
    Strokes { strokes: Vec<Stroke> },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    #[serde(default)]
    pub angle: f64,
    /// For a face, the soft edge that suits a blur of it.
    #[serde(default)]
    pub feather: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    pub points: Vec<[f64; 2]>,
    pub width: f64,
}

impl From<&Stroke> for shape::Stroke {
    fn from(Stroke { points, width }: &Stroke) -> Self {
        Self { points: points.clone(), width: *width }
    }
}

impl From<TextBox> for Outline {
    fn from(TextBox { sides: [x, y, width, height], angle }: TextBox) -> Self {
        Self::Rectangle(Figure { x, y, width, height, angle, feather: 0.0 })
    }
}

impl From<&Face> for Outline {
    fn from(&Face { head: [x, y, width, height], angle, feather, .. }: &Face) -> Self {
        Self::Ellipse(Figure { x, y, width, height, angle, feather })
    }
}

/// The least and the greatest of some numbers.
fn span(all: impl Iterator<Item = f64>) -> [f64; 2] {
    all.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)])
}

impl Outline {
    /// The box around the outline, before it is turned.
    pub fn figure(&self) -> Figure {
        match self {
            Self::Rectangle(figure) | Self::Ellipse(figure) => *figure,
            Self::Strokes { strokes } => {
                let [[x, right], [y, bottom]] = [0, 1].map(|axis| {
                    let ends = |it: &Stroke| {
                        let [low, high] = span(it.points.iter().map(|point| point[axis]));
                        [low - it.width / 2.0, high + it.width / 2.0]
                    };
                    span(strokes.iter().flat_map(ends))
                });
                Figure { x, y, width: right - x, height: bottom - y, ..Figure::default() }
            }
        }
    }

    pub fn region(&self, effect: Effect) -> Result<Region> {
        let Figure { x, y, width, height, angle, .. } = self.figure();
        match self {
            Self::Rectangle(_) => {
                Region::new(Shape::Rectangle([x, y, width, height]), effect)?.with_angle(angle)
            }
            Self::Ellipse(_) => {
                Region::new(Shape::Ellipse([x, y, width, height]), effect)?.with_angle(angle)
            }
            Self::Strokes { strokes } => {
                Region::new(Shape::Strokes(strokes.iter().map(Into::into).collect()), effect)
            }
        }
    }

    /// This outline, moved and stretched a share of the way to another. A box lands on whole pixels, so
    /// that none is only partly hidden, and a stroke keeps its width.
    pub fn towards(&self, other: &Self, share: f64) -> Self {
        if self == other {
            return self.clone();
        }
        let (from, to) = (self.figure(), other.figure());
        let at = |side: fn(&Figure) -> f64| side(&from) + share * (side(&to) - side(&from));
        let (start, size) =
            ([at(|it| it.x), at(|it| it.y)], [at(|it| it.width), at(|it| it.height)]);
        let mut moved = self.clone();
        match &mut moved {
            Self::Rectangle(figure) | Self::Ellipse(figure) => {
                // Halves go up, as in JavaScript.
                let round = |it: f64| (it + 0.5).floor();
                [figure.x, figure.y] = start.map(round);
                [figure.width, figure.height] = [0, 1]
                    .map(|axis| (round(start[axis] + size[axis]) - round(start[axis])).max(1.0));
                // The turn takes the shorter way round.
                let turn = to.angle - from.angle;
                figure.angle += share * (turn - 360.0 * round(turn / 360.0));
            }
            Self::Strokes { strokes } => {
                for (axis, [old_start, old_size]) in
                    [[from.x, from.width], [from.y, from.height]].into_iter().enumerate()
                {
                    let [low, high] =
                        span(strokes.iter().flat_map(|it| &it.points).map(|point| point[axis]));
                    let length = (high - low + size[axis] - old_size).max(0.0);
                    for point in strokes.iter_mut().flat_map(|it| &mut it.points) {
                        let along =
                            if high > low { (point[axis] - low) / (high - low) } else { 0.0 };
                        point[axis] = low + start[axis] - old_start + along * length;
                    }
                }
            }
        }
        moved
    }
}
