//! Threads or web workers that run jobs.

use std::ops::Range;
use std::sync::Mutex;

use futures_util::future::LocalBoxFuture;

use super::errand::Scanning;
use super::job::Job;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;

/// Jobs that are to run side by side.
pub struct Batch<'a, J = Job, S = Content> {
    pub jobs: &'a [J],
    /// How many jobs run at once.
    pub concurrency: usize,
    /// The input that all jobs read.
    pub source: &'a S,
    pub progress: Progress<'a>,
}

pub trait Pool {
    /// How many jobs can run at once.
    fn concurrency(&self) -> usize;

    /// The cost, in the planner's unit, of getting a byte to a worker and its result back. The
    /// workers cannot share this cost.
    fn cost_per_byte(&self) -> f64;

    /// Puts each job's output in its place in `target`. Gives the numbers of the jobs whose worker
    /// failed, which must run elsewhere.
    fn run<'a>(
        &'a self,
        batch: Batch<'a>,
        target: &'a mut Content,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>>;

    /// Like [`Pool::run`], for errands. Each one's words go to its place in `outputs`.
    fn scan<'a>(
        &'a self,
        batch: Batch<'a, Range<usize>, Scanning<'a>>,
        outputs: &'a Mutex<Vec<Vec<u32>>>,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>>;
}
