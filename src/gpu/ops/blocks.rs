//! Launching the shaders in which a thread computes a block of outputs four columns wide.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::grid::Grid;
use crate::gpu::runtime::{Buffer, Launch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::Pass;

pub const THREADS: usize = 128;
const WARP: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Blocks {
    lanes: u32,
    across: u32,
    down: u32,
    rows: u32,
}

/// The start of these shaders' `Params`. An op appends its own members.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SweepParams {
    grid: Grid,
    blocks: Blocks,
}

/// A pass between two buffers.
pub struct Sweep<'a> {
    pub pass: &'a Pass,
    pub grid: Grid,
    pub reciprocals: Option<&'a Rc<Buffer>>,
    pub input: &'a Rc<Buffer>,
    pub output: &'a Rc<Buffer>,
}

impl Sweep<'_> {
    /// A launch of a shader whose blocks have this many slices and rows.
    pub fn in_blocks(&self, shader: Shader, block: [usize; 2]) -> Launch {
        self.launch(shader, block, WARP)
    }

    /// Like [`Sweep::in_blocks`], for tall blocks. Their threads are laid along whole rows, so no
    /// workgroup is part idle.
    pub fn in_strips(&self, shader: Shader, rows: usize) -> Launch {
        self.launch(shader, [1, rows], usize::MAX)
    }

    fn launch(&self, shader: Shader, [slices, rows]: [usize; 2], most_lanes: usize) -> Launch {
        let [depth, height, width] = self.pass.shape;
        let quads = width.div_ceil(4);
        let (lanes, down) = (quads.min(most_lanes), height.div_ceil(rows));
        let across = quads.div_ceil(lanes);
        let blocks = Blocks {
            lanes: lanes as u32,
            across: across as u32,
            down: down as u32,
            rows: rows as u32,
        };
        let mut buffers = vec![
            (Slot::Input, self.input.clone()),
            (Slot::SecondInput, self.input.clone()),
            (Slot::Output, self.output.clone()),
        ];
        buffers.extend(self.reciprocals.map(|table| (Slot::Table, table.clone())));
        Launch {
            shader,
            params: bytemuck::bytes_of(&SweepParams { grid: self.grid, blocks }).into(),
            buffers,
            groups: across * (depth.div_ceil(slices) * down * lanes).div_ceil(THREADS),
            cost: self.pass.cost,
        }
    }
}
