//! How a long job reports its progress and learns that it was cancelled.

use futures_util::future::LocalBoxFuture;

use crate::base::error::Result;

/// Takes the share done, from 0 to 1. It may let other work run, and an error ends the job.
pub type Watcher<'a> = dyn Fn(f64) -> LocalBoxFuture<'static, Result<()>> + 'a;

/// One stretch of a job's progress. The default has no watcher.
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

    /// The stretch of one of `count` equal parts.
    pub fn part(self, index: usize, count: usize) -> Self {
        let span = self.span / count as f64;
        Self { start: self.start + span * index as f64, span, ..self }
    }

    /// A stretch that can be cancelled but moves the job no further.
    pub fn standing(self) -> Self {
        Self { span: 0.0, ..self }
    }

    pub async fn report(self, done: f64) -> Result<()> {
        match self.watcher {
            Some(watcher) => watcher((self.start + self.span * done).min(1.0)).await,
            None => Ok(()),
        }
    }
}
