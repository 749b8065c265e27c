//! A stencil's weights as the fast paths use them: divided by their sum, and folded to the array.
//!
//! A window wider than the array meets the same cells again and again, or nothing at all. Adding
//! up the weights of offsets that always meet the same cell leaves a radius of at most the array's
//! length, so no backend needs more than one reflection or wrap, and the cost stops growing.

mod divisors;
mod fold;

pub use divisors::Divisors;
pub use fold::{EdgeMap, folded_radius};

use crate::base::grid::{self, Dims};
use crate::spec::stencil::{Edge, Filter, Stencil3};

/// For each stored offset along an axis, the true offsets whose weights it holds.
type Classes = Vec<Vec<isize>>;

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
    pub fn new(stencil: &Stencil3, shape: Dims, axes: [bool; 3]) -> Self {
        let symmetric = stencil.is_symmetric();
        let reach: Dims =
            std::array::from_fn(|axis| if axes[axis] { stencil.radius[axis] } else { 0 });
        let classes = std::array::from_fn(|axis| {
            fold::classes(stencil.edge, reach[axis], shape[axis], symmetric)
        });
        let radius =
            std::array::from_fn(|axis| folded_radius(stencil.edge, reach[axis], shape[axis]));
        let mut weights = Self { radius, symmetric, values: sum_classes(stencil, &classes) };

        let total = match (stencil.edge, stencil.kernel()) {
            (Edge::Renormalize, _) => weights.sum(),
            (_, Some(kernel)) => kernel.sum().unwrap_or(1.0),
            (Edge::Constant, _) => {
                let whole = reach.map(|reach| vec![(-(reach as isize)..=reach as isize).collect()]);
                sum_classes(stencil, &whole)[0]
            }
            _ => weights.sum(),
        };
        if total != 0.0 {
            let scale = total.recip();
            weights.values.iter_mut().for_each(|weight| *weight *= scale);
        }
        weights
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

    fn sum(&self) -> f64 {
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

/// The sum of the weights in each combination of the axes' classes, in row-major order.
fn sum_classes(stencil: &Stencil3, classes: &[Classes; 3]) -> Vec<f64> {
    let [_, ry, rx] = stencil.radius.map(|radius| radius as i64);
    match &stencil.filter {
        Filter::Manhattan => {
            let farthest: usize = stencil.radius.iter().sum();
            let by_distance: Vec<f64> =
                (0..=farthest).map(|d| if d == 0 { 5.0 } else { 1.0 / d as f64 }).collect();
            let mut sums = Vec::with_capacity(classes.iter().map(Vec::len).product());
            sum_by_distance(&by_distance, classes, &mut sums);
            sums
        }
        Filter::Gaussian(sigma) => sum_product(classes, |axis, d| match d {
            0 => 1.0,
            _ => (-0.5 * (d as f64 / sigma[axis]).powi(2)).exp(),
        }),
        Filter::Box => sum_product(classes, |_, _| 1.0),
        Filter::Disc => sum_plane(classes, |dy, dx| {
            f64::from(dx * dx * ry * ry <= rx * rx * (ry * ry - dy * dy))
        }),
        Filter::Custom(kernel) => {
            sum_plane(classes, |dy, dx| kernel.0[(ry + dy) as usize][(rx + dx) as usize])
        }
    }
}

/// For weights that depend only on the Manhattan distance. Summing one axis leaves another such
/// function of the other axes, so even a cube of 8193³ offsets is never walked.
fn sum_by_distance(by_distance: &[f64], classes: &[Classes], sums: &mut Vec<f64>) {
    let (first, rest) = (&classes[0], &classes[1..]);
    if rest.is_empty() {
        let at = |offset: &isize| by_distance[offset.unsigned_abs()];
        return sums.extend(first.iter().map(|class| match &class[..] {
            [only] => at(only),
            all => all.iter().map(at).sum(),
        }));
    }
    let reach = |axis: &Classes| axis.iter().flatten().map(|d| d.unsigned_abs()).max().unwrap_or(0);
    let mut summed = vec![0.0; rest.iter().map(reach).sum::<usize>() + 1];
    for class in first {
        summed.fill(0.0);
        for offset in class {
            for (sum, weight) in summed.iter_mut().zip(&by_distance[offset.unsigned_abs()..]) {
                *sum += weight;
            }
        }
        sum_by_distance(&summed, rest, sums);
    }
}

/// For weights that are a product of one factor per axis.
fn sum_product(classes: &[Classes; 3], factor: impl Fn(usize, isize) -> f64) -> Vec<f64> {
    (0..3).fold(vec![1.0], |outer, axis| {
        let sum = |class: &Vec<isize>| class.iter().map(|&d| factor(axis, d)).sum();
        let inner: Vec<f64> = classes[axis].iter().map(sum).collect();
        outer.iter().flat_map(|a| inner.iter().map(move |b| a * b)).collect()
    })
}

/// For any weights over the two faster axes.
fn sum_plane([_, rows, columns]: &[Classes; 3], weight: impl Fn(i64, i64) -> f64) -> Vec<f64> {
    let sum = |ys: &[isize], xs: &[isize]| -> f64 {
        ys.iter().map(|&dy| xs.iter().map(|&dx| weight(dy as i64, dx as i64)).sum::<f64>()).sum()
    };
    rows.iter().flat_map(|ys| columns.iter().map(|xs| sum(ys, xs))).collect()
}
