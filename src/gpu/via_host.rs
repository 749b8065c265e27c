//! Filters from host memory to host memory, a tile at a time: for arrays, and for several devices
//! at once.

use std::rc::Rc;

use futures_util::future::join_all;
use web_time::Instant;

use super::arrays::ArrayJob;
use super::backend::Gpu;
use super::runtime::Piece;
use crate::base::error::Result;
use crate::base::timings::since;
use crate::data::content::Content;
use crate::plan::executor::{Assembly, Executor, Run, Task};
use crate::plan::graph::{Graph, TileBudget, TileOps};

/// The tiles of each device.
pub async fn distribute(gpus: &[Rc<Gpu>], task: Task<'_>) -> Result<Vec<Vec<TileOps>>> {
    let smallest = gpus.iter().map(|gpu| gpu.tile_budget()).min_by_key(|budget| budget.floats);
    let budget = TileBudget { concurrency: gpus.len(), ..smallest.expect("there is a device") };
    let mut shares = vec![Vec::new(); gpus.len()];
    let graph = Graph::new(task.edit, &task.changes.areas, budget, task.progress).await?;
    for (number, tile) in graph.tiles.into_iter().enumerate() {
        shares[number % gpus.len()].push(tile);
    }
    Ok(shares)
}

/// Takes the pieces of a result, each with its offset in bytes.
pub type ReadbackSink = dyn Fn(usize, Piece);

pub struct ViaHost<'a> {
    pub gpus: &'a [Rc<Gpu>],
    /// Takes an array that comes back as one tile, in which case the target is left empty.
    pub sink: Option<&'a ReadbackSink>,
}

impl Executor<Content> for ViaHost<'_> {
    async fn run(
        &self,
        task: Task<'_>,
        source: &Content,
        target: &mut Option<Content>,
    ) -> Result<Run> {
        let shares = distribute(self.gpus, task).await?;
        let assembly = Assembly::new(task, shares.iter().flatten().count() == 1, source, target)?;
        // Each device runs to its end, even if another fails, so that none is left in mid-job.
        let runs = join_all(self.gpus.iter().zip(&shares).map(async |(gpu, tiles)| {
            let mut run = Run::default();
            for (number, tile) in tiles.iter().enumerate() {
                let task = Task { progress: task.progress.part(number, tiles.len()), ..task };
                let ways_back = (self.sink, assembly.take_buffer());
                if let Some(part) = run_tile(gpu, task, source, tile, ways_back, &mut run).await? {
                    assembly.put(tile.output, part);
                }
            }
            Result::Ok(run)
        }));
        runs.await.into_iter().try_fold(Run::default(), |all, run| Ok(all.beside(run?)))
    }
}

/// Gives the output, unless the sink has taken it.
async fn run_tile(
    gpu: &Gpu,
    task: Task<'_>,
    source: &Content,
    tile: &TileOps,
    (sink, buffer): (Option<&ReadbackSink>, Option<Content>),
    run: &mut Run,
) -> Result<Option<Content>> {
    let (device, progress, started, before) =
        (&gpu.device, task.progress, Instant::now(), run.timings);
    // Whatever time was not spent on compiling or uploading went into the kernel.
    let end_kernel = |run: &mut Run| {
        let elsewhere = run.timings.compile - before.compile + run.timings.upload - before.upload;
        run.timings.kernel += since(started) - elsewhere;
        Instant::now()
    };
    let (output, computed) = match source {
        Content::Array(array) => {
            let work = async {
                let mut job =
                    ArrayJob::upload(device, &gpu.programs, task, array, tile, false, run).await?;
                device.queue.enqueue(std::mem::take(&mut job.recording), progress).await?;
                device.queue.wait(progress).await?;
                let computed = end_kernel(run);
                let output = match (job.is_dense(array), sink, buffer) {
                    (true, Some(sink), _) => {
                        job.read(device, progress, &mut |at, piece| sink(at, piece)).await?;
                        None
                    }
                    (true, _, Some(mut buffer)) => {
                        let take =
                            &mut |at, piece: Piece| piece.copy_to(&mut buffer.bytes_mut()[at..]);
                        job.read(device, progress, take).await?;
                        Some(buffer)
                    }
                    _ => Some(job.download(device, array, progress).await?.into()),
                };
                Ok((output, computed))
            };
            device.guard(progress, work).await?
        }
        Content::Image(image) => {
            let bands = gpu.upload(&image.crop(tile.input)?, progress).await?;
            run.timings.upload += since(started);
            gpu.require_shaders(task, run).await?;
            let work = async {
                let target = bands.blank(device);
                let job = gpu.image_job(task, &bands, tile.input.start, &target);
                job.enqueue(std::slice::from_ref(tile), run).await.map(|()| target)
            };
            let target = device.guard(progress, work).await?;
            let computed = end_kernel(run);
            let window = tile.output.relative_to(tile.input.start, task.edit.context.shape);
            (Some(gpu.download(&target, image, progress).await?.crop(window)?.into()), computed)
        }
    };
    run.timings.readback += since(computed);
    Ok(output)
}
