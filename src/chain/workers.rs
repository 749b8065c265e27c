//! Shares tiles among threads, of which the caller's is one. None outlives the call, so a fork is safe.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::progress::run_now;

/// Less work than this many seconds is over before a thread has started.
const LEAST_SHARE: f64 = 1.5e-4;
/// How often the caller can cancel while it waits for the others.
const PATIENCE: Duration = Duration::from_millis(20);

/// The threads that are worth starting for work that takes one so long.
pub fn count_for(seconds: f64, threads: usize) -> usize {
    threads.min((seconds / LEAST_SHARE).sqrt() as usize).max(1)
}

/// Calls `work` with each tile's number, and with the state that `start` has made for its thread.
pub fn share<S>(
    (tiles, threads): (usize, usize),
    control: &Control,
    start: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, usize, &Control) -> Result<()> + Sync,
) -> Result<()> {
    let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    // Neighbours share pages of memory, so a thread takes several at a time.
    let batch = tiles.div_ceil(8 * threads);
    let take_turns = |control: &Control| {
        let mut state = start()?;
        while let first = next.fetch_add(batch, Ordering::Relaxed)
            && first < tiles
        {
            for number in first..tiles.min(first + batch) {
                run_now(control.progress().check())?;
                if has_failed.load(Ordering::Relaxed) {
                    return Ok(());
                }
                work(&mut state, number, control)?;
            }
        }
        Ok(())
    };
    if threads.min(tiles) == 1 {
        return take_turns(control);
    }
    let fail = |_: &Error| has_failed.store(true, Ordering::Relaxed);
    let watch = |_| match has_failed.load(Ordering::Relaxed) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    std::thread::scope(|scope| {
        let (sender, outcomes) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(tiles) - 1) {
            // A thread that cannot start leaves its tiles to the others.
            _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                let outcome = take_turns(&Control::default().on_progress(watch));
                _ = sender.send(outcome.clone());
                outcome.inspect_err(fail)
            });
        }
        let wait = || loop {
            match outcomes.recv_timeout(PATIENCE) {
                Ok(outcome) => outcome?,
                Err(RecvTimeoutError::Timeout) => run_now(control.progress().check())?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        };
        take_turns(control).and_then(|()| wait()).inspect_err(fail)
    })
}
