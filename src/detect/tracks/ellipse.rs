//! Upright ellipses, and the ellipse that holds several.

use std::f64::consts::TAU;

/// An ellipse's outline is followed at this many points.
const OUTLINE_POINTS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ellipse {
    pub centre: [f64; 2],
    /// Half of the width and of the height.
    pub radii: [f64; 2],
}

impl Ellipse {
    /// The ellipse inside a box: left, top, width and height.
    pub fn in_box([x, y, width, height]: [f64; 4]) -> Self {
        Self { centre: [x + width / 2.0, y + height / 2.0], radii: [width / 2.0, height / 2.0] }
    }

    /// The box around it, on whole pixels. Rounding shifts the centre, so it gets a pixel to spare.
    pub fn to_box(self) -> [f64; 4] {
        let [[x, width], [y, height]] = [0, 1].map(|axis| {
            let start = (self.centre[axis] - self.radii[axis]).floor() - 1.0;
            [start, (self.centre[axis] + self.radii[axis]).ceil() + 1.0 - start]
        });
        [x, y, width, height]
    }

    /// The mean of the width and the height.
    pub fn diameter(self) -> f64 {
        self.radii[0] + self.radii[1]
    }

    /// How far a point is from the centre.
    pub fn distance_to(self, [x, y]: [f64; 2]) -> f64 {
        length([x - self.centre[0], y - self.centre[1]])
    }

    /// This ellipse, grown about its centre until it holds all of the others.
    pub fn holding(self, others: &[Self]) -> Self {
        let directions = (0..OUTLINE_POINTS).map(|at| TAU * at as f64 / OUTLINE_POINTS as f64);
        let mut growth: f64 = 1.0;
        for (sin, cos) in directions.map(f64::sin_cos) {
            for other in others {
                let offset = |axis: usize| {
                    let point = other.centre[axis] + other.radii[axis] * [cos, sin][axis];
                    (point - self.centre[axis]) / self.radii[axis]
                };
                growth = growth.max(length([offset(0), offset(1)]));
            }
        }
        // Sines differ in their last bit from one system to the next, and a head that stands still has
        // a growth of just 1. Without rounding, that bit would decide whether its box gains a pixel.
        let growth = f64::from(growth as f32);
        Self { radii: self.radii.map(|radius| growth * radius), ..self }
    }

    /// An ellipse that holds all of these.
    pub fn around(all: &[Self]) -> Self {
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let ends =
                |sign: f64| all.iter().map(move |it| it.centre[axis] + sign * it.radii[axis]);
            [ends(-1.0).fold(f64::INFINITY, f64::min), ends(1.0).fold(f64::NEG_INFINITY, f64::max)]
        });
        Self::in_box([left, top, right - left, bottom - top]).holding(all)
    }

    pub fn mean(all: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> [f64; 2]| {
            [0, 1].map(|axis| all.iter().map(|it| part(it)[axis]).sum::<f64>() / all.len() as f64)
        };
        Self { centre: mean(|it| it.centre), radii: mean(|it| it.radii) }
    }
}

/// Unlike `hypot`, a square root gives the same bits on every system.
fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
