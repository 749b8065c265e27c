//! Takes a call to the backend that should run it.

use std::rc::Rc;

use web_time::Instant;

use super::devices::Devices;
use super::non_finite::NonFinite;
use super::report::{Backend, Report};
use super::results::Results;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::data::content::{Content, SampleType};
use crate::data::transparency::Transparency;
use crate::gpu::ViaHost;
use crate::plan::executor::Run;
use crate::plan::{Edit, warnings};
use crate::reference;
use crate::spec::options::Options;

/// Filters, and leaves the result in `results` under the edit that is returned.
pub async fn filter(
    devices: &mut Devices,
    content: &Content,
    options: &Options,
    results: &mut Results,
    control: &Control<'_>,
) -> Result<(Rc<Edit>, Report)> {
    let (started, progress) = (Instant::now(), control.progress());
    #[cfg_attr(not(feature = "testing"), expect(unused_mut))]
    let (mut edit, about_regions) = plan(content, &results.transparency, options, progress).await?;
    #[cfg(feature = "testing")]
    devices.fault.inspect(|fault| fault.plant(&mut edit));
    let edit = Rc::new(edit);

    let (backend, run) = if devices.backend() == Backend::Serial {
        results.on_host =
            Some((edit.clone(), reference::filter(content, options, progress).await?));
        let mut run = Run { algorithm: "reference".into(), ..Run::default() };
        run.timings.kernel = since(started);
        (Backend::Serial, run)
    } else if let Some(array) = NonFinite::find(content) {
        let (tamed, mut of_tamed) = (array.tamed(progress).await?, Results::default());
        let done = run_fast(devices, &tamed, &edit, &mut of_tamed, control).await?;
        drop(tamed);
        if let Some((_, output)) = &mut of_tamed.on_host {
            array.restore(output, &edit, &devices.cpu, progress.silent()).await?;
        }
        results.on_host = of_tamed.on_host;
        done
    } else {
        run_fast(devices, content, &edit, results, control).await?
    };
    let Run { algorithm, mut timings, seams, mut warnings } = run;
    warnings.extend(about_regions);
    timings.total = since(started);
    Ok((edit, Report { backend, algorithm: describe(algorithm), timings, warnings, seams }))
}

/// The edit that the options ask for, and the warnings about its regions.
pub async fn plan(
    content: &Content,
    transparency: &Transparency,
    options: &Options,
    progress: Progress<'_>,
) -> Result<(Edit, Vec<String>)> {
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

/// Runs an edit on the GPUs if they can, and else on the CPU.
async fn run_fast(
    devices: &mut Devices,
    content: &Content,
    edit: &Rc<Edit>,
    results: &mut Results,
    control: &Control<'_>,
) -> Result<(Backend, Run)> {
    edit.check_size()?;
    let (interactive, progress, mut warnings) =
        (control.interactive, control.progress(), Vec::new());
    let outlet = results.outlet.take();
    let on_gpus = async |gpus: &[_]| match results.home(gpus, content) {
        Some((gpu, image)) => results.run_resident(gpu, image, edit, interactive, progress).await,
        None => {
            let executor = &ViaHost { gpus, outlet: outlet.as_deref() };
            results.run_on_host(executor, content, edit, interactive, progress).await
        }
    };
    let (backend, mut run) =
        match devices.try_gpus(devices.suits_gpus(edit), &mut warnings, on_gpus).await? {
            Some(run) => {
                warnings.extend(precision_warning(content, edit).map(String::from));
                (Backend::Gpu, run)
            }
            None => (
                Backend::Cpu,
                results.run_on_host(&devices.cpu, content, edit, interactive, progress).await?,
            ),
        };
    run.warnings.splice(..0, warnings);
    Ok((backend, run))
}

pub fn precision_warning(content: &Content, edit: &Edit) -> Option<&'static str> {
    if content.sample_type() == SampleType::Float64 {
        return Some(
            "The GPU has only float32, so this float64 result is good to 1e-5, not 1e-12.",
        );
    }
    edit.convolutions().any(|convolution| convolution.precision.double).then_some(
        "The GPU has only float32, and this stencil magnifies its rounding, so the result may be \
         past the tolerance. The backend cpu keeps it.",
    )
}
