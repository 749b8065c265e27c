//! The divisors of the `renormalize` edge rule.
//!
//! Under that rule a backend pads with zeros and then divides by the sum of the weights that fell
//! inside. The sum depends only on how far the cell is from each side, up to the radius, so all
//! cells fall into a few classes per axis and one lookup serves each.

use super::Weights;
use crate::grid::{self, Dims};

pub struct Divisors {
    shape: Dims,
    radius: Dims,
    symmetric: bool,
    /// The number of classes along each axis.
    pub sides: Dims,
    /// For each combination of classes, 1 over the sum of the weights inside; 0 if there are none.
    pub reciprocals: Vec<f64>,
}

impl Divisors {
    pub fn new(weights: &Weights, shape: Dims) -> Self {
        let (radius, symmetric) = (weights.radius, weights.symmetric);
        let mut table = Self {
            shape,
            radius,
            symmetric,
            sides: weights.sides(),
            reciprocals: weights.values.clone(),
        };
        for axis in (0..3).filter(|&axis| radius[axis] > 0) {
            table.sum_along(axis);
        }
        for sum in table.reciprocals.iter_mut().filter(|sum| **sum != 0.0) {
            *sum = sum.recip();
        }
        table
    }

    /// The class of a cell along an axis. Its twin is `divisor_class` in `shaders/grid.wgsl`.
    pub fn class(&self, axis: usize, cell: usize) -> usize {
        let (radius, last) = (self.radius[axis], self.shape[axis] - 1);
        if self.symmetric {
            cell.min(last - cell).min(radius)
        } else {
            cell.min(radius) + cell.saturating_sub((last - radius).max(radius))
        }
    }

    /// Replaces the offsets along an axis by classes, each the sum of the offsets that are inside.
    fn sum_along(&mut self, axis: usize) {
        let (radius, length) = (self.radius[axis], self.shape[axis]);
        let span = length.min(2 * radius + 1);
        let classes = if self.symmetric { span.div_ceil(2) } else { span };
        let centre = if self.symmetric { 0 } else { radius };
        let inner: usize = self.sides[axis + 1..].iter().product();
        let slab_length = self.sides[axis] * inner;
        self.sides[axis] = classes;

        let mut sums = vec![0.0; grid::volume(self.sides)];
        for (slab, sums) in
            self.reciprocals.chunks_mut(slab_length).zip(sums.chunks_mut(classes * inner))
        {
            // Running sums from the centre outwards, so that no sum is a difference.
            for index in (centre + 2) * inner..slab.len() {
                slab[index] += slab[index - inner];
            }
            for index in (0..centre.saturating_sub(1) * inner).rev() {
                slab[index] += slab[index + inner];
            }
            for class in 0..classes {
                let (before, after) = (class.min(radius), (span - 1 - class).min(radius));
                for cell in 0..inner {
                    let at = |place: usize| {
                        if place == centre { 0.0 } else { slab[place * inner + cell] }
                    };
                    sums[class * inner + cell] = slab[centre * inner + cell]
                        + at(centre.abs_diff(before))
                        + at(centre + after);
                }
            }
        }
        self.reciprocals = sums;
    }
}
