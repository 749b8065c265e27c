//! Cuts an edit into jobs, and shares them out among a pool's workers where that pays.

use std::rc::Rc;

use web_time::Instant;

use super::job::{self, Job};
use super::pool::{Batch, Pool};
#[cfg(not(target_arch = "wasm32"))]
use super::threads::Threads;
use crate::base::IS_WASM;
use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::base::timings::since;
use crate::base::warning::WarningCode;
use crate::data::content::{Content, SampleType};
use crate::plan::edit::Convolution;
use crate::plan::executor::{Assembly, Executor, Run, Task};
use crate::plan::graph::{Graph, TileBudget};
use crate::plan::{Edit, Forced};
use crate::spec::filter::Stencil3;

/// Cells in a tile, unless the halo calls for more. This size bounds a worker's memory.
const TILE_CELLS: usize = 1 << 22;
/// The cost, in the planner's unit, below which a job is not worth a round trip to a worker.
const WORKER_COST: f64 = 8e6;
/// The cost of the steps of an array that run on one set of tiles: a few tenths of a second.
const BATCH_COST: f64 = 4e8;

#[derive(Clone, Default)]
pub struct Cpu {
    pub pool: Option<Rc<dyn Pool>>,
    pub forced: Forced,
}

impl Executor<Content> for Cpu {
    async fn run(
        &self,
        task: Task<'_>,
        source: &Content,
        target: &mut Option<Content>,
    ) -> Result<Run> {
        let started = Instant::now();
        // An image cannot be cut off between steps, since its levels would be rounded there.
        let mut run = match (source, task.edit.convolutions().next()) {
            (Content::Array(_), Some(convolution)) if convolution.stencil.steps > 1 => {
                self.run_in_batches(task, convolution, source, target).await?
            }
            _ => self.run_tiles(task, source, target).await?,
        };
        run.timings.kernel = since(started);
        Ok(run)
    }
}

impl Cpu {
    /// Uses all cores, or at most this many. Wasm has no threads of its own, and uses the calling one.
    pub fn with_threads(most: usize) -> Self {
        #[cfg(not(target_arch = "wasm32"))]
        if most > 1 {
            let threads = Threads(most.min(crate::base::parallel::cores()));
            return Self { pool: Some(Rc::new(threads)), ..Self::default() };
        }
        _ = most;
        Self::default()
    }

    /// How many jobs can run at once.
    pub fn concurrency(&self) -> usize {
        self.pool.as_ref().map_or(1, |pool| pool.concurrency())
    }

    /// Runs an array's steps a few at a time, which keeps the tiles' halos thin.
    async fn run_in_batches(
        &self,
        task: Task<'_>,
        convolution: &Convolution,
        source: &Content,
        target: &mut Option<Content>,
    ) -> Result<Run> {
        let (shape, steps) = (source.dims(), convolution.stencil.steps);
        let step_cost = job::plan(convolution, shape, Block::whole(shape), self.forced)?.cost();
        let batch = (BATCH_COST / step_cost).max(1.0) as usize;
        let widens = batch < steps
            && convolution.precision.double_fft
            && source.sample_type() == SampleType::Float32;
        let convert = |content: &Content| {
            let array = content.as_array().filter(|_| widens);
            array.map(|array| array.in_other_precision().map(Content::from)).transpose()
        };
        let (mut latest, mut all) = (convert(source)?, Run::default());
        for (number, first) in (0..steps).step_by(batch).enumerate() {
            let part = Stencil3 { steps: batch.min(steps - first), ..convolution.stencil.clone() };
            let edit = &task.edit.instead(part, convolution.precision);
            let progress = task.progress.part(number, steps.div_ceil(batch));
            let (input, mut output) = (latest.as_ref().unwrap_or(source), None);
            let run = self.run_tiles(Task { edit, progress, ..task }, input, &mut output).await?;
            let warnings = if run.warnings.is_empty() { all.warnings } else { run.warnings };
            (latest, all) = (output, Run { warnings, ..run });
        }
        *target = latest.as_ref().map(convert).transpose()?.flatten().or(latest);
        Ok(all)
    }

    async fn run_tiles(
        &self,
        task: Task<'_>,
        source: &Content,
        target: &mut Option<Content>,
    ) -> Result<Run> {
        let (jobs, pool, concurrency) = self.distribute(task, source).await?;
        let mut run = Run::default();
        for job in &jobs {
            for ((_, area), plan) in job.tile.convolves().zip(&job.plans) {
                run.note(plan, area);
            }
        }
        let (mut left, progress) = (Vec::from_iter(0..jobs.len()), task.progress);
        let mut assembly = Assembly::new(task, pool.is_none() && jobs.len() == 1, source, target)?;
        if let Some(pool) = pool {
            let batch = Batch { jobs: &jobs, concurrency, source, progress };
            left = pool.run(batch, assembly.whole()).await?;
            let warning = "A worker failed, so its share was done on the engine's own thread.";
            run.warnings.extend((!left.is_empty()).then(|| WarningCode::Recovered.with(warning)));
        }
        for (number, job) in (jobs.len() - left.len()..).zip(left.iter().map(|&it| &jobs[it])) {
            let progress = progress.part(number, jobs.len());
            assembly.put(job.tile.output, job.run(source, [0; 3], progress).await?);
            progress.report(1.0).await?;
        }
        Ok(run)
    }

    /// Whether the edit goes from pixels to pixels with no planes, and so needs no tiles to save memory.
    fn streams(&self, edit: &Edit) -> bool {
        let shape = edit.context.shape;
        let plan = |only| job::plan(only, shape, Block::whole(shape), self.forced).ok();
        edit.only_plain().and_then(plan).is_some_and(|plan| plan.takes_pixels())
    }

    /// The jobs, the pool if it would save more than the round trips cost, and how many to run at
    /// once.
    async fn distribute(
        &self,
        task: Task<'_>,
        source: &Content,
    ) -> Result<(Vec<Job>, Option<&dyn Pool>, usize)> {
        let jobs_for = async |concurrency: usize| {
            let usual = if concurrency == 1 && self.streams(task.edit) {
                usize::MAX
            } else {
                tile_cells(task, concurrency)
            };
            let floats = [self.forced.tile_cells.unwrap_or(usual), usize::MAX];
            let budget =
                TileBudget { floats, planes_share_buffer: false, ordinary_halo: 0, concurrency };
            let Graph { context, tiles } =
                Graph::new(task.edit, &task.changes.areas, budget, task.progress).await?;
            let (mut jobs, meter) = (Vec::new(), task.progress.silent_meter());
            for tile in tiles {
                jobs.push(Job::new(context, tile, self.forced, &meter).await?);
            }
            Result::Ok(jobs)
        };
        let alone = jobs_for(1).await?;
        let cost: f64 = alone.iter().map(Job::cost).sum();
        let cells: f64 = alone.iter().map(|job| job.tile.input.cells() as f64).sum();
        let bytes = cells * source.cell_bytes() as f64;
        let pays = |pool: &&dyn Pool| {
            let saving = cost * (1.0 - 1.0 / pool.concurrency().max(2) as f64);
            saving > WORKER_COST.max(pool.cost_per_byte() * bytes)
        };
        let Some(pool) = self.pool.as_deref().filter(pays) else { return Ok((alone, None, 1)) };
        let concurrency = pool.concurrency().min((cost / WORKER_COST) as usize);
        Ok((jobs_for(concurrency).await?, Some(pool), concurrency))
    }
}

/// Threads get tiles that stay in their cache, as long as the halos stay a small part of them. A worker's
/// tiles are larger, since each is a round trip.
fn tile_cells(Task { edit, .. }: Task, concurrency: usize) -> usize {
    let ([layer], 2.., false) = (&edit.layers[..], concurrency, IS_WASM) else {
        return TILE_CELLS;
    };
    let sides = layer
        .tiling(edit.context.shape)
        .halo()
        .map(|halo| halo.saturating_mul(40).clamp(1, TILE_CELLS));
    (grid::wide_volume(sides) as usize).clamp(TILE_CELLS / 16, TILE_CELLS)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures_util::FutureExt;
    use futures_util::future::{self, LocalBoxFuture};

    use super::*;
    use crate::base::error::Error;
    use crate::base::progress::{Progress, run_now};
    use crate::cpu::remote::run_on_workers;
    use crate::data::image::Image;
    use crate::data::transparency::Transparency;
    use crate::plan::Changes;
    use crate::spec::options::Options;

    /// Counts the jobs that it is given, and never finishes one.
    struct Stalled(Cell<usize>);

    impl Pool for Stalled {
        fn scan<'a>(
            &'a self,
            _: Batch<'a, std::ops::Range<usize>, crate::cpu::errand::Scanning<'a>>,
            _: &'a std::sync::Mutex<Vec<Vec<u32>>>,
        ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
            unreachable!("these tests only filter")
        }

        fn concurrency(&self) -> usize {
            4
        }

        fn cost_per_byte(&self) -> f64 {
            0.0
        }

        fn run<'a>(
            &'a self,
            batch: Batch<'a>,
            _: &'a mut Content,
        ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
            let start = async |_| {
                self.0.set(self.0.get() + 1);
                Ok(future::pending())
            };
            async move { run_on_workers(&batch, start).await }.boxed_local()
        }
    }

    #[test]
    fn a_cancel_does_not_wait_until_every_worker_has_its_tile() {
        let image = Image::new(2000, 2000, 3, vec![0_u8; 12_000_000]).unwrap().into();
        let (transparency, options) = (Transparency::default(), Options::default());
        let edit =
            &run_now(Edit::new(&image, &transparency, &options, Progress::default())).unwrap();
        let pool = Rc::new(Stalled(Cell::new(0)));
        let cpu = Cpu { pool: Some(pool.clone()), ..Cpu::default() };
        let given = pool.clone();
        let watcher = move |_| {
            let answer = if given.0.get() == 0 { Ok(()) } else { Err(Error::Cancelled) };
            future::ready(answer).boxed_local()
        };
        let (changes, progress) = (&Changes::new(None, edit), Progress::new(&watcher));
        let task = Task { edit, changes, interactive: false, progress };
        let outcome = cpu.run(task, &image, &mut None).now_or_never();
        assert_eq!((outcome.and_then(Result::err), pool.0.get()), (Some(Error::Cancelled), 1));
    }
}
