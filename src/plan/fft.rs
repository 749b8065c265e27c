//! How an axis is cut for overlap-save convolution.
//!
//! A cyclic transform of `size` points gives `size - 2 * radius` right outputs. Weights too wide
//! for the largest transform are cut into pieces, whose outputs are added up.

use serde::{Deserialize, Serialize};

use super::processor::Processor;
use crate::spec::edge::Edge;

/// The longest transform: one line of it fills WebGPU's default 16 KiB of workgroup memory.
const LARGEST_SIZE: usize = 4096;
/// The most points in a tile.
pub const LARGEST_AREA: usize = LARGEST_SIZE * LARGEST_SIZE;
/// The points that a workgroup of the looped FFT holds.
pub const LOOPED_POINTS: usize = 2048;
/// An unrolled GPU transform is one of these radices, then one or two of radix 16.
const FIRST_RADICES: [usize; 10] = [2, 3, 4, 5, 6, 8, 9, 10, 12, 16];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// Points in the transform.
    pub size: usize,
    /// Pieces of the weights.
    pub pieces: usize,
    /// The radius of one piece.
    pub radius: usize,
    /// Tiles along the window.
    pub tiles: usize,
    /// Outputs of one tile. They start `radius` points into it.
    pub valid: usize,
}

impl Cut {
    /// The points of a tile that its outputs depend on.
    pub fn used(&self) -> usize {
        self.size.min(self.valid + 2 * self.radius)
    }

    /// The offset of each piece's centre within weights of this radius.
    pub fn centres(self, whole_radius: usize) -> impl Iterator<Item = isize> + Clone {
        let first = self.radius as isize - whole_radius as isize;
        (0..self.pieces).map(move |piece| first + (piece * (2 * self.radius + 1)) as isize)
    }
}

/// The centre of every piece of weights of this radius. Each slice of them is a piece of its own.
pub fn pieces(radius: [usize; 3], [rows, columns]: [Cut; 2]) -> impl Iterator<Item = [isize; 3]> {
    (-(radius[0] as isize)..=radius[0] as isize).flat_map(move |dz| {
        rows.centres(radius[1])
            .flat_map(move |dy| columns.centres(radius[2]).map(move |dx| [dz, dy, dx]))
    })
}

/// The first radix of a GPU transform of this size.
pub fn first_radix(size: usize) -> usize {
    if size > 256 { size / 256 } else { size / 16 }
}

/// The cost on a GPU of one stage over `lines` lines of `size` points. The stage along the columns
/// transforms forward and back.
pub fn stage_cost(lines: usize, size: usize, is_columns: bool) -> f64 {
    let (short, long) = if is_columns { (4.6, 5.2) } else { (2.4, 3.0) };
    let per_point = match size {
        ..128 => 1.5 * short,
        _ => short + (long - short) * size as f64 / 2560.0,
    };
    lines as f64 * size as f64 * per_point
}

/// Like [`stage_cost`], for the looped FFT.
pub fn looped_stage_cost(lines: usize, size: usize, is_columns: bool) -> f64 {
    lines as f64 * size as f64 * if is_columns { 13.0 } else { 6.5 }
}

/// Whether the looped FFT has a transform of this size.
pub fn can_loop(cut: &Cut) -> bool {
    cut.size.is_power_of_two() && cut.size <= LOOPED_POINTS
}

fn sizes(processor: Processor) -> Vec<usize> {
    let scales: &[usize] = match processor {
        Processor::Gpu => &[16, 256],
        Processor::Cpu => &[4, 16, 32, 64, 128, 256],
    };
    let mut sizes: Vec<usize> =
        scales.iter().flat_map(|scale| FIRST_RADICES.map(|radix| radix * scale)).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

/// The useful cuts for `outputs` cells of an axis of this length.
pub fn cuts(
    processor: Processor,
    edge: Edge,
    length: usize,
    outputs: usize,
    radius: usize,
) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for size in sizes(processor) {
        // When one tile holds a whole axis, the zeros on its two sides can be the same zeros.
        if edge.is_empty_outside() && outputs == length && size >= length + radius {
            cuts.push(Cut { size, pieces: 1, radius, tiles: 1, valid: length });
            continue;
        }
        let halving = (2 * radius + 1).div_ceil(size.div_ceil(2));
        let most_pieces = if size >= LARGEST_SIZE / 2 { halving } else { 1 };
        for pieces in 1..=most_pieces {
            let radius = (2 * radius + 1).div_ceil(pieces) / 2;
            if size > 2 * radius {
                let tiles = outputs.div_ceil(size - 2 * radius);
                cuts.push(Cut { size, pieces, radius, tiles, valid: outputs.div_ceil(tiles) });
            }
        }
    }
    cuts
}
