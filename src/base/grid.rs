//! Boxes in a row-major grid. Every array and image is seen as three axes: depth, height, width.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::memory;

/// A number for each axis, slowest first.
pub type Dims = [usize; 3];

/// Ascending indices along each axis. A lattice stands for every cell that combines them.
pub type Lattice = [Vec<usize>; 3];

/// The number of cells in a grid of this shape.
pub fn volume(shape: Dims) -> usize {
    shape.iter().product()
}

/// Like [`volume`], for shapes that are only considered and may overflow.
pub fn wide_volume(shape: Dims) -> f64 {
    shape.iter().map(|&side| side as f64).product()
}

/// The cells in a window of this radius.
pub fn taps(radius: Dims) -> f64 {
    wide_volume(radius.map(|radius| 2 * radius + 1))
}

/// Pads a list of one to three items to three, by putting `filler` in front.
pub fn pad_axes<T: Copy>(items: &[T], filler: T) -> [T; 3] {
    let mut padded = [filler; 3];
    padded[3 - items.len()..].copy_from_slice(items);
    padded
}

/// A box of cells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    pub start: Dims,
    pub size: Dims,
}

impl Block {
    pub fn whole(shape: Dims) -> Self {
        Self { start: [0; 3], size: shape }
    }

    /// A box of an image.
    pub fn of(rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { start: [0, rows.start, columns.start], size: [1, rows.len(), columns.len()] }
    }

    pub fn range(&self, axis: usize) -> Range<usize> {
        self.start[axis]..self.end(axis)
    }

    pub fn cells(&self) -> usize {
        volume(self.size)
    }

    /// The cells that two boxes share, if there are any.
    pub fn intersection(&self, other: Self) -> Option<Self> {
        let start: Dims = std::array::from_fn(|axis| self.start[axis].max(other.start[axis]));
        let size: Dims = std::array::from_fn(|axis| {
            self.end(axis).min(other.end(axis)).saturating_sub(start[axis])
        });
        (!size.contains(&0)).then_some(Self { start, size })
    }

    /// The smallest box that holds both.
    pub fn union(&self, other: Self) -> Self {
        let start: Dims = std::array::from_fn(|axis| self.start[axis].min(other.start[axis]));
        let size = std::array::from_fn(|axis| self.end(axis).max(other.end(axis)) - start[axis]);
        Self { start, size }
    }

    /// The same cells, counted from `origin` in a grid of this shape that wraps round.
    pub fn relative_to(&self, origin: Dims, shape: Dims) -> Self {
        let start = |axis: usize| (self.start[axis] + shape[axis] - origin[axis]) % shape[axis];
        Self { start: std::array::from_fn(start), ..*self }
    }

    /// A box of an image that may wrap round its far sides, as up to four boxes that do not.
    pub fn unwrapped(&self, shape: Dims) -> impl Iterator<Item = Self> + use<> {
        let [rows, columns] = [1, 2].map(|axis| {
            let (end, length) = (self.end(axis), shape[axis]);
            [self.start[axis]..end.min(length), 0..end.saturating_sub(length)]
        });
        (rows.into_iter())
            .flat_map(move |rows| columns.clone().map(|columns| Self::of(rows.clone(), columns)))
            .filter(|block| block.cells() > 0)
    }

    pub fn end(&self, axis: usize) -> usize {
        self.start[axis] + self.size[axis]
    }

    /// The depth and height of each row in the box.
    pub fn rows(self) -> impl Iterator<Item = (usize, usize)> {
        (self.start[0]..self.end(0))
            .flat_map(move |z| (self.start[1]..self.end(1)).map(move |y| (z, y)))
    }
}

/// The unbroken runs that make up a box of a grid with `unit` items a cell, in order. Past the far
/// side the box wraps round.
pub fn runs<T>(items: &[T], shape: Dims, unit: usize, block: Block) -> impl Iterator<Item = &[T]> {
    let [depth, height, width] = shape;
    block.rows().flat_map(move |(z, y)| {
        let row = &items[(z % depth * height + y % height) * width * unit..][..width * unit];
        let mut x = block.start[2];
        std::iter::from_fn(move || {
            let (first, count) = (x % width, (block.end(2) - x).min(width - x % width));
            x += count;
            (count > 0).then(|| &row[first * unit..][..count * unit])
        })
    })
}

/// A copy of the box that [`runs`] goes through.
pub fn crop<T: Copy>(items: &[T], shape: Dims, unit: usize, block: Block) -> Result<Vec<T>> {
    memory::check_for::<T>(volume(block.size) * unit)?;
    let mut cropped = Vec::with_capacity(volume(block.size) * unit);
    runs(items, shape, unit, block).for_each(|run| cropped.extend_from_slice(run));
    Ok(cropped)
}

/// Like [`crop`] for one item a cell, but with no copy if the box is the whole grid.
pub fn part_of<T: Copy>(items: &[T], shape: Dims, block: Block) -> Result<Cow<'_, [T]>> {
    Ok(if block == Block::whole(shape) {
        items.into()
    } else {
        crop(items, shape, 1, block)?.into()
    })
}

/// Where each row of a box is among the items of a grid with `unit` items a cell.
pub fn row_ranges(shape: Dims, block: Block, unit: usize) -> impl Iterator<Item = Range<usize>> {
    block.rows().map(move |(z, y)| {
        let start = ((z * shape[1] + y) * shape[2] + block.start[2]) * unit;
        start..start + block.size[2] * unit
    })
}

/// Copies a box of `source` to a box of the same size in `target`. Each box comes with the shape
/// of its grid, and a cell is `unit` items.
pub fn paste<T: Copy>(
    target: &mut [T],
    to: (Dims, Block),
    source: &[T],
    from: (Dims, Block),
    unit: usize,
) {
    for (to, from) in row_ranges(to.0, to.1, unit).zip(row_ranges(from.0, from.1, unit)) {
        target[to].copy_from_slice(&source[from]);
    }
}
