//! Filters from host memory to host memory, a tile at a time: for arrays, and for several devices
//! at once.

use std::borrow::Cow;
use std::rc::Rc;

use futures_util::future::join_all;
use web_time::Instant;

use super::arrays::ArrayTile;
use super::backend::Gpu;
use super::runtime::Piece;
use super::runtime::transfer::HostBytes;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::timings::since;
use crate::data::content::Content;
use crate::plan::executor::{Assembly, Executor, Run, Task};
use crate::plan::graph::{Graph, TileBudget, TileOps};

/// The tiles of each device.
pub async fn distribute(gpus: &[Rc<Gpu>], task: Task<'_>) -> Result<Vec<Vec<TileOps>>> {
    let smallest = gpus.iter().map(|gpu| gpu.tile_budget()).min_by_key(|budget| budget.floats);
    let budget = TileBudget { concurrency: gpus.len(), ..smallest.expect("there is a device") }
        .for_edit(task.edit);
    let mut shares = vec![Vec::new(); gpus.len()];
    let graph = Graph::new(task.edit, &task.changes.areas, budget, task.progress).await?;
    for (number, tile) in graph.tiles.into_iter().enumerate() {
        shares[number % gpus.len()].push(tile);
    }
    Ok(shares)
}

pub struct ViaHost<'a>(pub &'a [Rc<Gpu>]);

impl Executor<Content> for ViaHost<'_> {
    async fn run(
        &self,
        task: Task<'_>,
        source: &Content,
        target: &mut Option<Content>,
    ) -> Result<Run> {
        let shares = distribute(self.0, task).await?;
        let assembly = Assembly::new(task, shares.iter().flatten().count() == 1, source, target)?;
        // Each device runs to its end, even if another fails, so that none is left in mid-job.
        let runs = join_all(self.0.iter().zip(&shares).map(async |(gpu, tiles)| {
            let mut run = Run::default();
            for (number, tile) in tiles.iter().enumerate() {
                let task = Task { progress: task.progress.part(number, tiles.len()), ..task };
                let part = run_tile(gpu, task, source, tile, assembly.take_buffer(), &mut run);
                assembly.put(tile.output, part.await?);
            }
            Result::Ok(run)
        }));
        runs.await.into_iter().try_fold(Run::default(), |all, run| Ok(all.beside(run?)))
    }
}

/// The bytes of a box of an array, as a GPU is to get them. A rank filter picks among float32.
pub fn floats_of<'a>(array: &'a Content, task: Task, block: Block) -> Result<Cow<'a, Content>> {
    let part = if block.size == array.dims() {
        Cow::Borrowed(array)
    } else {
        Cow::Owned(array.crop(block)?)
    };
    match (part.as_array(), task.edit.of_array()) {
        (Some(array), Some(it))
            if it.stencil.rank().is_some() && part.cell_bytes() == 8 && !it.precision.double =>
        {
            Ok(Cow::Owned(array.in_other_precision()?.into()))
        }
        _ => Ok(part),
    }
}

/// `buffer` may be used for the output.
async fn run_tile(
    gpu: &Gpu,
    task: Task<'_>,
    source: &Content,
    tile: &TileOps,
    buffer: Option<Content>,
    run: &mut Run,
) -> Result<Content> {
    let Content::Image(image) = source else {
        let input = floats_of(source, task, tile.input)?;
        let mut output = match buffer.filter(|it| it.is_like(&input)) {
            Some(buffer) => buffer,
            None => input.blank(tile.output.size)?,
        };
        let tile = ArrayTile {
            gpu,
            task,
            tile,
            bytes: HostBytes::Own(input.bytes()),
            is_checked: true,
            earlier: None,
        };
        tile.run(run, &mut |at, piece: Piece| piece.copy_to(&mut output.bytes_mut()[at..])).await?;
        return match output.as_array().filter(|_| output.cell_bytes() < source.cell_bytes()) {
            Some(singles) => singles.in_other_precision().map(Content::from),
            None => Ok(output),
        };
    };
    let (device, progress, started) = (&gpu.device, task.progress, Instant::now());
    let bands = gpu.upload(&image.crop(tile.input)?, progress).await?;
    run.timings.upload += since(started);

    let (started, compiled) = (Instant::now(), run.timings.compile);
    gpu.require_shaders(task, run).await?;
    let work = async {
        let target = bands.blank(device);
        let job = gpu.image_job(task, &bands, tile.input.start, &target);
        job.enqueue(std::slice::from_ref(tile), run).await.map(|()| target)
    };
    let target = device.guard(progress, work).await?;
    run.timings.kernel += since(started) - (run.timings.compile - compiled);

    let (started, window) =
        (Instant::now(), tile.output.relative_to(tile.input.start, task.edit.context.shape));
    let output = gpu.download(&target, image, progress).await?.crop(window)?;
    run.timings.readback += since(started);
    Ok(output.into())
}
