//! Runs a plan on one array of floats.

use std::borrow::Cow;

use super::direct::Direct;
use super::fft::Fft;
use super::padded::Padded;
use super::rank::RankFilter;
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::plan::graph::Convolve;
use crate::plan::{Algorithm, Pass, Plan};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::EdgeTable;

enum Kernel<'a, T: Real> {
    Direct(Direct<T>),
    Fft(Box<Fft<T>>),
    Rank(RankFilter<'a>),
}

/// A plan with its weights worked out, ready for any number of planes.
pub struct Passes<'a, T: Real> {
    stencil: &'a Stencil3,
    shape: Dims,
    window: Block,
    passes: Vec<(&'a Pass, Kernel<'a, T>, Option<EdgeTable>)>,
    spare: Vec<T>,
}

impl<'a, T: Real> Passes<'a, T> {
    pub async fn new(plan: &'a Plan, op: &'a Convolve, progress: Progress<'_>) -> Result<Self> {
        let (stencil, shape) = (&op.convolution.stencil, op.input.size);
        let (mut passes, meter) = (Vec::new(), progress.silent_meter());
        for pass in &plan.passes {
            if let Algorithm::Rank(selection, tile) = pass.algorithm {
                let has_levels = op.convolution.precision.has_levels;
                let filter = RankFilter::new(stencil, pass, (selection, tile), has_levels);
                passes.push((pass, Kernel::Rank(filter), None));
                continue;
            }
            let (weights, table) = pass.weights(stencil, shape, &meter).await?;
            let kernel = match pass.algorithm {
                Algorithm::Fft(cuts) => Kernel::Fft(Box::new(Fft::new(weights, cuts))),
                _ => Kernel::Direct(Direct::new(weights, pass.window.size)),
            };
            passes.push((pass, kernel, table));
            progress.check().await?;
        }
        Ok(Self { stencil, shape, window: op.window, passes, spare: Vec::new() })
    }

    /// The window of the output after all steps. `outside` is the stencil's `cval` in this plane.
    pub async fn run(
        &mut self,
        mut values: Cow<'_, [T]>,
        outside: f64,
        progress: Progress<'_>,
    ) -> Result<Vec<T>> {
        let step_cost: f64 = self.passes.iter().map(|(pass, ..)| pass.cost).sum();
        let meter = progress.meter(step_cost * self.stencil.steps as f64);
        for _ in 0..self.stencil.steps {
            let kept = if self.stencil.amount.is_some() { values.len() } else { 0 };
            let before = memory::collect(kept, values[..kept].iter().copied())?;
            for (pass, kernel, table) in &mut self.passes {
                if self.spare.is_empty() {
                    self.spare = bytemuck::zeroed_vec(values.len());
                }
                let (input, output) =
                    (Padded::new(&values, pass.shape, self.stencil.edge), &mut self.spare);
                match kernel {
                    Kernel::Direct(direct) => direct.run(&input, pass, output, &meter).await?,
                    Kernel::Fft(fft) => fft.run(&input, pass, output, &meter).await?,
                    Kernel::Rank(filter) => filter.run(&values, outside, output, &meter).await?,
                }
                if let Some(table) = table {
                    for (z, y) in pass.window.rows() {
                        let changed = match self.stencil.edge {
                            Edge::Renormalize => renormalize(output, [z, y], pass, table),
                            _ => add_outside(output, [z, y], pass, table, outside),
                        };
                        meter.spend(8.0 * changed as f64).await?;
                    }
                }
                let output = Cow::Owned(std::mem::take(&mut self.spare));
                if let Cow::Owned(used) = std::mem::replace(&mut values, output) {
                    self.spare = used;
                }
            }
            if let Some(amount) = self.stencil.amount.map(T::of) {
                for (value, before) in values.to_mut().iter_mut().zip(before) {
                    *value = before + amount * (before - *value);
                }
            }
        }
        if self.window.size == self.shape {
            Ok(values.into_owned())
        } else {
            grid::crop(&values, self.shape, 1, self.window)
        }
    }
}

/// Divides the outputs of one row whose window was cut by a side. Returns how many there were.
fn renormalize<T: Real>(
    values: &mut [T],
    [z, y]: [usize; 2],
    pass: &Pass,
    table: &EdgeTable,
) -> usize {
    let ([_, height, width], [rz, ry, rx]) = (pass.shape, pass.radius);
    let (first, end) = (pass.window.start[2], pass.window.end(2));
    let (row, reciprocals) = (&mut values[(z * height + y) * width..][..width], table.row(z, y));
    let is_uncut = z >= rz && z + rz < pass.shape[0] && y >= ry && y + ry < height;
    let left_end = if is_uncut { rx.clamp(first, end) } else { end };
    let (left, right) = (first..left_end, (width - rx).max(left_end)..end);
    for x in left.clone().chain(right.clone()) {
        row[x] = T::of(row[x].wide() * reciprocals[table.class(2, x)]);
    }
    left.len() + right.len()
}

/// Adds the value outside to the outputs of one row, by its weight in each. Returns how many there were.
fn add_outside<T: Real>(
    values: &mut [T],
    [z, y]: [usize; 2],
    pass: &Pass,
    table: &EdgeTable,
    outside: f64,
) -> usize {
    let (row, weights) = (&mut values[(z * pass.shape[1] + y) * pass.shape[2]..], table.row(z, y));
    for x in pass.window.range(2) {
        row[x] = T::of(row[x].wide() + outside * weights[table.class(2, x)]);
    }
    pass.window.size[2]
}
