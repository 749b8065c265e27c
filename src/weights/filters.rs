//! Each filter's weights, summed over classes of offsets.

use crate::base::error::Result;
use crate::base::progress::Meter;
use crate::spec::stencil::{Filter, Stencil3};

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
            let weight = |dy, dx| f64::from(dx * dx * ry * ry <= rx * rx * (ry * ry - dy * dy));
            sum_plane(classes, weight, meter).await
        }
        Filter::Custom(kernel) => {
            let weight = |dy, dx| kernel.0[(ry + dy) as usize][(rx + dx) as usize];
            sum_plane(classes, weight, meter).await
        }
    }
}

/// One axis's factor in the weights of a separable filter, before division.
pub fn factor(stencil: &Stencil3, axis: usize, offset: isize) -> f64 {
    match &stencil.filter {
        // A σ of 0 would make the centre NaN.
        Filter::Gaussian(_) if offset == 0 => 1.0,
        Filter::Gaussian(sigma) => (-0.5 * (offset as f64 / sigma[axis]).powi(2)).exp(),
        Filter::Box => 1.0,
        Filter::Manhattan | Filter::Disc | Filter::Custom(_) => unreachable!("it is not separable"),
    }
}

fn with_room_for(classes: &[Classes; 3]) -> Vec<f64> {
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
    let (mut in_row, mut sums) = (vec![0.0; reach(columns) + 1], with_room_for(classes));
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
    let mut sums = with_room_for(classes);
    for outer in slices.iter().flat_map(|slice| rows.iter().map(move |row| slice * row)) {
        sums.extend(columns.iter().map(|column| outer * column));
        meter.spend(WEIGHT_COST * columns.len() as f64).await?;
    }
    Ok(sums)
}

/// For any weights over the two faster axes.
async fn sum_plane(
    classes: &[Classes; 3],
    weight: impl Fn(i64, i64) -> f64,
    meter: &Meter<'_>,
) -> Result<Vec<f64>> {
    let ([_, rows, columns], mut sums) = (classes, with_room_for(classes));
    let row_cost = WEIGHT_COST * columns.iter().map(Vec::len).sum::<usize>() as f64;
    for row in rows {
        let first = sums.len();
        sums.resize(first + columns.len(), 0.0);
        for &dy in row {
            for (sum, class) in sums[first..].iter_mut().zip(columns) {
                *sum += class.iter().map(|&dx| weight(dy as i64, dx as i64)).sum::<f64>();
            }
            meter.spend(row_cost).await?;
        }
    }
    Ok(sums)
}
