//! Timing an edit on each backend.

use serde::Serialize;
use web_time::Instant;

use super::devices::Devices;
use super::missing;
use super::non_finite::NonFinite;
use super::report::{Backend, describe};
use super::runner::Runner;
use super::storage::{Resident, Storage};
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block, Dims, Lattice};
use crate::base::progress::Progress;
use crate::base::timings::{Clock, SAMPLES, Samples, since};
use crate::data::content::Content;
use crate::plan::edit::Convolution;
use crate::plan::executor::{Executor, Run, Task};
use crate::plan::{Changes, Edit};
use crate::reference::{self, Reference, Regions};
use crate::spec::filter::Stencil3;
use crate::spec::options::{Options, Tone};
use crate::{gpu, verify};

/// The serial reference is timed whole up to this many taps, and else on a part of about as many.
const SERIAL_TAPS: f64 = 5e7;
/// A first run longer than this is its own warm-up.
const LONG_RUN_MS: f64 = 2000.0;

/// Milliseconds for one run of the filter alone, over warmed repeats.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// What really ran.
    pub backend: Backend,
    /// The passes that ran, in words for people.
    pub algorithm: String,
    /// The median time.
    pub median: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The runs that were timed.
    pub repeats: usize,
    /// How they were timed.
    pub clock: Clock,
}

pub async fn measure(
    devices: &mut Devices,
    content: &Content,
    options: &Options,
    storage: &mut Storage,
    backend: Backend,
    progress: Progress<'_>,
) -> Result<Measurement> {
    if backend == Backend::Gpu {
        devices.start();
    }
    if backend == Backend::Gpu && devices.backend() != Backend::Gpu {
        return Err(Error::NoGpu("this engine runs on the CPU.".into()));
    }
    // All slabs take as long as the first.
    let slabs = options.slabs_of(content)?;
    let first = slabs.as_ref().map(|(array, slabs, _)| slabs.gather(array, 0)).transpose()?;
    let first = first.map(Content::from);
    let (content, options, count) = match (&first, &slabs) {
        (Some(first), Some((_, slabs, options))) => (first, options, slabs.count),
        _ => (content, options, 1),
    };
    let (backend, algorithm, samples) = if backend == Backend::Serial {
        (backend, "reference".into(), time_serial(content, options, progress).await?)
    } else {
        let edit = &Edit::new(content, &storage.transparency, options, progress).await?;
        edit.check_size()?;
        match missing::convolution_of(edit) {
            Some(it) => time_missing(devices, content, (edit, it), backend, progress).await?,
            None => {
                let sanitized = match NonFinite::find(content, edit) {
                    Some(array) => Some(array.sanitized(progress).await?),
                    None => None,
                };
                let (content, edit) =
                    sanitized.as_ref().map_or((content, edit), |it| (&it.0, &it.1));
                let changes = &Changes::new(None, edit);
                let task = Task { edit, changes, interactive: false, progress };
                time_fast(devices, content, task, storage, backend).await?
            }
        }
    };
    let [min, median, max] = samples.spread().map(|time| time * count as f64);
    Ok(Measurement {
        backend,
        algorithm,
        median,
        min,
        max,
        repeats: samples.repeats,
        clock: if count > 1 { Clock::Estimate } else { samples.clock },
    })
}

async fn time_fast(
    devices: &mut Devices,
    content: &Content,
    task: Task<'_>,
    storage: &mut Storage,
    backend: Backend,
) -> Result<(Backend, String, Samples)> {
    let on_gpus = async |gpus: &[_]| {
        let resident = match storage.home(gpus, content) {
            Some((gpu, image)) => Some(
                &Resident::ensure(&mut storage.resident, gpu, image, task.progress).await?.original,
            ),
            None => None,
        };
        gpu::measure(gpus, task, content, resident).await
    };
    if backend == Backend::Gpu
        && let Some((Some(samples), run)) =
            devices.try_gpus(devices.suits_gpus(task.edit), &mut Vec::new(), on_gpus).await?
    {
        return Ok((backend, describe(run.algorithm), samples));
    }
    let mut algorithm = String::new();
    let once = async |progress| {
        algorithm = devices.cpu.run(Task { progress, ..task }, content, &mut None).await?.algorithm;
        Ok(())
    };
    let samples = time_by_wall(task.progress, once).await?;
    Ok((Backend::Cpu, describe(algorithm), samples))
}

/// The steps of a sum that ignores NaN go through the host, so the time includes their transfers.
async fn time_missing(
    devices: &mut Devices,
    content: &Content,
    (edit, convolution): (&Edit, &Convolution),
    mut backend: Backend,
    progress: Progress<'_>,
) -> Result<(Backend, String, Samples)> {
    let mut runner = Runner { devices, may_use_gpus: backend == Backend::Gpu, interactive: false };
    let mut algorithm = String::new();
    let once = async |progress| {
        let job = missing::filter(&mut runner, content, edit, convolution, progress);
        (backend, Run { algorithm, .. }, _) = Box::pin(job).await?;
        Ok(())
    };
    let samples = time_by_wall(progress, once).await?;
    Ok((backend, algorithm, samples))
}

async fn time_by_wall<'a>(
    progress: Progress<'a>,
    mut run: impl AsyncFnMut(Progress<'a>) -> Result<()>,
) -> Result<Samples> {
    let mut time = async |progress| {
        let started = Instant::now();
        run(progress).await.map(|()| since(started))
    };
    match time(progress).await? {
        first if first > LONG_RUN_MS => {
            Ok(Samples { clock: Clock::Wall, milliseconds: vec![first], repeats: 1 })
        }
        _ => {
            Samples::collect(Clock::Wall, SAMPLES, 1, progress, async || {
                time(progress.silent()).await
            })
            .await
        }
    }
}

fn serial_taps(stencil: &Stencil3) -> f64 {
    SERIAL_TAPS / reference::tap_cost(stencil)
}

async fn time_serial(
    content: &Content,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Samples> {
    if let Some(regions) = Regions::new(content, options)? {
        let no_seams = &Lattice::default();
        let (time, is_estimate) =
            verify::visit_regions(content, &regions, no_seams, false, progress, &mut |_, _| ())
                .await?;
        let clock = if is_estimate { Clock::Estimate } else { Clock::Wall };
        return Ok(Samples { clock, milliseconds: vec![time], repeats: 1 });
    }
    let (stencil, tone) = (options.stencil_for(content)?, options.tone());
    if Reference::new(content, &stencil, tone, progress).await?.total_taps() > serial_taps(&stencil)
    {
        return estimate_serial(content, &stencil, tone, progress).await;
    }
    time_by_wall(progress, async |progress| {
        reference::filter(content, options, progress).await.map(drop)
    })
    .await
}

/// Times the reference's loops for one step in the middle of the picture, and scales that up by taps.
async fn estimate_serial(
    content: &Content,
    stencil: &Stencil3,
    tone: Tone,
    progress: Progress<'_>,
) -> Result<Samples> {
    let one_step = Stencil3 { steps: 1, ..stencil.clone() };
    let (shape, total_taps) =
        (content.dims(), Reference::new(content, &one_step, tone, progress).await?.total_taps());
    let mut cells =
        (serial_taps(stencil) / total_taps * grid::wide_volume(shape)).min(2e5) as usize;
    let mut size: Dims = [1; 3];
    for axis in (0..3).rev() {
        size[axis] = cells
            .clamp(1, shape[axis].min(if axis == 2 && shape[1] > 1 { 512 } else { usize::MAX }));
        cells /= size[axis];
    }
    let middle = Block { start: std::array::from_fn(|axis| (shape[axis] - size[axis]) / 2), size };

    let mut milliseconds = Vec::new();
    for round in 0..3 {
        let mut reference = Reference::new(content, &one_step, tone, progress).await?;
        reference
            .visit(&reference::lattice_of(middle), progress.part(round, 3), &mut |_, _| ())
            .await?;
        milliseconds.push(reference.estimate_ms() * stencil.steps as f64);
    }
    // The first round only warms the code up.
    milliseconds.remove(0);
    Ok(Samples::new(Clock::Estimate, 1, milliseconds))
}
