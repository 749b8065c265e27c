//! Readies a program for each convolution, and remembers what serves again.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use web_time::Instant;

use super::program::{Program, TableKey, Tables};
use super::runtime::Device;
use super::shader::Shader;
use super::{check, choice};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::plan::executor::Run;
use crate::plan::{Forced, Method, Pass, Plan, Problem};

/// The sets of small tables that are kept, for a region and its neighbours or a graded blur.
const KEPT_TABLES: usize = 6;

/// How a convolution's plan is to be chosen.
#[derive(Clone, Copy)]
pub struct Policy {
    pub avoids_fft: bool,
    pub interactive: bool,
    /// Regions come in many sizes, and a compile for each would cost far more than it saves.
    pub is_region: bool,
}

#[derive(Default)]
pub struct Programs {
    pub forced: Cell<Forced>,
    /// Whether each method that was tried on this device gave the right answer.
    checked: RefCell<HashMap<Method, bool>>,
    /// The most recently used comes last.
    recent: RefCell<Vec<Rc<Tables>>>,
}

impl Programs {
    /// Adds the time that it takes, and any warning, to `run`.
    pub async fn get(
        &self,
        device: &Device,
        problem: Problem<'_>,
        policy: Policy,
        progress: Progress<'_>,
        run: &mut Run,
    ) -> Result<Program> {
        let is_allowed = |pass: &Pass| {
            let method = pass.algorithm.method();
            self.forced.get().allows(pass)
                && !(policy.avoids_fft && method == Method::Fft)
                && self.checked.borrow().get(&method) != Some(&false)
        };
        let started = Instant::now();
        let plan = loop {
            let plan = choice::choose(
                device,
                problem,
                &is_allowed,
                policy.interactive || policy.is_region,
            )?;
            let Some(faulty) = self.first_faulty(device, &plan, progress).await? else {
                break plan;
            };
            run.warnings.push(format!(
                "This GPU's driver gets the {faulty:?} algorithm wrong, so it is not used."
            ));
        };
        run.timings.compile += since(started);

        let key = TableKey::new(problem.stencil, problem.shape, &plan);
        let mut recent = self.recent.take();
        let found =
            recent.iter().position(|tables| tables.key == key).map(|index| recent.remove(index));
        // Tables are dropped before new ones are made, which can then take over their spectrum's buffer.
        recent.retain(|tables| policy.is_region && tables.are_small());
        recent.drain(..(recent.len() + 1).saturating_sub(KEPT_TABLES));
        let tables = match found {
            Some(tables) => tables,
            None => Rc::new(Tables::new(device, key, &plan, progress).await?),
        };
        recent.push(tables.clone());
        self.recent.replace(recent);
        Ok(Program { plan, tables })
    }

    /// Compiles a plan's shaders, and checks each method on its first use.
    async fn first_faulty(
        &self,
        device: &Device,
        plan: &Plan,
        progress: Progress<'_>,
    ) -> Result<Option<Method>> {
        let shaders: Vec<Shader> = plan.passes.iter().flat_map(Shader::of).collect();
        device.pipelines.compile(&shaders, progress).await?;
        for pass in &plan.passes {
            let method = pass.algorithm.method();
            if !self.checked.borrow().contains_key(&method) {
                let is_right = check::is_right(device, pass, self.forced.get(), progress).await?;
                self.checked.borrow_mut().insert(method, is_right);
                if !is_right {
                    return Ok(Some(method));
                }
            }
        }
        Ok(None)
    }
}
