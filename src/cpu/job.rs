//! One tile's work, which needs nothing else and so can be sent to a worker.

use serde::{Deserialize, Serialize};

use super::passes::Passes;
use super::planes;
use crate::array::Values;
use crate::content::Content;
use crate::error::{Error, Result};
use crate::grid::{Block, Dims};
use crate::limits;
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
    /// About the most bytes that a job holds for a tile of `content` with this many input cells.
    pub(super) fn job_bytes(&self, content: &Content, cells: f64) -> f64 {
        let float = if self.needs.double_fft { 8 } else { 4 };
        let planes = 2 + 2 * usize::from(content.as_image().is_some_and(|image| image.has_alpha()));
        let cell = 2 * content.channels() * content.sample_type().bytes() + planes * float + 2;
        let weights =
            plan::stored_weights(&self.stencil, content.dims()).min(limits::WEIGHTS as f64);
        cells * cell as f64
            + 24.0 * weights
            + (3 * float) as f64 * cells.min(plan::fft::LARGEST_AREA as f64)
    }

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
            (Content::Array(array), Content::Array(output), _) => {
                let is_single = matches!(array.values, Values::F32(_));
                output.values =
                    match if is_single && double { array.widened() } else { array }.values {
                        Values::F64(values) => doubles().run(values).into(),
                        Values::F32(values) => singles().run(values).into(),
                    };
                if is_single && double {
                    *output = output.narrowed();
                }
            }
            _ => {
                unreachable!("an image's recipe has planes, and the output is of the input's kind")
            }
        }
        Ok(output)
    }
}
