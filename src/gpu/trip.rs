//! A one-shot call on one device: from the caller's memory to the GPU and back to the caller's, with
//! no copy between. The GPU looks for what the host would have had to read every sample to find.

use web_time::Instant;

use super::array_check;
use super::arrays::ArrayTile;
use super::backend::Gpu;
use super::bands::Bands;
use super::ops::repack::Survey;
use super::runtime::transfer::{self, HostBytes, Readback};
use super::runtime::{Piece, Scratch};
use super::shader::Shader;
use crate::base::error::Result;
use crate::base::timings::since;
use crate::data::content::SampleType;
use crate::plan::executor::{Run, Task};
use crate::plan::graph::Graph;

/// The two ends of a trip. They must not share memory, since a trip that fails is made again.
pub struct Ends<'a> {
    pub input: HostBytes<'a>,
    /// Takes the pieces of the result, each with its offset in bytes.
    pub output: &'a mut dyn FnMut(usize, Piece),
}

impl Gpu {
    /// Filters an array by one task after another, each planned for finite values of an ordinary size. The
    /// array stays on the device between them. `None` if it has other values, or is more than one tile.
    pub async fn array_trip(&self, tasks: &[Task<'_>], ends: &mut Ends<'_>) -> Result<Option<Run>> {
        let (mut run, mut kept) = (Run::default(), None);
        for (number, &task) in tasks.iter().enumerate() {
            let task = Task { progress: task.progress.part(number, tasks.len()), ..task };
            let budget = self.tile_budget().for_edit(task.edit);
            let [tile] =
                &Graph::new(task.edit, &task.changes.areas, budget, task.progress).await?.tiles[..]
            else {
                break;
            };
            let (bytes, earlier) = (ends.input, kept.as_ref());
            let tile = ArrayTile { gpu: self, task, tile, bytes, is_checked: false, earlier };
            if number + 1 == tasks.len() {
                return Ok(tile.run(&mut run, ends.output).await?.then_some(run));
            }
            kept = Box::pin(tile.run_and_keep(&mut run)).await?;
            if kept.is_none() {
                break;
            }
        }
        Ok(None)
    }

    /// Filters 8-bit RGBA pixels by the first task if all are opaque, and else by the second. `None` if
    /// there is no second, or the pixels are more than one band.
    pub async fn image_trip(&self, tasks: &[Task<'_>], ends: &mut Ends<'_>) -> Result<Option<Run>> {
        let (device, Task { edit, progress, .. }, bytes) =
            (&self.device, tasks[0], ends.input.len());
        if bytes > device.buffers.tile_bytes()[0] {
            return Ok(None);
        }
        let (mut run, started) = (Run::default(), Instant::now());
        array_check::require(device, &self.programs.tuner.trust, &[Shader::Repack], progress)
            .await?;
        run.timings.compile = since(started);
        let band = |end| {
            Bands::in_buffer(
                device.buffers.scratch(Scratch::Pixels(end), bytes),
                edit.context.shape,
            )
        };
        let mut bands = None;
        // Most pictures are opaque, so that result is on its way before the survey has answered.
        for (number, &task) in tasks.iter().enumerate() {
            let work = async {
                let [source, target] = &*bands.get_or_insert_with(|| [0, 1].map(band));
                let (started, mut survey) = (Instant::now(), None);
                if number == 0 {
                    let input = &source.bands[0].buffer;
                    transfer::write(device, input, 0, ends.input, progress).await?;
                    survey = Some(Survey::start(device, input, bytes, SampleType::Uint8));
                    run.timings.upload = since(started);
                }
                let (started, compiled) = (Instant::now(), run.timings.compile);
                run.algorithm.clear();
                self.require_shaders(task, &mut run).await?;
                let tiles = self.tiles(task, source, false, &mut run).await?;
                self.enqueue(task, [source, target], &tiles, &mut run).await?;
                run.timings.kernel += since(started) - (run.timings.compile - compiled);
                Ok((Readback::start(device, &target.bands[0].buffer, bytes), survey))
            };
            let receive = async |(readback, survey): (Readback, Option<Survey>)| {
                let started = Instant::now();
                if let Some(survey) = survey
                    && survey.answer(device, progress).await? > 0.0
                {
                    return Ok(None);
                }
                readback.finish(progress, ends.output).await?;
                Ok(Some(since(started)))
            };
            if let Some(milliseconds) = device.guard_until(progress, work, receive).await? {
                run.timings.readback = milliseconds;
                return Ok(Some(run));
            }
        }
        Ok(None)
    }
}
