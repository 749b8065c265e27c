//! The native pool: a thread for each job.

use std::num::NonZero;

use futures_channel::oneshot;
use futures_util::future::LocalBoxFuture;

use super::{Job, Pool};
use crate::base::error::Result;
use crate::data::content::Content;

pub struct Threads;

impl Pool for Threads {
    fn lanes(&self) -> usize {
        std::thread::available_parallelism().map_or(1, NonZero::get)
    }

    /// A tile is cut out and pasted back.
    fn cost_per_byte(&self) -> f64 {
        1.0
    }

    fn run(&self, job: Job) -> LocalBoxFuture<'static, Result<Option<Content>>> {
        let (sender, receiver) = oneshot::channel();
        // A thread that cannot start drops the sender, which reads as a failed worker.
        let _ = std::thread::Builder::new().spawn(move || sender.send(job.run()));
        Box::pin(async { receiver.await.ok().transpose() })
    }
}
