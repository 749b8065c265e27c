//! A tile's work, which needs nothing else and so can be sent to a worker.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::image;
use super::passes::Passes;
use super::pixels::Pixels;
use super::real::Real;
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block, Dims};
use crate::base::memory;
use crate::base::progress::{Meter, Progress};
use crate::data::array::{Array, Values};
use crate::data::content::Content;
use crate::plan::edit::{Context, Convolution};
use crate::plan::graph::{Paint, TileOps};
use crate::plan::{self, Algorithm, Forced, Method, Pass, Plan, Problem, Processor};

/// The approximate cost of unpacking, mixing and packing a pixel, in the planner's unit.
const MIX_COST: f64 = 20.0;
/// The approximate cost of choosing one convolution's plan.
const PLANNING_COST: f64 = 2e5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub context: Context,
    pub tile: TileOps,
    /// A plan for each of the tile's convolutions.
    pub plans: Vec<Plan>,
}

/// The cheapest plan for `window` of an array of this shape.
pub fn plan(convolution: &Convolution, shape: Dims, window: Block, forced: Forced) -> Result<Plan> {
    let Convolution { stencil, precision, .. } = convolution;
    let allowed = |pass: &Pass| {
        (forced.allows(pass) && !(precision.no_fft && pass.algorithm.method() == Method::Fft))
            .then_some(1.0)
    };
    let problem = Problem { stencil, shape, window, access: precision.access() };
    plan::choose(problem, Processor::Cpu, &allowed).ok_or_else(|| {
        Error::TooLarge("No CPU algorithm can run this stencil at this size.".into())
    })
}

impl Job {
    pub async fn new(
        context: Context,
        tile: TileOps,
        forced: Forced,
        meter: &Meter<'_>,
    ) -> Result<Self> {
        let mut plans = Vec::new();
        for (op, _) in tile.convolves() {
            plans.push(plan(&op.convolution, op.input.size, op.window, forced)?);
            meter.spend(PLANNING_COST).await?;
        }
        Ok(Self { context, tile, plans })
    }

    fn convolutions(&self) -> impl Iterator<Item = (&Convolution, &Plan)> {
        self.tile.convolves().map(|(op, _)| &*op.convolution).zip(&self.plans)
    }

    /// The cost, in the planner's unit.
    pub fn cost(&self) -> f64 {
        let convolving = self.convolutions().map(|(convolution, plan)| {
            plan.cost() * (convolution.plane_count() * convolution.stencil.steps) as f64
        });
        let masked = self.tile.mixes.iter().filter(|mix| mix.mask.is_some());
        convolving.chain(masked.map(|mix| MIX_COST * mix.area.cells() as f64)).sum()
    }

    /// The tile's output. `input` holds at least its input box, and starts at `origin`.
    pub async fn run(
        &self,
        input: &Content,
        origin: Dims,
        progress: Progress<'_>,
    ) -> Result<Content> {
        let is_double = self.convolutions().any(|(Convolution { precision, .. }, plan)| {
            let uses_fft = plan.passes.iter().any(|pass| pass.algorithm.method() == Method::Fft);
            precision.double || precision.compensates || precision.double_fft && uses_fft
        });
        memory::check(&self.working_blocks(input, is_double))?;
        let array = match input {
            Content::Array(array) => array,
            Content::Image(image) => {
                let (context, tile, plans) = (self.context, &self.tile, &self.plans);
                let output = match is_double {
                    true => {
                        image::run(
                            &Pixels::<f64>::new(image, origin, context),
                            tile,
                            plans,
                            progress,
                        )
                        .await
                    }
                    false => {
                        image::run(
                            &Pixels::<f32>::new(image, origin, context),
                            tile,
                            plans,
                            progress,
                        )
                        .await
                    }
                };
                return output.map(Content::from);
            }
        };
        let like = |values: Values| Array::like(array, self.tile.output.size, values);
        let (shape, block) =
            (input.dims(), self.tile.input.relative_to(origin, self.context.shape));
        Ok(Content::Array(match &array.values {
            Values::F64(all) => {
                like(self.convolve(grid::part_of(all, shape, block)?, progress).await?.into())
            }
            Values::F32(all) if is_double => {
                let widened =
                    grid::part_of(all, shape, block)?.iter().map(|&x| f64::from(x)).collect();
                like(self.convolve(widened, progress).await?.into()).in_other_precision()?
            }
            Values::F32(all) => {
                like(self.convolve(grid::part_of(all, shape, block)?, progress).await?.into())
            }
        }))
    }

    /// An array's one convolution.
    async fn convolve<T: Real>(
        &self,
        values: Cow<'_, [T]>,
        progress: Progress<'_>,
    ) -> Result<Vec<T>> {
        let (op, _) = self.tile.convolves().next().expect("an array's tile is one convolution");
        let mut passes = Passes::new(&self.plans[0], op, progress).await?;
        passes.run(values, op.convolution.outside[0], progress).await
    }

    /// The bytes of each large block that the job holds at its peak, beside its input.
    fn working_blocks(&self, input: &Content, is_double: bool) -> Vec<f64> {
        let float = if is_double { 8.0 } else { 4.0 };
        let plane = |block: Block| float * grid::wide_volume(block.size);
        let mut plans = self.plans.iter();
        let of_mixes = self.tile.mixes.iter().map(|mix| match &mix.paint {
            Paint::Colour(_) => Vec::new(),
            // A plane to read, and the sums, which are no more than the pixels.
            Paint::Pixelate(op) => vec![plane(op.inputs[0]), 2.0 * plane(mix.area)],
            Paint::Convolve(op) => {
                let plan = plans.next().expect("each convolution has a plan");
                // A plane to read and one to write, and for an FFT a complex tile and the spectrum.
                // Pixels are at most copied, to paint fills on.
                let mut blocks = match plan.takes_pixels() {
                    true if self.tile.fills.is_empty() => Vec::new(),
                    true => vec![(op.input.cells() * input.cell_bytes()) as f64],
                    false => vec![plane(op.input); 2],
                };
                for pass in &plan.passes {
                    if let Algorithm::Fft([rows, columns]) = pass.algorithm {
                        blocks.extend([2.0 * float * (rows.size * columns.size) as f64; 2]);
                    }
                }
                [blocks, plan.weight_blocks(&op.convolution.stencil).into()].concat()
            }
        });
        let total = |blocks: &Vec<f64>| blocks.iter().sum::<f64>();
        let mut blocks = of_mixes.max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or_default();
        if input.as_image().is_some() {
            // The paint, the canvas if anything is masked, and the packed output.
            let layers = match self.tile.mixes[0].mask {
                Some(_) => 2,
                None => usize::from(self.context.tone.grey || !self.plans[0].takes_pixels()),
            };
            blocks.extend(vec![plane(self.tile.output); layers * input.channels()]);
            blocks.push((self.tile.output.cells() * input.cell_bytes()) as f64);
        }
        blocks
    }
}
