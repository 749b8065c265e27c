//! Changing the sums of a pass cell by cell, by `shaders/map.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::grid::Grid;
use super::pixels::PIXEL_THREADS;
use crate::gpu::runtime::{Buffer, Launch, Slot};
use crate::gpu::shader::Shader;

// The values of `kind`.
const ADD_OUTSIDE: u32 = 0;
const COPY: u32 = 1;
const SHARPEN: u32 = 2;
const SCALE: u32 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapParams {
    grid: Grid,
    outside: [f32; 4],
    kind: u32,
    amount: f32,
}

/// The change made to each cell of the sums.
pub enum Map<'a> {
    /// Adds each plane's outside value, by the weights in this table.
    AddOutside([f64; 4], &'a Rc<Buffer>),
    /// Replaces the cell with this buffer's.
    Copy(&'a Rc<Buffer>),
    /// Applies an unsharp mask of this amount, for the input in this buffer.
    Sharpen(f64, &'a Rc<Buffer>),
    /// Multiplies the cell by this factor.
    Scale(f32),
}

impl Map<'_> {
    pub fn launch(self, grid: Grid, sums: &Rc<Buffer>) -> Launch {
        let (kind, outside, amount, binding) = match self {
            Self::AddOutside(outside, table) => {
                (ADD_OUTSIDE, outside, 0.0, Some((Slot::Table, table)))
            }
            Self::Copy(other) => (COPY, [0.0; 4], 0.0, Some((Slot::Input, other))),
            Self::Sharpen(amount, input) => (SHARPEN, [0.0; 4], amount, Some((Slot::Input, input))),
            Self::Scale(factor) => (SCALE, [0.0; 4], factor.into(), None),
        };
        let bindings = binding.into_iter().chain([(Slot::Output, sums)]);
        let params =
            MapParams { grid, outside: outside.map(|it| it as f32), kind, amount: amount as f32 };
        let cells = grid.size.iter().map(|&side| side as usize).product::<usize>();
        Launch {
            shader: Shader::Map,
            params: bytemuck::bytes_of(&params).into(),
            buffers: bindings.map(|(slot, buffer)| (slot, buffer.clone())).collect(),
            groups: cells.div_ceil(PIXEL_THREADS),
            cost: 1.5 * cells as f64,
        }
    }
}
