//! A rank filter's pass, by one of the shaders that import `shaders/shared/rank.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::blocks::Sweep;
use super::grid::{Grid, xyz};
use crate::base::grid::{self, Dims};
use crate::gpu::runtime::{Launch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::rank::{Selection, sorted_places};
use crate::spec::filter::{Rank, Stencil3};

/// Threads in a workgroup of the shaders whose threads take a tile each.
const THREADS: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct RankParams {
    grid: Grid,
    outside: [f32; 4],
    tile: [i32; 3],
    variant: i32,
    places: u32,
}

pub fn launch(
    sweep: &Sweep,
    stencil: &Stencil3,
    (selection, tile): (Selection, Dims),
    outside: [f64; 4],
) -> Launch {
    let pass = sweep.pass;
    let params = RankParams {
        grid: sweep.grid,
        outside: outside.map(|value| value as f32),
        tile: xyz(tile),
        variant: match stencil.rank() {
            Some(Rank::Median) => stencil.ignores_nan.into(),
            rank => -i32::from(rank == Some(Rank::Maximum)),
        },
        places: if selection == Selection::Sorted {
            sorted_places(tile, pass.radius) as u32
        } else {
            0
        },
    };
    let tiles = grid::volume(std::array::from_fn(|axis| pass.shape[axis].div_ceil(tile[axis])));
    Launch {
        shader: Shader::rank(selection, pass.radius),
        params: bytemuck::bytes_of(&params).into(),
        buffers: vec![(Slot::Input, sweep.input.clone()), (Slot::Output, sweep.output.clone())],
        groups: match selection {
            Selection::Extreme | Selection::Network => tiles.div_ceil(THREADS),
            Selection::Histogram | Selection::Sorted => tiles,
        },
        cost: pass.cost,
    }
}
