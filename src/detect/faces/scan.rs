//! What a search asks of a backend, and what it gets back.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::detect::pyramid::Rgb;
use crate::detect::tile::Tile;

#[derive(Default)]
pub struct Scan {
    /// The network runs on these.
    pub tiles: Vec<Tile>,
    /// Cells with a lower score are of no interest.
    pub least: f64,
    /// Small tiles whose samples are wanted.
    pub glimpses: Vec<Tile>,
}

#[derive(Default)]
pub struct Answer {
    /// In the order of their places, so that no result depends on which tile ended first.
    pub hits: Vec<Hit>,
    pub glimpses: Vec<Rgb>,
}

impl Answer {
    pub fn hits_in(&self, tiles: Range<usize>) -> &[Hit] {
        let first = |tile: usize| self.hits.partition_point(|hit| (hit.tile as usize) < tile);
        &self.hits[first(tiles.start)..first(tiles.end)]
    }
}

/// A cell of one of the network's heads that may hold a face. `shaders/neural.wgsl` writes these too.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    pub tile: u32,
    /// The head's stride from bit 24 on, the cell's row from bit 12 on, and its column.
    cell: u32,
    /// Two logits. Then the box, in cells: its centre's offset, and the logarithms of its sides.
    pub outputs: [f32; 6],
}

impl Hit {
    pub fn new(tile: usize, stride: usize, [x, y]: [usize; 2], outputs: [f32; 6]) -> Self {
        Self { tile: tile as u32, cell: (stride << 24 | y << 12 | x) as u32, outputs }
    }

    /// A whole number that orders hits by their tiles, and then by their cells.
    pub fn place(&self) -> f64 {
        (u64::from(self.tile) << 32 | u64::from(self.cell)) as f64
    }

    /// The geometric mean of the two chances.
    pub fn score(&self) -> f64 {
        let [a, b] = [0, 1].map(|at| 1.0 + f64::from(-self.outputs[at]).exp());
        (a * b).sqrt().recip()
    }

    /// The box's centre and size, in the tile's samples.
    pub fn bounds(&self) -> [[f64; 2]; 2] {
        let [stride, y, x] = [self.cell >> 24, self.cell >> 12 & 0xfff, self.cell & 0xfff];
        let [_, _, dx, dy, width, height] = self.outputs.map(f64::from);
        [[f64::from(x) + dx, f64::from(y) + dy], [width.exp(), height.exp()]]
            .map(|cells| cells.map(|it| it * f64::from(stride)))
    }
}
