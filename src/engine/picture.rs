//! A content that is kept, to be filtered and drawn many times.

use std::cell::OnceCell;

use super::api::Engine;
use super::cache::ResultCache;
use super::measure::{self, Measurement};
use super::report::{Backend, Report};
use super::storage::Resident;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::cpu;
use crate::data::content::Content;
use crate::file::{self, ToSrgb};
use crate::gpu::{Gpu, Scene};
use crate::spec::options::Options;
use crate::spec::view::View;
use crate::verify::Verdict;

/// An original and its latest result. An image goes to the GPU once and stays there, and a new edit
/// redoes only the pixels that it changes.
pub struct Picture {
    pub(crate) original: Content,
    pub(crate) cache: ResultCache,
    /// Found when it is first asked for, since a call that is made once never does.
    range: OnceCell<[f64; 2]>,
    profile: Option<ToSrgb>,
    pub(crate) filters: FilterCount,
}

/// The calls of `filter` on a picture or a clip, which decide whether it may be saved.
#[derive(Debug, Clone, Copy, Default)]
pub struct FilterCount {
    pub asked: u32,
    /// The number of the last call that succeeded, counted from 1. It is 0 if none has.
    pub last_succeeded: u32,
}

impl Picture {
    /// Keeps a content. Nothing goes to a GPU until the first call that needs it there.
    pub fn new(original: impl Into<Content>) -> Self {
        let original = original.into();
        // Profiles come only from files, so the slim wasm needs no colour library.
        let profile = original.as_image().filter(|_| !cfg!(slim)).and_then(file::to_srgb);
        Self {
            original,
            cache: ResultCache::default(),
            range: OnceCell::new(),
            profile,
            filters: FilterCount::default(),
        }
    }

    /// The content that every edit starts from.
    pub fn original(&self) -> &Content {
        &self.original
    }

    /// An array's least and greatest finite value, or 0 and an image's top level.
    pub fn range(&self) -> [f64; 2] {
        *self.range.get_or_init(|| match &self.original {
            Content::Image(image) => [0.0, image.top().into()],
            Content::Array(array) => array.range(),
        })
    }

    /// The levels that look like an sRGB colour under this picture's colour profile. A
    /// [fill](crate::Effect::Fill) takes levels, and a colour picker gives sRGB.
    pub fn stored_color(&self, srgb: [u8; 3]) -> [u8; 3] {
        let image = self.original.as_image().filter(|_| !cfg!(slim));
        image.map_or(srgb, |image| file::stored_colour(image, srgb))
    }

    /// Filters the original. A call that fails or is cancelled leaves the last result.
    pub async fn filter(
        &mut self,
        engine: &mut Engine,
        options: &Options,
        control: &Control<'_>,
    ) -> Result<Report> {
        self.filters.asked += 1;
        let devices = &mut engine.devices;
        let report = self.cache.filter(devices, &self.original, options.clone(), control).await?;
        self.filters.last_succeeded = self.filters.asked;
        Ok(report)
    }

    /// The latest result, read back if need be. The call fails until a filter has succeeded, so that an
    /// original is never saved by mistake.
    pub async fn result(&mut self, engine: &mut Engine, control: &Control<'_>) -> Result<&Content> {
        self.cache.result(&mut engine.devices, &self.original, control).await
    }

    /// Compares the latest result with the serial reference, as [`Filtered::verify`] does.
    ///
    /// [`Filtered::verify`]: crate::Filtered::verify
    pub async fn verify(&mut self, engine: &mut Engine, control: &Control<'_>) -> Result<Verdict> {
        self.result(engine, control).await?;
        let (latest, result) =
            (self.cache.latest()?, self.cache.on_host().expect("it was just read back"));
        latest
            .report
            .verify([&self.original, result], &latest.options, false, control.progress())
            .await
    }

    /// Times an edit on a backend, and leaves the result as it is.
    pub async fn measure(
        &mut self,
        engine: &mut Engine,
        options: &Options,
        backend: Backend,
        control: &Control<'_>,
    ) -> Result<Measurement> {
        let (devices, storage) = (&mut engine.devices, &mut self.cache.storage);
        measure::measure(devices, &self.original, options, storage, backend, control.progress())
            .await
    }

    /// A view as 8-bit sRGB with alpha, not premultiplied. Before any filtering it shows the original.
    pub async fn draw(&mut self, engine: &mut Engine, view: &View) -> Result<Vec<u8>> {
        self.draw_as(engine, view, |bytes| bytes, Gpu::draw_to_bytes).await
    }

    /// Draws by `on_gpu` where the picture is an image that stays on a GPU. Anything else
    /// is drawn on the CPU, and given to `from_bytes`.
    pub(crate) async fn draw_as<T>(
        &mut self,
        engine: &mut Engine,
        view: &View,
        from_bytes: impl FnOnce(Vec<u8>) -> T,
        on_gpu: impl AsyncFn(&Gpu, &Scene<'_>) -> Result<T>,
    ) -> Result<T> {
        view.check(cpu::view::planes_of(&self.original).dims[0])?;
        memory::check_for::<[u8; 4]>(view.width * view.height)?;
        let view = &View { range: view.range.or_else(|| Some(self.range())), ..view.clone() };
        let (devices, control, mut has_retried) = (&mut engine.devices, &Control::default(), false);
        devices.start();
        loop {
            self.cache.restore(devices, &self.original, control).await?;
            let ResultCache { storage, latest, .. } = &mut self.cache;
            let Some((gpu, image)) = storage.home(&devices.gpus, &self.original) else { break };
            let drawn = async {
                let resident =
                    Resident::ensure(&mut storage.resident, gpu, image, Progress::default())
                        .await?;
                if let Some((edit, Content::Image(result))) = &storage.on_host
                    && !resident
                        .shows
                        .as_ref()
                        .is_some_and(|shown| std::rc::Rc::ptr_eq(shown, edit))
                {
                    (resident.shows, resident.result) = (None, None);
                    resident.result = Some(gpu.upload(result, Progress::default()).await?);
                    resident.shows = Some(edit.clone());
                }
                let original = &resident.original;
                let result =
                    resident.result.as_ref().filter(|_| latest.is_some()).unwrap_or(original);
                on_gpu(gpu, &Scene { original, result, profile: self.profile.as_ref(), view }).await
            };
            match drawn.await {
                Ok(drawing) => return Ok(drawing),
                Err(Error::TooLarge(_) | Error::NoGpu(_)) => break,
                Err(error) => self
                    .cache
                    .pending_warnings
                    .push(devices.recover(error, &mut has_retried).await?),
            }
        }
        if self.cache.latest.is_some() {
            self.cache.result(devices, &self.original, control).await?;
        }
        let result = self.cache.on_host().unwrap_or(&self.original);
        Ok(from_bytes(cpu::view::draw(&self.original, result, self.profile.as_ref(), view)))
    }
}
