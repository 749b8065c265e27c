//! The native pool. Its threads read the source and write the target in place, so the caller's own
//! thread waits for them, and meanwhile reports their progress.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use futures_util::FutureExt;
use futures_util::future::{self, LocalBoxFuture};

use super::errand::Scanning;
use super::job::Job;
use super::pool::{Batch, Pool};
use crate::base::error::{Error, Result};
use crate::base::grid;
use crate::base::progress::{Progress, run_now};
use crate::data::content::Content;

/// The bytes of the target that one lock guards.
const PIECE_BYTES: usize = 64 << 10;

/// A pool of at most this many threads.
pub struct Threads(pub usize);

/// A job's number, and the share of it that is done.
type Report = Result<(usize, f64)>;

impl Pool for Threads {
    fn concurrency(&self) -> usize {
        self.0
    }

    fn cost_per_byte(&self) -> f64 {
        0.0
    }

    fn run<'a>(
        &'a self,
        batch: Batch<'a>,
        target: &'a mut Content,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
        let pieces: &Vec<_> = &target.bytes_mut().chunks_mut(PIECE_BYTES).map(Mutex::new).collect();
        let Batch { jobs, source, .. } = batch;
        let outcome = run(batch, |number, progress| {
            let part = run_now(jobs[number].run(source, [0; 3], progress));
            part.map(|part| paste(pieces, &jobs[number], &part))
        });
        future::ready(outcome).boxed_local()
    }

    fn scan<'a>(
        &'a self,
        batch: Batch<'a, Range<usize>, Scanning<'a>>,
        outputs: &'a Mutex<Vec<Vec<u32>>>,
    ) -> LocalBoxFuture<'a, Result<Vec<usize>>> {
        let Batch { jobs, source, .. } = batch;
        let outcome = run(batch, |number, _| {
            let found = source.run(&jobs[number]);
            outputs.lock().expect("a store cannot panic")[number] = found;
            Ok(())
        });
        future::ready(outcome).boxed_local()
    }
}

/// Calls `work` with each job's number. Returns the numbers that no thread got to.
fn run<J: Sync, S>(
    Batch { jobs, concurrency, progress, .. }: Batch<J, S>,
    work: impl Fn(usize, Progress) -> Result<()> + Copy + Send,
) -> Result<Vec<usize>> {
    let (next, mut shares) = (&AtomicUsize::new(0), vec![0.0; jobs.len()]);
    std::thread::scope(|scope| {
        // An error drops the receiver, and each thread's next report then stops it.
        let (sender, reports) = mpsc::channel::<Report>();
        for sender in std::iter::repeat_n(sender, concurrency) {
            // A thread that cannot start leaves its jobs to the others.
            _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                let send = |report| sender.send(report).map_err(|_| Error::Cancelled);
                loop {
                    let number = next.fetch_add(1, Ordering::Relaxed);
                    if number >= jobs.len() {
                        return Result::Ok(());
                    }
                    let watcher =
                        |done: f64| future::ready(send(Ok((number, done.min(0.99))))).boxed_local();
                    send(work(number, Progress::new(&watcher)).map(|()| (number, 1.0)))?;
                }
            });
        }
        let mut total = 0.0;
        reports.into_iter().try_for_each(|report| {
            let (number, done) = report?;
            total += (done - shares[number]).max(0.0);
            shares[number] = done.max(shares[number]);
            run_now(progress.report(total / jobs.len() as f64))
        })
    })?;
    Ok((0..jobs.len()).filter(|&number| shares[number] < 1.0).collect())
}

fn paste(pieces: &[Mutex<&mut [u8]>], job: &Job, part: &Content) {
    let (block, cell_bytes) = (job.tile.output, part.cell_bytes());
    let rows = part.bytes().chunks(block.size[2] * cell_bytes);
    for (mut place, mut row) in grid::row_ranges(job.context.shape, block, cell_bytes).zip(rows) {
        while !row.is_empty() {
            let mut piece = pieces[place.start / PIECE_BYTES].lock().expect("a copy cannot panic");
            let target = &mut piece[place.start % PIECE_BYTES..];
            let (now, rest) = row.split_at(target.len().min(row.len()));
            target[..now.len()].copy_from_slice(now);
            (place.start, row) = (place.start + now.len(), rest);
        }
    }
}
