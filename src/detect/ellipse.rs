//! Ellipses, and the ellipse that holds several.

use super::tile::{direction, distance};
use crate::mask::length;

/// An ellipse's outline is followed at this many points.
const OUTLINE_POINTS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ellipse {
    pub centre: [f64; 2],
    /// Half of the width and of the height.
    pub radii: [f64; 2],
    /// In degrees, clockwise.
    pub angle: f64,
}

impl Ellipse {
    /// The upright ellipse inside a box: left, top, width and height.
    pub fn in_box([x, y, width, height]: [f64; 4]) -> Self {
        let radii = [width / 2.0, height / 2.0];
        Self { centre: [x + radii[0], y + radii[1]], radii, angle: 0.0 }
    }

    /// The box around it before it is turned, on whole pixels.
    pub fn to_box(self) -> [f64; 4] {
        let [[x, width], [y, height]] = [0, 1].map(|axis| {
            let start = (self.centre[axis] - self.radii[axis]).floor();
            [start, (self.centre[axis] + self.radii[axis]).ceil() - start]
        });
        [x, y, width, height]
    }

    /// The mean of the width and the height.
    pub fn diameter(self) -> f64 {
        self.radii[0] + self.radii[1]
    }

    /// How far apart the centres are, where 1 means that the two about touch.
    pub fn apart_from(self, other: Self) -> f64 {
        2.0 * distance(self.centre, other.centre) / (self.diameter() + other.diameter())
    }

    #[must_use]
    pub fn at(self, centre: [f64; 2]) -> Self {
        Self { centre, ..self }
    }

    #[must_use]
    pub fn grown(self, growth: f64) -> Self {
        Self { radii: self.radii.map(|radius| growth * radius), ..self }
    }

    fn outline(self) -> impl Iterator<Item = [f64; 2]> {
        let [cos, sin] = direction(self.angle);
        (0..OUTLINE_POINTS).map(move |at| {
            let way = direction(360.0 * at as f64 / OUTLINE_POINTS as f64);
            let [x, y] = [0, 1].map(|axis| self.radii[axis] * way[axis]);
            [self.centre[0] + x * cos - y * sin, self.centre[1] + x * sin + y * cos]
        })
    }

    /// An upright ellipse that holds all of these.
    pub fn around(all: &[Self]) -> Self {
        let points = Vec::from_iter(all.iter().flat_map(|it| it.outline()));
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let along = || points.iter().map(|point| point[axis]);
            [along().fold(f64::INFINITY, f64::min), along().fold(f64::NEG_INFINITY, f64::max)]
        });
        let inner = Self::in_box([left, top, right - left, bottom - top]);
        let reach = |point: &[f64; 2]| {
            length([0, 1].map(|axis| (point[axis] - inner.centre[axis]) / inner.radii[axis]))
        };
        inner.grown(points.iter().map(reach).fold(1.0, f64::max))
    }
}
