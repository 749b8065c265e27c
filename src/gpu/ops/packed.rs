//! Direct convolution from packed pixels to packed pixels, by `shaders/packed.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::direct::uniform_weights;
use super::grid::Grid;
use super::pixels::xy;
use super::raster::{Raster, RasterUniform};
use crate::base::grid::Dims;
use crate::gpu::runtime::{Buffer, Launch, Slot};
use crate::gpu::shader::{BATCH, Shader, packed_columns};
use crate::plan::{Form, Pass};
use crate::weights::Weights;

/// The weights follow these members.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedParams {
    grid: Grid,
    input: RasterUniform,
    output: RasterUniform,
    corner: [u32; 2],
    size: [u32; 2],
    rows: u32,
    _padding: [u32; 3],
}

pub struct Packed {
    form: Form,
    weights: Vec<f32>,
}

/// Each strip repeats the rows around it, so a larger radius needs taller strips. With the repeated
/// rows, a strip is a whole number of batches.
fn strip_rows([_, ry, _]: Dims) -> usize {
    let (wanted, repeated) = (28 + 10 * ry, 2 * ry);
    (wanted + repeated).next_multiple_of(BATCH) - repeated
}

impl Packed {
    pub fn new(weights: Weights, form: Form) -> Self {
        Self { form, weights: uniform_weights(weights, form) }
    }

    pub fn launch(
        &self,
        pass: &Pass,
        grid: Grid,
        reciprocals: Option<&Rc<Buffer>>,
        [from, to]: [Raster; 2],
    ) -> Launch {
        let (window, rows) = (pass.window, strip_rows(pass.radius));
        let params = PackedParams {
            grid,
            input: from.uniform(),
            output: to.uniform(),
            corner: xy(window.start),
            size: xy(window.size),
            rows: rows as u32,
            _padding: [0; 3],
        };
        let mut buffers = vec![(Slot::Input, from.buffer), (Slot::Output, to.buffer)];
        buffers.extend(reciprocals.map(|table| (Slot::Table, table.clone())));
        Launch {
            shader: Shader::Packed(pass.radius, self.form),
            params: [bytemuck::bytes_of(&params), bytemuck::cast_slice(&self.weights)].concat(),
            buffers,
            groups: window.size[2].div_ceil(packed_columns(pass.radius))
                * window.size[1].div_ceil(rows),
            cost: pass.cost,
        }
    }
}
