//! Lists every algorithm that a processor offers, prices each, and takes the cheapest. The planner
//! knows a filter by its radius and a few properties, such as being symmetric or separable, and
//! never by name.

use super::diffusion::Diffusion;
use super::direct::{Form, unrollings};
use super::extent::{pitch, radius_on};
use super::pass::{Algorithm, Pass, Plan};
use super::precision::Access;
use super::processor::Processor;
use super::{cost, fft, rank};
use crate::base::grid::{Block, Dims};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::factors;

/// A stencil on an array of which `window` is needed.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub stencil: &'a Stencil3,
    pub shape: Dims,
    pub window: Block,
    pub access: Access,
}

/// The cheapest plan, if there is one. `slowdown` gives the factor by which a pass's cost on this
/// device differs from the model's, or `None` to rule the pass out.
pub fn choose(
    problem: Problem,
    processor: Processor,
    slowdown: &dyn Fn(&Pass) -> Option<f64>,
) -> Option<Plan> {
    let has_pixels = problem.access >= Access::Pixels;
    let unpacking = if has_pixels { cost::of_planes(problem.shape, processor) } else { 0.0 };
    let plan = |groups: Vec<[bool; 3]>, with_ffts: bool| {
        let pass = |(number, &axes): (usize, &[bool; 3])| {
            // A later pass or step needs every cell along its axes. On a GPU, the cells that a pass left
            // out would hold another job's values, which an FFT would mix in.
            let (mut window, later) = (problem.window, &groups[number + 1..]);
            let is_whole =
                problem.stencil.steps > 1 || processor == Processor::Gpu && !later.is_empty();
            for axis in (0..3).filter(|&axis| is_whole || later.iter().any(|axes| axes[axis])) {
                (window.start[axis], window.size[axis]) = (0, problem.shape[axis]);
            }
            let priced = |pass: Pass| {
                let unpacks = number == 0 && !pass.algorithm.takes_pixels();
                let cost = pass.cost * slowdown(&pass)? + if unpacks { unpacking } else { 0.0 };
                Some(Pass { cost, ..pass })
            };
            candidates(Problem { window, ..problem }, axes, processor, with_ffts)
                .into_iter()
                .filter_map(priced)
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        Some(Plan { passes: groups.iter().enumerate().map(pass).collect::<Option<_>>()? })
    };
    let cheapest = |with_ffts| {
        let plans = groupings(problem).into_iter().filter_map(|groups| plan(groups, with_ffts));
        plans.min_by(|a, b| a.cost().total_cmp(&b.cost()))
    };
    // There are hundreds of FFTs to price, so they are left out where none can win.
    let least = unpacking + cost::of_any_fft(problem.window.size, processor);
    cheapest(false).filter(|plan| plan.cost() < least).or_else(|| cheapest(true))
}

/// The ways to share the axes out among passes.
pub(super) fn groupings(problem: Problem) -> Vec<Vec<[bool; 3]>> {
    let mut groupings = vec![vec![[true; 3]]];
    if problem.stencil.is_separable() {
        // An axis with no radius left may still scale the weights, so it joins the last pass.
        let radius = radius_on(problem.stencil, problem.shape);
        let busy: Vec<usize> = (0..3).filter(|&axis| radius[axis] > 0).collect();
        for count in 1..busy.len() {
            let alone = &busy[..count];
            let mut groups: Vec<_> =
                alone.iter().map(|&a| std::array::from_fn(|b| a == b)).collect();
            groups.push(std::array::from_fn(|axis| !alone.contains(&axis)));
            groupings.push(groups);
        }
    }
    groupings
}

/// Every pass that applies `axes` of the stencil on this processor.
fn candidates(
    problem: Problem,
    axes: [bool; 3],
    processor: Processor,
    with_ffts: bool,
) -> Vec<Pass> {
    let Problem { stencil, mut shape, mut window, .. } = problem;
    if stencil.rank().is_some() {
        return rank_candidates(problem, axes, processor);
    }
    let folded = radius_on(stencil, shape);
    let mut radius: Dims = std::array::from_fn(|axis| if axes[axis] { folded[axis] } else { 0 });
    if radius[0] > 0 && radius[1..] == [0, 0] {
        let width = if processor == Processor::Gpu { pitch(shape) } else { shape[2] };
        (shape, radius) = ([1, shape[0], shape[1] * width], [0, radius[0], 0]);
        window = Block::of(window.range(0), 0..shape[2]);
    }
    let form = Form::of(stencil);
    let [heights, widths] = [1, 2].map(|axis| {
        let cuts =
            || fft::cuts(processor, stencil.edge, shape[axis], window.size[axis], radius[axis]);
        with_ffts.then(cuts).unwrap_or_default()
    });
    let ffts = heights.iter().flat_map(|&rows| widths.iter().map(move |&columns| [rows, columns]));
    let looped = ffts.clone().filter(|cuts| cuts.iter().all(fft::can_loop));
    let is_packed = problem.access == Access::Packed && axes == [true; 3];
    let packed = ffts.clone().filter(|cuts| is_packed && cuts.iter().all(|cut| cut.pieces == 1));
    (unrollings(shape, radius, form).map(Algorithm::Direct))
        .chain([Algorithm::General, Algorithm::Column])
        .chain(Diffusion::of(stencil, radius).filter(|_| axes == [true; 3]).map(Algorithm::Diffuse))
        .chain(looped.map(Algorithm::LoopedFft))
        .chain(packed.map(Algorithm::PackedFft))
        .chain(ffts.map(Algorithm::Fft))
        .chain(for_pixels(problem).filter(|_| axes == [true; 3]))
        .filter_map(|algorithm| {
            let pass = Pass { axes, shape, radius, window, algorithm, maps: false, cost: 0.0 };
            let adds = stencil.adds_to_sums() && !matches!(algorithm, Algorithm::Diffuse(_));
            let maps = adds || pass.drifts(stencil.steps);
            Some(Pass { cost: cost::of(&pass, form, processor)?, maps, ..pass })
        })
        .collect()
}

fn rank_candidates(problem: Problem, axes: [bool; 3], processor: Processor) -> Vec<Pass> {
    let Problem { stencil, shape, window, access } = problem;
    // A median counts a cell each time that it meets it. The other rank filters gain nothing by a
    // second time.
    let most = |axis: usize| if stencil.is_separable() { shape[axis] } else { usize::MAX };
    let radius: Dims =
        std::array::from_fn(
            |axis| if axes[axis] { stencil.radius[axis].min(most(axis)) } else { 0 },
        );
    let pass = |(selection, tile)| {
        let algorithm = Algorithm::Rank(selection, tile);
        let pass = Pass { axes, shape, radius, window, algorithm, maps: false, cost: 0.0 };
        Some(Pass { cost: cost::of(&pass, Form::Any, processor)?, ..pass })
    };
    let size = if processor == Processor::Gpu { shape } else { window.size };
    let ways = rank::ways(stencil, radius, size, access == Access::Levels, processor);
    ways.into_iter().filter_map(pass).collect()
}

/// The algorithms that take an image's pixels whole, and apply both axes in one pass.
fn for_pixels(Problem { stencil, access, .. }: Problem) -> impl Iterator<Item = Algorithm> {
    let is_banded = stencil.is_separable() && stencil.edge != Edge::Wrap;
    let rates = [[None; 2], [1, 2].map(|axis| factors::spacing(stencil, axis))];
    let factored = (access >= Access::Pixels && is_banded).then(|| rates.map(Algorithm::Factored));
    let packed = (access == Access::Packed && stencil.is_symmetric())
        .then(|| Algorithm::Packed(Form::of(stencil)));
    factored.into_iter().flatten().chain(packed)
}
