//! Shares a detector's tiles among the pool's workers.

use std::sync::Mutex;

use super::backend::Cpu;
use super::errand::{Scanning, Task};
use super::pool::Batch;
use crate::base::error::Result;
use crate::base::order::sort_by_number;
use crate::base::progress::Progress;
use crate::detect::faces::model::{Model, padded_pixels};
use crate::detect::faces::scan::{Answer, Hit, Scan};
use crate::detect::network::{Network, Outputs};
use crate::detect::pyramid::Pyramid;
use crate::detect::tile::{Tile, batches};

/// A network takes about as long over this many pixels as a worker takes to start. The frames of a clip
/// keep their workers, so two are worth having for far fewer.
const WORKER_PIXELS: usize = 300_000;
/// Small tiles go to a worker together: up to this many pixels, or more if the weights take long to send.
const ERRAND_PIXELS: usize = 60_000;

impl Cpu {
    /// One round of a search for faces.
    pub async fn scan(
        &self,
        model: &Model,
        pyramid: &Pyramid<'_>,
        scan: &Scan,
        progress: Progress<'_>,
    ) -> Result<Answer> {
        let source = Scanning {
            task: Task::Faces(scan.least),
            weights: &model.0,
            pyramid,
            tiles: &scan.tiles,
        };
        let mut hits =
            bytemuck::cast_slice::<_, Hit>(&self.run_errands(&source, progress).await?).to_vec();
        sort_by_number(&mut hits, Hit::place);
        Ok(Answer { hits, glimpses: scan.glimpses.iter().map(|it| pyramid.sample(it)).collect() })
    }

    /// Does what [`Runner::run`](crate::detect::network::Runner::run) says.
    pub async fn infer(
        &self,
        pyramid: &Pyramid<'_>,
        network: &Network,
        tiles: &[Tile],
        glimpse: Option<Tile>,
        progress: Progress<'_>,
    ) -> Result<Outputs> {
        let task = Task::Network(bytemuck::cast_slice(&network.ops).to_vec());
        let words = self
            .run_errands(&Scanning { task, weights: &network.weights, pyramid, tiles }, progress)
            .await?;
        Ok(Outputs { words, glimpse: glimpse.map(|it| pyramid.sample(&it)).unwrap_or_default() })
    }

    async fn run_errands(&self, source: &Scanning<'_>, progress: Progress<'_>) -> Result<Vec<u32>> {
        let each = source.tiles.iter().map(padded_pixels);
        let pixels: usize = each.clone().sum();
        let jobs =
            &batches(each, ERRAND_PIXELS.max(4 * source.weights.len()).min(pixels.div_ceil(2)));
        let outputs = Mutex::new(vec![Vec::new(); jobs.len()]);
        let left = match self.pool.as_ref().filter(|_| jobs.len() > 1) {
            Some(pool) => {
                let concurrency = pool.concurrency().min(pixels.div_ceil(WORKER_PIXELS).max(2));
                pool.scan(Batch { jobs, concurrency, source, progress }, &outputs).await?
            }
            None => (0..jobs.len()).collect(),
        };
        let mut outputs = outputs.into_inner().expect("a store cannot panic");
        for (done, &number) in left.iter().enumerate() {
            progress.report(done as f64 / left.len() as f64).await?;
            outputs[number] = source.run(&jobs[number]);
        }
        Ok(outputs.concat())
    }
}
