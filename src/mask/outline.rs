//! The distance from a point to a convex shape. The arithmetic must match
//! `shaders/shared/mask.wgsl`.

use serde::{Deserialize, Serialize};

use crate::spec::shape::SLACK;

pub type Point = [f64; 2];

/// Unlike `hypot`, a square root gives the same bits on every system.
pub fn length([x, y]: Point) -> f64 {
    (x * x + y * y).sqrt()
}

/// All that lies within `rounding` of a turned rectangle or ellipse, which is called its core. A
/// piece of a brush stroke is a core of no height, rounded by half the brush's width.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub is_ellipse: bool,
    pub centre: Point,
    /// The direction of the core's own x axis, of length 1.
    pub axis: Point,
    /// Half the core's width and height.
    pub half: Point,
    pub rounding: f64,
    pub feather: f64,
}

impl Outline {
    /// A rectangle or an ellipse from its left, top, width and height.
    pub fn boxed(is_ellipse: bool, [x, y, w, h]: [f64; 4], degrees: f64, feather: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (centre, half) = ([x + w / 2.0, y + h / 2.0], [w / 2.0 + SLACK, h / 2.0 + SLACK]);
        Self { is_ellipse, centre, axis: [cos, sin], half, rounding: 0.0, feather }
    }

    pub fn stroke(from: Point, to: Point, width: f64, feather: f64) -> Self {
        let along = [to[0] - from[0], to[1] - from[1]];
        let span = length(along);
        Self {
            is_ellipse: false,
            centre: [(from[0] + to[0]) / 2.0, (from[1] + to[1]) / 2.0],
            axis: if span > 1e-12 { along.map(|side| side / span) } else { [1.0, 0.0] },
            half: [span / 2.0, 0.0],
            rounding: width / 2.0 + SLACK,
            feather,
        }
    }

    /// A point along the core's own axes.
    #[inline]
    fn local(&self, [x, y]: Point) -> Point {
        let ([dx, dy], [cos, sin]) = ([x - self.centre[0], y - self.centre[1]], self.axis);
        [dx * cos + dy * sin, dy * cos - dx * sin]
    }

    #[inline]
    fn core_holds(&self, [u, v]: Point) -> bool {
        let [a, b] = self.half;
        match self.is_ellipse {
            true => (u * b).powi(2) + (v * a).powi(2) <= (a * b).powi(2),
            false => u.abs() <= a && v.abs() <= b,
        }
    }

    /// The vector to a point from the nearest point of the core.
    #[inline]
    pub fn offset(&self, point: Point) -> Point {
        let local @ [u, v] = self.local(point);
        let [du, dv] = match (self.is_ellipse, self.half) {
            (false, [a, b]) => [u - u.clamp(-a, a), v - v.clamp(-b, b)],
            (true, _) if self.core_holds(local) => [0.0; 2],
            (true, half) => offset_from_ellipse(local, half),
        };
        let [cos, sin] = self.axis;
        [du * cos - dv * sin, du * sin + dv * cos]
    }

    /// The distance from a point to the outline; 0 or less inside it.
    #[inline]
    pub fn distance(&self, point: Point) -> f64 {
        length(self.offset(point)) - self.rounding
    }

    #[inline]
    pub fn holds(&self, point: Point) -> bool {
        match self.rounding {
            0.0 => self.core_holds(self.local(point)),
            _ => self.distance(point) <= 0.0,
        }
    }

    /// 1 inside, falling smoothly to 0 across the feather.
    #[inline]
    pub fn cover(&self, point: Point) -> f64 {
        if self.feather == 0.0 {
            return self.holds(point).into();
        }
        if self.is_ellipse {
            // The distance is at least what it would be from a circle of the shorter radius.
            let ([u, v], [a, b]) = (self.local(point), self.half);
            if (length([u / a, v / b]) - 1.0) * a.min(b) > self.rounding + self.feather {
                return 0.0;
            }
        }
        let near = (1.0 - self.distance(point) / self.feather).clamp(0.0, 1.0);
        near * near * (3.0 - 2.0 * near)
    }
}

/// The offset of a point `p` outside an upright ellipse of radii `r`. The nearest point is `r² p /
/// (t + r²)` for the `t` that puts it on the ellipse, where `|r p / (t + r²)|` is 1. The reciprocal
/// of that length is nearly straight in `t`, so Newton's method climbs to the root in a few steps.
fn offset_from_ellipse([u, v]: Point, [a, b]: Point) -> Point {
    let mut t = (a * (u.abs() - a)).max(b * (v.abs() - b)).max(0.0);
    for _ in 0..100 {
        let (per_a, per_b) = ((t + a * a).recip(), (t + b * b).recip());
        let (x2, y2) = ((a * u * per_a).powi(2), (b * v * per_b).powi(2));
        let excess = (x2 + y2).sqrt() - 1.0;
        t += excess * (x2 + y2) / (x2 * per_a + y2 * per_b);
        // That step has squared the error.
        if excess < 1e-8 {
            break;
        }
    }
    [t * u / (t + a * a), t * v / (t + b * b)]
}
