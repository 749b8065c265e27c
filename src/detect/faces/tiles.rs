//! The pieces of the pyramid that the network runs on, one at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::model::COARSEST;
use super::pyramid::{Level, append_rgb};
use crate::base::grid::Block;

/// This size bounds a backend's memory, and gives many workers a share.
const LONGEST_SIDE: usize = 1024;
/// A face up to this size is whole in some tile. A larger one is half as large on the next level.
const OVERLAP: usize = 64;

/// How a box of pixels is shown to the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pose {
    /// The box's width and height.
    pub size: [usize; 2],
    /// Quarter turns clockwise, from 0 to 3.
    pub turns: u8,
}

impl Pose {
    /// The width and height that the network sees.
    pub fn turned_size(self) -> [usize; 2] {
        let [width, height] = self.size;
        if self.turns.is_multiple_of(2) { [width, height] } else { [height, width] }
    }

    /// Where a point that the network sees lies in the box.
    pub fn unturned(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.size.map(|side| side as f64);
        match self.turns {
            0 => [x, y],
            1 => [y, height - x],
            2 => [width - x, height - y],
            _ => [width - y, x],
        }
    }

    /// The number, in the box, of the first pixel that the network sees, and what a step to the
    /// right and a step down add to it.
    pub fn walk(self) -> [i32; 3] {
        let [first, right, down] = [[0.5, 0.5], [1.5, 0.5], [0.5, 1.5]].map(|centre| {
            let [x, y] = self.unturned(centre).map(|at| at.floor() as i32);
            y * self.size[0] as i32 + x
        });
        [first, right - first, down - first]
    }
}

#[derive(Clone, Copy)]
pub struct Tile<'a> {
    pub level: &'a Level<'a>,
    pub block: Block,
    pub turns: u8,
}

impl Tile<'_> {
    pub fn pose(&self) -> Pose {
        Pose { size: [self.block.size[2], self.block.size[1]], turns: self.turns }
    }

    /// Replaces `rgb` with the tile's pixels, not turned.
    pub fn read(&self, rgb: &mut Vec<[u8; 3]>) {
        rgb.clear();
        append_rgb(&self.level.image, self.block, rgb);
    }
}

/// The large ones come first, so that workers end together. A box's turns follow each other.
pub fn tiles<'a>(levels: &'a [Level<'a>]) -> Vec<Tile<'a>> {
    let mut tiles = Vec::new();
    for level in levels {
        let (width, height) = (level.image.width, level.image.height);
        let ways = if level.is_turned { 4 } else { 1 };
        for rows in spans(height) {
            for block in spans(width).map(|columns| Block::of(rows.clone(), columns)) {
                tiles.extend((0..ways).map(|turns| Tile { level, block, turns }));
            }
        }
    }
    tiles
}

/// The fewest equal spans that cover a length and overlap enough.
fn spans(length: usize) -> impl Iterator<Item = Range<usize>> {
    let count = length.saturating_sub(OVERLAP).div_ceil(LONGEST_SIDE - OVERLAP).max(1);
    let side = (length + (count - 1) * OVERLAP).div_ceil(count).next_multiple_of(COARSEST);
    let spare = length.saturating_sub(side) as u64;
    (0..count as u64).map(move |number| {
        let start = (spare * number / (count as u64 - 1).max(1)) as usize;
        start..length.min(start + side)
    })
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn spans_cover_every_length_and_overlap() {
        for length in (1..5000).chain([16_000_000]) {
            let spans: Vec<_> = spans(length).collect();
            assert_eq!((spans[0].start, spans[spans.len() - 1].end), (0, length));
            assert!(spans.iter().all(|span| span.len() <= LONGEST_SIDE), "{length}");
            assert!(spans.windows(2).all(|two| two[0].end >= two[1].start + OVERLAP), "{length}");
        }
    }
}
