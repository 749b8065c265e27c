//! The CPU backend: it cuts the work into jobs, and runs them here or on a pool of workers.

mod direct;
mod fft;
mod job;
mod passes;
pub mod planes;
mod real;
#[cfg(not(target_arch = "wasm32"))]
mod threads;
mod transform;
pub mod view;

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::future::{LocalBoxFuture, try_join_all};

use crate::content::{Content, SampleType};
use crate::error::Result;
use crate::grid::{self, Block, Lattice};
use crate::limits;
use crate::plan::tiles::Tiling;
use crate::progress::Progress;
pub use job::{Job, Recipe};

/// Cells in a tile, unless the halo calls for more. It bounds a worker's memory, and the time
/// between two chances to cancel.
const TILE_CELLS: usize = 1 << 22;
/// The cost, in the planner's unit, below which a job is not worth a trip to a worker.
const WORKER_COST: f64 = 8e6;

/// The cost of copying a byte to a worker and its result back, which the workers cannot share.
const TRIP_COST_PER_BYTE: f64 = 4.0;
/// The cost of the steps of an array that run between two reports: a few tenths of a second.
const BATCH_COST: f64 = 4e8;

/// Threads or web workers that run jobs.
pub trait Pool {
    /// How many jobs can run at once.
    fn lanes(&self) -> usize;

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
        limits::check_memory(content.bytes().len() as f64 * if is_widened { 5.0 } else { 3.0 })?;
        let widened = is_widened.then(|| Content::from(array.widened()));
        let mut outcome = Outcome {
            content: widened.unwrap_or_else(|| content.clone()),
            algorithm: String::new(),
            seams: Lattice::default(),
            lost_worker: false,
        };
        for first in (0..steps).step_by(batch) {
            let mut recipe = recipe.clone();
            recipe.stencil.steps = batch.min(steps - first);
            let next = self
                .filter_tiles(
                    &outcome.content,
                    &recipe,
                    progress.part(first / batch, steps.div_ceil(batch)),
                )
                .await?;
            outcome = Outcome { lost_worker: outcome.lost_worker || next.lost_worker, ..next };
        }
        if let Some(wide) = outcome.content.as_array().filter(|_| is_widened) {
            outcome.content = wide.narrowed().into();
        }
        Ok(outcome)
    }

    async fn filter_tiles(
        &self,
        content: &Content,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<Outcome> {
        let shape = content.dims();
        let planes = recipe.planes.map_or(1, |planes| planes.count());
        let cost = recipe.plan(shape, Block::whole(shape))?.cost()
            * (planes * recipe.stencil.steps) as f64;
        let trip = WORKER_COST.max(TRIP_COST_PER_BYTE * content.bytes().len() as f64);
        let saving = |pool: &dyn Pool| cost * (1.0 - 1.0 / pool.lanes().max(2) as f64);
        let pool = self.pool.as_deref().filter(|&pool| saving(pool) > trip);
        let lanes = pool.map_or(1, |pool| pool.lanes().min((cost / WORKER_COST) as usize));

        let tiling = Tiling::new(&recipe.stencil, shape);
        let budget = recipe.forced.tile_cells.unwrap_or(TILE_CELLS);
        let tiles =
            tiling.fit_or_grow(budget, usize::MAX, lanes).unwrap_or_else(|| tiling.split([1; 3]));
        let largest =
            tiles.iter().map(|tile| grid::wide_volume(tile.input.size)).fold(0.0, f64::max);
        limits::check_memory(
            2.0 * content.bytes().len() as f64 + recipe.job_bytes(content, largest),
        )?;
        let (mut algorithm, mut seams) = (String::new(), Lattice::default());
        for tile in &tiles {
            let plan = recipe.plan(tile.input.size, tile.window)?;
            plan.add_seams(tile, &mut seams);
            algorithm = plan.describe();
        }

        let state = RefCell::new((content.blank(shape), tiles.iter(), 0, false));
        let lane = || async {
            loop {
                let Some(tile) = state.borrow_mut().1.next() else { return Ok(()) };
                let job = || Job {
                    recipe: recipe.clone(),
                    window: tile.window,
                    input: content.crop(tile.input),
                };
                let remote = match pool {
                    Some(pool) => pool.run(job()).await?,
                    None => None,
                };
                let failed = pool.is_some() && remote.is_none();
                let part = remote.map_or_else(|| job().run(), Ok)?;
                let done = {
                    let (output, _, done, lost_worker) = &mut *state.borrow_mut();
                    output.paste(tile.output, &part);
                    *done += grid::volume(tile.output.size);
                    *lost_worker |= failed;
                    *done as f64 / grid::volume(shape) as f64
                };
                progress.report(done).await?;
            }
        };
        try_join_all((0..lanes).map(|_| lane())).await?;
        let (content, _, _, lost_worker) = state.into_inner();
        Ok(Outcome { content, algorithm, seams, lost_worker })
    }
}
