//! Runs a plan on one array of floats.

use std::borrow::Cow;

use super::direct::Direct;
use super::fft::Fft;
use super::padded::Padded;
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Progress;
use crate::plan::{Algorithm, Pass, Plan};
use crate::spec::stencil::Stencil3;
use crate::weights::Divisors;

enum Kernel<T: Real> {
    Direct(Direct<T>),
    Fft(Box<Fft<T>>),
}

/// A plan with its weights worked out, ready for any number of planes.
pub struct Passes<'a, T: Real> {
    stencil: &'a Stencil3,
    shape: Dims,
    window: Block,
    passes: Vec<(&'a Pass, Kernel<T>, Option<Divisors>)>,
    spare: Vec<T>,
}

impl<'a, T: Real> Passes<'a, T> {
    pub async fn new(
        plan: &'a Plan,
        stencil: &'a Stencil3,
        shape: Dims,
        window: Block,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (mut passes, meter) = (Vec::new(), progress.silent_meter());
        for pass in &plan.passes {
            let (weights, divisors) = pass.weights(stencil, shape, &meter).await?;
            let kernel = match pass.algorithm {
                Algorithm::Fft(cuts) => Kernel::Fft(Box::new(Fft::new(weights, cuts))),
                _ => Kernel::Direct(Direct::new(weights, pass.window.size)),
            };
            passes.push((pass, kernel, divisors));
            progress.check().await?;
        }
        Ok(Self { stencil, shape, window, passes, spare: Vec::new() })
    }

    /// The window of the output after all steps.
    pub async fn run(
        &mut self,
        mut values: Cow<'_, [T]>,
        progress: Progress<'_>,
    ) -> Result<Vec<T>> {
        let step_cost: f64 = self.passes.iter().map(|(pass, ..)| pass.cost).sum();
        let meter = progress.meter(step_cost * self.stencil.steps as f64);
        for _ in 0..self.stencil.steps {
            for (pass, kernel, divisors) in &mut self.passes {
                if self.spare.is_empty() {
                    self.spare = bytemuck::zeroed_vec(values.len());
                }
                let input = Padded::new(&values, pass.shape, self.stencil.edge);
                match kernel {
                    Kernel::Direct(direct) => {
                        direct.run(&input, pass, &mut self.spare, &meter).await?
                    }
                    Kernel::Fft(fft) => fft.run(&input, pass, &mut self.spare, &meter).await?,
                }
                if let Some(divisors) = divisors {
                    for (z, y) in pass.window.rows() {
                        let divided = renormalize(&mut self.spare, [z, y], pass, divisors);
                        meter.spend(8.0 * divided as f64).await?;
                    }
                }
                let output = Cow::Owned(std::mem::take(&mut self.spare));
                if let Cow::Owned(used) = std::mem::replace(&mut values, output) {
                    self.spare = used;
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
    divisors: &Divisors,
) -> usize {
    let ([_, height, width], [rz, ry, rx]) = (pass.shape, pass.radius);
    let (first, end) = (pass.window.start[2], pass.window.end(2));
    let classes =
        (divisors.class(0, z) * divisors.sides[1] + divisors.class(1, y)) * divisors.sides[2];
    let row = &mut values[(z * height + y) * width..][..width];
    let is_uncut = z >= rz && z + rz < pass.shape[0] && y >= ry && y + ry < height;
    let left_end = if is_uncut { rx.clamp(first, end) } else { end };
    let (left, right) = (first..left_end, (width - rx).max(left_end)..end);
    for x in left.clone().chain(right.clone()) {
        row[x] = T::of(row[x].wide() * divisors.reciprocals[classes + divisors.class(2, x)]);
    }
    left.len() + right.len()
}
