//! An array of up to six axes, cut into slabs of three, which is all that the backends know.

use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::memory;
use crate::data::array::{Array, Values};

/// A cut of an array into equal slabs. Each has the chosen axes last, in the chosen order. If those are
/// three, there is a slab for each place along the other axes. If they are fewer, there is one slab,
/// whose first axis runs through all the others.
pub struct Slabs {
    /// The length and the stride in the array of each axis, in the slabs' order.
    axes: Vec<(usize, usize)>,
    #[cfg_attr(target_arch = "wasm32", expect(dead_code))]
    pub chosen: Vec<usize>,
    pub dims: Dims,
    pub count: usize,
}

impl Slabs {
    /// `chosen` holds the indices of one to three axes.
    pub fn new(shape: &[usize], chosen: &[usize]) -> Self {
        let others = Vec::from_iter((0..shape.len()).filter(|axis| !chosen.contains(axis)));
        let places = others.iter().map(|&axis| shape[axis]).product();
        let mut sides = Vec::from_iter(chosen.iter().map(|&axis| shape[axis]));
        let count = if sides.len() == 3 { places } else { 1 };
        if sides.len() < 3 {
            sides.insert(0, places);
        }
        let axis = |&axis: &usize| (shape[axis], shape[axis + 1..].iter().product());
        let axes = others.iter().chain(chosen).map(axis).collect();
        Self { axes, chosen: chosen.into(), dims: grid::pad_axes(&sides, 1), count }
    }

    /// One slab in row-major order, of values that lie in column-major order.
    pub fn of_column_major(shape: &[usize]) -> Self {
        let axes =
            (0..shape.len()).map(|axis| (shape[axis], shape[..axis].iter().product())).collect();
        let (width, leading) = shape.split_last().expect("a shape has an axis");
        Self { axes, chosen: Vec::new(), dims: [1, leading.iter().product(), *width], count: 1 }
    }

    /// Which of a slab's three axes one of the array's is, if it was chosen.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn place_of(&self, axis: usize) -> Option<usize> {
        self.chosen.iter().position(|&it| it == axis).map(|place| 3 - self.chosen.len() + place)
    }

    /// Whether the array, as it lies in memory, is the only slab.
    pub fn is_whole(&self, array: &Array) -> bool {
        self.count == 1 && self.dims == array.dims() && self.keeps_order()
    }

    /// Whether the slabs' cells, one after another, lie as the array's do.
    pub fn keeps_order(&self) -> bool {
        let strides = self.axes.iter().filter(|(length, _)| *length > 1).map(|(_, stride)| stride);
        strides.is_sorted_by(|a, b| a > b)
    }

    /// The array's index of a cell. Cells are counted through all slabs in order.
    pub fn index_of(&self, mut cell: usize) -> usize {
        let offset = |&(length, stride): &(usize, usize)| {
            let place = cell % length;
            cell /= length;
            place * stride
        };
        self.axes.iter().rev().map(offset).sum()
    }

    /// The array's index of each row's first cell, and the step from there to the next cell.
    fn rows(&self, slab: usize) -> (impl Iterator<Item = usize>, usize) {
        let ([depth, height, width], (_, step)) = (self.dims, self.axes[self.axes.len() - 1]);
        let rows = slab * depth * height..(slab + 1) * depth * height;
        (rows.map(move |row| self.index_of(row * width)), step)
    }

    /// A copy of a slab.
    pub fn gather(&self, array: &Array, slab: usize) -> Result<Array> {
        fn cells<T: Copy>(slabs: &Slabs, all: &[T], slab: usize) -> Result<Vec<T>> {
            let (rows, step) = slabs.rows(slab);
            let mut cells = memory::collect(grid::volume(slabs.dims), std::iter::empty())?;
            rows.for_each(|first| {
                cells.extend(all[first..].iter().step_by(step).take(slabs.dims[2]))
            });
            Ok(cells)
        }
        let values: Values = match &array.values {
            Values::F32(all) => cells(self, all, slab)?.into(),
            Values::F64(all) => cells(self, all, slab)?.into(),
        };
        Ok(Array { shape: self.dims.into(), axes: None, values, origin: array.origin.clone() })
    }

    /// Overwrites a slab of `array` with `part`, which has the same type.
    pub fn scatter(&self, part: &Array, slab: usize, array: &mut Array) {
        fn put<T: Copy>(slabs: &Slabs, part: &[T], slab: usize, all: &mut [T]) {
            let (rows, step) = slabs.rows(slab);
            for (first, row) in rows.zip(part.chunks(slabs.dims[2])) {
                all[first..].iter_mut().step_by(step).zip(row).for_each(|(to, &from)| *to = from);
            }
        }
        match (&part.values, &mut array.values) {
            (Values::F32(part), Values::F32(all)) => put(self, part, slab, all),
            (Values::F64(part), Values::F64(all)) => put(self, part, slab, all),
            _ => unreachable!("a result has its input's type"),
        }
    }
}
