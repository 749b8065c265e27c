//! How much of a pixel a region's shape covers.

use std::ops::Range;

use crate::base::grid::Block;
use crate::spec::region::{OWN_FACE, Region, SPARED_FACE, SPARING_FEATHER};
use crate::spec::shape::{SLACK, Shape};

/// A shape's cover of one pixel.
#[derive(Clone, Copy, Default)]
pub struct Hit {
    /// From 0 to 1.
    pub cover: f64,
    /// Whether the pixel is wholly covered.
    pub is_inside: bool,
    /// Whether the pixel is covered at all.
    pub is_reached: bool,
}

impl Hit {
    /// The hit for a pixel whose centre is this far outside a shape.
    fn at(distance: f64, feather: f64) -> Self {
        let is_inside = distance <= 0.0;
        let cover = match distance / feather {
            _ if is_inside => 1.0,
            far if far < 1.0 => 1.0 - 3.0 * far.powi(2) + 2.0 * far.powi(3),
            _ => 0.0,
        };
        Self { cover, is_inside, is_reached: is_inside || distance < feather - 2.0 * SLACK }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            cover: self.cover.max(other.cover),
            is_inside: self.is_inside || other.is_inside,
            is_reached: self.is_reached || other.is_reached,
        }
    }

    pub fn inverted(self) -> Self {
        Self { cover: 1.0 - self.cover, is_inside: !self.is_reached, is_reached: !self.is_inside }
    }
}

/// A region's shape on an image.
pub struct Placed<'a> {
    region: &'a Region,
    /// The image's width and height.
    picture: [usize; 2],
    /// The least and the greatest x of the shape, then the same for y.
    extent: [[f64; 2]; 2],
}

impl<'a> Placed<'a> {
    pub fn new(region: &'a Region, picture: [usize; 2]) -> Self {
        let mut extent = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
        let mut include = |point: [f64; 2], margin: [f64; 2]| {
            for (axis, [least, most]) in extent.iter_mut().enumerate() {
                *least = least.min(point[axis] - margin[axis]);
                *most = most.max(point[axis] + margin[axis]);
            }
        };
        let (sin, cos) = region.angle.to_radians().sin_cos();
        match &region.shape {
            &Shape::Rectangle([x, y, width, height]) => {
                for [u, v] in [[0.5, 0.5], [0.5, -0.5]].map(|[u, v]| [u * width, v * height]) {
                    let corner = [u * cos - v * sin, u * sin + v * cos];
                    include([x + width / 2.0, y + height / 2.0], corner.map(f64::abs));
                }
            }
            &Shape::Ellipse([x, y, width, height]) => {
                let (a, b) = (width / 2.0, height / 2.0);
                include([x + a, y + b], [(a * cos).hypot(b * sin), (a * sin).hypot(b * cos)]);
            }
            Shape::Brush { .. } | Shape::Strokes(_) => {
                for (points, width) in region.shape.strokes() {
                    points.iter().for_each(|&point| include(point, [width / 2.0; 2]));
                }
            }
            Shape::Mask { data, width, height } => {
                let texel = [picture[0] as f64 / *width as f64, picture[1] as f64 / *height as f64];
                for index in (0..data.len()).filter(|&index| data[index] > 0) {
                    let [column, row] = [index % width, index / width].map(|at| at as f64 + 0.5);
                    include([column * texel[0], row * texel[1]], texel.map(|side| side / 2.0));
                }
            }
        }
        Self { region, picture, extent }
    }

    /// The first pixel of the shape's bounding box along x (0) or y (1), and the one after the last.
    pub fn box_along(&self, axis: usize) -> [f64; 2] {
        let [least, most] = self.extent[axis];
        [(least - SLACK - 0.5).ceil(), (most + SLACK - 0.5).floor() + 1.0]
    }

    /// A box with a margin around the pixels that the shape reaches.
    pub fn surroundings(&self) -> Block {
        let along = |axis: usize| {
            let margin = 2.0
                + match &self.region.shape {
                    Shape::Mask { width, height, .. } => {
                        (self.picture[axis] / [width, height][axis]) as f64
                    }
                    _ => self.region.feather,
                };
            let [least, most] = self.extent[axis];
            let end = ((most + margin) as usize).min(self.picture[axis]);
            ((least - margin) as usize).min(end)..end
        };
        Block::of(along(1), along(0))
    }

    /// Adds the shape to `hits`, which stand for the pixels of row `y` from column `first` on.
    /// Returns how many distances that took.
    pub fn add_to(&self, hits: &mut [Hit], first: usize, y: usize) -> usize {
        let (Region { shape, feather, angle, .. }, centre_y) = (self.region, y as f64 + 0.5);
        let (columns, mut work) = (first..first + hits.len(), 0);
        let mut visit = |reach: Range<usize>, hit: &dyn Fn(f64) -> Hit| {
            for x in reach.start.max(columns.start)..reach.end.min(columns.end) {
                if !hits[x - first].is_inside {
                    hits[x - first] = hits[x - first].or(hit(x as f64 + 0.5));
                    work += 1;
                }
            }
        };
        let around = self.surroundings();
        if !around.range(1).contains(&y) {
            return 0;
        }
        match shape {
            &Shape::Rectangle(sides) | &Shape::Ellipse(sides) => {
                let is_ellipse = matches!(shape, Shape::Ellipse(_));
                // The hit of a box's shape, once that is turned and shrunk about its centre.
                let of_box =
                    |[left, top, width, height]: [f64; 4], angle: f64, share: f64, feather: f64| {
                        let (sin, cos) = (-angle.to_radians()).sin_cos();
                        let radii = [width, height].map(|side| share * side / 2.0 + SLACK);
                        move |x: f64| {
                            let (dx, dy) =
                                (x - (left + width / 2.0), centre_y - (top + height / 2.0));
                            let upright = [dx * cos - dy * sin, dx * sin + dy * cos].map(f64::abs);
                            let distance = match is_ellipse {
                                true => from_ellipse(upright, radii, feather),
                                false => norm(
                                    (upright[0] - radii[0]).max(0.0),
                                    (upright[1] - radii[1]).max(0.0),
                                ),
                            };
                            Hit::at(distance, feather)
                        }
                    };
                let (whole, soft) =
                    (of_box(sides, *angle, 1.0, *feather), SPARING_FEATHER * feather);
                let own_face = of_box(sides, *angle, OWN_FACE, soft);
                let spared = self
                    .region
                    .spared
                    .iter()
                    .map(|&(sides, angle)| of_box(sides, angle, SPARED_FACE, soft));
                let spared = Vec::from_iter(spared);
                visit(
                    around.range(2),
                    &|x| match spared.iter().map(|face| face(x)).reduce(Hit::or) {
                        Some(faces) => faces.or(whole(x).inverted()).inverted().or(own_face(x)),
                        None => whole(x),
                    },
                );
            }
            Shape::Brush { .. } | Shape::Strokes(_) => {
                for (points, width) in shape.strokes() {
                    let (pen, reach) = (width / 2.0 + SLACK, width / 2.0 + feather + 2.0);
                    for (&from, &to) in points[..1].iter().chain(points).zip(points) {
                        let span = |axis: usize| {
                            from[axis].min(to[axis]) - reach..from[axis].max(to[axis]) + reach
                        };
                        if span(1).contains(&centre_y) {
                            visit(span(0).start as usize..span(0).end as usize, &|x| {
                                Hit::at(from_segment([x, centre_y], from, to) - pen, *feather)
                            });
                        }
                    }
                }
                work += shape.strokes().map(|(points, _)| points.len()).sum::<usize>();
            }
            Shape::Mask { data, width, height } => visit(around.range(2), &|x| {
                let mut hit = Hit { cover: 0.0, is_inside: true, is_reached: false };
                for (row, row_share) in neighbours(centre_y, *height, self.picture[1]) {
                    for (column, share) in neighbours(x, *width, self.picture[0]) {
                        let value = data[row * width + column];
                        hit.cover += row_share * share * f64::from(value) / 255.0;
                        hit.is_inside &= value == 255;
                        hit.is_reached |= value > 0;
                    }
                }
                Hit { cover: if hit.is_inside { 1.0 } else { hit.cover }, ..hit }
            }),
        }
        work
    }
}

fn norm(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

/// The texels on both sides of a position in the image, each with its share if it has one.
fn neighbours(position: f64, texels: usize, pixels: usize) -> impl Iterator<Item = (usize, f64)> {
    let at = position * texels as f64 / pixels as f64 - 0.5;
    let texel = move |at: f64| (at as usize).min(texels - 1);
    [at.floor(), at.floor() + 1.0]
        .map(|centre| (texel(centre), 1.0 - (at - centre).abs()))
        .into_iter()
        .filter(|&(_, share)| share > 0.0)
}

fn from_segment([x, y]: [f64; 2], [x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> f64 {
    let (dx, dy) = (x1 - x0, y1 - y0);
    if (x - x0) * dx + (y - y0) * dy <= 0.0 {
        norm(x - x0, y - y0)
    } else if (x - x1) * dx + (y - y1) * dy >= 0.0 {
        norm(x - x1, y - y1)
    } else {
        ((x - x0) * dy - (y - y0) * dx).abs() / dx.hypot(dy)
    }
}

/// The distance of a point in the first quadrant from an upright ellipse, by bisection along the
/// quadrant's arc. Past `limit` it may be infinite instead.
fn from_ellipse([x, y]: [f64; 2], [a, b]: [f64; 2], limit: f64) -> f64 {
    let level = norm(x / a, y / b);
    if level <= 1.0 {
        return 0.0;
    }
    if (level - 1.0) * a.min(b) >= limit {
        return f64::INFINITY;
    }
    // `t` is the tangent of half the angle, so the arc runs from 0 to 1.
    let cos_sin = |t: f64| [1.0 - t * t, 2.0 * t].map(|part| part / (1.0 + t * t));
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        let [cos, sin] = cos_sin(middle);
        let is_nearer_ahead = (y - b * sin) * b * cos > (x - a * cos) * a * sin;
        (low, high) = if is_nearer_ahead { (middle, high) } else { (low, middle) };
    }
    let [cos, sin] = cos_sin(low);
    norm(x - a * cos, y - b * sin)
}
