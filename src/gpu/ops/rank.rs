//! A rank filter's pass, by one of the shaders that import `shaders/shared/rank.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::blocks::Sweep;
use super::grid::{Grid, xyz};
use crate::base::grid::{self, Dims};
use crate::gpu::runtime::{Buffer, Buffers, Launch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::rank::{Selection, sorted_places};
use crate::spec::filter::{Rank, Stencil3};
use crate::spec::kernel::Kernel;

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

/// The offsets of a footprint's cells, as `shaders/rank_listed.wgsl` reads them.
pub fn list(buffers: &Buffers, footprint: &Kernel) -> Rc<Buffer> {
    let centre = xyz(footprint.radius);
    let offset = |cell| {
        let [x, y, z] = xyz(cell);
        [x - centre[0], y - centre[1], z - centre[2], 0]
    };
    buffers.table_of("footprint", &Vec::from_iter(footprint.cells().into_iter().map(offset)))
}

/// `cells` is the [`list`] of the stencil's footprint.
pub fn launch(
    sweep: &Sweep,
    stencil: &Stencil3,
    (selection, tile): (Selection, Dims),
    outside: [f64; 4],
    cells: Option<&Rc<Buffer>>,
) -> Launch {
    let pass = sweep.pass;
    let params = RankParams {
        grid: sweep.grid,
        outside: outside.map(|value| value as f32),
        tile: xyz(tile),
        variant: match stencil.rank() {
            Some(Rank::Median) => stencil.ignores_nan.into(),
            Some(Rank::Nth(place)) => place as i32,
            rank => -i32::from(rank == Some(Rank::Maximum)),
        },
        places: if selection == Selection::Sorted {
            sorted_places(tile, pass.radius) as u32
        } else {
            stencil.footprint().map_or(0, |it| it.sum() as u32)
        },
    };
    let tiles = grid::volume(std::array::from_fn(|axis| pass.shape[axis].div_ceil(tile[axis])));
    let mut buffers =
        vec![(Slot::Input, sweep.input.clone()), (Slot::Output, sweep.output.clone())];
    buffers.extend(cells.map(|cells| (Slot::Table, cells.clone())));
    Launch {
        shader: Shader::rank(selection, pass.radius),
        params: bytemuck::bytes_of(&params).into(),
        buffers,
        groups: match selection {
            Selection::Extreme | Selection::Network | Selection::Listed => tiles.div_ceil(THREADS),
            Selection::Histogram | Selection::Sorted => tiles,
        },
        cost: pass.cost,
    }
}
