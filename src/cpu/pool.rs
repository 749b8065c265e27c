//! Threads or web workers that run jobs.

use futures_util::future::LocalBoxFuture;

use super::job::Job;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;

/// Jobs that are to run side by side.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub jobs: &'a [Job],
    /// How many run at once.
    pub lanes: usize,
    pub source: &'a Content,
    pub progress: Progress<'a>,
}

pub trait Pool {
    /// How many jobs can run at once.
    fn lanes(&self) -> usize;

    /// The cost, in the planner's unit, of getting a byte to a worker and its result back. The
    /// workers cannot share it.
    fn cost_per_byte(&self) -> f64;

    /// Puts each job's output in its place in `target`. Gives the numbers of the jobs whose worker
    /// failed, which must run elsewhere.
    fn run<'a>(
        &'a self,
        batch: Batch<'a>,
        target: &'a mut Content,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>>;
}
