//! Each filter's weights, summed over classes of offsets.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::grid;
use crate::base::progress::Meter;
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Line, Stencil3};
use crate::spec::kernel::Kernel;

/// For each stored offset along an axis, the true offsets whose weights it holds.
pub type Classes = Vec<Vec<isize>>;

/// The cost of working out one weight, in the planner's unit.
const WEIGHT_COST: f64 = 8.0;

/// The sum of the weights in each combination of the axes' classes, in row-major order.
pub async fn sum_classes(
    stencil: &Stencil3,
    classes: &[Classes; 3],
    meter: &Meter<'_>,
) -> Result<Vec<f64>> {
    let [_, ry, rx] = stencil.radius.map(|radius| radius as i64);
    match &stencil.filter {
        Filter::Manhattan => {
            let farthest: usize = stencil.radius.iter().sum();
            let weights: Vec<f64> =
                (0..=farthest).map(|d| if d == 0 { 5.0 } else { 1.0 / d as f64 }).collect();
            sum_by_distance(&weights, classes, meter).await
        }
        Filter::Gaussian(_) | Filter::Box => sum_product(stencil, classes, meter).await,
        Filter::Disc => {
            let weight = |[_, dy, dx]: [isize; 3]| {
                let (dy, dx) = (dy as i64, dx as i64);
                f64::from(dx * dx * ry * ry <= rx * rx * (ry * ry - dy * dy))
            };
            sum_any(classes, weight, meter).await
        }
        Filter::Motion(_) | Filter::Custom(_) => {
            let kernel = kernel_of(stencil).expect("these filters are kernels");
            sum_any(classes, |offset| kernel.at(offset), meter).await
        }
        Filter::Rank(_) | Filter::Ranked(..) => unreachable!("a rank filter has no weights"),
    }
}

/// The weights of the filters that have no formula here.
fn kernel_of(stencil: &Stencil3) -> Option<Cow<'_, Kernel>> {
    match &stencil.filter {
        Filter::Motion(line) => Some(Cow::Owned(walk_along(line))),
        Filter::Custom(kernel) | Filter::Ranked(kernel, _) => Some(Cow::Borrowed(kernel)),
        _ => None,
    }
}

/// Goes from the line's middle to one end, pixel by pixel, and mirrors that for the other half.
fn walk_along(line: &Line) -> Kernel {
    let radius = line.radius();
    let mut weights = vec![0.0; grid::taps(radius) as usize];
    let (middle, strides) = (weights.len() / 2, [2 * radius[2] as isize + 1, 1]);
    let (mut crossed, mut walked, mut offset) = ([0_usize; 2], 0.0, 0);
    while walked < line.length / 2.0 && crossed[0] <= radius[1] && crossed[1] <= radius[2] {
        let exits = [0, 1].map(|axis| (crossed[axis] as f64 + 0.5) / line.direction[axis].abs());
        let axis = usize::from(exits[1] < exits[0]);
        let until = exits[axis].min(line.length / 2.0);
        if until - walked > Line::GRAZE {
            weights[middle.wrapping_add_signed(offset)] += until - walked;
            weights[middle.wrapping_add_signed(-offset)] += until - walked;
        }
        walked = until;
        crossed[axis] += 1;
        offset += strides[axis] * line.direction[axis].signum() as isize;
    }
    Kernel::around(radius, weights)
}

/// Single-step stencils of equal weights over the taps that keep a value's sign, and over those
/// that flip it.
pub fn footprints(stencil: &Stencil3) -> [Option<Stencil3>; 2] {
    let edge = if stencil.edge == Edge::Renormalize { Edge::Constant } else { stencil.edge };
    let over = |filter| Some(Stencil3::new(filter, stencil.radius, edge));
    match kernel_of(stencil) {
        Some(kernel) => [1.0, -1.0].map(|sign: f64| {
            let sign = sign * kernel.divisor().signum();
            let weights = kernel.weights.iter().map(|it| f64::from(it * sign > 0.0)).collect();
            let ones = Kernel::around(kernel.radius, weights);
            (ones.sum() > 0.0).then(|| over(Filter::Custom(ones))).flatten()
        }),
        None if stencil.amount.is_some() => {
            [Some(Stencil3::new(Filter::Box, [0; 3], edge)), over(Filter::Box)]
        }
        None if stencil.filter == Filter::Disc => [over(Filter::Disc), None],
        None => [over(Filter::Box), None],
    }
}

/// Approximately the least weight above 0, as a share of the largest.
pub fn faintest_share(stencil: &Stencil3) -> f64 {
    match (&stencil.filter, kernel_of(stencil)) {
        (Filter::Gaussian(_), _) => {
            (0..3).map(|axis| factor(stencil, axis, stencil.radius[axis] as isize)).product()
        }
        (_, Some(kernel)) => {
            let weights = kernel.weights.iter().copied().filter(|&weight| weight > 0.0);
            weights.fold(f64::INFINITY, f64::min) / kernel.magnitude()
        }
        _ => grid::taps(stencil.radius).recip(),
    }
}

/// An axis's factor in the weights of a separable filter, before division.
pub fn factor(stencil: &Stencil3, axis: usize, offset: isize) -> f64 {
    match &stencil.filter {
        // A σ of 0 would make the centre NaN.
        Filter::Gaussian(_) if offset == 0 => 1.0,
        Filter::Gaussian(sigma) => (-0.5 * (offset as f64 / sigma[axis]).powi(2)).exp(),
        Filter::Box => 1.0,
        _ => unreachable!("its weights are not separable"),
    }
}

fn allocate_sums(classes: &[Classes; 3]) -> Vec<f64> {
    Vec::with_capacity(classes.iter().map(Vec::len).product())
}

/// For weights that depend only on the Manhattan distance. Summing one axis leaves another such
/// function of the other axes, so even a cube of 8193³ offsets is never walked.
async fn sum_by_distance(
    by_distance: &[f64],
    classes: &[Classes; 3],
    meter: &Meter<'_>,
) -> Result<Vec<f64>> {
    let [slices, rows, columns] = classes;
    let reach = |axis: &Classes| axis.iter().flatten().map(|d| d.unsigned_abs()).max().unwrap_or(0);
    let sum_class = async |class: &[isize], weights: &[f64], summed: &mut [f64]| {
        summed.fill(0.0);
        for offset in class {
            for (sum, weight) in summed.iter_mut().zip(&weights[offset.unsigned_abs()..]) {
                *sum += weight;
            }
            meter.spend(WEIGHT_COST * summed.len() as f64).await?;
        }
        Result::Ok(())
    };
    let mut in_slice = vec![0.0; reach(rows) + reach(columns) + 1];
    let (mut in_row, mut sums) = (vec![0.0; reach(columns) + 1], allocate_sums(classes));
    for slice in slices {
        sum_class(slice, by_distance, &mut in_slice).await?;
        for row in rows {
            sum_class(row, &in_slice, &mut in_row).await?;
            let at = |offset: &isize| in_row[offset.unsigned_abs()];
            sums.extend(columns.iter().map(|class| match &class[..] {
                [only] => at(only),
                all => all.iter().map(at).sum(),
            }));
        }
    }
    Ok(sums)
}

/// For weights that are a product of one factor per axis.
async fn sum_product(
    stencil: &Stencil3,
    classes: &[Classes; 3],
    meter: &Meter<'_>,
) -> Result<Vec<f64>> {
    let [slices, rows, columns] = [0, 1, 2].map(|axis| {
        let sum = |class: &Vec<isize>| class.iter().map(|&d| factor(stencil, axis, d)).sum();
        classes[axis].iter().map(sum).collect::<Vec<f64>>()
    });
    let mut sums = allocate_sums(classes);
    for outer in slices.iter().flat_map(|slice| rows.iter().map(move |row| slice * row)) {
        sums.extend(columns.iter().map(|column| outer * column));
        meter.spend(WEIGHT_COST * columns.len() as f64).await?;
    }
    Ok(sums)
}

/// For any weights.
async fn sum_any(
    classes: &[Classes; 3],
    weight: impl Fn([isize; 3]) -> f64,
    meter: &Meter<'_>,
) -> Result<Vec<f64>> {
    let ([slices, rows, columns], mut sums) = (classes, allocate_sums(classes));
    let row_cost = WEIGHT_COST * columns.iter().map(Vec::len).sum::<usize>() as f64;
    for (slice, row) in slices.iter().flat_map(|slice| rows.iter().map(move |row| (slice, row))) {
        let first = sums.len();
        sums.resize(first + columns.len(), 0.0);
        for (&dz, &dy) in slice.iter().flat_map(|dz| row.iter().map(move |dy| (dz, dy))) {
            for (sum, class) in sums[first..].iter_mut().zip(columns) {
                *sum += class.iter().map(|&dx| weight([dz, dy, dx])).sum::<f64>();
            }
            meter.spend(row_cost).await?;
        }
    }
    Ok(sums)
}
