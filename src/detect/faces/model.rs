//! The network's layers and weights: YuNet-s, by the libfacedetection project.
//!
//! Every layer reads some channels for each cell of its grid, mixes them into new channels (a 1×1
//! convolution), and runs a 3×3 stencil over each of those, with zeros outside. The backends hold
//! channels in vectors of four. A row is the first vector of every cell, then the second, and so on.
//!
//! The body of [its file](crate::detect::model_file) is little-endian float32:
//! for each layer and each block of 8 of its outputs, one [`Row`] for each input, the mix's bias,
//! and but for the first layer the nine taps and the stencil's bias.

use crate::base::error::{Result, require};
use crate::detect::model_file::body_of;
use crate::detect::network::{BLOCK, Row};
use crate::detect::tile::Tile;

/// The side in pixels of the coarsest grid's cells. A tile is padded with zeros to a multiple of it.
pub const COARSEST: usize = 32;

/// What a layer mixes. The numbers are those of earlier layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// The levels, from 0 to 255, of the 3×3 pixels around every second pixel. There is no stencil.
    Pixels,
    Layer(usize),
    /// The greatest of each 2×2 cells.
    Pooled(usize),
    /// The first plus the second, whose cells are twice as large.
    Sum(usize, usize),
}

#[derive(Debug, Clone, Copy)]
pub struct Layer {
    pub input: Input,
    /// Channels in and out.
    pub inputs: usize,
    pub outputs: usize,
    /// The side of a cell, in pixels.
    pub stride: usize,
}

pub const LAYERS: [Layer; 18] = {
    use Input::{Layer as Of, Pixels, Pooled, Sum};
    const fn layer(input: Input, inputs: usize, outputs: usize, stride: usize) -> Layer {
        Layer { input, inputs, outputs, stride }
    }
    [
        // The backbone goes from fine to coarse.
        layer(Pixels, 28, 16, 2),
        layer(Of(0), 16, 16, 2),
        layer(Pooled(1), 16, 16, 4),
        layer(Of(2), 16, 32, 4),
        layer(Of(3), 32, 32, 4),
        layer(Of(4), 32, 64, 4),
        layer(Pooled(5), 64, 64, 8),
        layer(Of(6), 64, 64, 8),
        layer(Pooled(7), 64, 64, 16),
        layer(Of(8), 64, 64, 16),
        layer(Pooled(9), 64, 64, 32),
        layer(Of(10), 64, 64, 32),
        // The neck goes back, and each of its three layers has a head.
        layer(Of(11), 64, 64, 32),
        layer(Of(12), 64, BLOCK, 32),
        layer(Sum(9, 12), 64, 64, 16),
        layer(Of(14), 64, BLOCK, 16),
        layer(Sum(7, 14), 64, 64, 8),
        layer(Of(16), 64, BLOCK, 8),
    ]
};

impl Layer {
    /// A head's output is a result: two logits, two zeros and a box. Every other layer's negative
    /// outputs become 0.
    pub fn is_head(&self) -> bool {
        self.outputs == BLOCK
    }

    /// The columns and rows of its grid, for a tile of this width and height.
    pub fn grid(&self, size: [usize; 2]) -> [usize; 2] {
        padded_size(size).map(|side| side / self.stride)
    }

    pub fn rows_per_block(&self) -> usize {
        self.inputs + if self.input == Input::Pixels { 1 } else { 11 }
    }
}

pub fn padded_size(size: [usize; 2]) -> [usize; 2] {
    size.map(|side| side.next_multiple_of(COARSEST))
}

pub fn padded_pixels(tile: &Tile) -> usize {
    padded_size(tile.size).iter().product()
}

/// The number of the first [`Row`] of a layer.
pub fn first_row(layer: usize) -> usize {
    LAYERS[..layer].iter().map(|layer| layer.outputs / BLOCK * layer.rows_per_block()).sum()
}

#[derive(Debug, Clone)]
pub struct Model(pub Vec<Row>);

impl Model {
    pub fn from_file(file: &[u8]) -> Result<Self> {
        let (floats, _) = body_of("faces", file).as_chunks();
        let floats: Vec<f32> = floats.iter().copied().map(f32::from_le_bytes).collect();
        require!(
            floats.len() == BLOCK * first_row(LAYERS.len()),
            "This is not the face detector's file of weights, or it is damaged. \
             gpublur's scripts/face-weights makes that file."
        );
        Ok(Self(floats.as_chunks().0.to_vec()))
    }
}
