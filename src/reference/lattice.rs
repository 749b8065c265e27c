//! The cells that the reference is asked for.

use crate::base::grid::{Block, Dims, Lattice};

/// Evenly spread numbers from 0 up to 1, the same on every call, for inputs and samples to check.
pub fn noise() -> impl Iterator<Item = f64> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(u64::MAX / 3), next)
        .map(|state| (state >> 40) as f64 / f64::from(1 << 24))
}

pub fn lattice_of(block: Block) -> Lattice {
    std::array::from_fn(|axis| (block.start[axis]..block.end(axis)).collect())
}

/// The row-major index of each cell of a lattice in a grid of this shape.
pub fn cells(lattice: &Lattice, shape: Dims) -> impl Iterator<Item = usize> {
    let [zs, ys, xs] = lattice;
    zs.iter()
        .flat_map(move |z| ys.iter().map(move |y| (z * shape[1] + y) * shape[2]))
        .flat_map(move |row| xs.iter().map(move |x| row + x))
}

/// The lines of a lattice that cross a box.
pub fn lattice_within(lattice: &Lattice, block: Block) -> Lattice {
    std::array::from_fn(|axis| {
        let place = |bound: usize| lattice[axis].partition_point(|&line| line < bound);
        lattice[axis][place(block.start[axis])..place(block.end(axis))].to_vec()
    })
}
