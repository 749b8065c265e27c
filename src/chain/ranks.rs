//! A rank filter on tiles that stay in a core's cache. Its keys are as narrow as the array's numbers, and
//! hold every one of them.

use super::memory::{Layout, Source, Span, Target};
use super::numbers::{Number, with_type};
use super::workers;
use crate::base::boxes::Ranges;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::{memory, simd};
use crate::cpu::{Key, Patch, Selector};
use crate::job::Tiles;
use crate::plan::Processor;
use crate::plan::rank::{self, CPU_BLOCK, Selection};
use crate::spec::chain::{Link, Stage};
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Rank, Stencil3};
use crate::spec::kernel::Kernel;

/// Up to this radius, minima along several axes are quicker in one tile than in a pass each.
const WIDEST_JOINED: usize = 8;
/// A larger tile with its padding is left to the engine, unless most of it is outputs.
const MOST_PADDED: f64 = 2e6;
/// A core's seconds for the planner's unit of cost.
const COST_SECONDS: f64 = 6e-10;

pub struct Ranks {
    /// Along the three axes of a patch.
    stencil: Stencil3,
    /// The array's axis that each of those is. Where it has fewer, the first ones are past its last.
    axes: Dims,
    selection: Selection,
    tile: Dims,
    tiles: Tiles,
    /// What one core would take.
    pub seconds: f64,
}

struct Workspace<K> {
    patch: Patch<K>,
    selected: Vec<K>,
    selector: Selector,
}

/// Links that are each a stage, but for small minima or maxima along different axes, which become one.
pub fn stages_of(links: &[Link]) -> Vec<Stage> {
    let mut joined: Vec<Link> = Vec::new();
    for link in links {
        match joined.last_mut().and_then(|last| Some((join(last, link)?, last))) {
            Some((both, last)) => *last = both,
            None => joined.push(link.clone()),
        }
    }
    joined.into_iter().map(|link| Stage::of(vec![link])).collect()
}

fn join(first: &Link, next: &Link) -> Option<Link> {
    let (a, b, count) = (&first.stencil, &next.stencil, first.axes.len());
    let is_small = |it: &Stencil3| {
        it.is_separable() && it.steps == 1 && it.radius.iter().all(|&it| it <= WIDEST_JOINED)
    };
    let values_agree = a.cval.to_bits() == b.cval.to_bits()
        || a.edge != Edge::Constant
        || b.edge != Edge::Constant;
    let is_next_axis = count < 3 && matches!(next.axes[..], [axis] if axis > first.axes[count - 1]);
    (a.filter == b.filter && is_small(a) && is_small(b) && values_agree && is_next_axis).then(
        || {
            let (edges, cval) =
                ([a.edge_on(1), a.edge_on(2), b.edge], if a.cval == 0.0 { b.cval } else { a.cval });
            let radius = [a.radius[1], a.radius[2], b.radius[2]];
            let stencil = Stencil3::new(a.filter.clone(), radius, Edge::chief(&edges));
            let stencil = Stencil3 { edges: Some(edges), cval, ..stencil };
            Link { axes: [&first.axes[..], &next.axes].concat(), stencil }
        },
    )
}

impl Ranks {
    /// `None` if the stage is of another kind.
    pub fn plan(stage: &Stage, layout: &Layout, target: &Layout) -> Option<Self> {
        let [link] = stage.only_term().filter(|_| stage.only_picks())? else { return None };
        let (kind, shape) = (layout.kind, &layout.shape);
        if link.stencil.steps > 1 || target.kind != kind || !kind.holds(link.stencil.cval) {
            return None;
        }
        let mut order = layout.order(shape);
        let is_filtered =
            |axis| link.places().any(|(own, place)| own == axis && link.stencil.radius[place] > 0);
        while order.len() > 3 {
            order.remove(order.iter().position(|&axis| !is_filtered(axis))?);
        }
        let axes = grid::pad_axes(&order, usize::MAX);
        let size = axes.map(|axis| shape.get(axis).copied().unwrap_or(1));
        let mut stencil = link.along(axes);
        if stencil.is_separable() {
            stencil.radius = std::array::from_fn(|it| stencil.radius[it].min(size[it]));
        }
        let (cost, selection, mut tile) = cheapest(&stencil, size, kind.bytes() == 1);
        // These two take a vector of keys at a time, so narrow keys go further.
        let mut share = 1.0;
        if matches!(selection, Selection::Network | Selection::Extreme) {
            share = kind.bytes() as f64 / 10.0;
            // A footprint's windows share few comparisons, and only its extremes need few.
            let is_inner = |it: &Kernel| {
                stencil.rank() != Some(Rank::Nth(0))
                    && stencil.rank() != Some(Rank::Nth(it.sum() as usize - 1))
            };
            share *= stencil.footprint().map_or(1.0, |it| if is_inner(it) { 2.3 } else { 0.3 });
            tile[2] = size[2].min(tile[2] * 4 / kind.bytes().min(4));
        }
        let padded = grid::wide_volume(rank::padded(tile, stencil.radius));
        if padded > MOST_PADDED.max(2.0 * grid::wide_volume(tile)) {
            return None;
        }
        let along = |axis| axes.iter().position(|&it| it == axis).map_or(1, |it| tile[it]);
        let tiles = Tiles::of_size(shape, &Vec::from_iter((0..shape.len()).map(along)));
        let seconds = COST_SECONDS * cost * share * (layout.cells() / grid::volume(size)) as f64;
        Some(Self { stencil, axes, selection, tile, tiles, seconds })
    }

    pub fn run(&self, ends: (&Source, &Target), threads: usize, control: &Control) -> Result<()> {
        let (source, target, share) =
            (ends.0, ends.1, (self.tiles.count(), workers::count_for(self.seconds, threads)));
        with_type!(source.layout.kind, N => {
            let keys = Keys {
                outside: N::of_real(self.stencil.cval).key(),
                ends: source.layout.kind.is_float().then(|| N::RANGE.map(|it| N::of_real(it).key())),
                read: &|first, stride, line| source.read(first, stride, line, N::key),
                write: &|first, stride, line| target.write(first, stride, line, N::of_key),
            };
            self.run_on(&keys, ends, share, control)
        })
    }

    fn run_on<K: Key + Sync>(
        &self,
        keys: &Keys<K>,
        (source, target): (&Source, &Target),
        share: (usize, usize),
        control: &Control,
    ) -> Result<()> {
        let start = || Ok((self.workspace(&self.stencil, self.selection)?, None));
        workers::share(share, control, start, |(own, of_nan), number, _| {
            let (output, strides) = (&self.tiles.get(number).output, &self.strides(own, source));
            own.patch.size = self.axes.map(|axis| output.get(axis).map_or(1, |it| it.len()));
            let read = &mut |first, stride, line: &mut [K]| (keys.read)(first, stride, line);
            source.gather(&self.spans(output), keys.outside, (&mut own.patch.keys, strides), read);

            // A NaN reaches every output whose window holds it, which a maximum of marks finds.
            let [low, high] = keys.ends.unwrap_or(K::ENDS);
            let is_nan = move |key: K| (key < low) | (key > high);
            let has_nan = keys.ends.is_some()
                && simd::fold(&own.patch.keys, false, |any, key| any | is_nan(key));
            let marks = match of_nan {
                _ if !has_nan => None,
                Some(marks) => Some(marks),
                None => Some(of_nan.insert(self.workspace_for_marks()?)),
            };
            let marks = marks.map(|marks: &mut Workspace<K>| {
                let mark = |key| K::ENDS[usize::from(is_nan(key))];
                simd::convert(&own.patch.keys, &mut marks.patch.keys, mark);
                marks.patch.size = own.patch.size;
                marks.selector.select(&mut marks.patch, &mut marks.selected);
                &marks.selected
            });
            own.selector.select(&mut own.patch, &mut own.selected);
            for (key, &mark) in own.selected.iter_mut().zip(marks.map_or(&[][..], |it| it)) {
                *key = mark.max(*key);
            }
            target.scatter(output, (&mut own.selected, strides), keys.write);
            Ok(())
        })
    }

    fn workspace<K: Key>(&self, stencil: &Stencil3, selection: Selection) -> Result<Workspace<K>> {
        let [depth, height, width] = self.tile;
        let patch =
            Patch::new([depth, height.next_multiple_of(CPU_BLOCK[1]), width], stencil.radius)?;
        let selector = Selector::new(stencil, stencil.radius, selection);
        Ok(Workspace { selected: memory::zeroed(patch.keys.len())?, patch, selector })
    }

    fn workspace_for_marks<K: Key>(&self) -> Result<Workspace<K>> {
        let filter = match self.stencil.footprint() {
            Some(cells) => Filter::Ranked(cells.clone(), cells.sum() as usize - 1),
            None => Filter::Rank(Rank::Maximum),
        };
        let stencil = &Stencil3 { filter, ..self.stencil.clone() };
        self.workspace(stencil, cheapest(stencil, self.tile, false).1)
    }

    fn strides<K: Key>(
        &self,
        Workspace { patch, .. }: &Workspace<K>,
        source: &Source,
    ) -> Vec<usize> {
        let stride = |place: usize| patch.padded[place + 1..].iter().product();
        let along = |axis| self.axes.iter().position(|&it| it == axis).map_or(1, stride);
        (0..source.layout.shape.len()).map(along).collect()
    }

    fn spans(&self, output: &Ranges) -> Vec<Span> {
        let span = |(axis, range): (usize, &std::ops::Range<usize>)| {
            let place = self.axes.iter().position(|&it| it == axis);
            let radius = place.map_or(0, |it| self.stencil.radius[it]);
            Span {
                start: range.start as isize - radius as isize,
                count: range.len() + 2 * radius,
                edge: self.stencil.edge_on(place.unwrap_or(0)),
            }
        };
        output.iter().enumerate().map(span).collect()
    }
}

/// Moves a line between keys and the numbers at a first index and at a stride from there.
type Mover<'a, K> = &'a (dyn Fn(usize, usize, &mut [K]) + Sync);

/// All that depends on the array's type of number.
struct Keys<'a, K> {
    outside: K,
    /// Those of the infinities, if the numbers are floats.
    ends: Option<[K; 2]>,
    read: Mover<'a, K>,
    write: Mover<'a, K>,
}

/// The cost, the algorithm and its tile.
fn cheapest(stencil: &Stencil3, size: Dims, are_bytes: bool) -> (f64, Selection, Dims) {
    let (radius, on) = (stencil.radius, Processor::Cpu);
    let ways = rank::ways(stencil, radius, size, are_bytes && radius[0] == 0, on).into_iter();
    let priced = ways.map(|(way, tile)| (rank::cost(way, tile, radius, size, on), way, tile));
    priced.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the CPU takes every rank filter")
}
