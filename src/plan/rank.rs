//! The ways to run a rank filter, with the size of their tiles and their cost.
//!
//! All of the algorithms compare integer keys that sort as the floats do, and so are exact.

use serde::{Deserialize, Serialize};

use super::processor::Processor;
use crate::base::grid::{self, Block, Dims};
use crate::spec::filter::{Filter, Rank, Stencil3};

/// Outputs that one run of a selection network yields on a CPU, for many columns side by side.
pub const CPU_BLOCK: Dims = [1, 4, 1];
/// In a larger window, sorting a tile is quicker than a selection network.
const MOST_IN_NETWORK: f64 = 49.0;
/// The same for a footprint: for any rank, and for the least or the greatest.
const MOST_LISTED_IN_NETWORK: [f64; 2] = [81.0, 1000.0];
/// The same on a GPU, for a window that shares cells with its neighbours both across and down.
const MOST_IN_GPU_NETWORK: f64 = 289.0;
/// The words of workgroup memory in `shaders/rank_sorted.wgsl`, and the columns that a workgroup of
/// `shaders/rank_histogram.wgsl` takes.
const WORKGROUP_WORDS: usize = 4096;
const HISTOGRAM_COLUMNS: usize = 32;
/// In a larger window, a GPU would sort a whole tile for only a handful of outputs.
pub const MOST_SORTED_ON_GPU: f64 = 1700.0;

/// The algorithms of the rank filters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Selection {
    /// The minimum or the maximum of a box, by comparing.
    Extreme,
    /// A small median, or on the CPU any rank in a small footprint, by a [network](super::selection_network) of minima and maxima.
    Network,
    /// A median of 8-bit levels, by counts that slide along with the window.
    Histogram,
    /// Any median. A tile's cells are sorted once, and each output counts its way through them. A bit
    /// for each cell tells whether it is in a window's rows, and another whether it is in its columns.
    /// The CPU takes any rank in any footprint so too.
    Sorted,
    /// Any rank in any footprint, on a GPU. Each output halves the range that its value can lie in.
    Listed,
}

/// Outputs that a GPU's thread makes by a selection network.
pub fn gpu_block(radius: Dims) -> Dims {
    [1, if radius[1] > 0 { 4 } else { 1 }, 4]
}

/// The tile's input: its outputs with their windows.
pub fn padded(tile: Dims, radius: Dims) -> Dims {
    std::array::from_fn(|axis| tile[axis] + 2 * radius[axis])
}

/// The box around some cells.
pub fn bounds(cells: &[Dims]) -> Block {
    let boxes = cells.iter().map(|&start| Block { start, size: [1; 3] });
    boxes.reduce(|all, cell| all.union(cell)).expect("a footprint holds a cell")
}

/// The places that a GPU's sort has for a tile's cells.
pub fn sorted_places(tile: Dims, radius: Dims) -> usize {
    grid::volume(padded(tile, radius)).next_power_of_two().max(32)
}

/// Each way to make outputs of this `size`, with the outputs in one of its tiles.
pub fn ways(
    stencil: &Stencil3,
    radius: Dims,
    size: Dims,
    has_levels: bool,
    processor: Processor,
) -> Vec<(Selection, Dims)> {
    let (on_gpu, cells) = (processor == Processor::Gpu, grid::taps(radius));
    // A CPU's tile stays in its cache, unless the halo would then be most of it.
    let patch = |least: Dims, most: usize| -> Dims {
        std::array::from_fn(|axis| match radius[axis] {
            0 if axis < 2 => 1,
            radius => (2 * radius).min(most).max(least[axis]).min(size[axis]),
        })
    };
    let [slices, rows, columns] = patch([8, 64, 512], 0);
    let for_network = [slices, rows.next_multiple_of(CPU_BLOCK[1]), columns];
    let side = [256, 256, 24, 8][radius.iter().filter(|&&radius| radius > 0).count()];
    let sorted_on_cpu = (Selection::Sorted, patch([side; 3], 4 * side));
    if let Filter::Ranked(footprint, place) = &stencil.filter {
        let count = footprint.sum();
        let is_extreme = *place == 0 || *place as f64 + 1.0 == count;
        return match (on_gpu, is_extreme) {
            (true, _) if cells > MOST_SORTED_ON_GPU => Vec::new(),
            (true, _) => vec![(Selection::Listed, [1; 3])],
            (_, true) if bounds(&footprint.cells()).cells() as f64 == count => {
                vec![(Selection::Extreme, patch([8, 64, 512], usize::MAX))]
            }
            _ if count <= MOST_LISTED_IN_NETWORK[usize::from(is_extreme)] => {
                vec![(Selection::Network, for_network)]
            }
            _ => vec![sorted_on_cpu],
        };
    }
    if stencil.rank() != Some(Rank::Median) {
        let tile = if on_gpu { [1; 3] } else { patch([8, 64, 512], usize::MAX) };
        return vec![(Selection::Extreme, tile)];
    }
    let mut ways = Vec::new();
    let shares_much = on_gpu && radius[1].min(radius[2]) >= 2;
    if !stencil.ignores_nan
        && cells <= if shares_much { MOST_IN_GPU_NETWORK } else { MOST_IN_NETWORK }
    {
        ways.push((Selection::Network, if on_gpu { gpu_block(radius) } else { for_network }));
    }
    // With a row more than the window has, a count must still fit 16 bits.
    if has_levels && radius.iter().all(|&radius| radius < 128) {
        let strip = [1, (4 * radius[1]).clamp(64, 256), HISTOGRAM_COLUMNS];
        ways.push((Selection::Histogram, if on_gpu { strip } else { patch([1, 384, 384], 0) }));
    }
    if !on_gpu {
        ways.push(sorted_on_cpu);
    } else if cells <= MOST_SORTED_ON_GPU {
        let tiles = [256, 1024, 2048].map(|places| largest_tile(radius, size, places));
        ways.extend(tiles.into_iter().flatten().map(|tile| (Selection::Sorted, tile)));
    }
    ways
}

/// The most outputs whose cells fit these places, and whose bits fit the rest of a workgroup's memory.
fn largest_tile(radius: Dims, size: Dims, places: usize) -> Option<Dims> {
    let lines = (WORKGROUP_WORDS - places) / (places / 32);
    let upto = |axis: usize| (1..=size[axis].min(64)).step_by(if axis == 0 { 1 } else { 2 });
    let tiles = upto(0).flat_map(|slices| upto(1).map(move |rows| [slices, rows + rows % 2, 1]));
    let widest = |tile: Dims| {
        let [depth, height, _] = padded(tile, radius);
        let columns = (places / (depth * height)).checked_sub(2 * radius[2])?;
        let tile =
            [tile[0], tile[1], columns.min(lines.checked_sub(tile[0] + tile[1])?).min(size[2])];
        // The shader packs a cell's position into three times ten bits.
        (tile[2] > 0 && padded(tile, radius).iter().all(|&side| side < 1024)).then_some(tile)
    };
    let flat = (1..=size[0].min(64)).map(|slices| [slices, 1, 1]);
    tiles.chain(flat).filter_map(widest).max_by_key(|&tile| grid::volume(tile))
}

/// The cost, in the unit of `cost.rs`, for outputs of this `size`.
pub fn cost(selection: Selection, tile: Dims, radius: Dims, size: Dims, on: Processor) -> f64 {
    let tiles = grid::wide_volume(std::array::from_fn(|axis| size[axis].div_ceil(tile[axis])));
    let (outputs, inputs) = (grid::wide_volume(tile), grid::wide_volume(padded(tile, radius)));
    let (cells, [_, height, width]) = (grid::taps(radius), radius.map(|it| (2 * it + 1) as f64));
    let per_tile = match (selection, on) {
        (Selection::Extreme, Processor::Gpu) => 1.5 + cells / 4.0,
        (Selection::Listed, _) => 1.5 + cells * (2.0 + cells.log2()) / 2.0,
        (Selection::Network, Processor::Gpu) => {
            outputs * (0.5 + cells / 12.0 * (1.0 + (cells / 190.0).powi(3)))
        }
        (Selection::Histogram, Processor::Gpu) => {
            tile[2] as f64 * (0.75 * width * (height + 2.0 * tile[1] as f64)) + 45.0 * outputs
        }
        (Selection::Sorted, Processor::Gpu) => {
            let places = sorted_places(tile, radius) as f64;
            places * (0.28 * places.log2().powi(2) + outputs / 100.0)
        }
        (Selection::Extreme, Processor::Cpu) => inputs * (4.0 + 0.5 * cells.log2()),
        (Selection::Network, Processor::Cpu) => 3.0 * inputs + outputs * cells.powf(1.3) / 4.0,
        (Selection::Histogram, Processor::Cpu) => 8.0 * inputs + 40.0 * outputs,
        (Selection::Sorted, Processor::Cpu) => inputs * (8.0 * inputs.log2() + outputs / 50.0),
    };
    tiles * per_tile
}
