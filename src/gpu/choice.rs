//! Which plan a device runs: the cheapest, unless its compile would cost more than it saves.

use super::runtime::{Device, SECONDS_PER_WAIT, SUBMISSION_COST};
use super::shader::{STANDBY, Shader};
use crate::base::error::{Error, Result};
use crate::base::grid;
use crate::plan::{self, Pass, Plan, Problem, Processor};

/// An interactive job compiles a better plan in the background only if that would be this many
/// times quicker and save this many seconds, since a compile makes a few frames late.
const WORTH_COMPILING: (f64, f64) = (1.3, 0.005);
/// The cost that an interactive job puts up with on a device whose speed is not known yet: about
/// as long, on a phone, as the compile of an FFT.
const FIRST_PATIENCE: f64 = 4.0 * SUBMISSION_COST;
/// A software adapter takes as long to compile one size of FFT as to do this much, about ten seconds.
const SOFTWARE_COMPILE_COST: f64 = 1.5e8;

/// Gives the cheapest usable plan that needs only the shaders that pass a test.
type Planner<'a> = &'a dyn Fn(&dyn Fn(Shader) -> bool) -> Option<Plan>;

/// With `avoids_compiles`, a plan that can start at once is preferred to the cheapest.
pub fn choose(
    device: &Device,
    problem: Problem,
    is_allowed: &dyn Fn(&Pass) -> bool,
    avoids_compiles: bool,
) -> Result<Plan> {
    let largest = (device.largest_binding() / 4) as f64;
    let is_usable = |pass: &Pass| {
        let divisors = grid::wide_volume(pass.radius.map(|radius| radius + 1));
        divisors <= largest && is_allowed(pass)
    };
    let best = plan::choose(problem, Processor::Gpu, &is_usable).ok_or_else(|| {
        Error::TooLarge("No GPU algorithm can run this stencil at this size.".into())
    })?;
    let using: Planner = &|has| {
        plan::choose(problem, Processor::Gpu, &|pass| {
            is_usable(pass) && Shader::of(pass).into_iter().all(has)
        })
    };
    let is_ready =
        || best.passes.iter().flat_map(Shader::of).all(|it| device.pipelines.is_ready(it));
    let instead = if device.info.software {
        cheap_to_compile(&best, using)
    } else if avoids_compiles && !is_ready() {
        at_hand(device, &best, using)
    } else {
        None
    };
    Ok(instead.unwrap_or(best))
}

/// A plan that can start at once, unless it is so slow that the wait for a compile is better.
fn at_hand(device: &Device, best: &Plan, using: Planner) -> Option<Plan> {
    let (pipelines, cost_per_wait) = (&device.pipelines, device.queue.cost_per_wait());
    let patience =
        if cost_per_wait == 0.0 { FIRST_PATIENCE } else { cost_per_wait.max(SUBMISSION_COST) };
    let is_quick = |plan: &Plan| plan.cost() < patience.max(8.0 * best.cost());
    // Those that are ready; then those that compile in a moment; then those on their way.
    let at_hand =
        [&[][..], &[Shader::General, Shader::Column], &STANDBY].into_iter().find_map(|more| {
            using(&|shader| pipelines.is_ready(shader) || more.contains(&shader)).filter(is_quick)
        })?;
    let seconds_saved = (at_hand.cost() - best.cost()) / cost_per_wait * SECONDS_PER_WAIT;
    let is_worth =
        at_hand.cost() > WORTH_COMPILING.0 * best.cost() && seconds_saved > WORTH_COMPILING.1;
    if is_worth && seconds_saved.is_finite() && !pipelines.is_compiling() {
        best.passes.iter().flat_map(Shader::of).for_each(|shader| drop(pipelines.start(shader)));
    }
    Some(at_hand)
}

/// For a software adapter: small shaders for a small job, and else one size of FFT for all jobs.
fn cheap_to_compile(best: &Plan, using: Planner) -> Option<Plan> {
    let is_small = |shader| match shader {
        Shader::Direct(radius, _) => radius.iter().all(|&radius| radius <= 2),
        other => !matches!(other, Shader::Fft(..)),
    };
    let one_size = || using(&|shader| !matches!(shader, Shader::Fft(_, size) if size != 256));
    using(&is_small)
        .filter(|plan| plan.cost() < SOFTWARE_COMPILE_COST)
        .or_else(|| one_size().filter(|plan| plan.cost() < best.cost() + SOFTWARE_COMPILE_COST))
}
