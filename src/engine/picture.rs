//! A content that is kept, to be filtered and drawn many times.

use std::cell::OnceCell;

use super::on_gpu::Resident;
use super::route::Call;
use super::{Engine, Report};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::cpu;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::file::{self, ToSrgb};
use crate::gpu::{Bands, Gpu, Scene};
use crate::spec::options::Options;
use crate::spec::view::View;

/// The original is always at hand on the CPU, and so is the recipe for the result. That is what
/// lets a picture outlive a lost device.
pub struct Picture {
    pub original: Content,
    /// Found when it is first asked for, since a call that is made once never does.
    range: OnceCell<[f64; 2]>,
    profile: Option<ToSrgb>,
    pub(super) is_opaque: Option<bool>,
    pub(super) resident: Option<Resident>,
    latest: Option<Latest>,
    /// What recoveries have had to say since the last report.
    pub notices: Vec<String>,
}

struct Latest {
    options: Options,
    report: Report,
    on_cpu: Option<Content>,
    is_on_gpu: bool,
}

pub enum Drawing {
    /// 8-bit RGBA, not premultiplied.
    Bytes(Vec<u8>),
    #[cfg(target_arch = "wasm32")]
    Bitmap(web_sys::ImageBitmap),
}

impl Picture {
    pub fn new(original: Content) -> Self {
        let profile = original.as_image().and_then(file::to_srgb);
        let is_opaque = original.as_image().map(Image::is_opaque);
        Self {
            original,
            range: OnceCell::new(),
            profile,
            is_opaque,
            resident: None,
            latest: None,
            notices: Vec::new(),
        }
    }

    /// An array's least and greatest finite value, or an image's levels.
    pub fn range(&self) -> [f64; 2] {
        *self.range.get_or_init(|| match &self.original {
            Content::Image(image) => [0.0, image.top().into()],
            Content::Array(array) => array.range(),
        })
    }

    pub async fn filter(
        &mut self,
        engine: &mut Engine,
        options: Options,
        interactive: bool,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let call = Call {
            resident: Some(&mut self.resident),
            is_opaque: self.is_opaque,
            interactive,
            progress,
            ..Call::default()
        };
        let done = match engine.run(&self.original, &options, call).await {
            Ok(done) => done,
            Err(error) => {
                // A job that had begun may have overwritten a part of the result on the GPU.
                if let Some(latest) =
                    self.latest.as_mut().filter(|_| !matches!(error, Error::Invalid(_)))
                {
                    latest.is_on_gpu = false;
                }
                return Err(error);
            }
        };
        let mut report = done.report.clone();
        report.warnings.splice(..0, self.notices.drain(..));
        self.latest = Some(Latest {
            options,
            report: done.report,
            is_on_gpu: done.content.is_none(),
            on_cpu: done.content,
        });
        Ok(report)
    }

    /// The report of the call that made the result.
    pub fn report(&self) -> Option<&Report> {
        self.latest.as_ref().map(|latest| &latest.report)
    }

    /// Filters again if the result was on the GPU alone, and was lost or overwritten there.
    async fn restore(&mut self, engine: &mut Engine, progress: Progress<'_>) -> Result<()> {
        let Some(latest) = &mut self.latest else { return Ok(()) };
        latest.is_on_gpu &= self.resident.as_ref().is_some_and(|resident| resident.gpu().is_some());
        if latest.on_cpu.is_none() && !latest.is_on_gpu {
            let options = latest.options.clone();
            self.notices = self.filter(engine, options, false, progress).await?.warnings;
        }
        Ok(())
    }

    /// The result, read back if need be. Before any filtering it is the original.
    pub async fn result(
        &mut self,
        engine: &mut Engine,
        progress: Progress<'_>,
    ) -> Result<&Content> {
        if let Some(result) = self.fetch(engine, progress, Gpu::download).await?
            && let Some(latest) = &mut self.latest
        {
            latest.on_cpu = Some(result.into());
        }
        Ok(self.on_cpu().unwrap_or(&self.original))
    }

    /// Lets `read` at the result if that is on the GPU alone, and again if the device fails meanwhile.
    pub async fn fetch<T>(
        &mut self,
        engine: &mut Engine,
        progress: Progress<'_>,
        read: impl AsyncFn(&Gpu, &Bands, &Image) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut has_retried = false;
        loop {
            self.restore(engine, progress).await?;
            let (Some(Latest { on_cpu: None, .. }), Some(resident), Content::Image(image)) =
                (&self.latest, &self.resident, &self.original)
            else {
                return Ok(None);
            };
            let gpu = resident.gpu().expect("a result that was just restored has its device");
            let fetched = read(&gpu, &resident.result, image).await;
            drop(gpu);
            match fetched {
                Ok(fetched) => return Ok(Some(fetched)),
                Err(error) => self.notices.push(engine.recover(error, &mut has_retried).await?),
            }
        }
    }

    fn on_cpu(&self) -> Option<&Content> {
        self.latest.as_ref()?.on_cpu.as_ref()
    }

    pub async fn draw(&mut self, engine: &mut Engine, view: View) -> Result<Drawing> {
        view.check(self.original.dims()[0])?;
        memory::check_for::<[u8; 4]>(view.width * view.height)?;
        let view = View { range: view.range.or_else(|| Some(self.range())), ..view };
        let mut has_retried = false;
        loop {
            self.restore(engine, Progress::default()).await?;
            match self.draw_on_gpu(engine, &view).await {
                Ok(Some(drawing)) => return Ok(drawing),
                Ok(None) | Err(Error::TooLarge(_)) => break,
                Err(error) => self.notices.push(engine.recover(error, &mut has_retried).await?),
            }
        }
        let result = self.on_cpu().unwrap_or(&self.original);
        Ok(Drawing::Bytes(cpu::view::draw(&self.original, result, self.profile.as_ref(), &view)))
    }

    /// `None` unless the picture is an image and the engine has just one GPU.
    async fn draw_on_gpu(&mut self, engine: &Engine, view: &View) -> Result<Option<Drawing>> {
        let ([gpu], Content::Image(image)) = (engine.gpus(), &self.original) else {
            return Ok(None);
        };
        let resident = Resident::ensure(&mut self.resident, gpu, image).await?;
        if let Some(Latest {
            on_cpu: Some(Content::Image(result)),
            is_on_gpu: is_on_gpu @ false,
            ..
        }) = &mut self.latest
        {
            gpu.overwrite(&resident.result, result).await?;
            *is_on_gpu = true;
        }
        let result = if self.latest.is_some() { &resident.result } else { &resident.original };
        let scene =
            Scene { original: &resident.original, result, profile: self.profile.as_ref(), view };
        // A software adapter's canvas stays blank in some browsers, and has nothing to gain.
        #[cfg(target_arch = "wasm32")]
        if !gpu.info.software {
            return Ok(Some(Drawing::Bitmap(gpu.draw_to_bitmap(&scene).await?)));
        }
        Ok(Some(Drawing::Bytes(gpu.draw_to_bytes(&scene).await?)))
    }
}
