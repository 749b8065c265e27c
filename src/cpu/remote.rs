//! Runs a batch on workers that share no memory with the caller, and so get copies.

use std::cell::{Cell, RefCell};

use futures_util::future::try_join_all;
use futures_util::lock::Mutex;

use super::pool::Batch;
use crate::base::error::Result;

/// `start` hands a worker the job with a given number, and a copy of its input. The future that
/// `start` returns puts the output in place, and tells whether the worker gave any. Returns the
/// numbers of the jobs that gave no output.
pub async fn run_on_workers<J, S, Running: Future<Output = Result<bool>>>(
    &Batch { jobs, concurrency, progress, .. }: &Batch<'_, J, S>,
    start: impl AsyncFn(usize) -> Result<Running>,
) -> Result<Vec<usize>> {
    let (started, finished, failed) = (Cell::new(0), Cell::new(0.0), RefCell::new(Vec::new()));
    // With its halo, a tile can be the whole picture. The inputs are copied one at a time, so that
    // the first worker starts early, and a cancel does not wait for all the copies.
    let copying = Mutex::new(());
    let worker = || async {
        loop {
            let number = started.replace(started.get() + 1);
            if number >= jobs.len() {
                return Result::Ok(());
            }
            let turn = copying.lock().await;
            progress.check().await?;
            let running = start(number).await?;
            drop(turn);
            if running.await? {
                finished.set(finished.get() + 1.0);
                progress.report(finished.get() / jobs.len() as f64).await?;
            } else {
                failed.borrow_mut().push(number);
            }
        }
    };
    try_join_all((0..concurrency).map(|_| worker())).await?;
    Ok(failed.take())
}
