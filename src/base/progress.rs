//! How a long job reports its progress and learns that it was cancelled.

use std::cell::Cell;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use crate::base::error::Result;

/// The work between two reports of a [`Meter`]: about 2 ms, but on some machines twenty times that
/// if the work writes to fresh memory.
const WORK_PER_REPORT: f64 = 4e6;

/// Takes the share done, from 0 to 1. The watcher may let other work run, and an error ends the
/// job.
pub type Watcher<'a> = dyn Fn(f64) -> LocalBoxFuture<'static, Result<()>> + 'a;

/// A handle on one part of a job's progress. The default has no watcher.
#[derive(Clone, Copy, Default)]
pub struct Progress<'a> {
    watcher: Option<&'a Watcher<'a>>,
    start: f64,
    span: f64,
}

impl<'a> Progress<'a> {
    pub fn new(watcher: &'a Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), start: 0.0, span: 1.0 }
    }

    /// The handle for one of `count` equal parts.
    pub fn part(self, index: usize, count: usize) -> Self {
        let span = self.span / count as f64;
        Self { start: self.start + span * index as f64, span, ..self }
    }

    /// The handle for the part between two shares of this one.
    pub fn within(self, start: f64, end: f64) -> Self {
        Self { start: self.start + self.span * start, span: self.span * (end - start), ..self }
    }

    /// The handle for one of `count` equal parts, and all after it.
    pub fn from(self, index: usize, count: usize) -> Self {
        let first = self.part(index, count);
        Self { span: first.span * (count - index) as f64, ..first }
    }

    /// A handle that checks for cancellation and reports no progress.
    pub fn silent(self) -> Self {
        Self { span: 0.0, ..self }
    }

    /// Reports the share of this part that is done. Fails if the job was cancelled.
    pub async fn report(self, done: f64) -> Result<()> {
        match self.watcher {
            Some(watcher) => watcher((self.start + self.span * done).min(1.0)).await,
            None => Ok(()),
        }
    }

    /// Fails if the job was cancelled.
    pub async fn check(self) -> Result<()> {
        self.report(0.0).await
    }

    /// A meter for a loop that expects to do `total` work.
    pub fn meter(self, total: f64) -> Meter<'a> {
        Meter { progress: self, total, done: Cell::new(0.0), reported: Cell::new(0.0) }
    }

    /// A meter that checks for cancellation and reports no progress.
    pub fn silent_meter(self) -> Meter<'a> {
        self.meter(f64::INFINITY)
    }
}

/// Lets a loop be cancelled promptly, without a report for each iteration. Work is counted in the
/// planner's unit: the time that the CPU takes to copy one float, about half a nanosecond.
pub struct Meter<'a> {
    progress: Progress<'a>,
    total: f64,
    done: Cell<f64>,
    reported: Cell<f64>,
}

impl Meter<'_> {
    /// Counts work that was done, and reports if enough has built up.
    pub async fn spend(&self, work: f64) -> Result<()> {
        let done = self.done.get() + work;
        self.done.set(done);
        if done - self.reported.get() < WORK_PER_REPORT {
            return Ok(());
        }
        self.reported.set(done);
        // The total is an estimate, so only the caller can say that all is done.
        self.progress.report((done / self.total).min(0.99)).await
    }
}

/// Runs CPU work whose watcher, if it has one, answers at once. Such work never has to wait.
pub fn run_now<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().expect("the work waits only for its watcher")
}
