//! Threads or web workers that run jobs.

use futures_util::future::LocalBoxFuture;

use super::job::Job;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;

/// Gives a job's output, or `None` if its worker failed and it must run elsewhere.
pub type Running<'a> = LocalBoxFuture<'a, Result<Option<Content>>>;

pub trait Pool {
    /// How many jobs can run at once.
    fn lanes(&self) -> usize;

    /// The cost, in the planner's unit, of getting a byte to a worker and its result back. The
    /// workers cannot share it.
    fn cost_per_byte(&self) -> f64;

    /// Gives a worker the job, with a copy of the box of `source` that it reads.
    fn start<'a>(
        &'a self,
        job: &'a Job,
        source: &'a Content,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Running<'a>>>;
}
