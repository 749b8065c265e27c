//! Takes a call to the backend that should run it.

use std::rc::Rc;

use web_time::Instant;

use super::devices::Devices;
use super::report::{Backend, Report};
use super::runner::Runner;
use super::storage::Storage;
use super::{missing, padding};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::slabs::Slabs;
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
    let started = Instant::now();
    let (edit, backend, run) = match options.slabs_of(content)? {
        Some((array, slabs, options)) => {
            let (backend, run, output) =
                Box::pin(filter_slabs(devices, array, &slabs, &options, control)).await?;
            let edit = Rc::new(Edit::of_parts());
            storage.on_host = Some((edit.clone(), output));
            (edit, backend, run)
        }
        None => filter_whole(devices, content, options, storage, control).await?,
    };
    Ok((edit, Report::of(backend, run, started)))
}

async fn filter_slabs(
    devices: &mut Devices,
    array: &Array,
    slabs: &Slabs,
    options: &Options,
    control: &Control<'_>,
) -> Result<(Backend, Run, Content)> {
    let (mut output, mut all, mut backend) = (array.blank(array.dims())?, Run::default(), None);
    for number in 0..slabs.count {
        let [start, end] = [number, number + 1].map(|it| it as f64 / slabs.count as f64);
        let (slab, control) = (slabs.gather(array, number)?.into(), control.within(start, end));
        let mut storage = Storage::default();
        let (_, ran_on, run) =
            filter_whole(devices, &slab, options, &mut storage, &control).await?;
        let Some((_, Content::Array(part))) = storage.on_host else {
            unreachable!("an array's result is on the host")
        };
        slabs.scatter(&part, number, &mut output);
        all = all.then(run);
        // A result is held to the GPU's tolerance if any of it came from there.
        backend = backend.filter(|&it| it == Backend::Gpu).or(Some(ran_on));
        control.progress().report(1.0).await?;
    }
    Ok((backend.expect("there is a slab"), all, output.into()))
}

async fn filter_whole(
    devices: &mut Devices,
    content: &Content,
    options: &Options,
    storage: &mut Storage,
    control: &Control<'_>,
) -> Result<(Rc<Edit>, Backend, Run)> {
    let (started, progress) = (Instant::now(), control.progress());
    #[cfg_attr(not(feature = "testing"), expect(unused_mut))]
    let (mut edit, about_options) = plan(content, &storage.transparency, options, progress).await?;
    #[cfg(feature = "testing")]
    devices.fault.inspect(|fault| fault.plant(&mut edit));
    let edit = Rc::new(edit);

    let (backend, mut run) = if devices.backend() == Backend::Serial {
        storage.on_host =
            Some((edit.clone(), reference::filter(content, options, progress).await?));
        let mut run = Run { algorithm: "reference".into(), ..Run::default() };
        run.timings.kernel = since(started);
        (Backend::Serial, run)
    } else {
        run(devices, content, &edit, storage, control).await?
    };
    run.warnings.extend(about_options);
    Ok((edit, backend, run))
}

/// Runs an edit on the GPUs or the CPU, and leaves the result in `storage`.
pub async fn run(
    devices: &mut Devices,
    content: &Content,
    edit: &Rc<Edit>,
    storage: &mut Storage,
    control: &Control<'_>,
) -> Result<(Backend, Run)> {
    let estimate = |it: &Devices| it.estimate(edit, content.cell_bytes());
    let may_use_gpus = devices.choose(control.is_one_shot.then_some(estimate));
    let (runner, progress) = (
        &mut Runner { devices, may_use_gpus, interactive: control.interactive },
        control.progress(),
    );
    let (backend, run, output) =
        match (padding::convolution_of(edit), missing::convolution_of(edit)) {
            (Some(it), _) => Box::pin(padding::filter(runner, content, edit, it, progress)).await?,
            (_, Some(it)) => Box::pin(missing::filter(runner, content, edit, it, progress)).await?,
            _ => return runner.run(content, edit, storage, progress).await,
        };
    storage.on_host = Some((edit.clone(), output));
    Ok((backend, run))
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
