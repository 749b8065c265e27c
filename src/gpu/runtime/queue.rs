//! Gathers commands, and submits them in portions that a slow GPU finishes before the driver's
//! watchdog resets it.
//!
//! Commands wait here until a portion is full or something needs their output. So a filter and the
//! draw after it reach the GPU as one submission.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_channel::oneshot;
use web_time::Instant;

use super::buffer::{Buffer, Buffers};
use super::encoder::Encoder;
use super::mapping::{Mapping, until_cancelled};
use super::recording::{Command, Recording};
use crate::base::error::Result;
use crate::base::progress::Progress;

/// The most cost in one submission: as much as copying 300 million floats. A phone's GPU, at
/// 10 GB/s, takes a quarter of a second over it, and Windows resets a GPU after two.
const SUBMISSION_COST: f64 = 3e8;
/// A software adapter is far slower than any phone, so its portions follow its speed, down to this
/// cost.
const LEAST_SUBMISSION_COST: f64 = 6e6;
/// The time aimed for between two waits, each of which is a chance to report and to cancel.
const SECONDS_PER_WAIT: f64 = 0.1;
/// The most bytes of tables that waiting commands may keep alive.
const MOST_HELD_BYTES: u64 = 128 << 20;

pub struct Queue {
    device: wgpu::Device,
    pub(super) raw: wgpu::Queue,
    pub(super) encoder: Encoder,
    buffers: Rc<Buffers>,
    is_software: bool,
    waiting: RefCell<Vec<Command>>,
    waiting_cost: Cell<f64>,
    /// The working memory in use when the first waiting command came.
    memory_before: Cell<u64>,
    /// The cost submitted since the last wait, and when the first of it was.
    in_flight: Cell<f64>,
    busy_since: Cell<Instant>,
    /// The cost that the device gets through in [`SECONDS_PER_WAIT`]; 0 until it has been timed.
    cost_per_wait: Cell<f64>,
    fence: Rc<Buffer>,
    /// Gives the time at which the last frame was finished.
    frame: Cell<Option<oneshot::Receiver<Instant>>>,
}

impl Queue {
    pub(super) fn new(
        device: &wgpu::Device,
        raw: wgpu::Queue,
        encoder: Encoder,
        buffers: Rc<Buffers>,
        is_software: bool,
    ) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        Self {
            device: device.clone(),
            raw,
            encoder,
            fence: buffers.working("fence", 16, usage),
            buffers,
            is_software,
            waiting: RefCell::default(),
            waiting_cost: Cell::default(),
            memory_before: Cell::default(),
            in_flight: Cell::default(),
            busy_since: Cell::new(Instant::now()),
            cost_per_wait: Cell::default(),
            frame: Cell::default(),
        }
    }

    /// A cost that the device has been seen to get through in a second, round trips included; 0 at
    /// first.
    pub fn least_speed(&self) -> f64 {
        self.cost_per_wait.get() / SECONDS_PER_WAIT
    }

    /// Queues a small recording.
    pub fn push(&self, recording: Recording) {
        recording.0.into_iter().for_each(|command| self.push_command(command));
    }

    fn push_command(&self, command: Command) {
        let mut waiting = self.waiting.borrow_mut();
        if waiting.is_empty() {
            self.memory_before.set(self.buffers.memory()[1]);
        }
        self.waiting_cost.set(self.waiting_cost.get() + command.cost());
        waiting.push(command);
    }

    /// Queues a recording of any size. It submits each portion that fills up, and waits whenever
    /// much is in flight. The last portion is left waiting.
    pub async fn enqueue(&self, recording: Recording, progress: Progress<'_>) -> Result<()> {
        let (total, mut done) = (recording.cost(), 0.0);
        for mut command in recording.0 {
            loop {
                let most = match self.is_software {
                    true => self.cost_per_wait.get().clamp(LEAST_SUBMISSION_COST, SUBMISSION_COST),
                    false => SUBMISSION_COST,
                };
                let front = command.split_off_front(most);
                let next = front.as_ref().unwrap_or(&command);
                let holds_much =
                    self.buffers.memory()[1] > self.memory_before.get() + MOST_HELD_BYTES;
                if self.waiting_cost.get() > 0.0
                    && (self.waiting_cost.get() + next.cost() > most || holds_much)
                {
                    self.flush();
                    if self.in_flight.get() >= self.cost_per_wait.get() || holds_much {
                        self.wait(progress).await?;
                    }
                    progress.report(done / total).await?;
                }
                done += next.cost();
                self.push_command(next.clone());
                if front.is_none() {
                    break;
                }
            }
        }
        progress.report(1.0).await
    }

    /// Submits the waiting commands, if there are any.
    pub fn flush(&self) {
        if !self.waiting.borrow().is_empty() {
            self.flush_with(|_| ());
        }
    }

    /// Submits the waiting commands, and after them whatever `more` encodes.
    pub(super) fn flush_with(&self, more: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let commands = self.waiting.take();
        let mut encoder = self.encoder.encode(&commands, None);
        more(&mut encoder);
        if self.in_flight.get() == 0.0 {
            self.busy_since.set(Instant::now());
        }
        self.in_flight.set(self.in_flight.get() + self.waiting_cost.take());
        self.raw.submit([encoder.finish()]);
    }

    /// Waits for all queued work. Unlike the queue's own signal, a mapping fails on a lost device.
    pub async fn wait(&self, progress: Progress<'_>) -> Result<()> {
        self.await_frame(progress).await?;
        // A mapping waits only for work on its own buffer, so the queue is given some.
        self.flush_with(|encoder| encoder.clear_buffer(&self.fence, 0, None));
        let fence = Mapping::new(&self.fence, 4).read(&self.device, drop);
        let finished = until_cancelled(&self.raw, fence, progress).await;
        // After a cancel the end of this work is never seen, so it says nothing of the device's speed.
        let cost = self.in_flight.take();
        finished??;
        self.learn_speed(cost, Instant::now());
        Ok(())
    }

    /// Notes that all submitted work was seen to end, as when its output has come back.
    pub fn note_finished(&self) {
        self.learn_speed(self.in_flight.take(), Instant::now());
    }

    /// Like [`Queue::wait`], but makes no round trip if nothing is queued or in flight.
    pub async fn finish(&self, progress: Progress<'_>) -> Result<()> {
        self.await_frame(progress).await?;
        self.flush();
        if self.in_flight.get() > 0.0 { self.wait(progress).await } else { Ok(()) }
    }

    /// Ends a frame without waiting for it. The next frame waits instead, so frames cannot pile up.
    #[cfg(bindings)]
    pub fn end_frame(&self) {
        let (sender, receiver) = oneshot::channel();
        self.raw.on_submitted_work_done(move || _ = sender.send(Instant::now()));
        self.frame.set(Some(receiver));
    }

    pub async fn await_frame(&self, progress: Progress<'_>) -> Result<()> {
        if let Some(frame) = self.frame.take() {
            let cost = self.in_flight.take();
            if let Ok(finished) = until_cancelled(&self.raw, frame, progress).await? {
                self.learn_speed(cost, finished);
            }
        }
        Ok(())
    }

    fn learn_speed(&self, cost: f64, finished: Instant) {
        // A short job's time is mostly the round trip, so it can only show that the device is
        // quicker.
        let seconds =
            finished.saturating_duration_since(self.busy_since.get()).as_secs_f64().max(1e-3);
        let per_wait = cost * SECONDS_PER_WAIT / seconds;
        if per_wait > self.cost_per_wait.get() || per_wait > 0.0 && seconds > SECONDS_PER_WAIT {
            self.cost_per_wait.set(per_wait);
        }
    }
}
