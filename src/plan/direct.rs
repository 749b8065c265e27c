//! How a direct shader is laid over an array.

use crate::grid::{self, Block, Dims};

/// The structure of the weights that a direct shader makes use of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Any,
    Symmetric,
    Separable,
}

/// What a direct shader is written for, beside its radius.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Unrolling {
    pub form: Form,
    /// The slices and rows that one thread computes.
    pub block: [usize; 2],
    /// Whether so little of the array is [`interior`] that all blocks follow the edge rule.
    pub is_narrow: bool,
}

/// The blocks of a direct shader whose windows are all inside the array. Its width is in quads.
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

/// A taller block reads each row for more outputs, and takes more registers.
pub fn unrolling(shape: Dims, radius: Dims, form: Form) -> Unrolling {
    let mut block = match radius {
        _ if shape[1] < 4 => [1, 1],
        [1, 1, 1] => [4, 2],
        [(1..), _, _] => [2, 2],
        [_, 3..=5, 0..=5] if form != Form::Any => [1, 8],
        _ => [1, 4],
    };
    let inner_cells = 4.0 * grid::wide_volume(interior(shape, radius, block).size);
    let is_narrow = inner_cells < 0.85 * grid::wide_volume(shape);
    if is_narrow {
        block[1] = block[1].min(4);
    }
    Unrolling { form, block, is_narrow }
}
