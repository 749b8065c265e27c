//! Picks each job's plan among the shaders that are ready, and prepares better shaders between
//! jobs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::ranking::Rankings;
use super::trust::Trust;
use super::{benchmark, check};
use crate::base::error::{Error, Result};
use crate::base::grid;
use crate::base::progress::Progress;
use crate::gpu::ops::Factored;
use crate::gpu::runtime::{COMPILES_IN_BACKGROUND, Device};
use crate::gpu::shader::Shader;
use crate::plan::{self, Algorithm, Forced, Pass, Plan, Problem, Processor};

/// A plan is worth a compile if it is this many times quicker than the best plan that is ready.
const LEAST_GAIN: f64 = 1.3;
/// A caller that never pauses is held up for tuning once it has lost this many seconds to untuned
/// plans.
const PATIENCE_SECONDS: f64 = 0.25;
/// An interactive job that takes less than this keeps up with the screen, and so loses nothing.
const FRAME_SECONDS: f64 = 0.025;
/// For hardware, then for a software adapter: the cost done in a second until that has been timed,
/// and the seconds that one unrolled shader takes to compile.
const GUESSED_SPEED: [f64; 2] = [2e10, 2e7];
const COMPILE_SECONDS: [f64; 2] = [0.7, 3.0];
/// The CPU takes a job of over this cost, if faults or a lack of memory make it this many times
/// costlier.
const HOPELESS: (f64, f64) = (1e10, 30.0);

/// How a convolution's plan is to be chosen.
#[derive(Clone, Copy)]
pub struct Policy {
    pub avoids_fft: bool,
    /// Allows only the compensated diffusion shader, which is otherwise never chosen.
    pub compensates: bool,
    /// For a picture that was left uncut, and whose planes would not fit a buffer.
    pub avoids_planes: bool,
    pub interactive: bool,
    /// Waits for the best plan however long that takes to compile, but not on a software adapter.
    pub waits_for_best: bool,
}

pub struct Tuner {
    pub forced: Cell<Forced>,
    pub trust: Trust,
    rankings: Rc<Rankings>,
    /// The name that the adapter is ranked under.
    adapter: String,
    /// A better plan for a recent job, whose shaders are yet to be compiled, timed and checked.
    pending_plan: RefCell<Option<Plan>>,
    /// The seconds that jobs have lost for want of their best plans. An idle step that is cut short
    /// does not reset the count, or a caller whose pauses are all too short would never be tuned.
    lost: Cell<f64>,
}

impl Tuner {
    pub fn new(device: &Device, rankings: Rc<Rankings>) -> Self {
        Self {
            forced: Cell::default(),
            trust: Trust::default(),
            rankings,
            adapter: format!("{} ({:?})", device.info.name, device.info.id),
            pending_plan: RefCell::default(),
            lost: Cell::default(),
        }
    }

    /// A plan whose shaders are compiled and checked.
    pub async fn plan(
        &self,
        device: &Device,
        problem: Problem<'_>,
        policy: Policy,
        progress: Progress<'_>,
    ) -> Result<Plan> {
        let (progress, steps) = (progress.silent(), problem.stencil.steps as f64);
        let [speed, compile] =
            [GUESSED_SPEED, COMPILE_SECONDS].map(|it| it[usize::from(device.info.software)]);
        let waits_for_best = policy.waits_for_best && !device.info.software;
        let is_ready =
            |shader: Shader| shader.is_quick_to_compile() || self.trust.has_passed(shader);
        loop {
            let best = self.best(device, problem, policy)?;
            let missing = Shader::of_plan(&best).into_iter().filter(|&it| !is_ready(it));
            let missing: f64 = missing.map(Shader::compile_effort).sum();
            let ready = match missing {
                0.0 => Some(best.clone()),
                _ => self.cheapest(device, problem, policy, &is_ready),
            };
            let speed =
                self.rankings.speed(&self.adapter).unwrap_or(speed.max(device.queue.least_speed()));
            let seconds = ready.as_ref().map_or(f64::INFINITY, |it| steps * it.cost() / speed);
            let (loss, wait) = (seconds - steps * best.cost() / speed, compile * missing);
            let is_ranked = best.passes.iter().all(|pass| self.is_ranked(device, pass));
            let plan = match ready {
                Some(plan)
                    if loss <= wait && !(waits_for_best && (missing > 0.0 || !is_ranked)) =>
                {
                    plan
                }
                // The timings and checks may make another plan the best.
                _ => {
                    self.prepare_shaders(device, &best, progress).await?;
                    continue;
                }
            };
            if !self.check(device, &plan, progress).await? {
                continue;
            }
            if plan.cost() > LEAST_GAIN * best.cost() || missing == 0.0 && !is_ranked {
                self.set_pending(device, best);
                if !(policy.interactive && seconds < FRAME_SECONDS) {
                    self.lost.set(self.lost.get() + loss);
                }
                let holds_up = !COMPILES_IN_BACKGROUND || device.info.software;
                if self.lost.get() > PATIENCE_SECONDS + if holds_up { wait } else { 0.0 } {
                    self.lost.set(0.0);
                    self.step(device, progress).await?;
                }
            }
            return Ok(plan);
        }
    }

    /// Whether a whole picture would get a plan that takes its pixels, and whose buffers hold all
    /// of them.
    pub async fn takes_pixels(
        &self,
        device: &Device,
        problem: Problem<'_>,
        policy: Policy,
        progress: Progress<'_>,
    ) -> Result<bool> {
        let ordinary = device.buffers.tile_bytes()[0] as f64;
        let fits = |plan: &Plan| plan.takes_pixels() && largest_buffer(&plan.passes[0]) <= ordinary;
        let is_likely = self.forced.get().tile_cells.is_none()
            && self.best(device, problem, policy).is_ok_and(|it| fits(&it));
        Ok(is_likely && fits(&Box::pin(self.plan(device, problem, policy, progress)).await?))
    }

    /// Advances the pending plan by a step, and tells whether there is more to do. Where shaders
    /// compile in the background, it does not wait for them.
    pub async fn step(&self, device: &Device, progress: Progress<'_>) -> Result<bool> {
        let Some(plan) = self.pending_plan.borrow().clone() else { return Ok(false) };
        let shaders = Shader::of_plan(&plan);
        shaders.iter().for_each(|&shader| drop(device.pipelines.start(shader)));
        if !shaders.iter().all(|&shader| device.pipelines.has_ended(shader)) {
            return Ok(true);
        }
        self.prepare_shaders(device, &plan, progress).await?;
        self.pending_plan.take();
        self.lost.set(0.0);
        Ok(false)
    }

    /// Makes pending the one size of FFT that serves any large radius at a fair cost, unless that
    /// size has been tried. Tells whether it did.
    #[cfg(bindings)]
    pub fn request_large_fft(&self, device: &Device) -> bool {
        let cut = plan::fft::Cut { size: 2048, pieces: 1, radius: 0, tiles: 1, valid: 1 };
        let pass = super::synthetic::pass_of(Algorithm::Fft([cut; 2]));
        let is_new = !Shader::of(&pass).all(|shader| device.pipelines.has_started(shader))
            && 8 * cut.size * cut.size <= device.buffers.tile_bytes()[0];
        if is_new {
            self.set_pending(device, Plan { passes: vec![pass] });
        }
        is_new
    }

    /// The device's speed, which is timed unless it is known. `None` if it cannot be timed.
    pub async fn speed(&self, device: &Device, progress: Progress<'_>) -> Result<Option<f64>> {
        if !self.trust.compile(device, &[Shader::General], progress).await? {
            return Ok(None);
        }
        if self.rankings.speed(&self.adapter).is_none() {
            let speed = device.guard(progress, benchmark::speed(device, progress)).await?;
            self.rankings.set_speed(&self.adapter, speed);
            benchmark::release_buffers(device);
        }
        Ok(self.rankings.speed(&self.adapter))
    }

    /// Sets the pending plan, but keeps the current one while its shaders are compiling.
    fn set_pending(&self, device: &Device, plan: Plan) {
        let is_under_way = |shader| {
            let is_judged = self.trust.has_passed(shader) || self.trust.has_failed(shader);
            device.pipelines.has_started(shader) && !is_judged
        };
        let mut pending_plan = self.pending_plan.borrow_mut();
        if !pending_plan.iter().flat_map(Shader::of_plan).any(is_under_way) {
            *pending_plan = Some(plan);
        }
    }

    /// Compiles, times and checks the shaders of a plan.
    async fn prepare_shaders(
        &self,
        device: &Device,
        plan: &Plan,
        progress: Progress<'_>,
    ) -> Result<()> {
        if !self.trust.compile(device, &Shader::of_plan(plan), progress).await? {
            return Ok(());
        }
        for pass in &plan.passes {
            if !self.is_ranked(device, pass)
                && let Some(speed) = self.speed(device, progress).await?
            {
                let benchmark = benchmark::slowdown(device, pass, speed, progress);
                let slowdown = device.guard(progress, benchmark).await?;
                self.rankings.set_slowdown(&self.adapter, &name_of(pass), slowdown);
            }
        }
        self.check(device, plan, progress).await.map(|_| benchmark::release_buffers(device))
    }

    /// Compiles and checks the shaders that have not passed yet, and tells whether all have now.
    async fn check(&self, device: &Device, plan: &Plan, progress: Progress<'_>) -> Result<bool> {
        if !self.trust.compile(device, &Shader::of_plan(plan), progress).await? {
            return Ok(false);
        }
        for pass in &plan.passes {
            if Shader::of(pass).all(|shader| self.trust.has_passed(shader)) {
                continue;
            }
            let trials = check::suspects(device, pass, self.forced.get(), progress);
            let suspects = device.guard(progress, trials).await?;
            if !suspects.is_empty() {
                self.trust.blame(&suspects);
                return Ok(false);
            }
            Shader::of(pass).for_each(|shader| self.trust.pass(shader));
        }
        Ok(true)
    }

    /// Whether a pass needs no more timing. A software adapter shares its cores with the caller, so
    /// its timings would mean little.
    fn is_ranked(&self, device: &Device, pass: &Pass) -> bool {
        device.info.software
            || matches!(
                pass.algorithm,
                Algorithm::General
                    | Algorithm::Factored(_)
                    | Algorithm::Rank(..)
                    | Algorithm::Diffuse(_)
            )
            || self.trust.has_failed(Shader::General)
            || self.rankings.slowdown(&self.adapter, &name_of(pass)).is_some()
    }

    fn best(&self, device: &Device, problem: Problem, policy: Policy) -> Result<Plan> {
        let is_hopeless = |plan: &Plan| {
            let ideal = || {
                let allowed = |pass: &Pass| self.is_allowed(pass, policy).then_some(1.0);
                plan::choose(problem, Processor::Gpu, &allowed)
            };
            plan.cost() > HOPELESS.0
                && ideal().is_some_and(|it| plan.cost() > HOPELESS.1 * it.cost())
        };
        (self.cheapest(device, problem, policy, &|_| true).filter(|plan| !is_hopeless(plan)))
            .ok_or_else(|| {
                Error::TooLarge("No GPU algorithm can run this stencil at this size.".into())
            })
    }

    fn is_allowed(&self, pass: &Pass, policy: Policy) -> bool {
        let forced = self.forced.get();
        forced.allows(pass)
            && (forced.method.is_some()
                || policy.compensates
                    == matches!(pass.algorithm, Algorithm::Diffuse(it) if it.compensates))
            && !(policy.avoids_fft && pass.algorithm.cuts().is_some())
            && (!policy.avoids_planes || pass.algorithm.takes_pixels())
    }

    /// The cheapest plan that fits the device, and has only sound shaders that are `wanted`.
    fn cheapest(
        &self,
        device: &Device,
        problem: Problem,
        policy: Policy,
        wanted: &dyn Fn(Shader) -> bool,
    ) -> Option<Plan> {
        let [ordinary, largest] = device.buffers.tile_bytes().map(|bytes| bytes as f64);
        // Most candidates are FFTs, whose slowdown is the same at every size.
        let [of_fft, of_packed, of_looped] = ["fft", "packed fft", "looped fft"]
            .map(|name| self.rankings.slowdown(&self.adapter, name));
        plan::choose(problem, Processor::Gpu, &|pass| {
            let pair = pass.algorithm.cuts().map_or(0, |[rows, columns]| rows.size * columns.size);
            // A pair of tiles may be larger than usual only where the weights are.
            let most_for_pair = ordinary.max(32.0 * grid::taps(pass.radius)).min(largest);
            let is_packed_fft = matches!(pass.algorithm, Algorithm::PackedFft(_));
            let is_usable = largest_buffer(pass) <= if is_packed_fft { ordinary } else { largest }
                && 8.0 * pair as f64 <= most_for_pair
                && self.is_allowed(pass, policy)
                && Shader::of(pass).all(|shader| wanted(shader) && !self.trust.has_failed(shader));
            let slowdown = || match pass.algorithm {
                Algorithm::Fft(_) => of_fft,
                Algorithm::PackedFft(_) => of_packed,
                Algorithm::LoopedFft(_) => of_looped,
                _ => self.rankings.slowdown(&self.adapter, &name_of(pass)),
            };
            is_usable.then(|| slowdown().unwrap_or(1.0))
        })
    }
}

/// The bytes of what a pass needs beside planes: floats between its stages, or its divisors.
fn largest_buffer(pass: &Pass) -> f64 {
    match pass.algorithm {
        Algorithm::Factored(spacings) => Factored::working_bytes(pass, pass.samples(spacings)),
        Algorithm::PackedFft([rows, columns]) => 24.0 * (rows.size * columns.size) as f64,
        Algorithm::Rank(..) => 0.0,
        _ => 4.0 * grid::wide_volume(pass.radius.map(|radius| radius + 1)),
    }
}

/// The name that a pass is ranked under.
fn name_of(pass: &Pass) -> String {
    Shader::of(pass).next().expect("a pass has a shader").name()
}
