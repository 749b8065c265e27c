//! Chooses the precision, the processor and the way for a caller's stages.

use super::by_engine::{self, ByEngine};
use super::memory::{Layout, Source, Target};
use super::numbers::{NumberType, Overflow};
use super::ranks::{self, Ranks};
use super::sums::{LARGEST_SINGLE, Sums};
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::memory;
use crate::base::warning::WarningCode;
use crate::engine::{Backend, ChainReport, Estimate};
use crate::job::Engines;
use crate::plan::precision::HEADROOM;
use crate::spec::chain::{Link, Stage};

/// Fewer cells are one tile, which has no halo to save.
const LEAST_APART: usize = 1 << 17;
/// A core's seconds for a cell of an array between two stages, which is fresh memory.
const BETWEEN_SECONDS: f64 = 2.5e-9;

/// How the CPU would take a stage.
enum Way<'a> {
    Sums(Box<Sums<'a>>),
    Ranks(Box<Ranks>),
    Engine,
}

/// Fills `target` with what the stages make of `source`, which has the same shape. The CPU takes at most
/// this many threads.
pub fn run(
    engines: &Engines,
    stages: &[Stage],
    (source, target): (&Source, &Target),
    threads: usize,
    control: &Control,
) -> Result<ChainReport> {
    let (from, to, links) =
        (&source.layout, &target.layout, || stages.iter().flat_map(Stage::links));
    let is_double = !(from.kind.fits_single() && to.kind.fits_single())
        || stages.iter().map(Stage::gain).product::<f64>() > HEADROOM
        || links().any(|it| it.stencil.rank().is_none() && it.stencil.cval.abs() > LARGEST_SINGLE);
    let by_engine = |on_gpu| ByEngine { engines, on_gpu, is_double, threads };

    // The CPU takes one stage at a time. Between them the values keep their type while they are only picked.
    let apart = Vec::from_iter(stages.iter().flat_map(|stage| match stage.only_term() {
        Some(links @ [_, _, ..]) if stage.only_picks() => ranks::stages_of(links),
        Some(links @ [_, _, ..]) if from.cells() > LEAST_APART && is_quicker_apart(stage, from) => {
            links.iter().map(|link| Stage::of(vec![link.clone()])).collect()
        }
        _ => vec![stage.clone()],
    }));
    let mut layouts = vec![from.clone()];
    for stage in &apart[..apart.len() - 1] {
        let kind = layouts[layouts.len() - 1].kind;
        let is_kept = stage.only_picks() && stage.links().all(|it| kind.holds(it.stencil.cval));
        let float = if is_double { NumberType::F8 } else { NumberType::F4 };
        layouts.push(Layout { kind: if is_kept { kind } else { float }, ..from.clone() });
    }
    layouts.push(to.clone());
    let ways = Vec::from_iter(apart.iter().zip(layouts.windows(2)).map(|(stage, ends)| {
        let sums = || Sums::plan(stage, &ends[0]).map(Box::new).map(Way::Sums);
        let ranks = Ranks::plan(stage, &ends[0], &ends[1]).map(Box::new).map(Way::Ranks);
        ranks.or_else(sums).unwrap_or(Way::Engine)
    }));

    require!(
        apart
            .iter()
            .zip(&ways)
            .all(|(stage, way)| !matches!(way, Way::Engine)
                || stage.links().all(Link::has_usual_cval)),
        "With so large a window, or such an output, the cval must be finite in float32."
    );
    // The engine has only floats, which cannot tell all integers of 64 bits apart.
    let needs_keys =
        matches!(from.kind, NumberType::I8 | NumberType::U8) && matches!(ways[0], Way::Ranks(_));
    let suits_engine = !needs_keys && links().all(Link::has_usual_cval);
    let on_gpu = match engines.backend() {
        _ if !suits_engine => false,
        Some(backend) => backend == Backend::Gpu,
        None => {
            let estimate = estimate(stages, (&apart, &ways), from, is_double, threads)?;
            estimate.is_some_and(|it| engines.chooses_gpu(it, threads))
        }
    };
    let mut report = ChainReport::default();
    if on_gpu || suits_engine && engines.backend() == Some(Backend::Serial) {
        report = by_engine(on_gpu).run(stages, (source, target), control)?;
    } else {
        let mut run_stage = |number: usize, ends: (&Source, &Target)| match &ways[number] {
            Way::Sums(sums) => sums.run(ends, is_double, threads, control),
            Way::Ranks(ranks) => ranks.run(ends, threads, control),
            Way::Engine => by_engine(false)
                .run(&apart[number..=number], ends, control)
                .map(|it| report.add(it)),
        };
        // Words of 64 bits are aligned for every type.
        let mut latest: Vec<u64> = Vec::new();
        for (number, layouts) in layouts.windows(2).enumerate() {
            let between =
                Source { layout: layouts[0].clone(), bytes: bytemuck::cast_slice(&latest) };
            let source = if number == 0 { source } else { &between };
            if number + 1 == ways.len() {
                run_stage(number, (source, target))?;
            } else {
                let mut next =
                    memory::zeroed((from.cells() * layouts[1].kind.bytes()).div_ceil(8))?;
                let bytes = bytemuck::cast_slice_mut(&mut next);
                run_stage(
                    number,
                    (source, &Target::new(layouts[1].clone(), bytes, Overflow::Wrap)),
                )?;
                latest = next;
            }
        }
    }
    let sentence = "The output's integers cannot hold some values, which have wrapped round as in SciPy. A float output keeps them.";
    report.warnings.extend(target.has_wrapped().then(|| WarningCode::ValuesClipped.with(sentence)));
    Ok(report)
}

/// Whether a stage's halos would cost more than arrays between its links do.
fn is_quicker_apart(stage: &Stage, layout: &Layout) -> bool {
    let Some(together) = Sums::plan(stage, layout).map(|it| it.seconds) else { return true };
    let between = BETWEEN_SECONDS * (layout.cells() * (stage.links().count() - 1)) as f64;
    let alone =
        |link: &Link| Sums::plan(&Stage::of(vec![link.clone()]), layout).map(|it| it.seconds);
    together > between
        && stage.links().map(alone).sum::<Option<f64>>().is_some_and(|it| it + between < together)
}

/// `None` if the CPU is done before the bytes could go to a GPU and back.
fn estimate(
    stages: &[Stage],
    (apart, ways): (&[Stage], &[Way]),
    layout: &Layout,
    is_double: bool,
    threads: usize,
) -> Result<Option<Estimate>> {
    let value_bytes = if is_double { 8 } else { 4 };
    let (of_link, trip) = (
        |link: &Link| link.estimate(&layout.shape, value_bytes),
        Estimate::of_trip((layout.cells() * value_bytes) as f64).gpu,
    );
    let mut on_cpu = Estimate::default();
    for (stage, way) in apart.iter().zip(ways) {
        on_cpu = on_cpu
            + match way {
                Way::Sums(it) => Estimate::of_core(it.seconds * value_bytes as f64 / 4.0),
                Way::Ranks(it) => Estimate::of_core(it.seconds),
                Way::Engine => stage.links().map(of_link).sum::<Result<_>>()?,
            };
    }
    // Gathering and scattering a tile takes about as long again as its trip.
    let mut on_gpu = trip;
    if on_cpu.cpu(threads) < on_gpu + trip {
        return Ok(None);
    }
    for term in by_engine::joined(stages).iter().flat_map(|stage| &stage.terms) {
        on_gpu += term.iter().map(of_link).sum::<Result<Estimate>>()?.gpu;
        let stays = term.iter().filter(|link| link.view(&layout.shape).is_some()).count();
        on_gpu -= stays.saturating_sub(1) as f64 * trip;
    }
    on_cpu.gpu = on_gpu;
    Ok(Some(on_cpu))
}
