//! The native pool: a thread for each job.

use std::num::NonZero;

use futures_channel::mpsc;
use futures_util::future::{self, LocalBoxFuture};
use futures_util::{FutureExt, StreamExt};

use super::job::Job;
use super::pool::{Pool, Running};
use crate::base::error::{Error, Result};
use crate::base::progress::{Progress, run_now};
use crate::data::content::Content;

pub struct Threads;

enum Message {
    Progress(f64),
    Output(Result<Content>),
}

impl Pool for Threads {
    fn lanes(&self) -> usize {
        std::thread::available_parallelism().map_or(1, NonZero::get)
    }

    /// A tile is cut out and pasted back.
    fn cost_per_byte(&self) -> f64 {
        1.0
    }

    fn start<'a>(
        &'a self,
        job: &'a Job,
        source: &'a Content,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Running<'a>>> {
        Box::pin(async move { Ok(spawn(job, source.crop(job.tile.input)?, progress)) })
    }
}

fn spawn<'a>(job: &Job, input: Content, progress: Progress<'a>) -> Running<'a> {
    let (job, (sender, mut receiver)) = (job.clone(), mpsc::unbounded());
    // A thread that cannot start drops the sender, which reads as a failed worker.
    let _ = std::thread::Builder::new().spawn(move || {
        // A cancelled call drops the receiver, and the thread's next report then stops it.
        let send = |message| sender.unbounded_send(message).map_err(|_| Error::Cancelled);
        let watcher = |done| future::ready(send(Message::Progress(done))).boxed_local();
        send(Message::Output(run_now(job.run_on_crop(&input, Progress::new(&watcher)))))
    });
    Box::pin(async move {
        while let Some(message) = receiver.next().await {
            match message {
                Message::Progress(done) => progress.report(done).await?,
                Message::Output(output) => return output.map(Some),
            }
        }
        Ok(None)
    })
}
