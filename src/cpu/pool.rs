//! Threads or web workers that run jobs.

use std::ops::Range;
use std::sync::Mutex;

use futures_util::future::LocalBoxFuture;

use super::job::Job;
use super::neural::Scanning;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::detect::faces::scan::Hit;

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

    /// Like [`Pool::run`], for runs of the face detector's tiles. It adds their hits in any order.
    fn scan<'a>(
        &'a self,
        batch: Batch<'a, Range<usize>, Scanning<'a>>,
        hits: &'a Mutex<Vec<Hit>>,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>>;
}
