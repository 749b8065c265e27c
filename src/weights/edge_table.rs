//! The corrections that the rules `renormalize` and `constant` make to a convolution that is padded
//! with zeros.
//!
//! `renormalize` divides by the sum of the weights that fell inside, and `constant` adds the value
//! outside times the sum of the rest. Those sums depend only on how far the cell is from each side,
//! up to the radius, so all cells fall into a few classes per axis and one lookup serves each.

use super::table::Weights;
use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::progress::Meter;

/// The cost of one visit to a number of the table, in the planner's unit.
const VISIT_COST: f64 = 8.0;

pub struct EdgeTable {
    shape: Dims,
    radius: Dims,
    symmetric: bool,
    /// The number of classes along each axis.
    pub sides: Dims,
    /// A value for each combination of classes.
    pub values: Vec<f64>,
}

impl EdgeTable {
    /// 1 over the sum of the weights inside; 0 if there are none.
    pub async fn reciprocals(weights: &Weights, shape: Dims, meter: &Meter<'_>) -> Result<Self> {
        Self::new(weights, shape, &|sum| if sum == 0.0 { 0.0 } else { sum.recip() }, meter).await
    }

    /// The sum of the weights outside, of weights that sum to `total` in all.
    pub async fn outside(
        weights: &Weights,
        shape: Dims,
        total: f64,
        meter: &Meter<'_>,
    ) -> Result<Self> {
        // Where nothing lies outside, the difference is only rounding.
        let rest =
            |sum: f64| if (total - sum).abs() > 1e-13 * total.abs() { total - sum } else { 0.0 };
        Self::new(weights, shape, &rest, meter).await
    }

    async fn new(
        weights: &Weights,
        shape: Dims,
        of_sum_inside: &dyn Fn(f64) -> f64,
        meter: &Meter<'_>,
    ) -> Result<Self> {
        let (radius, symmetric) = (weights.radius, weights.symmetric);
        let mut table = Self {
            shape,
            radius,
            symmetric,
            sides: weights.sides(),
            values: weights.values.clone(),
        };
        for axis in (0..3).filter(|&axis| radius[axis] > 0) {
            table.sum_along(axis, meter).await?;
        }
        for row in table.values.chunks_mut(table.sides[2]) {
            row.iter_mut().for_each(|sum| *sum = of_sum_inside(*sum));
            meter.spend(VISIT_COST * row.len() as f64).await?;
        }
        Ok(table)
    }

    /// The class of a cell along an axis. The rule must match `divisor_class` in
    /// `shaders/shared/grid.wgsl`.
    pub fn class(&self, axis: usize, cell: usize) -> usize {
        let (radius, last) = (self.radius[axis], self.shape[axis] - 1);
        if self.symmetric {
            cell.min(last - cell).min(radius)
        } else {
            cell.min(radius) + cell.saturating_sub((last - radius).max(radius))
        }
    }

    /// The values for a row's classes.
    pub fn row(&self, z: usize, y: usize) -> &[f64] {
        &self.values[(self.class(0, z) * self.sides[1] + self.class(1, y)) * self.sides[2]..]
    }

    /// Replaces the offsets along an axis by classes, each the sum of the offsets that are inside.
    async fn sum_along(&mut self, axis: usize, meter: &Meter<'_>) -> Result<()> {
        let (radius, length) = (self.radius[axis], self.shape[axis]);
        let span = length.min(2 * radius + 1);
        let classes = if self.symmetric { span.div_ceil(2) } else { span };
        let centre = if self.symmetric { 0 } else { radius };
        let inner: usize = self.sides[axis + 1..].iter().product();
        let slab_length = self.sides[axis] * inner;
        self.sides[axis] = classes;

        // For each class, the places of the running sums on its two sides. The centre's place
        // stands for none.
        let ends = |class: usize| {
            [centre.abs_diff(class.min(radius)), centre + (span - 1 - class).min(radius)]
        };
        let ends: Vec<_> = (0..classes).map(ends).collect();
        let mut sums = Vec::with_capacity(grid::volume(self.sides));
        for slab in self.values.chunks_mut(slab_length) {
            if inner == 1 {
                sum_line(slab, centre, &ends, &mut sums);
                meter.spend(VISIT_COST * slab.len() as f64).await?;
            } else {
                sum_lines(slab, inner, centre, &ends, &mut sums, meter).await?;
            }
        }
        self.values = sums;
        Ok(())
    }
}

/// Sums run from the centre outwards, so that none is a difference.
fn sum_line(line: &mut [f64], centre: usize, ends: &[[usize; 2]], sums: &mut Vec<f64>) {
    let middle = std::mem::take(&mut line[centre]);
    let run = |sum: f64, weight: &mut f64| {
        *weight += sum;
        *weight
    };
    line[centre..].iter_mut().fold(0.0, run);
    line[..centre].iter_mut().rev().fold(0.0, run);
    sums.extend(ends.iter().map(|&[before, after]| middle + line[before] + line[after]));
}

/// [`sum_line`] for `count` interleaved lines at once, which is vectorised.
async fn sum_lines(
    lines: &mut [f64],
    count: usize,
    centre: usize,
    ends: &[[usize; 2]],
    sums: &mut Vec<f64>,
    meter: &Meter<'_>,
) -> Result<()> {
    let mut rows: Vec<&mut [f64]> = lines.chunks_mut(count).collect();
    let middle = rows[centre].to_vec();
    rows[centre].fill(0.0);
    let outwards = (centre..rows.len() - 1)
        .map(|row| [row, row + 1])
        .chain((1..=centre).rev().map(|row| [row, row - 1]));
    for pair in outwards {
        let [inner, outer] = rows.get_disjoint_mut(pair).expect("two different rows");
        outer.iter_mut().zip(&**inner).for_each(|(weight, sum)| *weight += sum);
        meter.spend(VISIT_COST * count as f64).await?;
    }
    for &[before, after] in ends {
        sums.extend(
            middle.iter().zip(&*rows[before]).zip(&*rows[after]).map(|((a, b), c)| a + b + c),
        );
        meter.spend(VISIT_COST * count as f64).await?;
    }
    Ok(())
}
