//! Runs one tile of an array. Its bytes go up as they are, stay on the device for all steps, and come
//! back as they are wanted, so the host makes no pass over them.

use std::rc::Rc;

use web_time::Instant;

use super::array_check;
use super::backend::Gpu;
use super::ops::repack::{self, Survey};
use super::ops::wide::Wide;
use super::runtime::transfer::{self, HostBytes, Readback};
use super::runtime::{Buffer, Command, Device, Piece, Recording, Scratch};
use super::shader::Shader;
use super::tuning::Policy;
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block};
use crate::base::timings::since;
use crate::data::content::SampleType;
use crate::plan::executor::{Run, Task};
use crate::plan::graph::TileOps;
use crate::plan::precision::is_ordinary_size;
use crate::plan::wide::Split;
use crate::plan::{self, Access, Problem};
use crate::spec::filter::Stencil3;

/// A job of less than this cost takes about as long as a round trip to a fast GPU.
const LIGHT_COST: f64 = 1e9;

/// A tile of an array, and the bytes of its input box.
#[derive(Clone, Copy)]
pub struct ArrayTile<'a> {
    pub gpu: &'a Gpu,
    pub task: Task<'a>,
    pub tile: &'a TileOps,
    pub bytes: HostBytes<'a>,
    /// Whether the host has made sure that all values are fit for the edit. If not, the GPU does.
    pub is_checked: bool,
    /// The input, if an earlier filter has left it on the device. Of `bytes`, only the number then counts.
    pub earlier: Option<&'a Rc<Buffer>>,
}

/// A tile whose input is on the device.
pub struct ArrayJob {
    pub recording: Recording,
    /// Where the recording leaves its output, with no gaps between rows.
    output: Rc<Buffer>,
    /// A survey whose answer has not been waited for.
    survey: Option<Survey>,
}

impl ArrayTile<'_> {
    /// Filters, and hands `take` the output piece by piece. It gives `false`, and no output, if an
    /// unchecked value is not finite or of an extreme size.
    pub async fn run(self, run: &mut Run, take: &mut dyn FnMut(usize, Piece)) -> Result<bool> {
        let (device, progress) = (&self.gpu.device, self.task.progress);
        let cell_bytes = self.bytes.len() / self.tile.input.cells();
        let (mut kernel, mut readback) = (0.0, 0.0);
        let work = async {
            let Some(job) = self.upload(false, run).await? else { return Ok(None) };
            let started = Instant::now();
            device.queue.enqueue(job.recording, progress).await?;
            if job.survey.is_none() {
                device.queue.wait(progress).await?;
            }
            let bytes = cell_bytes * self.tile.output.cells();
            Ok(Some((Readback::start(device, &job.output, bytes), job.survey, started)))
        };
        let receive = async |asked: Option<(Readback, _, _)>| {
            let Some((pieces, survey, started)) = asked else { return Ok(false) };
            if self.largest(survey).await?.is_none() {
                return Ok(false);
            }
            kernel = since(started);
            pieces.finish(progress, take).await?;
            readback = since(started) - kernel;
            Ok(true)
        };
        let is_done = device.guard_until(progress, work, receive).await?;
        run.timings.kernel += kernel;
        run.timings.readback += readback;
        Ok(is_done)
    }

    /// Like [`ArrayTile::run`], but leaves the output on the device, for the next filter.
    pub async fn run_and_keep(self, run: &mut Run) -> Result<Option<Rc<Buffer>>> {
        let (device, progress) = (&self.gpu.device, self.task.progress);
        let work = async {
            let Some(mut job) = self.upload(false, run).await? else { return Ok(None) };
            let kept = device.buffers.scratch(Scratch::Pixels(0), self.bytes.len());
            job.recording.add([Command::Copy(job.output, kept.clone())]);
            device.queue.enqueue(job.recording, progress).await?;
            Ok(self.largest(job.survey).await?.map(|_| kept))
        };
        device.guard(progress, work).await
    }

    /// Uploads the tile and records its steps. With `waits_for_best`, it waits for the best shaders
    /// to compile.
    pub async fn upload(self, waits_for_best: bool, run: &mut Run) -> Result<Option<ArrayJob>> {
        let Self {
            gpu: gpu @ Gpu { device, programs, .. },
            task: Task { progress, interactive, .. },
            bytes,
            ..
        } = self;
        let (op, area) = self.tile.convolves().next().expect("an array's tile is one convolution");
        let (size, stencil, precision) =
            (op.input.size, &op.convolution.stencil, op.convolution.precision);
        let is_double = bytes.len() == 8 * op.input.cells();
        let split =
            precision.may_be_wide().then(|| Split::new(&op.convolution, size, gpu.wide_limits()));
        let (single_steps, avoids_fft, wide) = match split.flatten() {
            Some(split) => (split.single_steps, split.avoids_fft, split.wide),
            None if is_double => {
                return Err(Error::TooLarge(
                    "This GPU cannot keep the precision of float64 here.".into(),
                ));
            }
            None => (stencil.steps, precision.double_fft, None),
        };
        run.is_imprecise |= precision.double && wide.is_none();
        let (padded, mut recording) = ([size[0], size[1], plan::pitch(size)], Recording::default());

        let mut shaders = vec![Shader::Repack];
        if let Some(plan) = &wide {
            shaders.extend(Wide::shaders(device, stencil, plan, &progress.silent_meter()).await?);
        }
        let started = Instant::now();
        array_check::require(device, &programs.tuner.trust, &shaders, progress).await?;
        run.timings.compile += since(started);
        let first_steps = &Stencil3 { steps: single_steps, ..stencil.clone() };
        let mut program = None;
        if single_steps > 0 {
            let compensates = precision.compensates;
            let policy = Policy {
                avoids_fft,
                compensates,
                avoids_planes: false,
                interactive,
                waits_for_best,
            };
            let problem = Problem {
                stencil: first_steps,
                shape: size,
                window: op.window,
                access: Access::Planes,
            };
            // The wide steps that follow need every cell.
            let problem = if wide.is_some() {
                Problem { window: Block::whole(size), ..problem }
            } else {
                problem
            };
            let ready = programs.get(device, problem, policy, false, progress, run).await?;
            run.note(&program.insert(ready).plan, area);
        }

        let started = Instant::now();
        let planes = || {
            [Scratch::Input, Scratch::Output]
                .map(|it| device.buffers.scratch(it, 4 * grid::volume(padded)))
        };
        let mut values = match &wide {
            Some(plan) if is_double => Wide::buffer(device, plan),
            _ => planes()[usize::from(padded != size)].clone(),
        };
        if let Some(earlier) = self.earlier {
            let words = [1, 1, bytes.len() / 4];
            let copy = repack::move_rows(earlier, (words, Block::whole(words)), &values, words[2]);
            device.queue.enqueue(Recording::from_iter([copy]), progress.silent()).await?;
        } else {
            transfer::write(device, &values, 0, bytes, progress).await?;
        }
        let kind = if is_double { SampleType::Float64 } else { SampleType::Float32 };
        let mut survey = (!self.is_checked || wide.is_some())
            .then(|| Survey::start(device, &values, bytes.len(), kind));
        // A light job is started on the guess that its values are fit, which saves a round trip.
        let is_light = wide.is_none()
            && program
                .as_ref()
                .is_some_and(|it| it.plan.cost() * (single_steps as f64) < LIGHT_COST);
        let Some(largest) = self.largest(survey.take_if(|_| !is_light)).await? else {
            return Ok(None);
        };
        if !is_double && padded != size {
            let [input, spare] = planes();
            // A pass along the depth sees the padding as data, and an FFT would mix in what is left there.
            let spread = repack::move_rows(&spare, (size, Block::whole(size)), &input, padded[2]);
            device.queue.push(Recording(vec![spread.into(), Command::Clear(spare)]));
            values = input;
        }
        run.timings.upload += since(started);

        let started = Instant::now();
        if let Some(program) = program {
            values = program
                .record(device, &mut recording, planes().each_ref(), op.convolution.outside)
                .clone();
        }
        if let Some(plan) = &wide {
            let stencil = &Stencil3 { steps: stencil.steps - single_steps, ..stencil.clone() };
            let steps = Wide { device, stencil, plan, is_double, largest };
            values =
                steps.record(&mut recording, &values, op.window, &progress.silent_meter()).await?;
            run.note_wide(plan, area, device.has_float64());
        } else if op.window.size != padded {
            let other =
                planes().into_iter().find(|it| !Rc::ptr_eq(it, &values)).expect("there are two");
            recording.add([repack::move_rows(
                &values,
                (padded, op.window),
                &other,
                op.window.size[2],
            )]);
            values = other;
        }
        if precision.has_non_finite {
            forget_planes(device);
        }
        run.timings.kernel += since(started);
        Ok(Some(ArrayJob { recording, output: values, survey }))
    }

    /// The size that a survey found, or 0 without one. `None` if the values are not fit for the edit.
    async fn largest(self, survey: Option<Survey>) -> Result<Option<f64>> {
        let (Some(survey), device) = (survey, &self.gpu.device) else { return Ok(Some(0.0)) };
        let largest = survey.answer(device, self.task.progress).await?;
        let cval = self.task.edit.of_array().map_or(0.0, |it| it.stencil.cval.abs());
        let are_fit = self.is_checked || largest.is_finite() && is_ordinary_size(largest.max(cval));
        if !are_fit {
            forget_planes(device);
        }
        Ok(are_fit.then_some(largest))
    }
}

/// Releases the buffers of floats, which may be left holding a NaN or an infinity. No later job may
/// find such a value in its padding.
pub fn forget_planes(device: &Device) {
    [Scratch::Input, Scratch::Output, Scratch::FftWork, Scratch::Carried]
        .into_iter()
        .for_each(|it| device.buffers.release(it));
}
