//! Prepares a program for each convolution, and caches the tables that can be reused.

use std::cell::RefCell;
use std::rc::Rc;

use web_time::Instant;

use super::program::{Program, TableKey, Tables};
use super::runtime::Device;
use super::tuning::{Policy, Tuner};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::plan::Problem;
use crate::plan::executor::Run;

/// The sets of small tables that are kept, for a region and its neighbours or a graded blur.
const KEPT_TABLES: usize = 6;

pub struct Programs {
    pub tuner: Tuner,
    /// The most recently used comes last.
    recent: RefCell<Vec<Rc<Tables>>>,
}

impl Programs {
    pub fn new(tuner: Tuner) -> Self {
        Self { tuner, recent: RefCell::default() }
    }

    /// Frees the cached tables and buffers if memory is short.
    pub fn trim(&self, device: &Device) {
        if device.buffers.trim() {
            self.recent.take();
        }
    }

    /// The program for a convolution. Adds the time spent compiling to `run`.
    pub async fn get(
        &self,
        device: &Device,
        problem: Problem<'_>,
        policy: Policy,
        is_region: bool,
        progress: Progress<'_>,
        run: &mut Run,
    ) -> Result<Program> {
        let started = Instant::now();
        // Unboxed, futures nest so deeply here that a caller's crate would pass the compiler's limit.
        let plan = Box::pin(self.tuner.plan(device, problem, policy, progress)).await?;
        run.timings.compile += since(started);

        let key = TableKey::new(problem.stencil, problem.shape, &plan);
        let mut recent = self.recent.take();
        let found =
            recent.iter().position(|tables| tables.key == key).map(|index| recent.remove(index));
        // Tables are dropped before new ones are made, which can then take over their spectrum's buffer.
        recent.retain(|tables| is_region && tables.are_small());
        recent.drain(..(recent.len() + 1).saturating_sub(KEPT_TABLES));
        let tables = match found {
            Some(tables) => tables,
            None => Rc::new(Tables::new(device, key, &plan, progress).await?),
        };
        recent.push(tables.clone());
        self.recent.replace(recent);
        Ok(Program { plan, tables })
    }
}
