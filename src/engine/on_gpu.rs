//! Moves a job to one GPU or several, and back.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use futures_util::future::join_all;
use web_time::Instant;

use super::route::{Call, Done};
use super::{Backend, Engine, Report};
use crate::base::error::Result;
use crate::base::grid;
use crate::base::timings::since;
use crate::cpu::Recipe;
use crate::data::array::{Array, Values};
use crate::data::content::{Content, SampleType};
use crate::data::image::Image;
use crate::gpu::{Bands, Gpu, Request, Run};
use crate::plan::planes::Planes;
use crate::plan::{Method, tiles::Tiling};

/// An image and its result on a device.
pub struct Resident {
    gpu: Weak<Gpu>,
    pub original: Bands,
    pub result: Bands,
    /// Milliseconds of the upload, until a finished job has reported them.
    upload: Cell<f64>,
}

impl Resident {
    /// The device, unless it has failed and been replaced.
    pub fn gpu(&self) -> Option<Rc<Gpu>> {
        self.gpu.upgrade()
    }

    /// The image in `slot`, which is uploaded unless it is there already.
    pub async fn ensure<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Rc<Gpu>,
        image: &Image,
    ) -> Result<&'a Self> {
        let resident = match slot.take().filter(|resident| resident.gpu().is_some()) {
            Some(resident) => resident,
            None => {
                let started = Instant::now();
                let (original, result) = (gpu.upload(image).await?, gpu.allocate(image).await?);
                Self {
                    gpu: Rc::downgrade(gpu),
                    original,
                    result,
                    upload: Cell::new(since(started)),
                }
            }
        };
        Ok(slot.insert(resident))
    }
}

impl Engine {
    pub(super) async fn run_on_gpus(
        &self,
        content: &Content,
        recipe: &Recipe,
        call: &mut Call<'_>,
    ) -> Result<Done> {
        let needs = recipe.needs;
        let request = Request {
            stencil: &recipe.stencil,
            avoids_fft: needs.no_fft
                || needs.double_fft && content.sample_type() != SampleType::Float64,
            interactive: call.interactive,
            runs_on: call.interactive && call.resident.is_some() && self.gpus.len() == 1,
            measures: call.measures,
            progress: call.progress,
        };
        let (content, run) = match &self.gpus[..] {
            [gpu] => {
                on_one(gpu, content, recipe.planes, request, call.resident.as_deref_mut()).await?
            }
            gpus => on_several(gpus, content, recipe.planes, request).await?,
        };
        let Run { algorithm, timings, seams, samples, faulty } = run;
        let report = Report {
            timings,
            seams,
            warnings: faulty_warnings(&faulty),
            ..Report::new(Backend::Gpu, algorithm)
        };
        Ok(Done { content, samples, report })
    }
}

fn faulty_warnings(methods: &[Method]) -> Vec<String> {
    let warning = |method| {
        format!("This GPU's driver gets the {method:?} algorithm wrong, so it is not used.")
    };
    methods.iter().map(warning).collect()
}

async fn on_one(
    gpu: &Rc<Gpu>,
    content: &Content,
    planes: Option<Planes>,
    request: Request<'_>,
    kept: Option<&mut Option<Resident>>,
) -> Result<(Option<Content>, Run)> {
    let (image, planes) = match content {
        Content::Image(image) => (image, planes.expect("an image's recipe has planes")),
        Content::Array(array) => return array_on_one(gpu, array, request).await,
    };
    let (stays, mut passing) = (kept.is_some(), None);
    let resident = Resident::ensure(kept.unwrap_or(&mut passing), gpu, image).await?;

    let spare = if request.measures { Some(gpu.allocate(image).await?) } else { None };
    let mut run = gpu
        .filter_image(
            &resident.original,
            spare.as_ref().unwrap_or(&resident.result),
            planes,
            request,
        )
        .await?;
    if request.measures {
        return Ok((None, run));
    }
    run.timings.upload = resident.upload.take();
    if stays {
        return Ok((None, run));
    }
    let started = Instant::now();
    let output = gpu.download(&resident.result, image).await?;
    run.timings.readback = since(started);
    Ok((Some(output.into()), run))
}

async fn array_on_one(
    gpu: &Gpu,
    array: &Array,
    request: Request<'_>,
) -> Result<(Option<Content>, Run)> {
    let is_double = matches!(array.values, Values::F64(_));
    let narrowed = is_double.then(|| array.in_other_precision()).transpose()?;
    let Values::F32(singles) = &narrowed.as_ref().unwrap_or(array).values else {
        unreachable!("an array of f64 was narrowed")
    };
    let shape = grid::pad_axes(&array.shape, 1);
    let (output, run) = gpu.filter_array(singles, shape, request).await?;
    if request.measures {
        return Ok((None, run));
    }
    let output = array.like(shape, output);
    Ok((Some(if is_double { output.in_other_precision()? } else { output }.into()), run))
}

/// Gives each device a band along the slowest axis, with its halo.
async fn on_several(
    gpus: &[Rc<Gpu>],
    content: &Content,
    planes: Option<Planes>,
    request: Request<'_>,
) -> Result<(Option<Content>, Run)> {
    let (shape, mut counts) = (content.dims(), [1; 3]);
    counts[shape.iter().position(|&side| side > 1).unwrap_or(0)] = gpus.len();
    let tiles = Tiling::new(request.stencil, shape).split(counts);
    // Every band runs to its end, even if another fails, so that no device is left in mid-job.
    let bands = join_all(gpus.iter().zip(&tiles).enumerate().map(async |(number, (gpu, tile))| {
        let progress = if number == 0 { request.progress } else { request.progress.standing() };
        on_one(gpu, &content.crop(tile.input)?, planes, Request { progress, ..request }, None).await
    }))
    .await;

    let mut output = (!request.measures).then(|| content.blank(shape)).transpose()?;
    let mut all = Run::default();
    for (band, tile) in bands.into_iter().zip(&tiles) {
        let (part, run) = band?;
        if let Some((output, part)) = output.as_mut().zip(part) {
            output.paste(tile.output, &part, tile.window);
        }
        all.algorithm = run.algorithm;
        all.timings.merge(run.timings, f64::max);
        all.samples = run.samples.map(|samples| samples.merged(all.samples.take(), f64::max));
        all.faulty.extend(run.faulty);
        for (axis, (seams, within)) in all.seams.iter_mut().zip(run.seams).enumerate() {
            seams.push(tile.output.start[axis]);
            seams.extend(within.iter().map(|seam| (tile.input.start[axis] + seam) % shape[axis]));
            seams.sort_unstable();
            seams.dedup();
        }
    }
    Ok((output, all))
}
