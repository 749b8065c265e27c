//! How much of each pixel a region covers.

use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::base::memory;
use crate::data::image::Image;
use crate::spec::region::{Region, Shape};

/// Left, top, right and bottom.
type Sides = [f64; 4];

pub struct Mask {
    pub block: Block,
    /// For each pixel of the box: 255 only inside a shape, and 0 beyond its feather.
    pub cover: Vec<u8>,
}

impl Mask {
    /// The mask of one region, or of all that lies outside several inverted ones. `None` if it
    /// misses the image.
    pub fn new(regions: &[&Region], image: &Image) -> Result<Option<Self>> {
        let is_inverted = regions[0].invert;
        let block = if is_inverted {
            Some(Block::whole([1, image.height, image.width]))
        } else {
            clip(sides(&regions[0].shape), regions[0].feather, image)
        };
        let Some(block) = block else { return Ok(None) };
        let mut mask = Self { block, cover: memory::zeroed(grid::volume(block.size))? };
        for region in regions {
            for part in parts(&region.shape) {
                mask.paint(&part, region.feather, image);
            }
        }
        if is_inverted {
            mask.cover.iter_mut().for_each(|cover| *cover = u8::MAX - *cover);
        }
        Ok(Some(mask))
    }

    fn paint(&mut self, part: &Part, feather: f64, image: &Image) {
        let Some(touched) = clip(part.sides(), feather, image) else { return };
        for (_, y) in touched.rows() {
            let row = &mut self.cover[(y - self.block.start[1]) * self.block.size[2]..];
            let covers = &mut row[touched.start[2] - self.block.start[2]..][..touched.size[2]];
            for (x, cover) in
                (touched.start[2]..).zip(covers).filter(|(_, cover)| **cover < u8::MAX)
            {
                match part.distance(x as f64 + 0.5, y as f64 + 0.5) {
                    ..=0.0 => *cover = u8::MAX,
                    distance if distance < feather => {
                        let near = 1.0 - distance / feather;
                        let smooth = near * near * (3.0 - 2.0 * near);
                        *cover = ((smooth * 255.0 + 0.5) as u8).clamp(*cover, u8::MAX - 1);
                    }
                    _ => {}
                }
            }
        }
    }
}

pub fn sides(shape: &Shape) -> Sides {
    let join =
        |a: Sides, b: Sides| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    parts(shape).iter().map(Part::sides).reduce(join).expect("every shape has a part")
}

/// Whether the centre of any of the image's pixels is inside a shape.
pub fn holds_a_pixel(shape: &Shape, image: &Image) -> bool {
    parts(shape).iter().any(|part| {
        let is_inside = |x: usize, y: usize| part.distance(x as f64 + 0.5, y as f64 + 0.5) <= 0.0;
        clip(part.sides(), 0.0, image).is_some_and(|block| {
            block.rows().any(|(_, y)| (block.start[2]..block.end(2)).any(|x| is_inside(x, y)))
        })
    })
}

/// The image's pixels whose centres are within `margin` of a rectangle, along each axis.
fn clip([left, top, right, bottom]: Sides, margin: f64, image: &Image) -> Option<Block> {
    let range = |from: f64, to: f64, length: usize| {
        let (first, end) =
            ((from - margin - 0.5).ceil() as usize, ((to + margin + 0.5) as usize).min(length));
        (first < end).then(|| (first, end - first))
    };
    let ((x, width), (y, height)) =
        (range(left, right, image.width)?, range(top, bottom, image.height)?);
    Some(Block { start: [0, y, x], size: [1, height, width] })
}

/// A piece of a shape.
enum Part {
    Rectangle(Sides),
    Ellipse(Sides),
    Stroke { from: [f64; 2], to: [f64; 2], radius: f64 },
}

fn parts(shape: &Shape) -> Vec<Part> {
    let sides = |&[x, y, width, height]: &[f64; 4]| [x, y, x + width, y + height];
    match shape {
        Shape::Rectangle(rectangle) => vec![Part::Rectangle(sides(rectangle))],
        Shape::Ellipse(rectangle) => vec![Part::Ellipse(sides(rectangle))],
        Shape::Brush { points, width } => {
            let previous = points[..1].iter().chain(points);
            previous
                .zip(points)
                .map(|(&from, &to)| Part::Stroke { from, to, radius: width / 2.0 })
                .collect()
        }
    }
}

fn length(x: f64, y: f64) -> f64 {
    (x * x + y * y).sqrt()
}

impl Part {
    fn sides(&self) -> Sides {
        match *self {
            Self::Rectangle(sides) | Self::Ellipse(sides) => sides,
            Self::Stroke { from: [x0, y0], to: [x1, y1], radius } => {
                [x0.min(x1) - radius, y0.min(y1) - radius, x0.max(x1) + radius, y0.max(y1) + radius]
            }
        }
    }

    /// The distance from a point to the part; 0 or less inside it.
    fn distance(&self, x: f64, y: f64) -> f64 {
        match *self {
            Self::Rectangle([left, top, right, bottom]) => {
                length((left - x).max(x - right).max(0.0), (top - y).max(y - bottom).max(0.0))
            }
            Self::Ellipse(sides @ [left, top, right, bottom]) => {
                let (rx, ry) = ((right - left) / 2.0, (bottom - top) / 2.0);
                let (u, v) = ((x - left) / rx - 1.0, (y - top) / ry - 1.0);
                // The first-order estimate: how far the level is from 1, over its slope.
                match length(u, v) {
                    ..=1.0 => 0.0,
                    level => (level * (level - 1.0) / length(u / rx, v / ry))
                        .max(Self::Rectangle(sides).distance(x, y)),
                }
            }
            Self::Stroke { from, to, radius } => {
                let (dx, dy, px, py) = (to[0] - from[0], to[1] - from[1], x - from[0], y - from[1]);
                let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE))
                    .clamp(0.0, 1.0);
                length(px - along * dx, py - along * dy) - radius
            }
        }
    }
}
