//! The short way for a one-shot call: straight from the caller's memory to a GPU, and back.
//!
//! The edit is planned without a look at the samples, as if they were the usual kind. Where the GPU finds
//! that they are not, or anything else stands in the way, the call takes the way of a kept picture.

use std::rc::Rc;

use web_time::Instant;

use super::devices::Devices;
use super::report::{Backend, Report};
use super::{dispatch, missing, padding};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::warning::Warning;
use crate::data::content::{Content, SampleType};
use crate::data::transparency::Transparency;
use crate::gpu::{Ends, Gpu};
use crate::plan::Changes;
use crate::plan::executor::Task;
use crate::spec::options::Options;

/// `like` describes the input, and has no samples. `None` leaves the call undone. What was tried is
/// told in `warnings`.
pub async fn filter(
    devices: &mut Devices,
    like: &Content,
    options: &Options,
    (mut ends, warnings): (Ends<'_>, &mut Vec<Warning>),
    progress: Progress<'_>,
) -> Result<Option<Report>> {
    let (started, is_rgba) =
        (Instant::now(), like.channels() == 4 && like.sample_type() == SampleType::Uint8);
    let is_taken_whole = like.as_array().is_some() || is_rgba;
    if !(devices.backend() == Backend::Gpu && devices.may_go_straight() && is_taken_whole)
        || options.slabs_of(like)?.is_some()
    {
        return Ok(None);
    }
    let (usual, about_options) =
        dispatch::plan(like, &Transparency::of_unseen(true), options, progress).await?;
    let picks_doubles = like.cell_bytes() == 8 && options.stencil.is_rank();
    let is_quicker = devices.is_gpu_quicker(|it| it.estimate(&usual, like.cell_bytes()));
    let needs_host = missing::convolution_of(&usual).or(padding::convolution_of(&usual)).is_some();
    if picks_doubles || needs_host || !is_quicker {
        return Ok(None);
    }
    devices.start();
    let mut edits = vec![usual];
    // The warnings about regions need a look under alpha 0.
    if is_rgba && !options.hides() {
        edits.push(
            dispatch::plan(like, &Transparency::of_unseen(false), options, progress).await?.0,
        );
    }
    edits.iter().try_for_each(|edit| edit.check_size())?;
    edits.truncate(edits.iter().take_while(|edit| devices.suits_gpus(edit)).count());
    let changes = Vec::from_iter(edits.iter().map(|edit| Changes::new(None, edit)));
    let task = |(edit, changes)| Task { edit, changes, interactive: false, progress };
    let tasks = &Vec::from_iter(edits.iter().zip(&changes).map(task));

    let on_gpu = async |gpus: &[Rc<Gpu>]| match gpus {
        [gpu] if is_rgba => gpu.image_trip(tasks, &mut ends).await,
        [gpu] => gpu.array_trip(tasks, &mut ends).await,
        _ => Ok(None),
    };
    let Some(mut run) = devices.try_gpus(!tasks.is_empty(), warnings, on_gpu).await?.flatten()
    else {
        return Ok(None);
    };
    run.warnings.splice(..0, warnings.drain(..));
    run.warnings.extend(about_options);
    Ok(Some(Report::of(Backend::Gpu, run, started)))
}
