//! Synthetic jobs for the shaders of a pass, to check them or to time them.

use std::rc::Rc;

use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Progress;
use crate::gpu::ops::{Format, Raster};
use crate::gpu::program::{Program, TableKey, Tables};
use crate::gpu::runtime::{Buffer, Device, Recording};
use crate::plan::fft::Cut;
use crate::plan::rank::Selection;
use crate::plan::{self, Algorithm, Form, Pass, Plan};
use crate::reference::noise;
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Rank, Stencil3};
use crate::spec::kernel::Kernel;
use crate::weights::factors::spacing;

/// A pass that stands only for its algorithm's shaders.
pub fn pass_of(algorithm: Algorithm) -> Pass {
    let shape = [1; 3];
    Pass {
        axes: [true; 3],
        shape,
        radius: shape,
        window: Block::whole(shape),
        algorithm,
        maps: false,
        cost: 0.0,
    }
}

/// Weights on the axes alone, with a different weight for each axis.
fn star(radius: Dims) -> Kernel {
    let sides = radius.map(|radius| 2 * radius + 1);
    let cells = Block::whole(sides).rows().flat_map(|(z, y)| (0..sides[2]).map(move |x| [z, y, x]));
    let weight = |cell: Dims| match std::array::from_fn(|axis| cell[axis].abs_diff(radius[axis])) {
        [0, 0, 0] | [0, 0, 1] => 3.0,
        [0, 1, 0] => 2.0,
        [1, 0, 0] => 1.0,
        _ => 0.0,
    };
    Kernel::around(radius, cells.map(weight).collect())
}

pub struct SyntheticJob {
    pub stencil: Stencil3,
    pub pass: Pass,
    /// Whether the job's buffers hold packed pixels, and not one plane.
    pub is_packed: bool,
}

impl SyntheticJob {
    /// A job for the same shaders as `pass`, on an array whose rows need no padding. Its weights
    /// have `form`, unless the shader is written for another.
    pub fn new(pass: &Pass, shape: Dims, edge: Edge, form: Form) -> Self {
        let (radius, form) = match pass.algorithm {
            Algorithm::Rank(Selection::Network, _) => (pass.radius, form),
            Algorithm::Rank(..) => ([0, 2, 3], form),
            Algorithm::Direct(unrolling) => (pass.radius, unrolling.form),
            Algorithm::Packed(form) => (pass.radius, form),
            Algorithm::Factored(_) => ([0, 80, 12], Form::Separable),
            Algorithm::General => ([0, 2, 5], form),
            Algorithm::Diffuse(_) => (pass.radius, Form::Symmetric),
            Algorithm::Column => ([0, 12, 0], form),
            Algorithm::Fft(_) | Algorithm::LoopedFft(_) | Algorithm::PackedFft(_) => {
                ([0, 1, 1], form)
            }
        };
        let filter = match form {
            // So tall a window has threads share its taps.
            Form::Separable if matches!(pass.algorithm, Algorithm::Factored(_)) => {
                Filter::Gaussian([0.0, 20.0, 3.0])
            }
            Form::Separable => Filter::Gaussian([3.0; 3]),
            Form::Symmetric if matches!(pass.algorithm, Algorithm::Diffuse(it) if it.is_star) => {
                Filter::Custom(star(radius))
            }
            Form::Symmetric => Filter::Manhattan,
            Form::Any => {
                let weights = noise().take(grid::taps(radius) as usize).map(|w| w + 0.5).collect();
                Filter::Custom(Kernel::around(radius, weights))
            }
        };
        let mut stencil = Stencil3::new(filter, radius, edge);
        if let Algorithm::Rank(selection, _) = pass.algorithm {
            let cells = noise().take(grid::taps(radius) as usize).map(|it| f64::from(it > 0.3));
            stencil.filter = match selection {
                Selection::Extreme => Filter::Rank(Rank::Maximum),
                Selection::Listed => Filter::Ranked(Kernel::around(radius, cells.collect()), 5),
                _ => Filter::Rank(Rank::Median),
            };
        }
        if edge == Edge::Constant {
            // The value is a whole level, so that it also serves a histogram.
            (stencil.cval, stencil.amount) = (0.2, pass.maps.then_some(0.5));
        }
        let algorithm = match pass.algorithm {
            Algorithm::Factored(_) => Algorithm::Factored([1, 2].map(|it| spacing(&stencil, it))),
            Algorithm::Rank(Selection::Sorted, _) => {
                Algorithm::Rank(Selection::Sorted, [1, 11, 20])
            }
            other => other.recut(|axis, Cut { size, .. }| {
                let tiles = shape[axis].div_ceil(size - 2);
                Cut { size, pieces: 1, radius: 1, tiles, valid: shape[axis].div_ceil(tiles) }
            }),
        };
        let window = Block::whole(shape);
        let maps = stencil.adds_to_sums() && !matches!(algorithm, Algorithm::Diffuse(_));
        let mut pass = Pass { axes: [true; 3], shape, radius, window, algorithm, maps, cost: 0.0 };
        pass.cost =
            plan::gpu_work(&pass, form).expect("a synthetic job is no harder than its pass");
        // A factored pass takes packed pixels or planes, so each edge rule tests one of the two.
        let is_packed = match algorithm {
            Algorithm::Factored(_) => edge != Edge::Renormalize,
            _ => algorithm.takes_pixels(),
        };
        Self { stencil, pass, is_packed }
    }

    /// Records the job, from the first buffer to the second.
    pub async fn record(
        &self,
        device: &Device,
        buffers: [&Rc<Buffer>; 2],
        progress: Progress<'_>,
    ) -> Result<Recording> {
        let plan = Plan { passes: vec![self.pass.clone()] };
        let key = TableKey::new(&self.stencil, self.pass.shape, &plan);
        let tables = Rc::new(Tables::new(device, key, &plan, progress).await?);
        let mut recording = Recording::default();
        let program = Program { plan, tables };
        if program.plan.takes_pixels() {
            let format = if self.is_packed { Format::Packed } else { Format::Planes };
            let ends = buffers.map(|buffer| Raster::new(buffer, format, self.pass.shape[2]));
            program.record_pixels(device, &mut recording, ends);
        } else {
            program.record(device, &mut recording, buffers, [self.stencil.cval; 4]);
        }
        Ok(recording)
    }
}
