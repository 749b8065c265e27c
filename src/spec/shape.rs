//! The shapes that a region can have.

use crate::base::error::{Error, Result, require};
use crate::base::limits;

/// No position or size in a region is larger than this, in pixels.
pub(super) const FARTHEST: f64 = 1e9;

/// Every outline counts as this many pixels larger than given. A pixel whose centre lies exactly on
/// it is then inside, however the arithmetic rounds.
pub(crate) const SLACK: f64 = 1e-5;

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
    /// Several strokes as one shape, with one bounding box and so one default size.
    Strokes(Vec<Stroke>),
    /// A grey picture of any size, which is stretched bilinearly over the whole image.
    Mask {
        /// The cover of each pixel, from 0 to 255, in rows from the top.
        data: Vec<u8>,
        /// The mask's own width.
        width: usize,
        /// The mask's own height.
        height: usize,
    },
}

/// One stroke of [`Shape::Strokes`], with round ends.
#[derive(Debug, Clone, PartialEq)]
pub struct Stroke {
    /// The `[x, y]` points that the stroke passes through.
    pub points: Vec<[f64; 2]>,
    /// The stroke's width.
    pub width: f64,
}

fn check_extent(positions: &[f64], sizes: &[f64]) -> Result<()> {
    for &position in positions {
        require!(position.abs() <= FARTHEST, "A region cannot lie at position {position}.");
    }
    for &size in sizes {
        require!(
            size > 0.0 && size <= FARTHEST,
            "A region's width and height must be above 0 and finite, not {size}."
        );
    }
    Ok(())
}

impl Shape {
    /// The points and the width of each stroke, if this is a painted shape.
    pub(crate) fn strokes(&self) -> impl Iterator<Item = (&[[f64; 2]], f64)> {
        let (one, several) = match self {
            Self::Brush { points, width } => (Some((&points[..], *width)), &[][..]),
            Self::Strokes(strokes) => (None, &strokes[..]),
            _ => (None, &[][..]),
        };
        one.into_iter().chain(several.iter().map(|stroke| (&stroke.points[..], stroke.width)))
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Rectangle(sides) | Self::Ellipse(sides) => check_extent(&sides[..2], &sides[2..]),
            Self::Brush { .. } | Self::Strokes(_) => {
                let count: usize = self.strokes().map(|(points, _)| points.len()).sum();
                if count > limits::BRUSH_POINTS {
                    return Err(Error::TooLarge(format!(
                        "The brush has {count} points; the limit is {}.",
                        limits::BRUSH_POINTS
                    )));
                }
                require!(self.strokes().next().is_some(), "A region's strokes cannot be empty.");
                self.strokes().try_for_each(|(points, width)| {
                    require!(
                        !points.is_empty(),
                        "A brush region needs at least one of its points."
                    );
                    check_extent(points.as_flattened(), &[width])
                })
            }
            Self::Mask { data, width, height } => {
                let needed = *width as u128 * *height as u128;
                require!(needed > 0, "The mask is {width}×{height}, so it has no pixels.");
                require!(
                    needed == data.len() as u128,
                    "A {width}×{height} mask needs {needed} bytes, one a pixel, but its data has {}.",
                    data.len()
                );
                Ok(())
            }
        }
    }

    /// The left, top, right and bottom of the upright box around the shape, once that is turned by
    /// `angle` degrees. `picture` is the image's width and height.
    pub(super) fn bounds(&self, angle: f64, picture: [usize; 2]) -> [f64; 4] {
        let (sin, cos) = angle.to_radians().sin_cos();
        let around = |[x, y, width, height]: [f64; 4], join: fn(f64, f64) -> f64| {
            let grown_x = (join((width * cos).abs(), (height * sin).abs()) - width) / 2.0;
            let grown_y = (join((width * sin).abs(), (height * cos).abs()) - height) / 2.0;
            [x - grown_x, y - grown_y, x + width + grown_x, y + height + grown_y]
        };
        let enclose = |boxes: &mut dyn Iterator<Item = [f64; 4]>| {
            let join = |a: [f64; 4], b: [f64; 4]| {
                [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]
            };
            boxes.reduce(join).unwrap_or_default()
        };
        match self {
            Self::Rectangle(sides) => around(*sides, |a, b| a + b),
            Self::Ellipse(sides) => around(*sides, f64::hypot),
            Self::Brush { .. } | Self::Strokes(_) => {
                enclose(&mut self.strokes().flat_map(|(points, width)| {
                    let pen = width / 2.0;
                    points.iter().map(move |[x, y]| [x - pen, y - pen, x + pen, y + pen])
                }))
            }
            Self::Mask { data, width, height } => {
                let [across, down] = picture.map(|side| side as f64);
                let x = |column: usize| column as f64 * across / *width as f64;
                let y = |row: usize| row as f64 * down / *height as f64;
                enclose(&mut data.chunks(*width).enumerate().filter_map(|(row, covers)| {
                    let first = covers.iter().position(|&cover| cover > 0)?;
                    let last = covers.iter().rposition(|&cover| cover > 0)?;
                    Some([x(first), y(row), x(last + 1), y(row + 1)])
                }))
            }
        }
    }
}
