//! How a caller steers a call.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use futures_util::{FutureExt, future};

use crate::base::error::Error;
use crate::base::progress::{Progress, Watcher};

/// Watches a call, cancels it, or marks it as interactive. The default does none of these.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let up_to_half = gpublur::Control::default().on_progress(|done| match done {
///     ..0.5 => ControlFlow::Continue(()),
///     _ => ControlFlow::Break(()),
/// });
/// ```
#[derive(Default)]
pub struct Control<'a> {
    pub(crate) watcher: Option<Box<Watcher<'a>>>,
    pub(crate) on_size: Option<Rc<SizeWatcher<'a>>>,
    pub(crate) interactive: bool,
    /// Whether nothing is kept for a later call, so that the transfers to a GPU count against it.
    pub(crate) is_one_shot: bool,
}

pub type SizeWatcher<'a> = dyn Fn(u64) + 'a;

impl<'a> Control<'a> {
    /// Calls `watch` with the share done, from 0 to 1, about ten times a second or more. If it
    /// answers `Break`, the call ends with [`Error::Cancelled`].
    #[must_use]
    pub fn on_progress(self, watch: impl Fn(f64) -> ControlFlow<()> + 'a) -> Self {
        let furthest = Cell::new(0.0_f64);
        let watcher = move |done: f64| {
            furthest.set(furthest.get().max(done));
            let goes_on = watch(furthest.get()).is_continue();
            future::ready(if goes_on { Ok(()) } else { Err(Error::Cancelled) }).boxed_local()
        };
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// Calls `watch` before a file is decoded, with about the bytes that it will then take. For an
    /// animation a second, larger figure follows. A batch can wait in `watch` until it has the memory.
    #[must_use]
    pub fn on_decoded_size(self, watch: impl Fn(u64) + 'a) -> Self {
        Self { on_size: Some(Rc::new(watch)), ..self }
    }

    /// Marks a call made for a slider or a drag. A picture's filter may return before the GPU is
    /// done, with a kernel time of 0.
    #[must_use]
    pub fn interactive(self) -> Self {
        Self { interactive: true, ..self }
    }

    /// The control for a step that takes the call's progress from `start` to `end`.
    pub(crate) fn within(&self, start: f64, end: f64) -> Control<'_> {
        let watcher = self.watcher.as_deref().map(|watcher| -> Box<Watcher<'_>> {
            Box::new(move |done| watcher(start + done * (end - start)))
        });
        Control { watcher, on_size: self.on_size.clone(), ..*self }
    }

    /// The control for one of `count` equal steps.
    pub(crate) fn part(&self, number: usize, count: usize) -> Control<'_> {
        self.within(number as f64 / count as f64, (number + 1) as f64 / count as f64)
    }

    /// The control for a call that keeps nothing.
    pub(crate) fn one_shot(&self) -> Control<'_> {
        Control { is_one_shot: true, ..self.within(0.0, 1.0) }
    }

    pub(crate) fn progress(&self) -> Progress<'_> {
        self.watcher.as_deref().map_or_else(Progress::default, Progress::new)
    }
}
