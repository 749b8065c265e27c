//! A wide Gaussian on opaque pixels at a low rate, by four launches of `shaders/factored.wgsl`: down
//! the columns, down the rows, up the rows and up the columns.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::pixels::PIXEL_THREADS;
use super::raster::{Format, Raster, RasterUniform};
use crate::gpu::runtime::{Buffer, Buffers, Launch, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::Pass;
use crate::weights::factors::{Factors, GROUP, Matrix};

const LANES: usize = 32;
/// A wide Gaussian has few groups, with many taps. Threads share a group's taps until each has
/// about this many.
const TAPS_PER_THREAD: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FactoredParams {
    input: RasterUniform,
    output: RasterUniform,
    columns: u32,
    inputs: u32,
    outputs: u32,
    transposes: u32,
    slices: u32,
}

/// A matrix as the shader reads it.
struct Table {
    outputs: usize,
    slices: usize,
    groups: Rc<Buffer>,
    weights: Rc<Buffer>,
}

impl Table {
    fn new(buffers: &Buffers, matrix: Matrix) -> Self {
        let (mut groups, mut weights) = (Vec::new(), Vec::new());
        let longest = matrix.groups.iter().map(|group| group.weights.len()).max().unwrap_or(0);
        let slices = (longest / TAPS_PER_THREAD).next_power_of_two().min(PIXEL_THREADS / LANES);
        for group in matrix.groups {
            let (offset, taps) = (weights.len(), group.weights.len().next_multiple_of(4));
            groups.push([group.first, offset, taps, 0].map(|number| number as u32));
            weights.extend(group.weights);
            weights.resize(offset + taps, [0.0; GROUP]);
        }
        Self {
            outputs: matrix.outputs,
            slices,
            groups: buffers.table_of::<u32>("groups", groups.as_flattened()),
            weights: buffers.table_of::<f32>("weights", weights.as_flattened()),
        }
    }
}

pub struct Factored([Table; 4]);

impl Factored {
    pub fn new(buffers: &Buffers, [vertical, horizontal]: [Factors; 2]) -> Self {
        let up = |up: Option<Matrix>| up.expect("a GPU takes only the low rate");
        let matrices = [vertical.down, horizontal.down, up(horizontal.up), up(vertical.up)];
        Self(matrices.map(|matrix| Table::new(buffers, matrix)))
    }

    /// The largest intermediate buffer, in bytes, of a pass that downsamples to these rows and
    /// columns.
    pub fn working_bytes(pass: &Pass, [rows, columns]: [usize; 2]) -> f64 {
        16.0 * rows as f64 * pass.shape[2].max(columns) as f64
    }

    /// The four launches. Planes at either end may be in the input scratch buffer.
    pub fn launches(&self, buffers: &Buffers, pass: &Pass, [from, to]: [Raster; 2]) -> [Launch; 4] {
        let [rows, columns, width, _] = self.0.each_ref().map(|table| table.outputs);
        let between = |scratch, lines: usize, pitch: usize| {
            Raster::new(&buffers.scratch(scratch, 16 * lines * pitch), Format::Vectors, pitch)
        };
        // Whole groups keep each thread's four outputs in one line of the cache.
        let low = rows.next_multiple_of(GROUP);
        let rasters = [
            from,
            between(Scratch::Output, pass.shape[2], low),
            between(Scratch::Input, columns, low),
            between(Scratch::Output, rows, width),
            to,
        ];
        let inputs = [pass.shape[1], pass.shape[2], columns, rows];
        let lanes = [pass.shape[2], rows, rows, width];
        std::array::from_fn(|number| {
            let (table, input, output) = (&self.0[number], &rasters[number], &rasters[number + 1]);
            let params = FactoredParams {
                input: input.uniform(),
                output: output.uniform(),
                columns: lanes[number] as u32,
                inputs: inputs[number] as u32,
                outputs: table.outputs as u32,
                transposes: number.is_multiple_of(2).into(),
                slices: table.slices as u32,
            };
            let teams = table.outputs.div_ceil(GROUP) * table.slices;
            let written =
                if output.format == Format::Vectors { Slot::SecondOutput } else { Slot::Output };
            let slots = [
                (Slot::Input, &input.buffer),
                (Slot::SecondInput, &input.buffer),
                (Slot::Table, &table.groups),
                (Slot::SecondTable, &table.weights),
                (written, &output.buffer),
            ];
            Launch {
                shader: Shader::Factored,
                params: bytemuck::bytes_of(&params).into(),
                buffers: slots.map(|(slot, buffer)| (slot, buffer.clone())).into(),
                groups: lanes[number].div_ceil(LANES) * teams.div_ceil(PIXEL_THREADS / LANES),
                cost: pass.cost / 4.0,
            }
        })
    }
}
