//! A rectangle of samples from a picture, at any place, scale and angle.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::mask::length;

/// A tile is sampled from the level on which its samples are at least this many pixels apart, and
/// under twice as many.
const LEAST_STEP: f64 = 0.75;
/// The bits of a position that lie below a whole pixel.
pub const FRACTION_BITS: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tile {
    /// Samples across and down.
    pub size: [usize; 2],
    /// In the picture's pixels: the tile's centre, and the way to the next sample right and down.
    centre: [f64; 2],
    right: [f64; 2],
    down: [f64; 2],
}

/// A tile on one level of a pyramid, in integers, so that every backend gives the very same samples.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Walk {
    /// The first sample's place, as a whole pixel and a fraction. That and the steps are fixed-point.
    pub pixel: [i32; 2],
    pub fraction: [i32; 2],
    pub right: [i32; 2],
    pub down: [i32; 2],
}

impl Tile {
    /// Its samples are `step` pixels apart. What is turned clockwise by `degrees` is upright in it.
    pub fn new(centre: [f64; 2], step: f64, degrees: f64, size: [usize; 2]) -> Self {
        let [cos, sin] = direction(degrees).map(|it| step * it);
        Self { size, centre, right: [cos, sin], down: [-sin, cos] }
    }

    #[must_use]
    pub fn mirrored(self) -> Self {
        Self { right: self.right.map(|it| -it), ..self }
    }

    /// With its rows this many times as far apart.
    #[must_use]
    pub fn stretched(self, by: f64) -> Self {
        Self { down: self.down.map(|it| by * it), ..self }
    }

    pub fn step(&self) -> f64 {
        length(self.right)
    }

    pub fn samples(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Where a point of the tile lies in the picture.
    pub fn place(&self, point: [f64; 2]) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| point[axis] - self.size[axis] as f64 / 2.0);
        [0, 1].map(|axis| self.centre[axis] + x * self.right[axis] + y * self.down[axis])
    }

    /// The level that suits it, of a pyramid that has this many, and its way over that level.
    pub fn walk(&self, levels: usize) -> (usize, Walk) {
        let level = (((self.step() / LEAST_STEP) as u64).max(1).ilog2() as usize).min(levels - 1);
        let scale = 0.5_f64.powi(level as i32);
        let fixed = |pixels: f64| (pixels * f64::from(1 << FRACTION_BITS)).round() as i32;
        let first = self.place([0.5; 2]).map(|at| at * scale - 0.5);
        let [right, down] = [self.right, self.down].map(|way| way.map(|it| fixed(it * scale)));
        let pixel = first.map(|at| at.floor().clamp(-1e9, 1e9) as i32);
        (level, Walk { pixel, fraction: first.map(|at| fixed(at - at.floor())), right, down })
    }
}

/// The width and height of each level of a picture's pyramid, down to one pixel.
pub fn level_sizes(picture: [usize; 2]) -> Vec<[usize; 2]> {
    let halved = |size: &[usize; 2]| (*size != [1; 2]).then(|| size.map(|side| side.div_ceil(2)));
    std::iter::successors(Some(picture), halved).collect()
}

/// The cosine and sine. Their last bits differ from one system to the next, so they are rounded, which
/// also makes quarter turns exact.
pub fn direction(degrees: f64) -> [f64; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos, sin].map(|it| (it * 1e9).round() / 1e9)
}

pub fn distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    length([to[0] - from[0], to[1] - from[1]])
}

/// Runs of tiles that have at most this many pixels together, or else are one tile.
pub fn batches(
    each_tiles_pixels: impl Iterator<Item = usize>,
    most_pixels: usize,
) -> Vec<Range<usize>> {
    let (mut batches, mut pixels) = (Vec::<Range<usize>>::new(), 0);
    for (number, own) in each_tiles_pixels.enumerate() {
        match batches.last_mut().filter(|_| pixels + own <= most_pixels) {
            Some(last) => (last.end, pixels) = (number + 1, pixels + own),
            None => {
                batches.push(number..number + 1);
                pixels = own;
            }
        }
    }
    batches
}
