//! One tile's work, which needs nothing else and so can be sent to a worker.

use serde::{Deserialize, Serialize};

use super::passes::Passes;
use super::planes;
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block, Dims};
use crate::base::memory;
use crate::data::array::Values;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::plan::planes::Planes;
use crate::plan::precision::Needs;
use crate::plan::{self, Algorithm, Forced, Method, Pass, Plan, Processor, Task};
use crate::spec::stencil::Stencil3;

/// What is done to every tile.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub stencil: Stencil3,
    /// Set for an image.
    pub planes: Option<Planes>,
    pub needs: Needs,
    pub forced: Forced,
}

impl Recipe {
    pub(super) fn plan(&self, shape: Dims, window: Block) -> Result<Plan> {
        let allowed = |pass: &Pass| {
            self.forced.allows(pass)
                && !(self.needs.no_fft && pass.algorithm.method() == Method::Fft)
        };
        plan::choose(Task { stencil: &self.stencil, shape, window }, Processor::Cpu, &allowed)
            .ok_or_else(|| {
                Error::TooLarge("No CPU algorithm can run this stencil at this size.".into())
            })
    }

    /// The output for `window` of the input.
    pub(super) fn run(&self, input: &Content, window: Block) -> Result<Content> {
        let (shape, stencil) = (input.dims(), &self.stencil);
        let plan = self.plan(shape, window)?;
        let uses_fft = plan.passes.iter().any(|pass| pass.algorithm.method() == Method::Fft);
        let double = self.needs.double || self.needs.double_fft && uses_fft;
        memory::check(
            &[working_blocks(input, &plan, double), plan.weight_blocks(stencil).into()].concat(),
        )?;
        let singles = || Passes::<f32>::new(&plan, stencil, shape, window);
        let doubles = || Passes::<f64>::new(&plan, stencil, shape, window);

        let array = match input {
            Content::Array(array) => array,
            Content::Image(image) => {
                let planes = self.planes.expect("an image's recipe has planes");
                let output = match double {
                    true => planes::filter(image, window, planes, &mut doubles()),
                    false => planes::filter(image, window, planes, &mut singles()),
                };
                return output.map(Content::from);
            }
        };
        Ok(Content::Array(match &array.values {
            Values::F64(values) => array.like(window.size, doubles().run(values.into())?),
            Values::F32(values) if double => {
                let widened = values.iter().map(|&value| f64::from(value)).collect();
                array.like(window.size, doubles().run(widened)?).in_other_precision()?
            }
            Values::F32(values) => array.like(window.size, singles().run(values.into())?),
        }))
    }
}

pub struct Job {
    pub recipe: Recipe,
    pub input: Content,
    /// The part of the input whose output is wanted.
    pub window: Block,
}

impl Job {
    pub fn run(&self) -> Result<Content> {
        self.recipe.run(&self.input, self.window)
    }
}

/// The bytes of each large block that the passes hold, beside the input and the weights.
fn working_blocks(input: &Content, plan: &Plan, double: bool) -> Vec<f64> {
    let (cells, float) = (grid::wide_volume(input.dims()), if double { 8.0 } else { 4.0 });
    // A plane to read and one to write, and alpha before and after.
    let planes = if input.as_image().is_some_and(Image::has_alpha) { 4 } else { 2 };
    let mut blocks = vec![float * cells; planes];
    if input.as_image().is_some() {
        // The output, and one channel's levels.
        blocks.extend([input.bytes().len() as f64, 2.0 * cells]);
    }
    for pass in &plan.passes {
        if let Algorithm::Fft([rows, columns]) = pass.algorithm {
            // A complex tile, and the spectrum.
            blocks.extend([2.0 * float * (rows.size * columns.size) as f64; 2]);
        }
    }
    blocks
}
