//! Threads or web workers that run jobs.

use futures_util::future::LocalBoxFuture;

use super::job::Job;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;

pub trait Pool {
    /// How many jobs can run at once.
    fn lanes(&self) -> usize;

    /// The cost, in the planner's unit, of getting a byte to a worker and its result back. The
    /// workers cannot share it.
    fn cost_per_byte(&self) -> f64;

    /// The job's output, or `None` if the worker failed and the job must run elsewhere. `input` is
    /// a copy of the box that the job reads.
    fn run<'a>(
        &self,
        job: &Job,
        input: Content,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Option<Content>>>;
}
