//! Runs links one after another on an array, which stays on a GPU between them wherever it can.

use std::rc::Rc;

use super::api::Engine;
use super::estimate::Estimate;
use super::report::Backend;
use super::storage::Storage;
use super::{dispatch, missing, padding};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::run_now;
use crate::base::warning::{Warning, add_new};
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::slabs::Slabs;
use crate::gpu::{Ends, Gpu, HostBytes, Piece};
use crate::plan::executor::Task;
use crate::plan::{Changes, Edit};
use crate::reference::Reference;
use crate::spec::chain::Link;
use crate::spec::filter::Stencil3;

/// What has been done for a chain so far.
#[derive(Default)]
pub struct ChainReport {
    /// How often an array or a tile has gone to a GPU and back.
    pub trips: usize,
    pub warnings: Vec<Warning>,
}

impl ChainReport {
    pub fn add(&mut self, other: Self) {
        self.trips += other.trips;
        add_new(&mut self.warnings, other.warnings);
    }
}

/// The edit for values that have not been looked at.
fn unseen(dims: Dims, stencil: Stencil3, value_bytes: usize) -> Result<Edit> {
    let like = Array::without_values(&dims, value_bytes).into();
    run_now(Edit::of_stencil(&like, stencil, Default::default()))
}

impl Link {
    /// About how long it takes on an array of this shape, with a trip of its own.
    pub fn estimate(&self, shape: &[usize], value_bytes: usize) -> Result<Estimate> {
        let slabs = Slabs::new(shape, &self.axes);
        let (count, (dims, stencil)) = match self.view(shape) {
            Some(view) => (1, view),
            None => (slabs.count, (slabs.dims, self.stencil.clone())),
        };
        Ok(Estimate::of_edit(&unseen(dims, stencil, value_bytes)?, value_bytes).times(count))
    }
}

impl Engine {
    /// The array may have any number of axes. `spare` is one like it, whose memory a result may take.
    pub(crate) async fn filter_links(
        &mut self,
        input: &Array,
        links: &[Link],
        mut spare: Option<Array>,
        control: &Control<'_>,
    ) -> Result<(Array, ChainReport)> {
        let (mut latest, mut done, report) = (None, 0, &mut ChainReport::default());
        while done < links.len() {
            let array = latest.as_ref().unwrap_or(input);
            let (count, output) =
                match self.in_one_trip(array, &links[done..], spare.take(), report, control).await?
                {
                    Some(outcome) => outcome,
                    None => (1, self.filter_link(array, &links[done], report, control).await?),
                };
            (latest, done) = (Some(output), done + count);
        }
        Ok((latest.unwrap_or_else(|| input.clone()), std::mem::take(report)))
    }

    /// Runs as many of the first links as a GPU takes without the host's help, and tells how many that is.
    async fn in_one_trip(
        &mut self,
        array: &Array,
        links: &[Link],
        spare: Option<Array>,
        report: &mut ChainReport,
        control: &Control<'_>,
    ) -> Result<Option<(usize, Array)>> {
        let (devices, value_bytes) = (&mut self.devices, array.value_bytes());
        if devices.backend() != Backend::Gpu {
            return Ok(None);
        }
        devices.start();
        let edit_of = |link: &Link| {
            let (dims, stencil) = link.view(&array.shape)?;
            let picks_doubles = value_bytes == 8 && stencil.rank().is_some();
            let edit = unseen(dims, stencil, value_bytes).ok()?;
            let needs_host = missing::convolution_of(&edit).or(padding::convolution_of(&edit));
            (needs_host.is_none()
                && !picks_doubles
                && edit.check_size().is_ok()
                && devices.suits_gpus(&edit))
            .then_some(edit)
        };
        let edits = Vec::from_iter(links.iter().map_while(edit_of));
        let changes = Vec::from_iter(edits.iter().map(|edit| Changes::new(None, edit)));
        let progress = control.progress();
        let task = |(edit, changes)| Task { edit, changes, interactive: false, progress };
        let tasks = &Vec::from_iter(edits.iter().zip(&changes).map(task));

        let mut output = Content::from(spare.map_or_else(|| array.blank(array.dims()), Ok)?);
        let take = &mut |at: usize, piece: Piece| piece.copy_to(&mut output.bytes_mut()[at..]);
        let ends = &mut Ends { input: HostBytes::Own(array.values.bytes()), output: take };
        let on_gpu = async |gpus: &[Rc<Gpu>]| gpus[0].array_trip(tasks, ends).await;
        let mut warnings = Vec::new();
        let run = devices.try_gpus(!tasks.is_empty(), &mut warnings, on_gpu).await?.flatten();
        add_new(&mut report.warnings, warnings);
        report.trips += usize::from(run.is_some());
        Ok(run.map(|_| (tasks.len(), into_array(output))))
    }

    async fn filter_link(
        &mut self,
        array: &Array,
        link: &Link,
        report: &mut ChainReport,
        control: &Control<'_>,
    ) -> Result<Array> {
        if let Some((dims, stencil)) = link.view(&array.shape) {
            let viewed = Array { shape: dims.into(), ..array.clone() };
            let output = self.filter_slab(viewed, stencil, report, control).await?;
            return Ok(Array { shape: array.shape.clone(), ..output });
        }
        let (slabs, mut output) =
            (Slabs::new(&array.shape, &link.axes), array.blank(array.dims())?);
        for number in 0..slabs.count {
            let slab = slabs.gather(array, number)?;
            let part = self.filter_slab(slab, link.stencil.clone(), report, control).await?;
            slabs.scatter(&part, number, &mut output);
        }
        Ok(output)
    }

    async fn filter_slab(
        &mut self,
        slab: Array,
        stencil: Stencil3,
        report: &mut ChainReport,
        control: &Control<'_>,
    ) -> Result<Array> {
        let (slab, progress, mut storage) = (&slab.into(), control.progress(), Storage::default());
        if self.devices.backend() == Backend::Serial {
            let mut reference =
                Reference::new(slab, &stencil, Default::default(), progress).await?;
            return reference.filter(progress).await.map(into_array);
        }
        let edit = Edit::of_stencil(slab, stencil, progress).await?.into();
        let job = dispatch::run(&mut self.devices, slab, &edit, &mut storage, control);
        let (backend, run) = Box::pin(job).await?;
        report.trips += usize::from(backend == Backend::Gpu);
        add_new(&mut report.warnings, run.warnings);
        Ok(into_array(storage.on_host.expect("an array's result is on the host").1))
    }
}

fn into_array(content: Content) -> Array {
    let Content::Array(array) = content else { unreachable!("an array's result is an array") };
    array
}
