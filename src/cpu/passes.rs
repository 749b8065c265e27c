//! Runs a plan on one array of floats.

use std::borrow::Cow;

use super::direct::Direct;
use super::fft::Fft;
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::plan::{Algorithm, Pass, Plan};
use crate::spec::stencil::{Edge, Stencil3};
use crate::weights::{Divisors, EdgeMap};

/// An array, and what is seen past its sides.
pub struct Padded<'a, T> {
    values: &'a [T],
    edges: [EdgeMap; 3],
}

impl<'a, T: Real> Padded<'a, T> {
    fn new(values: &'a [T], shape: Dims, edge: Edge) -> Self {
        Self { values, edges: shape.map(|length| EdgeMap::new(edge, length)) }
    }

    /// Fills `line` with what is seen from a position onwards along its row. Returns whether
    /// there is such a row; if not, the line is zeros.
    pub fn read(&self, [z, y, x]: [isize; 3], line: &mut [T]) -> bool {
        let [depths, heights, widths] = self.edges;
        let Some((z, y)) = depths.source(z).zip(heights.source(y)) else {
            line.fill(T::zeroed());
            return false;
        };
        let width = widths.length as usize;
        let row = &self.values[(z * heights.length as usize + y) * width..][..width];
        let [first, end] =
            [-x, widths.length - x].map(|at| at.clamp(0, line.len() as isize) as usize);
        if first < end {
            line[first..end].copy_from_slice(&row[(x + first as isize) as usize..][..end - first]);
        }
        for index in (0..first).chain(end..line.len()) {
            line[index] = widths.source(x + index as isize).map_or(T::zeroed(), |x| row[x]);
        }
        true
    }
}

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
    pub fn new(plan: &'a Plan, stencil: &'a Stencil3, shape: Dims, window: Block) -> Self {
        let prepare = |pass: &'a Pass| {
            let (weights, divisors) = pass.weights(stencil, shape);
            let kernel = match pass.algorithm {
                Algorithm::Fft(cuts) => Kernel::Fft(Box::new(Fft::new(weights, cuts))),
                _ => Kernel::Direct(Direct::new(weights, pass.window.size)),
            };
            (pass, kernel, divisors)
        };
        Self {
            stencil,
            shape,
            window,
            passes: plan.passes.iter().map(prepare).collect(),
            spare: Vec::new(),
        }
    }

    /// The window of the output after all steps.
    pub fn run(&mut self, mut values: Cow<[T]>) -> Result<Vec<T>> {
        for _ in 0..self.stencil.steps {
            for (pass, kernel, divisors) in &mut self.passes {
                if self.spare.is_empty() {
                    self.spare = vec![T::zeroed(); values.len()];
                }
                let input = Padded::new(&values, pass.shape, self.stencil.edge);
                match kernel {
                    Kernel::Direct(direct) => direct.run(&input, pass, &mut self.spare),
                    Kernel::Fft(fft) => fft.run(&input, pass, &mut self.spare),
                }
                if let Some(divisors) = divisors {
                    renormalize(&mut self.spare, pass, divisors);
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

/// Divides the outputs whose window was cut by a side.
fn renormalize<T: Real>(values: &mut [T], pass: &Pass, divisors: &Divisors) {
    let ([_, height, width], [rz, ry, rx]) = (pass.shape, pass.radius);
    let (first, end) = (pass.window.start[2], pass.window.end(2));
    for (z, y) in pass.window.rows() {
        let classes =
            (divisors.class(0, z) * divisors.sides[1] + divisors.class(1, y)) * divisors.sides[2];
        let row = &mut values[(z * height + y) * width..][..width];
        let is_uncut = z >= rz && z + rz < pass.shape[0] && y >= ry && y + ry < height;
        let left_end = if is_uncut { rx.clamp(first, end) } else { end };
        for x in (first..left_end).chain((width - rx).max(left_end)..end) {
            row[x] = T::of(row[x].wide() * divisors.reciprocals[classes + divisors.class(2, x)]);
        }
    }
}
