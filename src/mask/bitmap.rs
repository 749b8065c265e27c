//! A caller's grey picture, stretched over the image.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::base::grid::Block;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bitmap {
    #[serde(with = "serde_bytes")]
    pub data: Vec<u8>,
    /// The bitmap's own width and height, and the image's.
    pub size: [usize; 2],
    pub picture: [usize; 2],
}

impl Bitmap {
    /// Where a pixel's centre falls along x (0) or y (1): the texel at or before it, and the share
    /// that the next texel has.
    #[inline]
    pub fn position(&self, axis: usize, pixel: usize) -> (usize, f64) {
        let (own, stretched) = (self.size[axis] as f64, self.picture[axis] as f64);
        let at = ((pixel as f64 + 0.5) * own / stretched - 0.5).clamp(0.0, own - 1.0);
        (at as usize, at - at.floor())
    }

    #[inline]
    pub fn cover(&self, x: usize, y: usize) -> f64 {
        let ((column, right), (row, down)) = (self.position(0, x), self.position(1, y));
        let lerp = |from: f64, to: f64, share: f64| from + (to - from) * share;
        let along = |row: usize| {
            let at = |column: usize| f64::from(self.data[row * self.size[0] + column]);
            lerp(at(column), at(column + usize::from(right > 0.0)), right)
        };
        lerp(along(row), along(row + usize::from(down > 0.0)), down) / 255.0
    }

    /// The columns and the rows of the texels that the pixels of a box depend on.
    pub fn texels_under(&self, block: Block) -> [RangeInclusive<usize>; 2] {
        [(0, block.range(2)), (1, block.range(1))].map(|(axis, pixels)| {
            let (last, share) = self.position(axis, pixels.end - 1);
            self.position(axis, pixels.start).0..=last + usize::from(share > 0.0)
        })
    }

    /// The texels under a box, row by row.
    pub fn rows_under(&self, block: Block) -> impl Iterator<Item = &[u8]> {
        let [columns, rows] = self.texels_under(block);
        rows.map(move |row| &self.data[row * self.size[0]..][columns.clone()])
    }

    /// The value of the texels under a box, if they all have the same.
    pub fn even_under(&self, block: Block) -> Option<u8> {
        let mut rows = self.rows_under(block).peekable();
        let first = rows.peek()?[0];
        // With no early exit within a row, it is compared 16 texels at a time.
        rows.all(|row| row.iter().fold(0, |odd, it| odd | (it ^ first)) == 0).then_some(first)
    }
}
