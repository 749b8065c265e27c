//! One tile's work, which needs nothing else and so can be sent to a worker.

use serde::{Deserialize, Serialize};

use super::passes::Passes;
use super::planes;
use crate::array::{Array, Values};
use crate::content::Content;
use crate::error::{Error, Result};
use crate::grid::{Block, Dims};
use crate::plan::planes::Planes;
use crate::plan::precision::Needs;
use crate::plan::{self, Forced, Method, Pass, Plan, Processor, Task};
use crate::stencil::Stencil3;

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
}

pub struct Job {
    pub recipe: Recipe,
    pub input: Content,
    /// The part of the input whose output is wanted.
    pub window: Block,
}

impl Job {
    pub fn run(self) -> Result<Content> {
        let Self { recipe, input, window } = self;
        let (shape, stencil) = (input.dims(), &recipe.stencil);
        let plan = recipe.plan(shape, window)?;
        let uses_fft = plan.passes.iter().any(|pass| pass.algorithm.method() == Method::Fft);
        let double = recipe.needs.double || recipe.needs.double_fft && uses_fft;
        let singles = || Passes::<f32>::new(&plan, stencil, shape, window);
        let doubles = || Passes::<f64>::new(&plan, stencil, shape, window);

        let (mut output, planes) = (input.blank(window.size), recipe.planes);
        match (input, &mut output, planes) {
            (Content::Image(image), Content::Image(output), Some(planes)) if double => {
                planes::filter(&image, output, window, planes, &mut doubles());
            }
            (Content::Image(image), Content::Image(output), Some(planes)) => {
                planes::filter(&image, output, window, planes, &mut singles());
            }
            (Content::Array(Array { values, .. }), Content::Array(output), _) => {
                output.values = match values {
                    Values::F64(values) => doubles().run(values).into(),
                    Values::F32(values) if double => {
                        let wide = doubles().run(values.into_iter().map(f64::from).collect());
                        Values::F32(wide.into_iter().map(|value| value as f32).collect())
                    }
                    Values::F32(values) => singles().run(values).into(),
                };
            }
            _ => {
                unreachable!("an image's recipe has planes, and the output is of the input's kind")
            }
        }
        Ok(output)
    }
}
