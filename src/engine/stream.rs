//! Frames that arrive on the GPU and leave from it, so that the host never sees their pixels.

use std::rc::{Rc, Weak};

use wasm_bindgen::JsValue;
use web_time::Instant;

use super::devices::Devices;
use super::dispatch;
use super::faces::{FaceWeights, Searched, search_on};
use super::report::{Backend, Report};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::transparency::Transparency;
use crate::detect::faces::search::Brief;
use crate::gpu::{Bands, Gpu};
use crate::plan::executor::{Executor, Task};
use crate::plan::{Changes, Edit};
use crate::spec::options::Options;

/// What frames of one size share.
pub struct Stream {
    gpu: Weak<Gpu>,
    /// The frames' size and channels for the planner, with no samples.
    like: Content,
    original: Bands,
    result: Option<Bands>,
    plan: Option<Plan>,
}

/// The last frame's edit and its warnings, which hold for as long as the options do.
struct Plan {
    options: Options,
    edit: Edit,
    warnings: Vec<Warning>,
}

impl Stream {
    /// The stream in `slot`, or a new one if the size or the device has changed.
    pub fn ensure<'a>(
        slot: &'a mut Option<Self>,
        devices: &Devices,
        [width, height]: [usize; 2],
    ) -> Result<&'a mut Self> {
        let gpu = devices.gpus.first().ok_or_else(no_device)?;
        let fits =
            |it: &Self| it.gpu.as_ptr() == Rc::as_ptr(gpu) && it.like.dims() == [1, height, width];
        let stream = match slot.take().filter(fits) {
            Some(stream) => stream,
            None => Self {
                gpu: Rc::downgrade(gpu),
                like: Image::without_samples(width, height, 4, Samples::U8(Vec::new()))?.into(),
                original: gpu.allocate_frame(width, height)?,
                result: Some(gpu.allocate_frame(width, height)?),
                plan: None,
            },
        };
        Ok(slot.insert(stream))
    }

    /// The browser's own handles on the original and the result.
    pub fn buffers(&self) -> Vec<JsValue> {
        std::iter::once(&self.original).chain(&self.result).map(Bands::as_webgpu).collect()
    }

    /// Searches the frame that is in the original for faces.
    pub async fn search(
        &self,
        weights: &FaceWeights,
        brief: &Brief,
        progress: Progress<'_>,
    ) -> Result<Searched> {
        let (gpu, [_, height, width]) =
            (self.gpu.upgrade().ok_or_else(no_device)?, self.like.dims());
        let sight =
            search_on(&gpu, &self.original, [width, height], weights, brief, progress).await?;
        Ok(Searched { sight, backend: Backend::Gpu, warnings: gpu.take_warnings() })
    }

    /// Submits the work for the frame that is in the original. The caller collects the device's errors.
    pub async fn filter(
        &mut self,
        devices: &Devices,
        options: Options,
        is_opaque: bool,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let started = Instant::now();
        let gpu = self.gpu.upgrade().ok_or_else(no_device)?;
        let holds = |it: &Plan| it.options == options && it.edit.context.is_opaque == is_opaque;
        let plan = match self.plan.take().filter(holds) {
            Some(plan) => plan,
            None => {
                let alpha = &Transparency::of_unseen(is_opaque);
                let (edit, warnings) =
                    dispatch::plan(&self.like, alpha, &options, progress).await?;
                Plan { options, edit, warnings }
            }
        };
        let Plan { edit, warnings: about_regions, .. } = self.plan.insert(plan);
        edit.check_size()?;
        if !devices.suits_gpus(edit) {
            return Err(Error::NoGpu("this stencil needs more precision than a GPU has.".into()));
        }
        let task = Task { edit, changes: &Changes::new(None, edit), interactive: true, progress };
        let run = gpu.run(task, &self.original, &mut self.result).await;
        gpu.flush();
        let mut run = run?;
        run.warnings.extend(devices.take_warnings());
        run.warnings.extend_from_slice(about_regions);
        Ok(Report::of(Backend::Gpu, run, started))
    }
}

fn no_device() -> Error {
    Error::NoGpu("the engine has no device.".into())
}
