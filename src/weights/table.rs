//! The table of a stencil's folded weights.

use super::filters::sum_classes;
use super::fold::{self, folded_radius};
use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::progress::Meter;
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;

#[derive(Debug, Clone, PartialEq)]
pub struct Weights {
    pub radius: Dims,
    /// If set, only offsets from 0 up are stored.
    pub symmetric: bool,
    /// Row-major, with [`Weights::sides`] along the axes.
    pub values: Vec<f64>,
}

impl Weights {
    /// The weights for an array of `shape`. A separable stencil may leave `axes` to other passes.
    pub async fn new(
        stencil: &Stencil3,
        shape: Dims,
        axes: [bool; 3],
        meter: &Meter<'_>,
    ) -> Result<Self> {
        let symmetric = stencil.is_symmetric();
        let reach: Dims =
            std::array::from_fn(|axis| if axes[axis] { stencil.radius[axis] } else { 0 });
        let classes = std::array::from_fn(|axis| {
            fold::classes(stencil.edge, reach[axis], shape[axis], symmetric)
        });
        let radius =
            std::array::from_fn(|axis| folded_radius(stencil.edge, reach[axis], shape[axis]));
        let values = sum_classes(stencil, &classes, meter).await?;
        let mut weights = Self { radius, symmetric, values };

        let total = match (stencil.edge, stencil.kernel()) {
            (Edge::Renormalize, _) => weights.sum(),
            (_, Some(kernel)) => kernel.divisor(),
            (Edge::Constant, _) => {
                let whole = reach.map(|reach| vec![(-(reach as isize)..=reach as isize).collect()]);
                sum_classes(stencil, &whole, meter).await?[0]
            }
            _ => weights.sum(),
        };
        if total != 0.0 {
            let scale = total.recip();
            weights.values.iter_mut().for_each(|weight| *weight *= scale);
        }
        meter.spend(4.0 * weights.values.len() as f64).await?;
        Ok(weights)
    }

    pub fn sides(&self) -> Dims {
        Self::sides_for(self.radius, self.symmetric)
    }

    pub fn sides_for(radius: Dims, symmetric: bool) -> Dims {
        radius.map(|radius| if symmetric { radius + 1 } else { 2 * radius + 1 })
    }

    /// How many weights are stored for this radius.
    pub fn count_for(radius: Dims, symmetric: bool) -> f64 {
        grid::wide_volume(Self::sides_for(radius, symmetric))
    }

    /// Where an offset's weight is stored, if it is inside the radius.
    pub fn index(&self, offset: [isize; 3]) -> Option<usize> {
        let sides = self.sides();
        (0..3).try_fold(0, |index, axis| {
            let (offset, radius) = (offset[axis], self.radius[axis]);
            let place = if self.symmetric { offset.abs() } else { offset + radius as isize };
            (offset.unsigned_abs() <= radius).then(|| index * sides[axis] + place as usize)
        })
    }

    /// The weights of one row by their offset along it; 0 outside the radius.
    pub fn line(&self, dz: isize, dy: isize) -> impl Fn(isize) -> f64 {
        let (radius, symmetric) = (self.radius[2] as isize, self.symmetric);
        let first = self.index([dz, dy, if symmetric { 0 } else { -radius }]);
        let row = first.map_or(&[][..], |first| &self.values[first..][..self.sides()[2]]);
        move |dx| {
            row.get(if symmetric { dx.abs() } else { dx + radius } as usize).copied().unwrap_or(0.0)
        }
    }

    /// How many offsets share each stored weight.
    fn multiplicities(&self) -> impl Iterator<Item = f64> + use<> {
        let (sides, mirrored) = (self.sides(), self.symmetric);
        let copies = move |place: usize| if mirrored && place > 0 { 2.0 } else { 1.0 };
        grid::Block::whole(sides)
            .rows()
            .flat_map(move |(z, y)| (0..sides[2]).map(move |x| copies(z) * copies(y) * copies(x)))
    }

    pub fn sum(&self) -> f64 {
        let sum_line = |line: &[f64]| match line.iter().sum::<f64>() {
            sum if self.symmetric => 2.0 * sum - line[0],
            sum => sum,
        };
        let [_, height, width] = self.sides();
        let rows: Vec<f64> = self.values.chunks(width).map(sum_line).collect();
        sum_line(&rows.chunks(height).map(sum_line).collect::<Vec<_>>())
    }

    /// Rounds each weight to f32, and hands its rounding error on to the next. The sum then stays
    /// as it was, where plain rounding would scale the data a little on every step.
    pub fn round_to_f32(&mut self) {
        let mut owed = 0.0;
        for (copies, weight) in self.multiplicities().zip(&mut self.values) {
            let share = owed / copies;
            let nudge = if share.abs() < weight.abs() * 1e-5 { share } else { 0.0 };
            let rounded = f64::from((*weight + nudge) as f32);
            owed += (*weight - rounded) * copies;
            *weight = rounded;
        }
    }
}
