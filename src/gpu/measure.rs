//! Times a task's kernels, by replaying its recordings.

use std::rc::Rc;

use futures_util::future::join_all;

use super::arrays::{ArrayTile, forget_planes};
use super::backend::Gpu;
use super::bands::Bands;
use super::images::ImageJob;
use super::runtime::Recording;
use super::runtime::stopwatch::{self, Effort};
use super::runtime::transfer::HostBytes;
use super::via_host::{distribute, floats_of};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::Samples;
use crate::data::content::Content;
use crate::plan::executor::{Run, Task};
use crate::plan::graph::TileOps;

/// Tiles that are replayed together keep their tables alive together.
const MOST_TILES_TOGETHER: usize = 4;

/// The times of the task, if it has any work, and what ran. `resident` is the image, if that is
/// on a lone device already.
pub async fn measure(
    gpus: &[Rc<Gpu>],
    task: Task<'_>,
    content: &Content,
    resident: Option<&Bands>,
) -> Result<(Option<Samples>, Run)> {
    let shares = match resident {
        Some(bands) => vec![gpus[0].tiles(task, bands, true, &mut Run::default()).await?],
        None => distribute(gpus, task).await?,
    };
    let measured = join_all(gpus.iter().zip(&shares).map(async |(gpu, tiles)| {
        let mut timer = Timer { gpu, samples: None, run: Run::default() };
        // Tiles of an image that is already on the device are replayed together. A single tile
        // might stay in the cache, and seem quicker than it is.
        let together = if resident.is_some() { MOST_TILES_TOGETHER } else { 1 };
        let count = tiles.len().div_ceil(together);
        for (number, tiles) in tiles.chunks(together).enumerate() {
            let task = Task { progress: task.progress.part(number, count), ..task };
            timer.add_tiles(task, content, resident, tiles).await?;
        }
        Result::Ok(timer)
    }));
    measured.await.into_iter().try_fold((None, Run::default()), |(all, run), timer| {
        let timer = timer?;
        Ok((Samples::merged(all, timer.samples, f64::max), run.beside(timer.run)))
    })
}

/// The times of one device's recordings, added up.
struct Timer<'a> {
    gpu: &'a Gpu,
    samples: Option<Samples>,
    run: Run,
}

impl Timer<'_> {
    async fn add(&mut self, recording: &Recording, progress: Progress<'_>) -> Result<()> {
        let samples =
            stopwatch::measure(&self.gpu.device, recording, Effort::FULL, progress).await?;
        self.samples = Samples::merged(self.samples.take(), Some(samples), |a, b| a + b);
        Ok(())
    }

    /// Times these tiles. There is only one, unless the image is `resident`.
    async fn add_tiles(
        &mut self,
        task: Task<'_>,
        content: &Content,
        resident: Option<&Bands>,
        tiles: &[TileOps],
    ) -> Result<()> {
        let tile = &tiles[0];
        let (gpu, device, progress) = (self.gpu, &self.gpu.device, task.progress);
        let uploaded;
        let (bands, origin) = match (content, resident) {
            (Content::Array(_), _) => {
                let work = async {
                    let input = floats_of(content, task, tile.input)?;
                    let tile = ArrayTile {
                        gpu,
                        task,
                        tile,
                        bytes: HostBytes::Own(input.bytes()),
                        is_checked: true,
                        earlier: None,
                    };
                    let job = tile.upload(true, &mut self.run).await?.expect("the host checked it");
                    // Each replay filters the last one's output, which may end in infinities.
                    forget_planes(device);
                    self.add(&job.recording, progress).await
                };
                return device.guard(progress, work).await;
            }
            (Content::Image(_), Some(bands)) => (bands, [0; 3]),
            (Content::Image(image), None) => {
                uploaded = gpu.upload(&image.crop(tile.input)?, progress).await?;
                (&uploaded, tile.input.start)
            }
        };
        gpu.require_shaders(task, &mut self.run).await?;
        let work = async {
            let target = bands.spare(device);
            let job =
                ImageJob { waits_for_best: true, ..gpu.image_job(task, bands, origin, &target) };
            let most = tiles.iter().map(|tile| tile.mixes.len()).max().unwrap_or(0);
            for number in 0..most {
                let mut recording = Recording::default();
                for tile in tiles.iter().filter(|tile| number < tile.mixes.len()) {
                    recording.add(job.record(tile, number, &mut self.run).await?.0);
                }
                self.add(&recording, progress.part(number, most)).await?;
            }
            Ok(())
        };
        device.guard(progress, work).await
    }
}
