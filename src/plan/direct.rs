//! How a direct shader is laid over an array.

use serde::{Deserialize, Serialize};

use crate::base::grid::{self, Block, Dims};
use crate::spec::filter::Stencil3;

/// The structure of the weights that a direct shader makes use of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Any,
    Symmetric,
    Separable,
}

impl Form {
    pub fn of(stencil: &Stencil3) -> Self {
        match (stencil.is_separable(), stencil.is_symmetric()) {
            (true, _) => Self::Separable,
            (_, true) => Self::Symmetric,
            _ => Self::Any,
        }
    }
}

/// How a direct shader shares the outputs among its threads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Walk {
    /// Each thread takes a block of the [`interior`]. Other threads do the frame around it.
    Blocks,
    /// Like `Blocks`, but each thread goes down a strip of many blocks, and so reads few rows
    /// twice.
    Strips,
    /// Each thread takes a block, and reads through the edge rule, since little of the array is
    /// interior.
    Narrow,
}

/// The settings that a direct shader is generated for, beside its radius.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unrolling {
    pub form: Form,
    /// The slices and rows that one thread computes at a time.
    pub block: [usize; 2],
    pub walk: Walk,
}

/// The blocks of a direct shader whose windows are all inside the array. The result's width is in
/// quads.
pub fn interior(shape: Dims, radius: Dims, [slices, rows]: [usize; 2]) -> Block {
    let mut interior = Block::whole([0; 3]);
    for (axis, (block, unit)) in [(slices, 1), (rows, 1), (4, 4)].into_iter().enumerate() {
        let (first, end) =
            (radius[axis].next_multiple_of(block), (shape[axis] - radius[axis]) / block * block);
        (interior.start[axis], interior.size[axis]) =
            (first / unit, end.saturating_sub(first) / unit);
    }
    interior
}

/// The ways to lay a shader over an array. A taller block reads each row for more outputs, and takes
/// more registers. Below radius 5 memory sets the pace, and the many threads of blocks keep it
/// busier than strips do.
pub fn unrollings(shape: Dims, radius: Dims, form: Form) -> impl Iterator<Item = Unrolling> {
    let block = match radius {
        _ if shape[1] < 4 => [1, 1],
        [1, 1, 1] => [4, 2],
        [(1..), _, _] => [2, 2],
        _ => [1, 4],
    };
    let is_symmetric = form != Form::Any;
    let tall = if is_symmetric && matches!(radius, [0, 3..=4, 0..=5]) { [1, 8] } else { block };
    let strips = is_symmetric && matches!(radius, [0, (5..), _]);
    let walks = strips.then_some((Walk::Strips, [1, 1])).into_iter().chain([(Walk::Blocks, tall)]);
    walks.map(move |(walk, wide_block)| {
        let inner_cells = 4.0 * grid::wide_volume(interior(shape, radius, wide_block).size);
        match inner_cells < 0.85 * grid::wide_volume(shape) {
            true => Unrolling { form, block, walk: Walk::Narrow },
            false => Unrolling { form, block: wide_block, walk },
        }
    })
}
