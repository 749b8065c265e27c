//! A second round of the search, for small faces that lie on their side.
//!
//! A large first level is searched only upright. On the next level such a face is half as large, and
//! leaves at best a faint detection. So the first level is turned just around each of those.

use super::detections::Detection;
use super::pyramid::Level;
use super::tiles::Tile;
use crate::base::grid::Block;

/// In the first level's pixels: a face above this size is clear enough on the next level.
const LARGEST_FACE: f64 = 56.0;
/// A tile is a square of this side, on a grid of [`STEP`], so that near detections share one.
const SIDE: usize = 128;
const STEP: usize = 32;
/// This many tiles bound the work at about a seventh of that on a 12-megapixel picture.
const MOST_TILES: usize = 300;

pub fn tiles<'a>(first: &'a Level<'a>, seen: &[Detection]) -> Vec<Tile<'a>> {
    let is_faint = |it: &&Detection| {
        !first.is_turned
            && it.turns != 0
            && it.size()[0].max(it.size()[1]) < LARGEST_FACE * first.step
    };
    let mut tiles: Vec<Tile> = Vec::new();
    let mut faint: Vec<_> = seen.iter().filter(is_faint).collect();
    faint.sort_by(|a, b| b.score.total_cmp(&a.score));
    for detection in faint {
        let [columns, rows] =
            [(0, first.image.width), (1, first.image.height)].map(|(axis, length)| {
                let centre = (detection.sides[axis] + detection.sides[axis + 2]) / 2.0 / first.step;
                let start = ((centre as usize + STEP / 2) / STEP * STEP).saturating_sub(SIDE / 2);
                let start = start.min(length.saturating_sub(SIDE));
                start..length.min(start + SIDE)
            });
        let (block, turns) = (Block::of(rows, columns), detection.turns);
        if tiles.len() == MOST_TILES {
            break;
        }
        if !tiles.iter().any(|tile| (tile.block, tile.turns) == (block, turns)) {
            tiles.push(Tile { level: first, block, turns });
        }
    }
    tiles
}
