//! Times, as they are taken and reported.

use serde::Serialize;
use web_time::Instant;

use crate::base::error::Result;
use crate::base::order::sort_by_number;
use crate::base::progress::Progress;

/// Samples in a measurement, unless they would take longer than [`PATIENCE_MS`].
pub(crate) const SAMPLES: usize = 9;
const PATIENCE_MS: f64 = 1500.0;

/// Milliseconds since `started`.
pub(crate) fn since(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1e3
}

/// Wall-clock milliseconds of one call. A stage that did not happen is 0.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Timings {
    /// Compiling shaders, and checking an algorithm on its first use.
    pub compile: f64,
    /// Moving the input to the GPU.
    pub upload: f64,
    /// Working out the weights, and filtering.
    pub kernel: f64,
    /// Moving the output back.
    pub readback: f64,
    /// The whole call.
    pub total: f64,
}

/// How a time was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Clock {
    /// By the GPU's own timestamps.
    Timestamp,
    /// By the wall clock.
    Wall,
    /// By the wall clock on a part of the job, and scaled up.
    Estimate,
}

/// The times of warmed repeats of one job.
#[derive(Debug, Clone)]
pub(crate) struct Samples {
    pub clock: Clock,
    /// The time of one run in each sample, in ascending order.
    pub milliseconds: Vec<f64>,
    /// Runs in all samples together.
    pub repeats: usize,
}

impl Samples {
    /// Takes up to `count` samples from `time`, which gives the milliseconds of `repeats` runs.
    pub async fn collect(
        clock: Clock,
        count: usize,
        repeats: usize,
        progress: Progress<'_>,
        mut time: impl AsyncFnMut() -> Result<f64>,
    ) -> Result<Self> {
        let (started, mut milliseconds) = (Instant::now(), Vec::new());
        while milliseconds.is_empty() || milliseconds.len() < count && since(started) < PATIENCE_MS
        {
            milliseconds.push(time().await? / repeats as f64);
            progress.report(milliseconds.len() as f64 / count as f64).await?;
        }
        Ok(Self::new(clock, repeats, milliseconds))
    }

    /// Each sample is the mean of `repeats` runs.
    pub fn new(clock: Clock, repeats: usize, mut milliseconds: Vec<f64>) -> Self {
        sort_by_number(&mut milliseconds, |&it| it);
        Self { clock, repeats: repeats * milliseconds.len(), milliseconds }
    }

    /// The least time, the median and the greatest.
    pub fn spread(&self) -> [f64; 3] {
        let last = self.milliseconds.len() - 1;
        [0, last.div_ceil(2), last].map(|index| self.milliseconds[index])
    }

    /// The times of two jobs: added if they run in turn, or the longer if side by side.
    pub fn merged(
        first: Option<Self>,
        second: Option<Self>,
        combine: fn(f64, f64) -> f64,
    ) -> Option<Self> {
        [first, second].into_iter().flatten().reduce(|first, second| {
            let pairs = first.spread().into_iter().zip(second.spread());
            let milliseconds = pairs.map(|(a, b)| combine(a, b)).collect();
            Self { clock: second.clock, milliseconds, repeats: first.repeats.min(second.repeats) }
        })
    }
}
