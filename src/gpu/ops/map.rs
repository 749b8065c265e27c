//! Changing the sums of a pass cell by cell, by `shaders/map.wgsl`.

use std::rc::Rc;

use super::grid::Grid;
use super::pixels::PIXEL_THREADS;
use crate::gpu::runtime::{Buffer, Launch, Slot};
use crate::gpu::shader::Shader;

/// What becomes of each cell of the sums.
pub enum Map<'a> {
    /// Each plane's value outside is added, by the weights in this table.
    AddOutside([f64; 4], &'a Rc<Buffer>),
    /// It is replaced by this buffer's.
    Copy(&'a Rc<Buffer>),
    /// It becomes the unsharp mask of this amount, for the input in this buffer.
    Sharpen(f64, &'a Rc<Buffer>),
    /// It is multiplied by this.
    Scale(f32),
}

impl Map<'_> {
    pub fn launch(self, grid: Grid, sums: &Rc<Buffer>) -> Launch {
        // Twins: the kinds in the shader.
        let (kind, outside, amount, binding): (u32, _, _, _) = match self {
            Self::AddOutside(outside, table) => (0, outside, 0.0, Some((Slot::Table, table))),
            Self::Copy(other) => (1, [0.0; 4], 0.0, Some((Slot::Input, other))),
            Self::Sharpen(amount, input) => (2, [0.0; 4], amount, Some((Slot::Input, input))),
            Self::Scale(factor) => (3, [0.0; 4], factor.into(), None),
        };
        let bindings = binding.into_iter().chain([(Slot::Output, sums)]);
        let (outside, rest) = (outside.map(|it| it as f32), [kind, (amount as f32).to_bits()]);
        let cells = grid.size.iter().map(|&side| side as usize).product::<usize>();
        Launch {
            shader: Shader::Map,
            params: [
                bytemuck::bytes_of(&grid),
                bytemuck::cast_slice(&outside),
                bytemuck::cast_slice(&rest),
            ]
            .concat(),
            buffers: bindings.map(|(slot, buffer)| (slot, buffer.clone())).collect(),
            groups: cells.div_ceil(PIXEL_THREADS),
            cost: 1.5 * cells as f64,
        }
    }
}
