//! The mean of the block that a pixel lies in.

use std::collections::HashMap;
use std::ops::Range;

use super::colour;
use crate::base::error::Result;
use crate::base::progress::Meter;
use crate::data::image::Image;
use crate::spec::options::Tone;

/// The most means that are remembered.
const MOST_KEPT: usize = 1 << 16;

pub struct Pixelation {
    side: f64,
    /// Along x and along y: the first pixel of the shape's box, and the one after the last.
    sides: [[f64; 2]; 2],
    /// By the block's first column and row.
    means: HashMap<[usize; 2], [f64; 4]>,
    /// The last pixel's block and its mean.
    last: ([Range<usize>; 2], [f64; 4]),
}

impl Pixelation {
    pub fn new(side: usize, sides: [[f64; 2]; 2]) -> Self {
        Self { side: side as f64, sides, means: HashMap::new(), last: Default::default() }
    }

    /// The pixels along an axis that share a block with this one. The box's sides cut the axis into
    /// three stretches. Each stretch has grid lines counted from a side of the box, except for
    /// lines less than half a block from an end of the stretch.
    fn block(&self, axis: usize, pixel: usize, length: usize) -> Range<usize> {
        let (at, length) = (pixel as f64, length as f64);
        let [first, end] = self.sides[axis].map(|side| side.clamp(0.0, length));
        let (stretch, anchor) = if at < first {
            ([0.0, first], first)
        } else if at >= end {
            ([end, length], end)
        } else {
            ([first, end], self.sides[axis][0])
        };
        let nearest = ((at - anchor) / self.side).floor();
        let [mut start, mut stop] = stretch;
        for line in [-1.0, 0.0, 1.0, 2.0].map(|step| anchor + (nearest + step) * self.side) {
            if (line - stretch[0]).min(stretch[1] - line) >= self.side / 2.0 {
                (start, stop) = if line <= at { (line, stop) } else { (start, stop.min(line)) };
            }
        }
        start as usize..stop as usize
    }

    /// A value for each of the image's channels, with colour weighted by alpha.
    pub async fn mean(
        &mut self,
        image: &Image,
        [x, y]: [usize; 2],
        tone: Tone,
        meter: &Meter<'_>,
    ) -> Result<[f64; 4]> {
        if self.last.0[0].contains(&x) && self.last.0[1].contains(&y) {
            return Ok(self.last.1);
        }
        let (columns, rows) = (self.block(0, x, image.width), self.block(1, y, image.height));
        let key = [columns.start, rows.start];
        if !self.means.contains_key(&key) {
            let mut sums = [0.0; 4];
            for pixel in
                rows.clone().flat_map(|y| columns.clone().map(move |x| y * image.width + x))
            {
                for (channel, sum) in sums[..image.channels].iter_mut().enumerate() {
                    *sum += colour::value(image, pixel, channel, tone);
                }
                meter.spend(100.0).await?;
            }
            if self.means.len() == MOST_KEPT {
                self.means.clear();
            }
            self.means.insert(key, sums.map(|sum| sum / (rows.len() * columns.len()) as f64));
        }
        self.last = ([columns, rows], self.means[&key]);
        Ok(self.last.1)
    }
}
