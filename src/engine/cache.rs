//! The result cache: one content's latest result, wherever that is stored.
//!
//! The options that made it are kept on the host, so a result that was lost with a device, or
//! overwritten by a job that broke off, can be made again.

use std::rc::Rc;

use super::devices::Devices;
use super::dispatch;
use super::report::Report;
use super::storage::Storage;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::gpu::{Bands, Gpu};
use crate::plan::Edit;
use crate::spec::options::Options;

#[derive(Default)]
pub struct ResultCache {
    pub storage: Storage,
    pub latest: Option<Latest>,
    /// Warnings from recoveries since the last report.
    pub pending_warnings: Vec<Warning>,
}

pub struct Latest {
    pub options: Options,
    pub edit: Rc<Edit>,
    pub report: Report,
}

impl ResultCache {
    pub async fn filter(
        &mut self,
        devices: &mut Devices,
        content: &Content,
        options: Options,
        control: &Control<'_>,
    ) -> Result<Report> {
        let (edit, report) =
            dispatch::filter(devices, content, &options, &mut self.storage, control).await?;
        if let Some((_, result)) = &mut self.storage.on_host {
            label(result, &options);
        }
        let mut warnings =
            [std::mem::take(&mut self.pending_warnings), report.warnings.clone()].concat();
        // A recovery may take several tries.
        warnings.dedup();
        self.latest = Some(Latest { options, edit, report: report.clone() });
        Ok(Report { warnings, ..report })
    }

    pub fn latest(&self) -> Result<&Latest> {
        self.latest
            .as_ref()
            .ok_or_else(|| Error::Invalid("The picture has not been filtered yet.".into()))
    }

    /// The latest result, if that is in host memory.
    pub fn on_host(&self) -> Option<&Content> {
        self.storage.host_result(&self.latest.as_ref()?.edit)
    }

    /// Filters again if the latest result is nowhere.
    pub async fn restore(
        &mut self,
        devices: &mut Devices,
        content: &Content,
        control: &Control<'_>,
    ) -> Result<()> {
        if let Some(latest) = &self.latest
            && self.on_host().is_none()
            && self.storage.gpu_result(&latest.edit).is_none()
        {
            let (options, known) = (latest.options.clone(), latest.report.warnings.clone());
            self.pending_warnings = self.filter(devices, content, options, control).await?.warnings;
            self.pending_warnings.retain(|warning| !known.contains(warning));
        }
        Ok(())
    }

    /// Calls `read` on the latest result if only the GPU has it, and retries if the device fails.
    pub async fn fetch<T>(
        &mut self,
        devices: &mut Devices,
        content: &Content,
        control: &Control<'_>,
        read: impl AsyncFn(&Gpu, &Bands, &Image) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut has_retried = false;
        loop {
            self.restore(devices, content, control).await?;
            let on_gpu =
                self.storage.gpu_result(&self.latest()?.edit).filter(|_| self.on_host().is_none());
            let Some(((gpu, bands), image)) = on_gpu.zip(content.as_image()) else {
                return Ok(None);
            };
            let fetched = read(&gpu, bands, image).await;
            drop(gpu);
            match fetched {
                Ok(fetched) => return Ok(Some(fetched)),
                Err(error) => {
                    self.pending_warnings.push(devices.recover(error, &mut has_retried).await?);
                    self.storage.resident = None;
                }
            }
        }
    }

    /// The latest result, read back if need be.
    pub async fn result(
        &mut self,
        devices: &mut Devices,
        content: &Content,
        control: &Control<'_>,
    ) -> Result<&Content> {
        let download = async |gpu: &Gpu, bands: &Bands, like: &Image| {
            gpu.download(bands, like, control.progress()).await
        };
        if let Some(image) = self.fetch(devices, content, control, download).await? {
            let (Latest { edit, options, .. }, mut result) = (self.latest()?, image.into());
            label(&mut result, options);
            self.storage.on_host = Some((edit.clone(), result));
        }
        Ok(self.on_host().expect("a result that is not on the GPU alone is on the host"))
    }
}

/// Gives a result the metadata that its options call for.
pub fn label(result: &mut Content, options: &Options) {
    match result {
        Content::Image(image) => options.label(&mut image.origin, &mut None),
        Content::Array(array) => options.label(&mut array.origin, &mut array.axes),
    }
}
