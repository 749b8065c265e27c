//! Where the blocks of a pixelation begin and end, along one axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A grid that starts at the near side of a shape's box. Under a feather it runs outwards from both
/// sides of the box, so a feather changes no block inside.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BlockGrid {
    /// The first pixel of the box and the one after its last. Both may be outside the image.
    pub bounds: [i64; 2],
    pub side: usize,
    /// The image's length.
    pub length: usize,
}

impl BlockGrid {
    /// The block that holds a pixel. A block at either end that is under half the size joins its
    /// neighbour, since it would keep too much of its few pixels.
    pub fn block_at(&self, pixel: usize) -> Range<usize> {
        let (at, length) = (pixel as i64, self.length as i64);
        let side = (self.side as u64).min(1 << 40) as i64;
        let [first, end] = self.bounds.map(|bound| bound.clamp(0, length));
        let (origin, low, high) = match at {
            _ if at < first => (first, 0, first),
            _ if at < end => (self.bounds[0], first, end),
            _ => (end, end, length),
        };
        let line_up_to = |limit: i64| limit - (limit - origin).rem_euclid(side);
        // The lines that are kept lie from `least` to `most`.
        let (least, most) = (low + (side + 1) / 2, high - (side + 1) / 2);
        let (before, after) = (line_up_to(at.min(most)), line_up_to(at.max(least - 1)) + side);
        let start = if before >= least { before } else { low };
        let stop = if after <= most { after } else { high };
        start as usize..stop as usize
    }

    /// The start of each block that holds one of these pixels, and the end of the last.
    pub fn lines(&self, pixels: Range<usize>) -> Vec<usize> {
        let next = |&line: &usize| (line < pixels.end).then(|| self.block_at(line).end);
        std::iter::successors(Some(self.block_at(pixels.start).start), next).collect()
    }

    /// The pixels of the blocks that hold these pixels.
    pub fn span(&self, pixels: Range<usize>) -> Range<usize> {
        self.block_at(pixels.start).start..self.block_at(pixels.end - 1).end
    }
}

/// For each of these pixels, the number of its block among `lines`.
pub fn block_numbers(lines: &[usize], pixels: Range<usize>) -> impl Iterator<Item = usize> {
    lines.windows(2).enumerate().flat_map(move |(number, ends)| {
        let held = ends[1].min(pixels.end).saturating_sub(ends[0].max(pixels.start));
        std::iter::repeat_n(number, held)
    })
}
