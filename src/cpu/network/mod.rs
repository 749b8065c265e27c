//! Runs a [network](crate::detect::network) on a tile, an op at a time. The arithmetic must match
//! `shaders/network.wgsl`.

mod ops;
mod tensor;
mod vector;
mod windows;

use self::tensor::Tensor;
use self::windows::Sliding;
use crate::detect::network::{Op, Row, buffers_for, kind};

/// A network at work, with the memory that its tiles share.
pub struct Machine<'a> {
    ops: &'a [Op],
    weights: &'a [Row],
    /// Each op's number in `buffers`.
    homes: Vec<usize>,
    buffers: Vec<Vec<f32>>,
    /// A source with the zeros around it.
    padded: Vec<f32>,
}

impl<'a> Machine<'a> {
    pub fn new(ops: &'a [Op], weights: &'a [Row]) -> Self {
        let (homes, buffers) = (buffers_for(ops), vec![Vec::new(); ops.len()]);
        Self { ops, weights, homes, buffers, padded: Vec::new() }
    }

    /// Appends the last op's words for a tile of this size.
    pub fn run(&mut self, pixels: &[[u8; 3]], size: [usize; 2], words: &mut Vec<u32>) {
        for (op, &home) in self.ops.iter().zip(&self.homes) {
            let (mut buffer, grid) = (std::mem::take(&mut self.buffers[home]), op.grid(size));
            let length = op.cells(size) * op.channels as usize;
            buffer.resize(buffer.len().max(length), 0.0);
            let [a, b] = op.sources.map(|number| {
                let (source, values) = (&self.ops[number as usize], self.homes[number as usize]);
                let (values, channels) = (&self.buffers[values], source.channels as usize);
                Tensor { values, grid: source.grid(size), channels }
            });
            let (output, weights) = (&mut buffer[..length], &self.weights[op.first_row as usize..]);
            match op.kind {
                kind::PIXELS => ops::pixels(pixels, weights, output),
                kind::DENSE | kind::DEPTHWISE | kind::GREATEST => {
                    let source = windows::padded(op, a, grid, &mut self.padded);
                    Sliding { op, source, weights, width: grid[0], output }.run();
                }
                kind::MEAN => ops::mean(a, output),
                kind::MULTIPLY | kind::ADD | kind::CONCATENATE => {
                    ops::join(op, [a, b], grid, output)
                }
                kind::BILINEAR => ops::bilinear(a, output),
                kind::DEPTH_TO_SPACE => ops::depth_to_space(a, output),
                _ => {
                    let word = if op.kind == kind::CHANCES { ops::chances } else { ops::best };
                    words.extend(a.values.chunks(a.channels).take(length).map(word));
                }
            }
            self.buffers[home] = buffer;
        }
    }
}
