//! Cuts a job into tiles, and shares them out among a pool's workers where that pays.

use std::cell::{Cell, RefCell};

use futures_util::future::try_join_all;

use super::{Cpu, Job, Outcome, Pool, Recipe};
use crate::base::error::Result;
use crate::base::grid::{self, Block, Lattice};
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::plan::tiles::{Tile, Tiling};

/// Cells in a tile, unless the halo calls for more. It bounds a worker's memory, and the time
/// between two chances to cancel.
const TILE_CELLS: usize = 1 << 22;
/// The cost, in the planner's unit, below which a job is not worth a trip to a worker.
const WORKER_COST: f64 = 8e6;

impl Cpu {
    pub(super) async fn filter_tiles(
        &self,
        content: &Content,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<Outcome> {
        let shape = content.dims();
        let (pool, lanes) = self.pool_for(content, recipe)?;
        let tiling = Tiling::new(&recipe.stencil, shape);
        let budget = recipe.forced.tile_cells.unwrap_or(TILE_CELLS);
        let tiles =
            tiling.fit_or_grow(budget, usize::MAX, lanes).unwrap_or_else(|| tiling.split([1; 3]));
        let (mut algorithm, mut seams) = (String::new(), Lattice::default());
        for tile in &tiles {
            let plan = recipe.plan(tile.input.size, tile.window)?;
            plan.add_seams(tile, &mut seams);
            algorithm = plan.describe();
        }

        let lost_worker = Cell::new(false);
        let run = async |tile: &Tile| {
            let job = || {
                let input = content.crop(tile.input);
                input.map(|input| Job { recipe: recipe.clone(), window: tile.window, input })
            };
            if let Some(pool) = pool {
                match pool.run(job()?).await? {
                    Some(part) => return Ok(part),
                    None => lost_worker.set(true),
                }
            }
            match tile.input == Block::whole(shape) {
                true => recipe.run(content, tile.window),
                false => job()?.run(),
            }
        };
        let content = match &tiles[..] {
            [whole] => run(whole).await?,
            tiles => join(content.blank(shape)?, tiles, lanes, run, progress).await?,
        };
        progress.report(1.0).await?;
        Ok(Outcome { content, algorithm, seams, lost_worker: lost_worker.get() })
    }

    /// The pool, if it would save more than the trip costs, and how many tiles to run at once.
    fn pool_for(&self, content: &Content, recipe: &Recipe) -> Result<(Option<&dyn Pool>, usize)> {
        let (shape, planes) = (content.dims(), recipe.planes.map_or(1, |planes| planes.count()));
        let cost = recipe.plan(shape, Block::whole(shape))?.cost()
            * (planes * recipe.stencil.steps) as f64;
        let pays = |pool: &&dyn Pool| {
            let saving = cost * (1.0 - 1.0 / pool.lanes().max(2) as f64);
            saving > WORKER_COST.max(pool.cost_per_byte() * content.bytes().len() as f64)
        };
        let pool = self.pool.as_deref().filter(pays);
        Ok((pool, pool.map_or(1, |pool| pool.lanes().min((cost / WORKER_COST) as usize))))
    }
}

/// Runs the tiles, `lanes` at a time, and pastes each one's part into `output`.
async fn join(
    output: Content,
    tiles: &[Tile],
    lanes: usize,
    run: impl AsyncFn(&Tile) -> Result<Content>,
    progress: Progress<'_>,
) -> Result<Content> {
    let total = grid::wide_volume(output.dims());
    let (output, started, done) = (RefCell::new(output), Cell::new(0), Cell::new(0.0));
    let lane = || async {
        while let Some(tile) = tiles.get(started.replace(started.get() + 1)) {
            let part = run(tile).await?;
            output.borrow_mut().paste(tile.output, &part, Block::whole(part.dims()));
            done.set(done.get() + grid::wide_volume(tile.output.size));
            progress.report(done.get() / total).await?;
        }
        Result::Ok(())
    };
    try_join_all((0..lanes).map(|_| lane())).await?;
    Ok(output.into_inner())
}
