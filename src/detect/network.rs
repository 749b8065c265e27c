//! A convolutional network as data: a list of ops, and their weights. `scripts/models` converts its makers'
//! file to this, and `cpu/network` and `shaders/network.wgsl` run it on tiles.
//!
//! Each op makes one tensor: rows of cells, with a cell's channels side by side. Channels are padded to
//! whole blocks of [`BLOCK`]. The last op makes one word for each cell, and only those leave the backend.

use bytemuck::{Pod, Zeroable};
use futures_util::future::LocalBoxFuture;

use super::pyramid::Rgb;
use super::tile::Tile;
use crate::base::error::Result;
use crate::base::progress::Progress;

/// The outputs that are computed together.
pub const BLOCK: usize = 8;

/// One weight for each output of a block.
pub type Row = [f32; BLOCK];

/// The values of [`Op::kind`].
pub mod kind {
    /// The tile's red, green and blue and a zero, each with a factor and a term.
    pub const PIXELS: u32 = 0;
    /// A convolution of all channels, and one of each channel alone. Both read zeros outside.
    pub const DENSE: u32 = 1;
    pub const DEPTHWISE: u32 = 2;
    /// The greatest value in a window, or 0 if that is greater.
    pub const GREATEST: u32 = 3;
    /// Each channel's mean over the tile.
    pub const MEAN: u32 = 4;
    /// These three enlarge a coarser source by repeating its cells. So multiplying by a mean scales by channel.
    pub const MULTIPLY: u32 = 5;
    pub const ADD: u32 = 6;
    pub const CONCATENATE: u32 = 7;
    /// These two double the rows and the columns.
    pub const BILINEAR: u32 = 8;
    pub const DEPTH_TO_SPACE: u32 = 9;
    /// A byte for the sigmoid of each of four channels, which are the cell's 2×2 pixels.
    pub const CHANCES: u32 = 10;
    /// The number of the greatest channel, and from bit 16 on a byte for its softmax.
    pub const BEST: u32 = 11;
}

/// The values of [`Op::activation`], beside 0 for none.
pub mod activation {
    pub const RELU: u32 = 1;
    pub const GELU: u32 = 2;
    /// Clamps to 0 and 1. This is a hard sigmoid whose slope is in the weights.
    pub const CLAMP: u32 = 3;
    pub const HARD_SWISH: u32 = 4;
    pub const SIGMOID: u32 = 5;
}

/// Pairs are across, then down.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Op {
    pub kind: u32,
    pub activation: u32,
    /// The numbers of earlier ops. An op with one source names it twice.
    pub sources: [u32; 2],
    pub channels: u32,
    /// From this row on, each block of outputs has its bias, and then a row for each value that it reads.
    pub first_row: u32,
    /// A cell's size in the tile's samples, or zeros if the whole tile has one cell.
    pub cell: [u32; 2],
    pub window: [u32; 2],
    pub stride: [u32; 2],
    /// The zeros on the left and above.
    pub padding: [u32; 2],
}

impl Op {
    /// The columns and rows of its tensor. A tile's sides must be multiples of every op's cell.
    pub fn grid(&self, tile: [usize; 2]) -> [usize; 2] {
        [0, 1].map(|axis| tile[axis].checked_div(self.cell[axis] as usize).unwrap_or(1))
    }

    pub fn cells(&self, tile: [usize; 2]) -> usize {
        self.grid(tile).iter().product()
    }

    /// The values that each output reads, if the source has this many channels.
    pub fn taps(&self, inputs: u32) -> usize {
        (self.window[0] * self.window[1] * if self.kind == kind::DENSE { inputs } else { 1 })
            as usize
    }
}

#[derive(Clone)]
pub struct Network {
    pub ops: Vec<Op>,
    pub weights: Vec<Row>,
}

impl Network {
    /// Reads the ops as little-endian words, and the weights as float16.
    pub fn from_sections(ops: &[u8], weights: &[u8]) -> Self {
        let float = |bytes: [u8; 2]| half::f16::from_le_bytes(bytes).to_f32();
        let rows = weights.as_chunks().0.as_chunks().0.iter().map(|row| row.map(float));
        Self { ops: bytemuck::pod_collect_to_vec(ops), weights: rows.collect() }
    }

    pub fn last(&self) -> &Op {
        &self.ops[self.ops.len() - 1]
    }
}

/// For each op, the number of the buffer that holds its tensor. A buffer is used again once no later op reads it.
pub fn buffers_for(ops: &[Op]) -> Vec<usize> {
    let mut last_reader = vec![0; ops.len()];
    for (number, op) in ops.iter().enumerate() {
        op.sources.iter().for_each(|&source| last_reader[source as usize] = number);
    }
    let mut holders: Vec<usize> = Vec::new();
    let choose = |(number, op): (usize, &Op)| {
        // Only tensors of one grid share a buffer, so that small ones do not hold large buffers.
        let suits = |&it: &usize| last_reader[it] < number && ops[it].cell == op.cell;
        let buffer = holders.iter().position(suits).unwrap_or(holders.len());
        holders.resize(holders.len().max(buffer + 1), 0);
        holders[buffer] = number;
        buffer
    };
    ops.iter().enumerate().map(choose).collect()
}

/// What a backend gives for one [`Runner::run`].
#[derive(Default)]
pub struct Outputs {
    /// The last op's words for all tiles, one tile after another.
    pub words: Vec<u32>,
    pub glimpse: Rgb,
}

/// A backend that holds a picture.
pub trait Runner {
    /// The picture's width and height.
    fn size(&self) -> [usize; 2];

    /// Runs a network on some tiles. The samples of `glimpse` come back in the same trip.
    fn run<'a>(
        &'a self,
        network: &'a Network,
        tiles: &'a [Tile],
        glimpse: Option<Tile>,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Outputs>>;
}

/// A pixel's chance from 0 to 255, in the words that [`kind::CHANCES`] gives for a tile of this width.
#[inline]
pub fn chance_at(words: &[u32], width: usize, x: usize, y: usize) -> u8 {
    (words[y / 2 * (width / 2) + x / 2] >> (16 * (y % 2) + 8 * (x % 2))) as u8
}
