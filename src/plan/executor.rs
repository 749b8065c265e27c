//! The interface of a backend, which takes an edit from one surface to another.

use std::cell::RefCell;

use super::changes::Changes;
use super::edit::Edit;
use super::pass::Plan;
use crate::base::error::Result;
use crate::base::grid::{Block, Lattice};
use crate::base::progress::Progress;
use crate::base::timings::Timings;
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;

/// An edit to run, and how.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub edit: &'a Edit,
    pub changes: &'a Changes,
    /// If the result stays with a GPU, the backend may then return before the work is done.
    pub interactive: bool,
    pub progress: Progress<'a>,
}

/// A record of what a backend did.
#[derive(Default)]
pub struct Run {
    /// The passes of the first convolution, in words; empty if there was none.
    pub algorithm: String,
    pub timings: Timings,
    /// Where tiles met.
    pub seams: Lattice,
    pub warnings: Vec<Warning>,
    /// Whether a GPU used float32 where that may not keep the tolerance.
    pub is_imprecise: bool,
}

impl Run {
    /// Takes note of a convolution that makes `area`.
    pub fn note(&mut self, plan: &Plan, area: Block) {
        if self.algorithm.is_empty() {
            self.algorithm = plan.describe();
        }
        plan.add_seams(area, &mut self.seams);
    }

    /// Like [`Run::note`], for the steps in wide numbers, which may follow others.
    pub fn note_wide(&mut self, plan: &Plan, area: Block, has_float64: bool) {
        let numbers = if has_float64 { "float64" } else { "fixed point" };
        if !self.algorithm.ends_with(numbers) {
            let before = if self.algorithm.is_empty() { "" } else { ", then " };
            self.algorithm += &format!("{before}{} in {numbers}", plan.describe());
        }
        plan.add_seams(area, &mut self.seams);
    }

    /// This run joined with a run that another device did at the same time.
    pub fn beside(self, other: Self) -> Self {
        self.joined(other, f64::max)
    }

    /// This run joined with a run that followed it.
    pub fn then(self, other: Self) -> Self {
        self.joined(other, |earlier, later| earlier + later)
    }

    fn joined(mut self, other: Self, both: fn(f64, f64) -> f64) -> Self {
        if self.algorithm.is_empty() {
            self.algorithm = other.algorithm;
        }
        let (own, others) = (&mut self.timings, other.timings);
        own.compile = both(own.compile, others.compile);
        own.upload = both(own.upload, others.upload);
        own.kernel = both(own.kernel, others.kernel);
        own.readback = both(own.readback, others.readback);
        for (seams, more) in self.seams.iter_mut().zip(other.seams) {
            seams.extend(more);
            seams.sort_unstable();
            seams.dedup();
        }
        add_new(&mut self.warnings, other.warnings);
        self.is_imprecise |= other.is_imprecise;
        self
    }
}

/// A backend that can work on a `Surface`, which is where pixels are: host memory or a GPU's buffers.
pub trait Executor<Surface> {
    /// Lowers the task to a graph with tiles of the backend's own size, and runs that.
    ///
    /// `target` holds the last result. If the changes are fresh it is empty, or only a buffer for
    /// the result. After an error, its pixels in the changed areas are undefined.
    async fn run(
        &self,
        task: Task<'_>,
        source: &Surface,
        target: &mut Option<Surface>,
    ) -> Result<Run>;
}

/// A result in host memory while its tiles come in.
pub struct Assembly<'a> {
    target: RefCell<&'a mut Option<Content>>,
    /// A lone tile that is the whole result is moved in, not copied.
    is_one_whole: bool,
}

impl<'a> Assembly<'a> {
    pub fn new(
        task: Task,
        is_one_tile: bool,
        source: &Content,
        target: &'a mut Option<Content>,
    ) -> Result<Self> {
        let is_whole = task.changes.is_whole(task.edit) || task.changes.is_window;
        let is_one_whole = is_whole && is_one_tile;
        if task.changes.is_fresh && !is_one_whole && !(is_whole && target.is_some()) {
            *target = Some(if is_whole { source.blank(source.dims())? } else { source.copy()? });
        }
        Ok(Self { target: RefCell::new(target), is_one_whole })
    }

    /// The result so far, unless it was to come as one tile.
    pub fn whole(&mut self) -> &mut Content {
        self.target.get_mut().as_mut().expect("tiles are put into a result that is there")
    }

    /// Takes the buffer that a lone tile would replace, so that the tile can be computed into it.
    pub fn take_buffer(&self) -> Option<Content> {
        self.target.borrow_mut().take_if(|_| self.is_one_whole)
    }

    pub fn put(&self, block: Block, part: Content) {
        match &mut **self.target.borrow_mut() {
            Some(all) if !self.is_one_whole => all.paste(block, &part, Block::whole(part.dims())),
            whole => *whole = Some(part),
        }
    }
}
