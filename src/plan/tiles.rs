//! Cuts a grid into tiles that can be filtered apart: to fit a buffer, or to share out the work.
//!
//! A tile's input is its output plus a halo, and is filtered as an array of its own with the same
//! edge rule. Where it ends at a true side the rule is right; elsewhere the rule only spoils the
//! halo, which is dropped. Under `wrap` the halo is fetched from the far side instead.

use crate::base::grid::{self, Block, Dims};
use crate::spec::stencil::{Edge, Stencil3};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    /// The cells to read. Past the grid's far side they wrap round.
    pub input: Block,
    /// The cells that the tile yields, in the grid.
    pub output: Block,
    /// The same cells, within the input.
    pub window: Block,
}

/// A grid, and how far a stencil reaches in it.
#[derive(Clone, Copy)]
pub struct Tiling {
    shape: Dims,
    halo: Dims,
    wraps: bool,
}

impl Tiling {
    pub fn new(stencil: &Stencil3, shape: Dims) -> Self {
        Self { shape, halo: super::reach(stencil, shape), wraps: stencil.edge == Edge::Wrap }
    }

    /// The tile that yields `output`.
    pub fn tile(&self, output: Block) -> Tile {
        let mut tile = Tile { input: Block::whole(self.shape), output, window: output };
        for axis in 0..3 {
            let (length, halo, start) = (self.shape[axis], self.halo[axis], output.start[axis]);
            let (before, after) = match self.wraps {
                true if output.size[axis] + 2 * halo >= length => continue,
                true => (halo, halo),
                false => (halo.min(start), halo.min(length - output.end(axis))),
            };
            tile.input.start[axis] = (start + length - before) % length;
            tile.input.size[axis] = before + output.size[axis] + after;
            tile.window.start[axis] = before;
        }
        tile
    }

    /// About `counts` equal tiles along the axes; fewer where an axis is too short.
    pub fn split(&self, counts: Dims) -> Vec<Tile> {
        let counts: Dims = std::array::from_fn(|axis| counts[axis].min(self.shape[axis]));
        let bound = |axis: usize, index: usize| {
            (self.shape[axis] as u64 * index as u64 / counts[axis] as u64) as usize
        };
        let tile = |index: Dims| {
            let start: Dims = std::array::from_fn(|axis| bound(axis, index[axis]));
            let size = std::array::from_fn(|axis| bound(axis, index[axis] + 1) - start[axis]);
            self.tile(Block { start, size })
        };
        let indices =
            Block::whole(counts).rows().flat_map(|(z, y)| (0..counts[2]).map(move |x| [z, y, x]));
        indices.map(tile).collect()
    }

    /// The tiles of at most `most_cells` input cells that `lanes` workers finish soonest, if any
    /// are that small. Rows count as padded to a GPU's pitch.
    pub fn fit(&self, most_cells: usize, lanes: usize) -> Option<Vec<Tile>> {
        let padded = [self.shape[0], self.shape[1], super::pitch(self.shape)];
        if lanes == 1 && grid::wide_volume(padded) <= most_cells as f64 {
            return Some(self.split([1; 3]));
        }
        let choices = |axis: usize| {
            let counts = std::iter::successors(Some(1), |count| Some(count + 1 + count / 16));
            counts.take_while(move |&count| count <= self.shape[axis].min(4096))
        };
        // The longest input along an axis. Of two tiles, each has a halo on one side only.
        let input = |axis: usize, count: usize| {
            let sides = if self.wraps { 2 } else { (count - 1).min(2) };
            self.shape[axis].min(self.shape[axis].div_ceil(count) + sides * self.halo[axis])
        };
        let mut best: Option<(f64, Dims)> = None;
        for z in choices(0) {
            for y in choices(1) {
                for x in choices(2) {
                    let cells = grid::wide_volume([
                        input(0, z),
                        input(1, y),
                        input(2, x).next_multiple_of(4),
                    ]);
                    let rounds = (grid::wide_volume([z, y, x]) / lanes as f64).ceil();
                    // Each tile has a fixed cost, and whole rows are quicker to copy.
                    let time = rounds * (cells + 4096.0) * if x > 1 { 1.05 } else { 1.0 };
                    if cells <= most_cells as f64 && best.is_none_or(|(least, _)| time < least) {
                        best = Some((time, [z, y, x]));
                    }
                    if cells <= most_cells as f64 && x >= lanes {
                        break;
                    }
                }
            }
        }
        best.map(|(_, counts)| self.split(counts))
    }

    /// Like [`Tiling::fit`], but lets the tiles grow up to `largest` cells for as long as the
    /// halos would more than double the work.
    pub fn fit_or_grow(
        &self,
        most_cells: usize,
        largest: usize,
        lanes: usize,
    ) -> Option<Vec<Tile>> {
        let cells = |tiles: &[Tile]| {
            tiles.iter().map(|tile| grid::wide_volume(tile.input.size)).sum::<f64>()
        };
        let mut budget = most_cells.min(largest);
        loop {
            let tiles = self.fit(budget, lanes);
            let is_lean = |tiles: &Vec<Tile>| {
                tiles.len() <= lanes || cells(tiles) <= 2.0 * grid::wide_volume(self.shape)
            };
            if budget == largest || tiles.as_ref().is_some_and(is_lean) {
                return tiles;
            }
            budget = budget.saturating_mul(2).min(largest);
        }
    }
}
