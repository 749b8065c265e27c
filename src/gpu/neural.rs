//! Runs the face detector's neural network on a batch of tiles, by `shaders/neural.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::runtime::{Buffer, Device, Launch, Recording, Scratch, Slot};
use super::shader::Shader;
use crate::detect::faces::model::{Input, LAYERS, first_row, padded_pixels, padded_size};
use crate::detect::network::BLOCK;
use crate::detect::tile::Tile;

/// The cells along the side of a workgroup's square.
const SQUARE: usize = 14;
/// No layer's output takes more than this for each pixel.
pub const BYTES_PER_PIXEL: usize = 16;

// The values of `kind`.
const PIXELS: u32 = 0;
const LAYER: u32 = 1;
const POOLED: u32 = 2;
const SUM: u32 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerParams {
    kind: u32,
    stride: u32,
    inputs: u32,
    outputs: u32,
    first_row: u32,
    first_square: u32,
    least: f32,
    most_hits: u32,
    count_at: u32,
}

/// The buffers that all batches of a scan share.
pub struct Network<'a> {
    device: &'a Device,
    weights: Rc<Buffer>,
    /// A batch's tiles, padded, one after another.
    pub pixels: Rc<Buffer>,
    /// Where each layer's output goes.
    layers: Vec<Rc<Buffer>>,
    answer: Rc<Buffer>,
    params: LayerParams,
}

/// Where the heads note the cells whose score may be above `least`.
pub struct HitList {
    pub buffer: Rc<Buffer>,
    /// The word that holds their count.
    pub count_at: usize,
    pub capacity: usize,
    pub least: f64,
}

impl<'a> Network<'a> {
    /// `pixels` is the most that a batch has.
    pub fn new(device: &'a Device, weights: Rc<Buffer>, pixels: usize, hits: &HitList) -> Self {
        let scratch =
            |which, bytes_per_pixel| device.buffers.scratch(which, bytes_per_pixel * pixels);
        let turns = [Scratch::Input, Scratch::Output].map(|it| scratch(it, BYTES_PER_PIXEL));
        // The layers take turns in two buffers, but for those that the neck reads again.
        let (mut layers, mut turn) = (Vec::new(), 0);
        for (number, layer) in LAYERS.iter().enumerate() {
            let is_kept =
                LAYERS.iter().any(|it| matches!(it.input, Input::Sum(of, _) if of == number));
            turn ^= usize::from(!layer.is_head());
            layers.push(match is_kept {
                true => scratch(Scratch::Layer(number), 4 * layer.outputs / layer.stride.pow(2)),
                false => turns[turn].clone(),
            });
        }
        let params = LayerParams {
            // A shader's `exp` is loose, so the host has the last word.
            least: (0.99 * hits.least * hits.least) as f32,
            most_hits: hits.capacity as u32,
            count_at: hits.count_at as u32,
            ..Zeroable::zeroed()
        };
        let (pixels, answer) = (scratch(Scratch::Tiles, 4), hits.buffer.clone());
        Self { device, weights, pixels, layers, answer, params }
    }

    /// Records all layers for the tiles that are in `pixels`. The first of them has this number.
    pub fn record(&self, tiles: &[Tile], first_tile: usize) -> Recording {
        let (mut squares, mut of_stride) = (Vec::new(), Vec::new());
        for stride in (1..=5).map(|power| 1 << power) {
            let start = squares.len();
            list_squares(tiles, first_tile, stride, &mut squares);
            of_stride.push(start..squares.len());
        }
        let squares = self.device.buffers.table_of("squares", &squares);
        let pixels: usize = tiles.iter().map(padded_pixels).sum();
        let launch = |number: usize| {
            let layer = &LAYERS[number];
            let (kind, read) = match layer.input {
                Input::Pixels => (PIXELS, vec![&self.pixels]),
                Input::Layer(of) => (LAYER, vec![&self.layers[of]]),
                Input::Pooled(of) => (POOLED, vec![&self.layers[of]]),
                Input::Sum(fine, coarse) => (SUM, vec![&self.layers[fine], &self.layers[coarse]]),
            };
            let written = match layer.is_head() {
                true => (Slot::SecondOutput, &self.answer),
                false => (Slot::Output, &self.layers[number]),
            };
            let tables = [(Slot::Table, &self.weights), (Slot::SecondTable, &squares), written];
            let buffers = [Slot::Input, Slot::SecondInput].into_iter().zip(read).chain(tables);
            let own = &of_stride[layer.stride.ilog2() as usize - 1];
            let params = LayerParams {
                kind,
                stride: layer.stride as u32,
                inputs: layer.inputs as u32 / 4,
                outputs: layer.outputs as u32 / 4,
                first_row: first_row(number) as u32,
                first_square: own.start as u32,
                ..self.params
            };
            let products = pixels / layer.stride.pow(2) * layer.outputs * layer.rows_per_block();
            Launch {
                shader: Shader::Neural,
                params: bytemuck::bytes_of(&params).into(),
                buffers: buffers.map(|(slot, buffer)| (slot, buffer.clone())).collect(),
                groups: own.len() * layer.outputs / BLOCK,
                // A product costs about an eighth of a copy.
                cost: products as f64 / 8.0,
            }
        };
        (0..LAYERS.len()).map(launch).collect()
    }
}

/// Appends the shader's entry for each square of cells.
fn list_squares(tiles: &[Tile], first_tile: usize, stride: usize, squares: &mut Vec<[u32; 4]>) {
    let mut first_pixel = 0;
    for (number, tile) in (first_tile..).zip(tiles) {
        let [width, height] = padded_size(tile.size);
        for y in (0..height / stride).step_by(SQUARE) {
            for x in (0..width / stride).step_by(SQUARE) {
                let entry = [number, first_pixel, width | height << 16, x | y << 16];
                squares.push(entry.map(|word| word as u32));
            }
        }
        first_pixel += width * height;
    }
}
