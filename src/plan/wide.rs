//! How a GPU sums an array where float32 is not enough: in wide numbers, which have 64 bits.
//!
//! Float32 may take the first steps, for as long as it keeps the tolerance. So one step more never
//! costs more than one wide step.

use super::choose::{Problem, choose, groupings};
use super::cost::{DISPATCH, MOST_LOOPED_TAPS};
use super::edit::Convolution;
use super::extent::radius_on;
use super::forced::Forced;
use super::pass::{Algorithm, Method, Pass, Plan};
use super::precision::{Access, MOST_DIRECT_STEPS, MOST_FFT_STEPS};
use super::processor::Processor;
use super::{fft, rank};
use crate::base::grid::{self, Block, Dims};
use crate::spec::filter::{Filter, Stencil3};
use crate::weights::Weights;

/// The longest wide transform. It fills WebGPU's default 16 KiB of workgroup memory.
pub const FFT_POINTS: usize = 1024;
/// The most taps that are added up before they are multiplied.
pub const TAPS_PER_TERM: usize = 32;
/// The bits that fixed point can lose and keep the tolerance of float64, by direct sums and by an FFT.
const SPARE_BITS: [u8; 2] = [14, 7];
/// The same for the tolerance of float32. A factor of fixed point can be no larger.
const SPARE_BITS_FOR_SINGLE: u8 = 30;

/// From this many cells times steps, a stencil of radius 1 is worth a shader of its own.
const COLUMN_CELLS: f64 = 1e8;

/// What `shaders/wide_column.wgsl` is compiled for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// Whether the columns run along the depth, and not down the rows.
    pub is_along_depth: bool,
    /// Whether every weight is from 0 to below 1, the edge rule shows only the array's own cells, and
    /// nothing is sharpened.
    pub is_plain: bool,
    /// For each class of taps, the number of its weight, unless that is 0.
    pub classes: [Option<u8>; 8],
}

impl Column {
    /// The number of distinct weights.
    pub fn weight_count(self) -> usize {
        self.classes.iter().flatten().max().map_or(0, |&last| usize::from(last) + 1)
    }

    /// The neighbouring columns that a thread takes, and the outputs that it makes in each. In a plane
    /// the columns share no cells, and each further weight takes registers. The sizes for a volume are
    /// tuned on an H200.
    pub fn block(self) -> [usize; 2] {
        match (self.is_along_depth, self.is_plain && self.weight_count() == 1) {
            (true, true) => [5, 6],
            (true, false) => [2, 10],
            (false, _) => [1, 10],
        }
    }

    /// The settings for these weights, and the distinct weights by their numbers.
    pub fn of(weights: &Weights, stencil: &Stencil3) -> (Self, Vec<f64>) {
        let (is_along_depth, mut distinct) = (weights.radius[0] > 0, Vec::new());
        let classes = std::array::from_fn(|class| {
            let [along, beside, across] = [4, 2, 1].map(|bit| isize::from(class & bit > 0));
            let weight = if is_along_depth {
                weights.line(along, beside)
            } else {
                weights.line(beside, along)
            }(across);
            if weight != 0.0 && !distinct.contains(&weight) {
                distinct.push(weight);
            }
            distinct.iter().position(|&it| it == weight).map(|number| number as u8)
        });
        let is_plain = distinct.iter().all(|weight| (0.0..1.0).contains(weight))
            && !stencil.edge.is_empty_outside()
            && stencil.amount.is_none();
        (Self { is_along_depth, is_plain, classes }, distinct)
    }
}

/// What a device can do in wide numbers.
#[derive(Clone, Copy)]
pub struct WideLimits {
    pub has_float64: bool,
    /// The wide numbers in its largest buffer.
    pub most_cells: usize,
    pub forced: Forced,
}

/// How an array's steps are shared between float32 and wide numbers.
pub struct Split {
    /// The steps in float32, which come first.
    pub single_steps: usize,
    /// Whether those must do without an FFT.
    pub avoids_fft: bool,
    /// The plan for each of the other steps, if there are any.
    pub wide: Option<Plan>,
    /// The cost of all steps, in the planner's unit.
    pub cost: f64,
}

impl Split {
    /// The cheapest split that keeps the tolerance, if there is one.
    pub fn new(convolution: &Convolution, shape: Dims, limits: WideLimits) -> Option<Self> {
        let Convolution { stencil, precision, .. } = convolution;
        let (steps, window) = (stencil.steps, Block::whole(shape));
        let single = |single_steps: usize, avoids_fft: bool| {
            let allowed =
                |pass: &Pass| (!avoids_fft || pass.algorithm.cuts().is_none()).then_some(1.0);
            let problem = Problem { stencil, shape, window, access: Access::Planes };
            let cost = single_steps as f64 * choose(problem, Processor::Gpu, &allowed)?.cost();
            Some(Self { single_steps, avoids_fft, wide: None, cost })
        };
        let all_single = (!precision.double).then(|| single(steps, precision.double_fft)).flatten();
        let is_forced = all_single.is_some() && limits.forced.method.is_some();
        if !precision.may_be_wide() || stencil.rank().is_some() || is_forced {
            return all_single;
        }
        let Some(wide) = plan(convolution, shape, limits) else { return all_single };
        // The rounding of the first steps is magnified by those after them.
        let may_begin_single = !precision.is_float64 && stencil.gain() <= 1.0 + 1e-6;
        let beginnings = [(MOST_FFT_STEPS, precision.no_fft), (MOST_DIRECT_STEPS, true)]
            .into_iter()
            .filter(|&(count, _)| may_begin_single && count < steps && precision.lost_bits < 16)
            .filter_map(|(count, avoids_fft)| single(count, avoids_fft))
            .chain([Self { single_steps: 0, avoids_fft: true, wide: None, cost: 0.0 }]);
        let with_rest = |first: Self| Self {
            wide: Some(wide.clone()),
            cost: first.cost + (steps - first.single_steps) as f64 * wide.cost(),
            ..first
        };
        all_single
            .into_iter()
            .chain(beginnings.map(with_rest))
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

/// The cheapest passes for a step in wide numbers. Each is `General` or `LoopedFft`, or the only one is `Column`.
fn plan(convolution: &Convolution, shape: Dims, limits: WideLimits) -> Option<Plan> {
    let Convolution { stencil, precision, .. } = convolution;
    let window = Block::whole(shape);
    let is_allowed = |pass: &Pass| {
        let is_fft = pass.algorithm.cuts().is_some();
        let spare = if precision.is_float64 {
            SPARE_BITS[usize::from(is_fft)]
        } else {
            SPARE_BITS_FOR_SINGLE
        };
        let wants_fft = |method| matches!(method, Method::Fft | Method::LoopedFft);
        (limits.has_float64 || precision.lost_bits <= spare)
            && !(is_fft && (precision.no_fft || precision.lost_bits > SPARE_BITS_FOR_SINGLE))
            && grid::wide_volume(padded(pass)) <= limits.most_cells as f64
            && limits.forced.method.is_none_or(|it| wants_fft(it) == is_fft || pass.radius[0] > 0)
    };
    let (folded, cells) = (radius_on(stencil, shape), grid::wide_volume(shape));
    let is_long = limits
        .forced
        .method
        .map_or(cells * stencil.steps as f64 > COLUMN_CELLS, |it| it == Method::Column);
    let cost_of_column =
        cells * (2.0 + if stencil.filter == Filter::Box { 1.0 } else { 4.0 }) + DISPATCH;
    let column = Pass {
        axes: [true; 3],
        shape,
        radius: folded,
        window,
        algorithm: Algorithm::Column,
        maps: false,
        cost: cost_of_column,
    };
    if is_long && stencil.is_symmetric() && folded.iter().all(|&it| it <= 1) && is_allowed(&column)
    {
        return Some(Plan { passes: vec![column] });
    }
    let pass = |axes: [bool; 3]| {
        let radius: Dims = std::array::from_fn(|axis| if axes[axis] { folded[axis] } else { 0 });
        let [heights, widths] = [1, 2].map(|axis| {
            let mut cuts =
                fft::cuts(Processor::Gpu, stencil.edge, shape[axis], shape[axis], radius[axis]);
            cuts.retain(|cut| radius[0] == 0 && fft::can_loop(cut) && cut.size <= FFT_POINTS);
            cuts
        });
        let ffts =
            heights.iter().flat_map(|&rows| widths.iter().map(move |&columns| [rows, columns]));
        (ffts.map(Algorithm::LoopedFft).chain([Algorithm::General]))
            .map(|algorithm| Pass {
                axes,
                shape,
                radius,
                window,
                algorithm,
                maps: false,
                cost: 0.0,
            })
            .filter(is_allowed)
            .filter_map(|pass| Some(Pass { cost: cost(&pass, stencil)?, ..pass }))
            .min_by(|a, b| a.cost.total_cmp(&b.cost))
    };
    (groupings(Problem { stencil, shape, window, access: Access::Planes }).into_iter())
        .filter_map(|groups| {
            Some(Plan { passes: groups.into_iter().map(pass).collect::<Option<_>>()? })
        })
        .min_by(|a, b| a.cost().total_cmp(&b.cost()))
}

/// The copy of the array that a wide pass reads. For direct sums it has a halo.
pub fn padded(pass: &Pass) -> Dims {
    if pass.algorithm == Algorithm::General {
        rank::padded(pass.shape, pass.radius)
    } else {
        pass.shape
    }
}

fn cost(pass: &Pass, stencil: &Stencil3) -> Option<f64> {
    let ([depth, height, width], taps) = (pass.shape, grid::taps(pass.radius));
    let copy = 2.5 * grid::wide_volume(padded(pass)) + DISPATCH;
    let Some([rows, columns]) = pass.algorithm.cuts() else {
        let terms = match stencil.filter {
            Filter::Box => (taps / TAPS_PER_TERM as f64).ceil(),
            _ => Weights::count_for(pass.radius, stencil.is_symmetric()),
        };
        let cells = grid::wide_volume([depth, height.next_multiple_of(4), width]);
        let sums = cells * (2.0 + taps / 8.0 + terms) + DISPATCH;
        return (8.0 * taps <= MOST_LOOPED_TAPS).then_some(copy + sums);
    };
    let pairs = (grid::wide_volume([depth, rows.tiles, columns.tiles]) / 2.0).ceil();
    let area = (rows.size * columns.size) as f64;
    Some(copy + pairs * area * (5.0 * area.log2() + 20.0) + 3.0 * DISPATCH)
}
