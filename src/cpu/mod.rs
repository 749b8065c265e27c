//! The CPU backend: it cuts the work into jobs, and runs them here or on a pool of workers.

mod direct;
mod fft;
mod job;
mod passes;
pub mod planes;
mod real;
#[cfg(not(target_arch = "wasm32"))]
mod threads;
mod tiles;
mod transform;
pub mod view;

use std::rc::Rc;

use futures_util::future::LocalBoxFuture;

use crate::base::error::Result;
use crate::base::grid::{Block, Lattice};
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
pub use job::{Job, Recipe};

/// The cost of the steps of an array that run between two reports: a few tenths of a second.
const BATCH_COST: f64 = 4e8;

/// Threads or web workers that run jobs.
pub trait Pool {
    /// How many jobs can run at once.
    fn lanes(&self) -> usize;

    /// The cost, in the planner's unit, of getting a byte to a worker and its result back. The
    /// workers cannot share it.
    fn cost_per_byte(&self) -> f64;

    /// The job's output, or `None` if the worker failed and the job must run elsewhere.
    fn run(&self, job: Job) -> LocalBoxFuture<'static, Result<Option<Content>>>;
}

#[derive(Clone, Default)]
pub struct Cpu {
    pub pool: Option<Rc<dyn Pool>>,
}

pub struct Outcome {
    pub content: Content,
    pub algorithm: String,
    pub seams: Lattice,
    pub lost_worker: bool,
}

impl Cpu {
    /// All cores natively. Wasm has no threads of its own, so there it is the calling one.
    pub fn local() -> Self {
        #[cfg(not(target_arch = "wasm32"))]
        return Self { pool: Some(Rc::new(threads::Threads)) };
        #[cfg(target_arch = "wasm32")]
        Self::default()
    }

    pub async fn filter(
        &self,
        content: &Content,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<Outcome> {
        let (shape, steps) = (content.dims(), recipe.stencil.steps);
        let batch =
            (BATCH_COST / recipe.plan(shape, Block::whole(shape))?.cost()).max(1.0) as usize;
        // An image cannot be cut off between steps, since its levels would be rounded there.
        let Some(array) = content.as_array().filter(|_| batch < steps) else {
            return self.filter_tiles(content, recipe, progress).await;
        };
        // Batches keep the halos thin, and are a chance to report and to cancel.
        let is_widened = recipe.needs.double_fft && content.sample_type() == SampleType::Float32;
        let widened =
            is_widened.then(|| array.in_other_precision().map(Content::from)).transpose()?;
        let run = async |input: &Content, number: usize| {
            let mut recipe = recipe.clone();
            recipe.stencil.steps = batch.min(steps - number * batch);
            self.filter_tiles(input, &recipe, progress.part(number, steps.div_ceil(batch))).await
        };
        let mut outcome = run(widened.as_ref().unwrap_or(content), 0).await?;
        drop(widened);
        for number in 1..steps.div_ceil(batch) {
            let next = run(&outcome.content, number).await?;
            outcome = Outcome { lost_worker: outcome.lost_worker || next.lost_worker, ..next };
        }
        if let Some(wide) = outcome.content.as_array().filter(|_| is_widened) {
            outcome.content = wide.in_other_precision()?.into();
        }
        Ok(outcome)
    }
}
