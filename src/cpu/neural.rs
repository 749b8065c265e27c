//! Runs the face detector's neural network on tiles. The arithmetic must match
//! `shaders/neural.wgsl`.
//!
//! A layer computes a row only when a later layer asks for it. So the large early layers keep two
//! rows and not their whole output, and all the work stays in the cache.

use wide::f32x4;

use crate::detect::faces::model::{Input, LAYERS, Layer, first_row};
use crate::detect::faces::scan::Hit;
use crate::detect::network::{BLOCK, Row};

/// Cells that are mixed together. Their sums and one input's weights fill the registers.
const CELLS: usize = 4;

/// A [`Row`] of weights.
type Pair = [f32x4; 2];

/// The hits from a score on, in tiles that each have their number, their samples and their size.
pub fn hits<'a>(
    weights: &[Row],
    tiles: impl Iterator<Item = (usize, (&'a [[u8; 3]], [usize; 2]))>,
    least: f64,
) -> Vec<Hit> {
    let weights: Vec<Pair> = weights.iter().map(|&row| bytemuck::cast(row)).collect();
    // A score is the geometric mean of two chances, so each must be above its square.
    let least_logit = -(least.powi(-2) - 1.0).ln() as f32;
    let mut hits = Vec::new();
    for (tile, (pixels, size)) in tiles {
        let stage = |number| Stage::new(&LAYERS[number], &weights[first_row(number)..], size);
        let mut stages: Vec<_> = (0..LAYERS.len()).map(stage).collect();
        for (number, head) in LAYERS.iter().enumerate().filter(|(_, it)| it.is_head()) {
            for y in 0..stages[number].rows {
                compute(&mut stages[..=number], y, Pixels { pixels, size });
                let stage = &stages[number];
                let (logits, edges) = stage.row(y).split_at(stage.pitch);
                for x in 0..stage.columns {
                    let ([a, b, ..], [c, d, e, f]) = (logits[x].to_array(), edges[x].to_array());
                    let hit = Hit::new(tile, head.stride, [x, y], [a, b, c, d, e, f]);
                    hits.extend((a.min(b) > least_logit && hit.score() >= least).then_some(hit));
                }
            }
        }
    }
    hits
}

#[derive(Clone, Copy)]
struct Pixels<'a> {
    pixels: &'a [[u8; 3]],
    size: [usize; 2],
}

/// A layer at work. Each of its rows is a line for each vector of channels.
struct Stage<'a> {
    layer: &'a Layer,
    weights: &'a [Pair],
    columns: usize,
    rows: usize,
    /// The length of a line, which is odd so that lines do not evict each other from the cache.
    pitch: usize,
    /// A buffer for a row of input that is not simply another layer's row.
    gathered: Vec<f32x4>,
    /// The last three rows before the stencil, with a zero on either side of each line.
    mixed: [Vec<f32x4>; 3],
    /// The last rows of output, as a ring, and the number computed so far.
    output: Vec<Vec<f32x4>>,
    done: usize,
}

impl<'a> Stage<'a> {
    fn new(layer: &'a Layer, weights: &'a [Pair], size: [usize; 2]) -> Self {
        let [columns, rows] = layer.grid(size);
        let pitch = columns.next_multiple_of(CELLS) + 3;
        let row = |channels: usize| vec![f32x4::ZERO; channels / 4 * pitch];
        // The neck reads the coarse layers again, long after the backbone has.
        let kept = if layer.stride < 8 { 2 } else { rows };
        Self {
            layer,
            weights: &weights[..layer.outputs / BLOCK * layer.rows_per_block()],
            columns,
            rows,
            pitch,
            gathered: row(layer.inputs),
            mixed: [layer.outputs; 3].map(row),
            output: vec![row(layer.outputs); kept],
            done: 0,
        }
    }

    fn row(&self, y: usize) -> &[f32x4] {
        &self.output[y % self.output.len()]
    }

    /// Moves `mixed` on to row `y`.
    fn mix_next(&mut self, earlier: &mut [Self], y: usize, pixels: Pixels) {
        self.mixed.rotate_left(1);
        if y == self.rows {
            return self.mixed[2].fill(f32x4::ZERO);
        }
        let (pitch, lines) = (self.pitch, self.gathered.chunks_mut(self.pitch));
        let input = match self.layer.input {
            Input::Pixels => {
                gather_windows(pixels, y, self.columns, &mut self.gathered, pitch);
                &self.gathered
            }
            Input::Layer(of) => {
                compute(&mut earlier[..=of], y, pixels);
                earlier[of].row(y)
            }
            Input::Pooled(of) => {
                compute(&mut earlier[..=of], 2 * y + 1, pixels);
                let [upper, lower] =
                    [2 * y, 2 * y + 1].map(|y| earlier[of].row(y).chunks(earlier[of].pitch));
                for (line, (upper, lower)) in lines.zip(upper.zip(lower)) {
                    let squares = upper.as_chunks().0.iter().zip(lower.as_chunks().0);
                    for (cell, (&[a, b], &[c, d])) in line.iter_mut().zip(squares) {
                        *cell = a.fast_max(b).fast_max(c.fast_max(d));
                    }
                }
                &self.gathered
            }
            // Both layers are complete by now, since the coarser head has needed all of them.
            Input::Sum(fine, coarse) => {
                let halves = earlier[coarse].row(y / 2).chunks(earlier[coarse].pitch);
                for (line, (fine, half)) in
                    lines.zip(earlier[fine].row(y).chunks(pitch).zip(halves))
                {
                    (0..self.columns).for_each(|x| line[x] = fine[x] + half[x / 2]);
                }
                &self.gathered
            }
        };
        mix_blocks(input, self.weights, self.layer, self.columns, pitch, &mut self.mixed[2]);
        // The last cells may have run over the zero at the end.
        self.mixed[2].chunks_mut(pitch).for_each(|line| line[self.columns + 1] = f32x4::ZERO);
    }

    /// Computes the next row of output.
    fn advance(&mut self, earlier: &mut [Self], pixels: Pixels) {
        let (y, Layer { input, inputs, .. }) = (self.done, *self.layer);
        let ahead = usize::from(input != Input::Pixels);
        for next in if y == 0 { 0 } else { y + ahead }..=y + ahead {
            self.mix_next(earlier, next, pixels);
        }
        let floor = f32x4::splat(if self.layer.is_head() { f32::MIN } else { 0.0 });
        let (kept, pitch) = (self.output.len(), self.pitch);
        for (vector, line) in self.output[y % kept].chunks_mut(pitch).enumerate() {
            let mixed = self.mixed.each_ref().map(|row| &row[vector * pitch..][..pitch]);
            let line = &mut line[..self.columns.next_multiple_of(2)];
            if input == Input::Pixels {
                line.iter_mut()
                    .zip(&mixed[2][1..])
                    .for_each(|(cell, it)| *cell = it.fast_max(floor));
            } else {
                let weights =
                    &self.weights[vector / 2 * self.layer.rows_per_block() + inputs + 1..];
                stencil(mixed, std::array::from_fn(|tap| weights[tap][vector % 2]), floor, line);
            }
        }
        self.done += 1;
    }
}

/// Has the last of the stages compute its rows up to `y`.
fn compute(stages: &mut [Stage], y: usize, pixels: Pixels) {
    let (stage, earlier) = stages.split_last_mut().expect("there is a stage");
    while stage.done <= y {
        stage.advance(earlier, pixels);
    }
}

/// Writes the first layer's inputs for row `y`: the 27 levels of each cell's window, and a zero.
fn gather_windows(
    Pixels { pixels, size: [width, height] }: Pixels,
    y: usize,
    columns: usize,
    lines: &mut [f32x4],
    pitch: usize,
) {
    // Each row starts with a black pixel, and is padded for the last window's last vector.
    let [upper, middle, lower] = [0, 1, 2].map(|row| {
        let mut levels = vec![[0.0_f32; 3]; 2 * columns + 2];
        if let Some(y) = (2 * y + row).checked_sub(1).filter(|&y| y < height) {
            let row = pixels[y * width..][..width].as_flattened();
            let pairs = levels[1..].as_flattened_mut().iter_mut().zip(row);
            pairs.for_each(|(level, &byte)| *level = byte.into());
        }
        levels.into_flattened()
    });
    for x in 0..columns {
        let [a, b, c] = [&upper, &middle, &lower].map(|row| &row[6 * x..][..9]);
        let window = [
            [a[0], a[1], a[2], a[3]],
            [a[4], a[5], a[6], a[7]],
            [a[8], b[0], b[1], b[2]],
            [b[3], b[4], b[5], b[6]],
            [b[7], b[8], c[0], c[1]],
            [c[2], c[3], c[4], c[5]],
            [c[6], c[7], c[8], 0.0],
        ];
        for (vector, levels) in window.into_iter().enumerate() {
            lines[vector * pitch + x] = levels.into();
        }
    }
}

/// Mixes a row of input into all lines of a layer.
fn mix_blocks(
    input: &[f32x4],
    weights: &[Pair],
    layer: &Layer,
    columns: usize,
    pitch: usize,
    lines: &mut [f32x4],
) {
    let rows = layer.rows_per_block();
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        for (weights, lines) in weights.chunks(2 * rows).zip(lines.chunks_mut(4 * pitch)) {
            match weights.split_at(rows) {
                (only, []) => super::neural_avx::mix(simd, input, [only], columns, pitch, lines),
                both => super::neural_avx::mix(simd, input, both.into(), columns, pitch, lines),
            }
        }
        return;
    }
    for (weights, lines) in weights.chunks(rows).zip(lines.chunks_mut(2 * pitch)) {
        mix(input, &weights[..=layer.inputs], columns, pitch, lines);
    }
}

/// Mixes a row of input into the two lines of a block. The last of the weights is the bias.
fn mix(input: &[f32x4], weights: &[Pair], columns: usize, pitch: usize, lines: &mut [f32x4]) {
    let (by_vector, bias) = weights.as_chunks::<4>();
    for x in (0..columns).step_by(CELLS) {
        let mut sums = [bias[0]; CELLS];
        for (vector, weights) in by_vector.iter().enumerate() {
            let cells = &input[vector * pitch + x..][..CELLS];
            for (lane, [low, high]) in weights.iter().enumerate() {
                for (sum, cell) in sums.iter_mut().zip(cells) {
                    let value = f32x4::splat(cell.as_array()[lane]);
                    *sum = [sum[0] + value * low, sum[1] + value * high];
                }
            }
        }
        for (half, line) in lines.chunks_mut(pitch).enumerate() {
            line[x + 1..][..CELLS].copy_from_slice(&sums.map(|sum| sum[half]));
        }
    }
}

/// Computes a line of the 3×3 stencil. The last of the weights is the bias.
fn stencil(
    [upper, middle, lower]: [&[f32x4]; 3],
    weights: [f32x4; 10],
    floor: f32x4,
    line: &mut [f32x4],
) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return super::neural_avx::stencil(simd, [upper, middle, lower], weights, floor, line);
    }
    let tap = |column: usize, [a, b, c]: [f32x4; 3]| {
        a * weights[column] + b * weights[3 + column] + c * weights[6 + column]
    };
    // Each column is read once, and adds to three cells. These are the sums of the next two.
    let first = [upper[1], middle[1], lower[1]];
    let (mut next, mut after) = (weights[9] + tap(1, first), weights[9] + tap(0, first));
    let columns = upper[2..].iter().zip(&middle[2..]).zip(&lower[2..]);
    for (cell, ((&a, &b), &c)) in line.iter_mut().zip(columns) {
        *cell = (next + tap(2, [a, b, c])).fast_max(floor);
        (next, after) = (after + tap(1, [a, b, c]), weights[9] + tap(0, [a, b, c]));
    }
}
