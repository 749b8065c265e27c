//! Runs an edit on the GPUs if they can, and else on the CPU.

use std::rc::Rc;

use super::devices::Devices;
use super::non_finite::NonFinite;
use super::report::Backend;
use super::storage::Storage;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::gpu::ViaHost;
use crate::plan::Edit;
use crate::plan::executor::Run;

pub struct Runner<'a> {
    pub devices: &'a mut Devices,
    pub may_use_gpus: bool,
    pub interactive: bool,
}

impl Runner<'_> {
    /// Leaves the result in `storage`.
    pub async fn run(
        &mut self,
        content: &Content,
        edit: &Rc<Edit>,
        storage: &mut Storage,
        progress: Progress<'_>,
    ) -> Result<(Backend, Run)> {
        let Some(array) = NonFinite::find(content, edit) else {
            return self.run_as_it_is(content, edit, storage, progress).await;
        };
        let ((sanitized, sanitized_edit), mut of_sanitized) =
            (array.sanitized(progress).await?, Storage::default());
        let done = self
            .run_as_it_is(&sanitized, &sanitized_edit.into(), &mut of_sanitized, progress)
            .await?;
        drop(sanitized);
        let (_, mut output) = of_sanitized.on_host.expect("an array's result is on the host");
        array.restore(&mut output, &self.devices.cpu, progress.silent()).await?;
        storage.on_host = Some((edit.clone(), output));
        Ok(done)
    }

    /// Gives the result.
    pub async fn run_to_host(
        &mut self,
        content: &Content,
        edit: Edit,
        progress: Progress<'_>,
    ) -> Result<(Backend, Run, Content)> {
        let mut storage = Storage { is_for_host: true, ..Storage::default() };
        let (backend, run) =
            Box::pin(self.run(content, &edit.into(), &mut storage, progress)).await?;
        Ok((backend, run, storage.on_host.expect("it was asked for there").1))
    }

    async fn run_as_it_is(
        &mut self,
        content: &Content,
        edit: &Rc<Edit>,
        storage: &mut Storage,
        progress: Progress<'_>,
    ) -> Result<(Backend, Run)> {
        edit.check_size()?;
        let (devices, interactive, mut warnings) =
            (&mut *self.devices, self.interactive, Vec::new());
        let on_gpus = async |gpus: &[_]| match storage.home(gpus, content) {
            Some((gpu, image)) => {
                storage.run_resident(gpu, image, edit, interactive, progress).await
            }
            None => storage.run_on_host(&ViaHost(gpus), content, edit, interactive, progress).await,
        };
        let suits_gpus = self.may_use_gpus && devices.suits_gpus(edit);
        let (backend, mut run) = match devices.try_gpus(suits_gpus, &mut warnings, on_gpus).await? {
            Some(run) => (Backend::Gpu, run),
            None => (
                Backend::Cpu,
                storage.run_on_host(&devices.cpu, content, edit, interactive, progress).await?,
            ),
        };
        run.warnings.splice(..0, warnings);
        Ok((backend, run))
    }
}
