//! Takes a call to the backend that should run it.

use std::rc::Rc;

use web_time::Instant;

use super::devices::Devices;
use super::missing;
use super::report::{Backend, Report};
use super::runner::Runner;
use super::storage::Storage;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::transparency::Transparency;
use crate::plan::executor::Run;
use crate::plan::{Edit, warnings};
use crate::reference;
use crate::spec::options::Options;

/// Filters, and leaves the result in `storage` under the edit that is returned.
pub async fn filter(
    devices: &mut Devices,
    content: &Content,
    options: &Options,
    storage: &mut Storage,
    control: &Control<'_>,
) -> Result<(Rc<Edit>, Report)> {
    let (started, progress) = (Instant::now(), control.progress());
    #[cfg_attr(not(feature = "testing"), expect(unused_mut))]
    let (mut edit, about_options) = plan(content, &storage.transparency, options, progress).await?;
    #[cfg(feature = "testing")]
    devices.fault.inspect(|fault| fault.plant(&mut edit));
    let edit = Rc::new(edit);

    let (backend, run) = if devices.backend() == Backend::Serial {
        storage.on_host =
            Some((edit.clone(), reference::filter(content, options, progress).await?));
        let mut run = Run { algorithm: "reference".into(), ..Run::default() };
        run.timings.kernel = since(started);
        (Backend::Serial, run)
    } else {
        let mut runner = Runner { devices, may_use_gpus: true, interactive: control.interactive };
        if let Some(convolution) = missing::convolution_of(&edit) {
            let job = missing::filter(&mut runner, content, &edit, convolution, progress);
            let (backend, run, output) = Box::pin(job).await?;
            storage.on_host = Some((edit.clone(), output));
            (backend, run)
        } else {
            runner.run(content, &edit, storage, progress).await?
        }
    };
    let Run { algorithm, mut timings, seams, mut warnings } = run;
    warnings.extend(about_options);
    timings.total = since(started);
    Ok((edit, Report { backend, algorithm: describe(algorithm), timings, warnings, seams }))
}

/// The edit that the options ask for, and the warnings about them.
pub async fn plan(
    content: &Content,
    transparency: &Transparency,
    options: &Options,
    progress: Progress<'_>,
) -> Result<(Edit, Vec<Warning>)> {
    let edit = Edit::new(content, transparency, options, progress).await?;
    let warnings = match options.image_with_regions(content)? {
        Some(image) => warnings::of(image, transparency, options, &edit, progress).await?,
        None => Vec::new(),
    };
    Ok((edit, warnings))
}

/// What ran, for an edit that may have had no convolution.
pub fn describe(algorithm: String) -> String {
    if algorithm.is_empty() { "regions".into() } else { algorithm }
}
