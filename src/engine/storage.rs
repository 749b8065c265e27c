//! Where one content's results are stored: in host memory or on a GPU. A result remembers its edit, so
//! that the next edit redoes only what differs.

use std::rc::{Rc, Weak};

use web_time::Instant;

use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::data::transparency::Transparency;
use crate::gpu::{Bands, Gpu};
use crate::plan::executor::{Executor, Run, Task};
use crate::plan::{Changes, Edit};

#[derive(Default)]
pub struct Storage {
    pub transparency: Transparency,
    pub on_host: Option<(Rc<Edit>, Content)>,
    pub resident: Option<Resident>,
    /// A content like the original, whose memory the next result may take.
    pub spare_output: Option<Content>,
    /// The only box of an array's next result that is wanted. That result may be the box alone.
    pub window: Option<Block>,
    /// Whether even an image's result is wanted in host memory.
    pub is_for_host: bool,
}

/// An image and its result on a device.
pub struct Resident {
    gpu: Weak<Gpu>,
    pub original: Bands,
    pub result: Option<Bands>,
    /// The edit that the result shows. `None` if a job broke off in the middle of it.
    pub shows: Option<Rc<Edit>>,
    /// Milliseconds of the upload, until a finished job has reported them.
    upload: f64,
}

impl Resident {
    /// The image in `slot`, which is uploaded unless it is on this device already.
    pub async fn ensure<'a>(
        slot: &'a mut Option<Self>,
        gpu: &Rc<Gpu>,
        image: &Image,
        progress: Progress<'_>,
    ) -> Result<&'a mut Self> {
        let resident = match slot.take().filter(|resident| resident.gpu.as_ptr() == Rc::as_ptr(gpu))
        {
            Some(resident) => resident,
            None => {
                let (started, original) = (Instant::now(), gpu.upload(image, progress).await?);
                Self {
                    gpu: Rc::downgrade(gpu),
                    original,
                    result: None,
                    shows: None,
                    upload: since(started),
                }
            }
        };
        Ok(slot.insert(resident))
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // Queued commands would keep the buffers alive.
        self.gpu.upgrade().inspect(|gpu| gpu.flush());
    }
}

impl Storage {
    /// The lone device that the content stays on, or could, if it is an image.
    pub fn home<'a>(
        &mut self,
        gpus: &'a [Rc<Gpu>],
        content: &'a Content,
    ) -> Option<(&'a Rc<Gpu>, &'a Image)> {
        let ([gpu], Content::Image(image)) = (gpus, content) else { return None };
        self.resident.take_if(|resident| resident.gpu.strong_count() == 0);
        let is_there = self.resident.as_ref().is_some_and(|it| it.gpu.as_ptr() == Rc::as_ptr(gpu));
        (!self.is_for_host && (is_there || gpu.can_hold(image))).then_some((gpu, image))
    }

    pub fn host_result(&self, edit: &Rc<Edit>) -> Option<&Content> {
        self.on_host
            .as_ref()
            .filter(|(shown, _)| Rc::ptr_eq(shown, edit))
            .map(|(_, content)| content)
    }

    /// `None` also if the device has failed and been replaced.
    pub fn gpu_result(&self, edit: &Rc<Edit>) -> Option<(Rc<Gpu>, &Bands)> {
        let resident = self.resident.as_ref()?;
        resident.shows.as_ref().filter(|shown| Rc::ptr_eq(shown, edit))?;
        resident.gpu.upgrade().zip(resident.result.as_ref())
    }

    /// Runs an edit on an image that stays on the GPU with its result.
    pub async fn run_resident(
        &mut self,
        gpu: &Rc<Gpu>,
        image: &Image,
        edit: &Rc<Edit>,
        interactive: bool,
        progress: Progress<'_>,
    ) -> Result<Run> {
        let resident = Resident::ensure(&mut self.resident, gpu, image, progress).await?;
        let changes = &Changes::new(resident.shows.take().as_deref(), edit);
        let task = Task { edit, changes, interactive, progress };
        let mut run = gpu.run(task, &resident.original, &mut resident.result).await?;
        run.timings.upload = std::mem::take(&mut resident.upload);
        (resident.shows, self.on_host) = (Some(edit.clone()), None);
        Ok(run)
    }

    /// Runs an edit from host memory to host memory. If that fails, the last result stays.
    pub async fn run_on_host(
        &mut self,
        executor: &impl Executor<Content>,
        content: &Content,
        edit: &Rc<Edit>,
        interactive: bool,
        progress: Progress<'_>,
    ) -> Result<Run> {
        let changes =
            &match self.window.filter(|_| edit.convolutions().all(|it| it.stencil.steps == 1)) {
                Some(window) => Changes::of_window(window),
                None => Changes::new(self.on_host.as_ref().map(|(last, _)| &**last), edit),
            };
        let mut backups = Vec::new();
        if let Some((_, last)) = self.on_host.as_ref().filter(|_| !changes.is_fresh) {
            backups = changes.areas.iter().map(|&area| last.crop(area)).collect::<Result<_>>()?;
        }
        let (last, target) = self.on_host.take_if(|_| !changes.is_fresh).unzip();
        let mut target = target.or(self.spare_output.take());
        let outcome =
            executor.run(Task { edit, changes, interactive, progress }, content, &mut target).await;
        if outcome.is_ok() {
            self.on_host = target.map(|result| (edit.clone(), result));
        } else if let Some((last, mut result)) = last.zip(target) {
            for (&area, backup) in changes.areas.iter().zip(&backups) {
                result.paste(area, backup, Block::whole(area.size));
            }
            self.on_host = Some((last, result));
        }
        outcome
    }
}
