//! A stage of weighted sums, on tiles that stay in a core's cache.
//!
//! A tile is gathered with its padding, so no sum meets an edge. Each link leaves an output where its
//! window's first cell was, so the tile shrinks towards its corner, and a tap is a fixed offset.

use super::memory::{self, Layout, Source, Span, Target, for_each_row, offset};
use super::row_pairs::RowPairs;
use super::workers;
use crate::base::boxes::{self, Ranges};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::progress::{Progress, run_now};
use crate::base::simd;
use crate::cpu::{Real, Terms, WIDTH};
use crate::job::Tiles;
use crate::spec::chain::{Link, Reach, Stage};
use crate::spec::edge::Edge;
use crate::weights::{Weights, folded_radius};

/// The cells in a tile with its padding: about what a core's own cache holds, and at most its share of the next.
const TILE_CELLS: [usize; 2] = [128 << 10, 1 << 20];
/// The rows that a window reads stay in the first cache while they take about this much.
const STRIP_BYTES: usize = 16 << 10;
/// A core's seconds to gather and scatter a float32, and for one of its taps.
const CELL_SECONDS: f64 = 6e-10;
const TAP_SECONDS: f64 = 3e-11;
/// About what the engine takes for a link, by FFT: for each cell, and to begin.
const ENGINE_SECONDS: [f64; 2] = [1.2e-8, 1e-3];
/// A sum of float32 up to this size cannot overflow.
pub const LARGEST_SINGLE: f64 = 1e30;

pub struct Sums<'a> {
    stage: &'a Stage,
    /// For each term, its folded radius along each of the array's axes.
    radii: Vec<Vec<usize>>,
    tiles: Tiles,
    /// The axes of a tile's rows, slowest first, and the one along them.
    order: Vec<usize>,
    across: usize,
    strides: Vec<usize>,
    cells: usize,
    /// What one core would take.
    pub seconds: f64,
}

/// A link as taps in a tile.
struct Sweep<T> {
    terms: Terms<T>,
    pairs: Option<RowPairs<T>>,
    /// What the value outside adds through the weights that were folded away.
    bias: f64,
    /// The columns that are summed at a time.
    strip: usize,
}

struct Workspace<T> {
    /// A link's input, its output, and the terms so far. Each has room to start on a line of the cache.
    buffers: [Vec<T>; 3],
    sweeps: Vec<Vec<Sweep<T>>>,
}

impl<'a> Sums<'a> {
    /// `None` if the stage is of another kind, or the engine would be quicker.
    pub fn plan(stage: &'a Stage, layout: &Layout) -> Option<Self> {
        let shape = &layout.shape;
        let radius_of = |term: &Vec<Link>| {
            let mut radius = vec![0; shape.len()];
            for link @ Link { stencil: it, .. } in term {
                let is_plain = it.rank().is_none() && it.steps == 1 && it.amount.is_none();
                let pads = it.edge != Edge::Renormalize && it.edges.is_none() && !it.ignores_nan;
                for (axis, place) in link.places() {
                    let folded = folded_radius(it.edge, it.radius[place], shape[axis]);
                    (is_plain && pads && std::mem::replace(&mut radius[axis], folded) == 0)
                        .then_some(())?;
                }
            }
            Some(radius)
        };
        let radii = stage.terms.iter().map(radius_of).collect::<Option<Vec<_>>>()?;
        let halo = |axis: usize| radii.iter().map(|it| it[axis]).max().unwrap_or(0);
        let reach =
            Vec::from_iter((0..shape.len()).map(|it| Reach { halo: halo(it), wraps: false }));
        let mut order = layout.order(shape);
        let tiles = Tiles::in_memory(shape, &reach, &order, TILE_CELLS)?;

        let (outputs, mut work) = (tiles.longest(), 0.0);
        let volume = |size: &[usize]| size.iter().map(|&it| it as f64).product::<f64>();
        for (term, radius) in stage.terms.iter().zip(&radii) {
            let mut size = Vec::from_iter(outputs.iter().zip(radius).map(|(n, r)| n + 2 * r));
            work += CELL_SECONDS * volume(&size);
            for link in term {
                link.axes.iter().for_each(|&axis| size[axis] = outputs[axis]);
                work += TAP_SECONDS * grid::taps(link.pick(radius, 0)) * volume(&size);
            }
        }
        let (seconds, [per_cell, to_begin]) = (work * tiles.count() as f64, ENGINE_SECONDS);
        let by_engine = stage.links().count().max(1) as f64 * (per_cell * volume(shape) + to_begin);
        let most =
            if stage.links().all(Link::has_usual_cval) { by_engine } else { 100.0 * by_engine };
        if seconds > most {
            return None;
        }
        let mut padded = Vec::from_iter((0..shape.len()).map(|it| outputs[it] + 2 * halo(it)));
        let across = order[order.len() - 1];
        // Rows start on lines of the cache, and an odd number of those apart, so they do not share its sets.
        padded[across] = (2 * padded[across].div_ceil(32) + 1) * 16;
        // An odd number of rows ends with half a pair.
        order.iter().nth_back(1).inspect(|&&down| padded[down] += outputs[down] % 2);
        let (strides, cells) = (memory::strides(&padded, &order), padded.iter().product());
        order.pop();
        Some(Self { stage, radii, tiles, order, across, strides, cells, seconds })
    }

    pub fn run(
        &self,
        (source, target): (&Source, &Target),
        is_double: bool,
        threads: usize,
        control: &Control,
    ) -> Result<()> {
        let shape = &source.layout.shape;
        let work = |(singles, doubles): &mut (Option<_>, Option<_>), number, _: &Control| {
            let output = &self.tiles.get(number).output;
            if is_double || !self.tile::<f32>(self.ready(singles, shape)?, source, target, output) {
                self.tile::<f64>(self.ready(doubles, shape)?, source, target, output);
            }
            Ok(())
        };
        let threads = workers::count_for(self.seconds, threads);
        workers::share((self.tiles.count(), threads), control, || Ok((None, None)), work)
    }

    fn ready<'w, T: Real>(
        &self,
        slot: &'w mut Option<Workspace<T>>,
        shape: &[usize],
    ) -> Result<&'w mut Workspace<T>> {
        if let Some(workspace) = slot {
            return Ok(workspace);
        }
        let sweep = |link @ Link { stencil, .. }: &Link| {
            let meter = Progress::default().silent_meter();
            let weights = run_now(Weights::new(stencil, link.pick(shape, 1), [true; 3], &meter))?;
            let is_whole = weights.radius == stencil.radius;
            let bias =
                if is_whole { 0.0 } else { (stencil.total() - weights.sum()) * stencil.cval };
            let strides: Dims = link.pick(&self.strides, 0);
            let rows = grid::taps(
                [0, 1, 2].map(|it| if strides[it] > 1 { weights.radius[it] } else { 0 }),
            );
            let strip = (STRIP_BYTES / size_of::<T>() / (rows as usize + 1))
                .next_multiple_of(WIDTH)
                .max(2 * WIDTH);
            let down = link.places().find(|it| self.order.last() == Some(&it.0));
            let pairs = down.and_then(|it| RowPairs::new(&weights, strides, it.1));
            Ok(Sweep { terms: Terms::of(weights, strides), pairs, bias, strip })
        };
        let sweeps = self.stage.terms.iter().map(|term| term.iter().map(sweep).collect());
        let buffers = [true, true, self.stage.only_term().is_none()]
            .map(|is_used| bytemuck::zeroed_vec(usize::from(is_used) * self.cells + 2 * WIDTH));
        Ok(slot.insert(Workspace { buffers, sweeps: sweeps.collect::<Result<_>>()? }))
    }

    /// Gives `false`, and writes nothing, if the tile's values are too large for `T`.
    fn tile<T: Real>(
        &self,
        Workspace { buffers, sweeps }: &mut Workspace<T>,
        source: &Source,
        target: &Target,
        output: &Ranges,
    ) -> bool {
        let [mut values, mut spare, total] = buffers.each_mut().map(|buffer| {
            let first = buffer.as_ptr().align_offset(64).min(WIDTH);
            &mut buffer[first..]
        });
        let (outputs, strides, across) = (boxes::sizes(output), &self.strides[..], self.across);
        let most = if T::IS_SINGLE { LARGEST_SINGLE as f32 } else { f32::MAX };
        for (number, (term, radius)) in self.stage.terms.iter().zip(&self.radii).enumerate() {
            let span = |(axis, range): (usize, &std::ops::Range<usize>)| {
                let link = term.iter().find(|link| link.axes.contains(&axis) && radius[axis] > 0);
                Span {
                    start: range.start as isize - radius[axis] as isize,
                    count: range.len() + 2 * radius[axis],
                    edge: link.map_or(Edge::Nearest, |it| it.stencil.edge),
                }
            };
            let (spans, mut is_huge) = (Vec::from_iter(output.iter().enumerate().map(span)), false);
            source.gather(&spans, T::zeroed(), (values, strides), &mut |first, stride, line| {
                is_huge |= source.read_and_look(first, stride, line, most);
            });
            if is_huge {
                return false;
            }
            let mut size = Vec::from_iter(spans.iter().map(|it| it.count));
            let has_cval = term.iter().any(|link| link.stencil.cval != 0.0);
            for (link, sweep) in term.iter().zip(&sweeps[number]) {
                for &axis in
                    link.axes.iter().filter(|_| has_cval && link.stencil.edge == Edge::Constant)
                {
                    let (span, length) = (spans[axis], source.layout.shape[axis]);
                    self.fill_outside(
                        values,
                        &size,
                        (axis, span, length),
                        T::of(link.stencil.cval),
                    );
                }
                link.axes.iter().for_each(|&axis| size[axis] = outputs[axis]);
                self.sweep(sweep, &size, [values, spare]);
                std::mem::swap(&mut values, &mut spare);
            }
            if self.stage.only_term().is_none() {
                for_each_row(&outputs, &self.order, |index| {
                    let row = offset(index, strides)..offset(index, strides) + outputs[across];
                    join(&mut total[row.clone()], &values[row], number, self.stage.is_magnitude);
                });
            }
        }
        let result = if self.stage.only_term().is_some() { values } else { total };
        target.scatter_reals(output, (result, strides));
        true
    }

    /// Sums a box of this size.
    fn sweep<T: Real>(
        &self,
        Sweep { terms, pairs, bias, strip }: &Sweep<T>,
        size: &[usize],
        [values, sums]: [&mut [T]; 2],
    ) {
        for x in (0..size[self.across]).step_by(*strip) {
            let count = (size[self.across] - x).min(*strip);
            for_each_row(size, &self.order, |index| {
                let first = offset(index, &self.strides) + x;
                let (input, line) = (&values[first..], &mut sums[first..]);
                match pairs.as_ref().zip(self.order.last()) {
                    Some((_, &down)) if index[down] % 2 == 1 => {}
                    Some((pairs, _)) => pairs.sum(input, count, line),
                    None => terms.sum_fused(input, &mut line[..count]),
                }
                if *bias != 0.0 {
                    line[..count].iter_mut().for_each(|it| *it = *it + T::of(*bias));
                }
            });
        }
    }

    /// Sets the cells that lie past the array's sides along one axis. Each link sees the value outside afresh.
    fn fill_outside<T: Real>(
        &self,
        values: &mut [T],
        size: &[usize],
        (axis, span, length): (usize, Span, usize),
        value: T,
    ) {
        let [first, end] = [0, length as isize]
            .map(|side| (side - span.start).clamp(0, span.count as isize) as usize);
        for_each_row(size, &self.order, |index| {
            let line = &mut values[offset(index, &self.strides)..][..size[self.across]];
            if axis == self.across {
                line[..first].fill(value);
                line[end..].fill(value);
            } else if !(first..end).contains(&index[axis]) {
                line.fill(value);
            }
        });
    }
}

/// Joins the term with this number to those before it.
pub fn join<T: Real>(total: &mut [T], term: &[T], number: usize, is_magnitude: bool) {
    if number == 0 {
        total.fill(T::zeroed());
    }
    simd::vectorized(
        #[inline(always)]
        || {
            for (total, &term) in total.iter_mut().zip(term) {
                // The squares of float32 overflow and underflow, so they are taken in float64.
                *total = match is_magnitude {
                    true => T::of((total.wide().powi(2) + term.wide().powi(2)).sqrt()),
                    false => *total + term,
                };
            }
        },
    );
}
