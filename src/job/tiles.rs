//! Cuts an array on disk, or a caller's in memory, into tiles that a few threads can hold at once.
//!
//! As in `plan/tiles.rs`, a tile is filtered as an array of its own, and its halo is then dropped. These
//! tiles have all of the array's axes, and are shaped so that they can be read and written in long runs.

use std::ops::Range;

use crate::base::error::{Error, Result};
use crate::base::grid::Block;
use crate::base::limits;
use crate::data::content::Content;
use crate::file::DiskArray;
use crate::plan::tiles::Tiling;
use crate::spec::edge::Edge;
use crate::spec::options::Options;
use crate::weights::folded_radius;

/// A tile of this many bytes stays in a core's cache, or near it.
const QUICKEST_BYTES: usize = 3_000_000;
/// The copies of a tile that exist at once: as it is stored, as values, between passes and as a result,
/// and what the allocator keeps.
const COPIES: usize = 7;
/// Starting to read or write a run takes as long as filtering this many cells.
const RUN_COST: f64 = 1000.0;
/// How many times over the cells may be read before tiles grow: within the memory, and past it.
const MOST_REPEATS: [f64; 2] = [3.0, 30.0];
/// The same where larger tiles would leave cores idle.
const MOST_REPEATS_FOR_CORES: f64 = 8.0;

/// Along each axis: the cells to read, those that they yield, and where those are among the first.
pub struct Tile {
    pub input: Vec<Range<usize>>,
    pub output: Vec<Range<usize>>,
    pub window: Vec<Range<usize>>,
}

struct Axis {
    length: usize,
    /// The axis is the last of this tiling's three.
    tiling: Tiling,
    /// The cells that can only be read together.
    grain: usize,
}

impl Axis {
    /// The most outputs and inputs of a tile, if there are this many along the axis.
    fn longest(&self, count: usize) -> [usize; 2] {
        let output = self.length.div_ceil(count);
        [output, (output + 2 * self.tiling.halo()[2]).min(self.length)]
    }
}

pub struct Tiles {
    axes: Vec<Axis>,
    counts: Vec<usize>,
    /// The axes as they lie in the input and in the output, slowest first.
    orders: [Vec<usize>; 2],
    /// How many tiles fit the memory together.
    pub at_once: usize,
}

impl Tiles {
    /// Tiles outgrow `memory` only where the stencil's reach leaves no choice. At most `cores` are filtered at once.
    pub fn new(array: &DiskArray, options: &Options, memory: usize, cores: usize) -> Result<Self> {
        let (like, value_bytes) = (Content::from(array.like.clone()), array.like.value_bytes());
        let (stencil, (slabs, _)) =
            (options.stencil_for(&like)?, options.along(&like, &array.like)?);
        let tiling = |place: usize, length| {
            let edge = stencil.edge_on(place);
            let radius = folded_radius(edge, stencil.radius[place], length);
            Tiling::of_row(length, radius * stencil.steps, edge == Edge::Wrap)
        };
        let axis = |(number, (&length, grain)): (usize, (&usize, usize))| {
            let tiling = slabs
                .place_of(number)
                .map_or(Tiling::of_row(length, 0, false), |it| tiling(it, length));
            Axis { length, tiling, grain }
        };
        let axes = Vec::from_iter(array.like.shape.iter().zip(array.grain()).enumerate().map(axis));
        let mut orders = [0, 1].map(|_| Vec::from_iter(0..axes.len()));
        if array.is_column_major() {
            orders[0].reverse();
        }
        let tiles = Self { counts: Vec::new(), axes, orders, at_once: 1 };

        // Holes in the data are filtered by way of masks, and many steps in float64.
        let has_holes = stencil.ignores_nan || stencil.keeps_nan;
        let copies = COPIES * if has_holes || stencil.steps > 1 { 2 } else { 1 };
        let (usual, most) = ((memory / copies).max(value_bytes), limits::DATA_BYTES as usize);
        let (mut bytes, at_once) =
            (QUICKEST_BYTES.min(usual), |bytes: usize| (usual / bytes).max(1));
        loop {
            let larger = (bytes + bytes.div_ceil(2)).min(if bytes < usual { usual } else { most });
            let is_best = |&(repeats, _): &(f64, _)| {
                let is_slower = |(fewer, _): (f64, _)| {
                    fewer / at_once(larger).min(cores) as f64
                        > repeats / at_once(bytes).min(cores) as f64
                };
                bytes == most
                    || repeats <= MOST_REPEATS[usize::from(bytes >= usual)]
                    || repeats <= MOST_REPEATS_FOR_CORES
                        && tiles.cut(larger / value_bytes).is_some_and(is_slower)
            };
            if let Some((_, counts)) = tiles.cut(bytes / value_bytes).filter(is_best) {
                return Ok(Self { counts, at_once: at_once(bytes), ..tiles });
            } else if bytes == most {
                return Err(Error::TooLarge(format!(
                    "With all its steps the filter reaches so far that more than {} MiB must lie in memory at once. Take fewer steps at a time.",
                    most >> 20
                )));
            }
            bytes = larger;
        }
    }

    /// Cuts until a tile has at most this many cells, each time along the axis where that adds least work.
    /// Gives how many times over the cells are then read and the counts, or `None` if no tile is that small.
    fn cut(&self, most_cells: usize) -> Option<(f64, Vec<usize>)> {
        let mut counts = vec![1; self.axes.len()];
        while self.cells(&counts) > most_cells as f64 {
            let (cells, work) = (self.cells(&counts), self.work(&counts));
            let finer = |(number, axis): (usize, &Axis)| {
                let mut finer = counts.clone();
                while axis.longest(finer[number])[1] == axis.longest(counts[number])[1] {
                    finer[number] = Some(finer[number] + finer[number].div_ceil(8))
                        .filter(|_| finer[number] < axis.length)?
                        .min(axis.length);
                }
                Some(((self.work(&finer) / work).ln() / (cells / self.cells(&finer)).ln(), finer))
            };
            counts = self
                .axes
                .iter()
                .enumerate()
                .filter_map(finer)
                .min_by(|a, b| a.0.total_cmp(&b.0))?
                .1;
        }
        let repeats = self
            .axes
            .iter()
            .zip(&counts)
            .map(|(axis, &count)| (count * axis.longest(count)[1]) as f64 / axis.length as f64);
        Some((repeats.product(), counts))
    }

    fn cells(&self, counts: &[usize]) -> f64 {
        self.axes.iter().zip(counts).map(|(axis, &count)| axis.longest(count)[1] as f64).product()
    }

    /// About the work for each cell of the array.
    fn work(&self, counts: &[usize]) -> f64 {
        let sizes = Vec::from_iter(
            self.axes.iter().zip(counts).map(|(axis, &count)| (axis, axis.longest(count))),
        );
        let read = |(axis, [output, input]): &(&Axis, [usize; 2])| {
            (input + axis.grain - 1).min(axis.length) as f64 / *output as f64
        };
        let run = |order: &Vec<usize>| {
            let fastest_first = order.iter().rev().map(|&axis| &sizes[axis]);
            let mut is_broken = false;
            let unbroken = fastest_first.take_while(|(axis, [output, _])| {
                !std::mem::replace(&mut is_broken, *output < axis.length)
            });
            unbroken.map(|(_, [output, _])| *output as f64).product::<f64>()
        };
        let [read_in, written] = self.orders.each_ref().map(run);
        sizes.iter().map(read).product::<f64>() * (1.0 + RUN_COST / read_in) + RUN_COST / written
    }

    pub fn count(&self) -> usize {
        self.counts.iter().product()
    }

    /// Tiles are numbered in row-major order.
    pub fn get(&self, mut number: usize) -> Tile {
        let mut tile = Tile { input: Vec::new(), output: Vec::new(), window: Vec::new() };
        for (axis, &count) in self.axes.iter().zip(&self.counts).rev() {
            let [start, end] = [0, 1].map(|side| {
                ((number % count + side) as u128 * axis.length as u128 / count as u128) as usize
            });
            let own = axis.tiling.tile(Block::of(0..1, start..end));
            tile.input.insert(0, own.input.range(2));
            tile.output.insert(0, start..end);
            tile.window.insert(0, own.window.range(2));
            number /= count;
        }
        tile
    }
}

#[cfg(feature = "python")]
impl Tiles {
    /// Tiles of the first number of cells, or of up to the second while their halos add much work.
    pub fn in_memory(
        shape: &[usize],
        reach: &[crate::spec::chain::Reach],
        order: &[usize],
        [mut cells, most]: [usize; 2],
    ) -> Option<Self> {
        let axes = shape.iter().zip(reach).map(|(&length, reach)| Axis {
            length,
            tiling: Tiling::of_row(length, reach.halo, reach.wraps),
            grain: 1,
        });
        let orders = [order.to_vec(), order.to_vec()];
        let tiles = Self { axes: axes.collect(), counts: Vec::new(), orders, at_once: 1 };
        let mut most_repeats = 1.4;
        loop {
            match tiles.cut(cells) {
                Some((repeats, counts)) if repeats <= most_repeats || cells == most => {
                    return Some(Self { counts, ..tiles });
                }
                None if cells == most => return None,
                _ => (cells, most_repeats) = (most.min(2 * cells), 1.1 * most_repeats),
            }
        }
    }

    /// Tiles of at most this many outputs along each axis, with no halo.
    pub fn of_size(shape: &[usize], size: &[usize]) -> Self {
        let axis = |&length| Axis { length, tiling: Tiling::of_row(length, 0, false), grain: 1 };
        let counts = shape.iter().zip(size).map(|(length, &size)| length.div_ceil(size)).collect();
        let axes = shape.iter().map(axis).collect();
        Self { axes, counts, orders: Default::default(), at_once: 1 }
    }

    /// The most outputs of a tile along each axis.
    pub fn longest(&self) -> Vec<usize> {
        self.axes.iter().zip(&self.counts).map(|(axis, &count)| axis.longest(count)[0]).collect()
    }
}
