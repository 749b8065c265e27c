//! Cuts a grid into tiles that can be filtered apart: to fit a buffer, or to share out the work.
//!
//! A tile's input is its output plus a halo, and is filtered as an array of its own with the same
//! edge rule. Where it ends at a true side the rule is right; elsewhere the rule only spoils the
//! halo, which is dropped. Under `wrap` the halo is fetched from the far side instead.

use super::extent::{pitch, reach};
use crate::base::grid::{self, Block, Dims};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tile {
    /// The cells to read. Past the grid's far side they wrap round.
    pub input: Block,
    /// The cells that the tile yields, in the grid.
    pub output: Block,
    /// The output's cells, within the input.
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
        Self { shape, halo: reach(stencil, shape), wraps: stencil.edge == Edge::Wrap }
    }

    /// For work that reads no farther than `halo`, and nothing past the grid's sides.
    pub fn with_halo(shape: Dims, halo: Dims) -> Self {
        Self { shape, halo, wraps: false }
    }

    /// A tiling whose inputs serve both this work and the other.
    pub fn and(self, other: Self) -> Self {
        let halo = std::array::from_fn(|axis| self.halo[axis].max(other.halo[axis]));
        Self { shape: self.shape, halo, wraps: self.wraps || other.wraps }
    }

    /// The tiling of one row.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn of_row(length: usize, halo: usize, wraps: bool) -> Self {
        Self { shape: [1, 1, length], halo: [0, 0, halo], wraps }
    }

    pub fn halo(&self) -> Dims {
        self.halo
    }

    /// The tile that yields `output`.
    pub fn tile(&self, output: Block) -> Tile {
        let mut tile = Tile { input: Block::whole(self.shape), output, window: output };
        for axis in 0..3 {
            let (length, halo, start) = (self.shape[axis], self.halo[axis], output.start[axis]);
            let (before, after) = match self.wraps {
                true if output.size[axis].saturating_add(halo.saturating_mul(2)) >= length => {
                    continue;
                }
                true => (halo, halo),
                false => (halo.min(start), halo.min(length - output.end(axis))),
            };
            tile.input.start[axis] = (start + length - before) % length;
            tile.input.size[axis] = before + output.size[axis] + after;
            tile.window.start[axis] = before;
        }
        tile
    }

    /// `counts` about equal tiles along each axis of `area`.
    fn split(&self, area: Block, counts: Dims) -> Vec<Tile> {
        let bound = |axis: usize, index: usize| {
            area.start[axis]
                + (area.size[axis] as u64 * index as u64 / counts[axis] as u64) as usize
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

    /// The tiles of `area` with at most `most_cells` input cells that `concurrency` workers finish
    /// soonest, if any are that small. Rows count as padded to a GPU's pitch.
    pub fn fit(&self, area: Block, most_cells: usize, concurrency: usize) -> Option<Vec<Tile>> {
        let padded = |size: Dims| grid::wide_volume([size[0], size[1], pitch(size)]);
        let whole = self.tile(area);
        if concurrency == 1 && padded(whole.input.size) <= most_cells as f64 {
            return Some(vec![whole]);
        }
        let choices = |axis: usize| {
            let counts = std::iter::successors(Some(1), |count| Some(count + 1 + count / 16));
            counts.take_while(move |&count| count <= area.size[axis].min(4096))
        };
        // The longest input along an axis. Of two tiles that span it, each has one halo only.
        let input = |axis: usize, count: usize| {
            let spans = area.size[axis] == self.shape[axis] && !self.wraps;
            let halos = self.halo[axis] as u64 * if spans { (count as u64 - 1).min(2) } else { 2 };
            let longest = area.size[axis].div_ceil(count) as u64 + halos;
            longest.min(whole.input.size[axis] as u64) as usize
        };
        // Pieces of long rows lie in different pages of memory, and no cache fetches them ahead.
        let jump = if area.size[2] > 1024 { 128.0 } else { 0.0 };
        let mut best: Option<(f64, Dims)> = None;
        for z in choices(0) {
            for y in choices(1) {
                for x in choices(2) {
                    let cells = padded([input(0, z), input(1, y), input(2, x)]);
                    let rounds = (grid::wide_volume([z, y, x]) / concurrency as f64).ceil();
                    // Each tile has a fixed cost, and whole rows are quicker to copy.
                    let time = rounds
                        * (cells + 4096.0)
                        * if x > 1 { 1.05 + jump / input(2, x) as f64 } else { 1.0 };
                    if cells <= most_cells as f64 && best.is_none_or(|(least, _)| time < least) {
                        best = Some((time, [z, y, x]));
                    }
                    if cells <= most_cells as f64 && x >= concurrency {
                        break;
                    }
                }
            }
        }
        best.map(|(_, counts)| self.split(area, counts))
    }

    /// Like [`Tiling::fit`], but lets the tiles grow up to `largest` cells for as long as the
    /// halos would more than double the work.
    pub fn fit_or_grow(
        &self,
        area: Block,
        most_cells: usize,
        largest: usize,
        concurrency: usize,
    ) -> Option<Vec<Tile>> {
        let cells = |tile: &Tile| grid::wide_volume(tile.input.size);
        let is_lean = |tiles: &Vec<Tile>| {
            tiles.len() <= concurrency
                || tiles.iter().map(cells).sum::<f64>() <= 2.0 * cells(&self.tile(area))
        };
        let mut budget = most_cells.min(largest);
        loop {
            let tiles = self.fit(area, budget, concurrency);
            if budget == largest || tiles.as_ref().is_some_and(is_lean) {
                return tiles;
            }
            budget = budget.saturating_mul(2).min(largest);
        }
    }
}
