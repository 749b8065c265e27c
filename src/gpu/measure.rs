//! Times a task's kernels, by replaying its recordings.

use std::rc::Rc;

use futures_util::future::join_all;

use super::arrays::ArrayJob;
use super::backend::Gpu;
use super::bands::Bands;
use super::images::ImageJob;
use super::runtime::stopwatch::{self, Effort};
use super::runtime::{Recording, Scratch};
use super::via_host::share_out;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::Samples;
use crate::data::content::Content;
use crate::plan::executor::{Run, Task};
use crate::plan::graph::TileOps;

/// The times of the task, if it has any work, and what ran. `resident` is the image, if that is
/// on a lone device already.
pub async fn measure(
    gpus: &[Rc<Gpu>],
    task: Task<'_>,
    content: &Content,
    resident: Option<&Bands>,
) -> Result<(Option<Samples>, Run)> {
    let shares = share_out(gpus, task).await?;
    let measured = join_all(gpus.iter().zip(&shares).map(async |(gpu, tiles)| {
        let mut timer = Timer { gpu, samples: None, run: Run::default() };
        for (number, tile) in tiles.iter().enumerate() {
            let task = Task { progress: task.progress.part(number, tiles.len()), ..task };
            timer.add_tile(task, content, resident, tile).await?;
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

    async fn add_tile(
        &mut self,
        task: Task<'_>,
        content: &Content,
        resident: Option<&Bands>,
        tile: &TileOps,
    ) -> Result<()> {
        let (gpu, device, progress) = (self.gpu, &self.gpu.device, task.progress);
        let uploaded;
        let (bands, origin) = match (content, resident) {
            (Content::Array(array), _) => {
                let work = async {
                    let job = ArrayJob::upload(
                        device,
                        &gpu.programs,
                        task,
                        array,
                        tile,
                        true,
                        &mut self.run,
                    )
                    .await?;
                    // Each replay filters the last one's output, which may end in infinities. No
                    // later job may find those in its padding.
                    [Scratch::Input, Scratch::Output]
                        .into_iter()
                        .for_each(|it| device.buffers.release(it));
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
            let job = ImageJob { insists: true, ..gpu.image_job(task, bands, origin, &target) };
            for number in 0..tile.mixes.len() {
                let recording = job.record(tile, number, &mut self.run).await?;
                self.add(&recording, progress.part(number, tile.mixes.len())).await?;
            }
            Ok(())
        };
        device.guard(progress, work).await
    }
}
