//! The weights, straight from their definitions.

use std::borrow::Cow;

use crate::base::error::{Error, Result};
use crate::base::grid::{self, Dims};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Line, Stencil3};
use crate::spec::kernel::Kernel;

/// Up to this many weights are kept in a table; a larger window works each out when it is needed.
const MOST_TABLED: f64 = 2e7;
/// A single output of a window with more weights would take seconds.
const MOST_WEIGHTS: f64 = 3e8;

/// The weight at an offset from the centre, before division.
pub fn weight(stencil: &Stencil3, offset: [isize; 3]) -> f64 {
    let [_, dy, dx] = offset;
    let [_, ry, rx] = stencil.radius.map(|radius| radius as i64);
    match &stencil.filter {
        Filter::Manhattan => match offset.iter().map(|d| d.abs()).sum::<isize>() {
            0 => 5.0,
            distance => 1.0 / distance as f64,
        },
        Filter::Gaussian(sigma) => {
            let squares = offset.iter().zip(sigma).filter(|&(&d, _)| d != 0);
            let exponent: f64 = squares.map(|(&d, sigma)| (d as f64 / sigma).powi(2)).sum();
            // A weight that underflows is still inside the window.
            (-exponent / 2.0).exp().max(f64::MIN_POSITIVE)
        }
        Filter::Box | Filter::Rank(_) => 1.0,
        Filter::Disc => {
            f64::from((dx as i64 * ry).pow(2) + (dy as i64 * rx).pow(2) <= (rx * ry).pow(2))
        }
        Filter::Motion(line) => length_in_pixel(line, [dy, dx]),
        Filter::Custom(Kernel { derivative: Some(it), .. }) => {
            (0..3).map(|axis| bell(it.sigma[axis], it.order[axis], offset[axis])).product()
        }
        Filter::Custom(kernel) | Filter::Ranked(kernel, _) => kernel.at(offset),
    }
}

/// The derivative of `exp(-d² / 2σ²)` at minus the offset, by the explicit sum for its polynomial.
fn bell(sigma: f64, order: usize, offset: isize) -> f64 {
    if sigma == 0.0 {
        return 1.0;
    }
    let (t, factorial) =
        (offset as f64 / sigma, |n: usize| (1..=n).map(|it| it as f64).product::<f64>());
    let term = |m: usize| {
        let power = order - 2 * m;
        (-0.5_f64).powi(m as i32) * t.powi(power as i32) / (factorial(m) * factorial(power))
    };
    let polynomial = factorial(order) * (0..=order / 2).map(term).sum::<f64>();
    polynomial * (-t * t / 2.0).exp() / sigma.powi(order as i32)
}

/// The part of a line that is both between a pixel's top and bottom and between its sides.
fn length_in_pixel(line: &Line, pixel: [isize; 2]) -> f64 {
    let (mut enters, mut leaves) = (-line.length / 2.0, line.length / 2.0);
    for (centre, step) in pixel.into_iter().zip(line.direction) {
        // Along an axis that the line does not move on, these are infinite.
        let [one, other] = [-0.5, 0.5].map(|side| (centre as f64 + side) / step);
        (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
    }
    if leaves - enters > Line::GRAZE { leaves - enters } else { 0.0 }
}

/// A stencil's weights over the offsets that can matter for one shape.
pub struct Window<'a> {
    stencil: &'a Stencil3,
    reach: [isize; 3],
    table: Option<Vec<f64>>,
    /// The sum of the weights. The sum is not worked out under `renormalize`.
    pub sum: f64,
    /// The sum of the weights, or 1 if the weights are not divided. A derivative has that of its Gaussian.
    pub divisor: f64,
}

impl<'a> Window<'a> {
    pub async fn new(stencil: &'a Stencil3, shape: Dims, progress: Progress<'_>) -> Result<Self> {
        let reach: Dims = std::array::from_fn(|axis| match stencil.edge_on(axis) {
            Edge::Renormalize => stencil.radius[axis].min(shape[axis] - 1),
            _ => stencil.radius[axis],
        });
        let count = grid::taps(reach);
        if count > MOST_WEIGHTS {
            return Err(Error::TooLarge(format!(
                "The window holds {count:.1e} weights; the serial reference's limit is {MOST_WEIGHTS:e}."
            )));
        }
        let reach = reach.map(|reach| reach as isize);
        let [rz, ry, rx] = reach;
        let (is_tabled, meter) = (count <= MOST_TABLED, progress.silent_meter());
        let is_summed = stencil.edge != Edge::Renormalize;
        let is_divided = is_summed && stencil.kernel().is_none_or(|kernel| kernel.is_divided());
        let mut table =
            memory::collect(if is_tabled { count as usize } else { 0 }, [].into_iter())?;
        let mut sum = 0.0;
        let rows = (-rz..=rz).flat_map(|dz| (-ry..=ry).map(move |dy| (dz, dy)));
        for (dz, dy) in rows.take_while(|_| is_tabled || is_summed) {
            let row: Vec<f64> = (-rx..=rx).map(|dx| weight(stencil, [dz, dy, dx])).collect();
            sum += row.iter().sum::<f64>();
            if is_tabled {
                table.extend_from_slice(&row);
            }
            meter.spend(40.0 * row.len() as f64).await?;
        }
        let divisor = match stencil.kernel().and_then(|kernel| kernel.derivative.as_ref()) {
            Some(it) => (0..3)
                .map(|axis| {
                    (-reach[axis]..=reach[axis]).map(|d| bell(it.sigma[axis], 0, d)).sum::<f64>()
                })
                .product(),
            None if is_divided => sum,
            None => 1.0,
        };
        let table = is_tabled.then_some(table);
        Ok(Self { stencil, reach, table, sum, divisor })
    }

    /// `count` weights along the fastest axis, from an offset on.
    pub fn row(&self, dz: isize, dy: isize, dx: isize, count: usize) -> Cow<'_, [f64]> {
        let [rz, ry, rx] = self.reach;
        match &self.table {
            Some(table) => {
                let start = ((dz + rz) * (2 * ry + 1) + dy + ry) * (2 * rx + 1) + dx + rx;
                Cow::Borrowed(&table[start as usize..][..count])
            }
            None => (dx..).take(count).map(|dx| weight(self.stencil, [dz, dy, dx])).collect(),
        }
    }
}
