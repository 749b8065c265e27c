//! Frames that arrive on the GPU and leave from it, so that the host never sees their pixels.

use std::rc::{Rc, Weak};

use wasm_bindgen::JsValue;
use web_time::Instant;

use super::devices::Devices;
use super::dispatch;
use super::faces::search_on;
use super::report::{Backend, Report};
use super::search::{Held, Searched};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::transparency::Transparency;
use crate::detect::faces::model::Model;
use crate::detect::faces::search::{Brief, Sight};
use crate::gpu::{Bands, Gpu};
use crate::plan::executor::{Executor, Task};
use crate::plan::{Changes, Edit};
use crate::spec::options::Options;

/// A video's frames are searched in groups, since each search waits twice for the GPU. This many frames
/// and bytes may be held for that.
const MOST_HELD: usize = 7;
const HELD_BYTES: usize = 64 << 20;

/// Frames that wait for their search, and the buffers of those that did before.
#[derive(Default)]
pub struct HeldFrames {
    gpu: Weak<Gpu>,
    frames: Vec<Bands>,
    count: usize,
}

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

    /// Keeps a copy of the frame that is in the original, to be searched with later ones.
    pub fn hold(&self, held: &mut HeldFrames) -> Result<()> {
        let (gpu, [_, height, width]) = (self.gpu_of(held)?, self.like.dims());
        if held.count == held.frames.len() {
            held.frames.push(gpu.allocate_frame(width, height)?);
        }
        gpu.copy_frame(&self.original, &held.frames[held.count]);
        (held.gpu, held.count) = (self.gpu.clone(), held.count + 1);
        Ok(())
    }

    /// Whether another frame should be held before the next search.
    pub fn has_room_beside(&self, held: &HeldFrames) -> bool {
        held.count < MOST_HELD.min(HELD_BYTES / self.original.bytes())
    }

    /// Searches the held frames for faces, and then the one in the original. Each has its brief.
    pub async fn search(
        &self,
        held: &mut HeldFrames,
        model: &Model,
        briefs: &[Brief],
        progress: Progress<'_>,
    ) -> Result<Vec<Searched<Sight>>> {
        let (gpu, [_, height, width]) = (self.gpu_of(held)?, self.like.dims());
        let count = std::mem::take(&mut held.count);
        let frames = Vec::from_iter(held.frames[..count].iter().chain([&self.original]));
        let sights = search_on(&gpu, &frames, [width, height], model, briefs, progress).await?;
        let searched =
            |found| Searched { found, backend: Backend::Gpu, warnings: gpu.take_warnings() };
        Ok(sights.into_iter().map(searched).collect())
    }

    /// Runs a detector on the frame that is in the original.
    pub async fn detect<T>(
        &self,
        detector: impl AsyncFnOnce(Held<'_>) -> Result<T>,
    ) -> Result<Searched<T>> {
        let gpu = self.gpu.upgrade().ok_or_else(no_device)?;
        let found = detector(Held::Gpu(&gpu, &self.original)).await?;
        Ok(Searched { found, backend: Backend::Gpu, warnings: gpu.take_warnings() })
    }

    pub fn size(&self) -> [usize; 2] {
        [self.original.width, self.original.height]
    }

    /// The device, unless the frames were held on one that has been lost since.
    fn gpu_of(&self, held: &HeldFrames) -> Result<Rc<Gpu>> {
        let is_same = held.frames.is_empty() || held.gpu.ptr_eq(&self.gpu);
        self.gpu.upgrade().filter(|_| is_same).ok_or_else(no_device)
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
