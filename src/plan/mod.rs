//! Chooses how a stencil is computed: as which passes, and each by which algorithm.
//!
//! The planner lists every way that a processor offers, prices each, and takes the cheapest. It
//! knows nothing of a filter but its radius, and whether it is symmetric and separable.

mod cost;
pub mod fft;
pub mod planes;
pub mod precision;
pub mod tiles;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::grid::{self, Block, Dims};
use crate::limits;
use crate::stencil::{Edge, Stencil3};
use crate::weights::{Divisors, Weights, folded_radius};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Processor {
    Gpu,
    Cpu,
}

/// The algorithms, without their settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Every tap is multiplied out. On a GPU, by a shader unrolled for one radius.
    Direct,
    /// Every tap is multiplied out by a shader that loops, and so serves any radius.
    General,
    /// The same, for weights that lie along a column.
    Column,
    /// Overlap-save convolution of tiles.
    Fft,
}

/// The structure of the weights that a direct shader makes use of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Any,
    Symmetric,
    Separable,
}

/// What a direct shader is written for, beside its radius.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Unrolling {
    pub form: Form,
    /// The slices and rows that one thread computes.
    pub block: [usize; 2],
    /// Whether so little of the array is [`interior`] that all blocks follow the edge rule.
    pub is_narrow: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    Direct(Unrolling),
    General,
    Column,
    /// The cuts along the height and the width.
    Fft([fft::Cut; 2]),
}

impl Algorithm {
    pub fn method(&self) -> Method {
        match self {
            Self::Direct(_) => Method::Direct,
            Self::General => Method::General,
            Self::Column => Method::Column,
            Self::Fft(_) => Method::Fft,
        }
    }
}

/// One sweep over the array.
#[derive(Debug, Clone, PartialEq)]
pub struct Pass {
    /// The stencil's axes whose weights this pass applies.
    pub axes: [bool; 3],
    /// The array as this pass sees it. A pass along the depth alone sees each slice as one row.
    pub shape: Dims,
    /// The folded radius along the axes of `shape`.
    pub radius: Dims,
    /// The outputs that are needed. A backend may compute more.
    pub window: Block,
    pub algorithm: Algorithm,
    /// In the unit of [`cost`].
    pub cost: f64,
}

impl Pass {
    /// The pass's weights, and its divisors under `renormalize`, for the array's own `shape`.
    pub fn weights(&self, stencil: &Stencil3, shape: Dims) -> (Weights, Option<Divisors>) {
        let weights = Weights { radius: self.radius, ..Weights::new(stencil, shape, self.axes) };
        let divisors =
            (stencil.edge == Edge::Renormalize).then(|| Divisors::new(&weights, self.shape));
        (weights, divisors)
    }
}

/// The passes of one step.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub passes: Vec<Pass>,
}

impl Plan {
    pub fn cost(&self) -> f64 {
        self.passes.iter().map(|pass| pass.cost).sum()
    }

    /// Notes where a tile that runs this plan begins, and where the FFT's own tiles do.
    pub fn add_seams(&self, tile: &tiles::Tile, seams: &mut grid::Lattice) {
        let Block { start, size } = tile.output;
        let mut steps = size;
        if let Some(&Pass {
            algorithm: Algorithm::Fft([rows, columns]),
            axes: [_, true, true],
            ..
        }) = self.passes.last()
        {
            steps = [size[0], rows.valid, columns.valid];
        }
        for (axis, seams) in seams.iter_mut().enumerate() {
            seams.extend(
                (start[axis]..start[axis] + size[axis])
                    .step_by(steps[axis])
                    .filter(|&seam| seam > 0),
            );
            seams.sort_unstable();
            seams.dedup();
        }
    }

    /// The passes in words, such as `column + general`.
    pub fn describe(&self) -> String {
        let name = |pass: &Pass| match pass.algorithm {
            Algorithm::Direct(_) => "direct".into(),
            Algorithm::General => "general".into(),
            Algorithm::Column => "column".into(),
            Algorithm::Fft([rows, columns]) => format!("fft {}×{}", columns.size, rows.size),
        };
        self.passes.iter().map(name).collect::<Vec<String>>().join(" + ")
    }
}

/// Limits on the planner's choice, which tests and benchmarks use to reach each algorithm.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Forced {
    /// The only method to use. `Column` also lets `General` do the rows.
    pub method: Option<Method>,
    /// The height and width of an FFT tile.
    pub fft_size: Option<[usize; 2]>,
    /// The most cells in one tile of the array.
    pub tile_cells: Option<usize>,
    /// Keeps a GPU to WebGPU's default limits and no optional feature.
    pub default_limits: bool,
    /// Spoils this method's answer in a new device's check, as a faulty driver would.
    pub broken: Option<Method>,
}

impl Forced {
    pub(crate) fn allows(&self, pass: &Pass) -> bool {
        let method = pass.algorithm.method();
        let along_rows = method == Method::General && pass.radius[..2] == [0, 0];
        let sized = match (pass.algorithm, self.fft_size) {
            (Algorithm::Fft(cuts), Some(size)) => cuts.map(|cut| cut.size) == size,
            _ => true,
        };
        sized
            && self.method.is_none_or(|only| only == method || only == Method::Column && along_rows)
    }
}

/// A stencil on an array of which `window` is needed.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub stencil: &'a Stencil3,
    pub shape: Dims,
    pub window: Block,
}

/// The distance over which a stencil's output depends on its input, after all steps.
pub fn reach(stencil: &Stencil3, shape: Dims) -> Dims {
    radius_on(stencil, shape).map(|radius| radius * stencil.steps)
}

fn radius_on(stencil: &Stencil3, shape: Dims) -> Dims {
    std::array::from_fn(|axis| folded_radius(stencil.edge, stencil.radius[axis], shape[axis]))
}

/// The weights that are stored for a stencil on this shape, if all its axes are applied at once.
pub fn stored_weights(stencil: &Stencil3, shape: Dims) -> f64 {
    grid::wide_volume(Weights::sides_for(radius_on(stencil, shape), stencil.is_symmetric()))
}

/// Refuses a stencil whose weights would not fit in memory.
pub fn check_size(stencil: &Stencil3, shape: Dims) -> Result<()> {
    let count = stored_weights(stencil, shape);
    if count > limits::WEIGHTS as f64 && !stencil.is_separable() {
        return Err(Error::TooLarge(format!(
            "At this radius the stencil holds {count} weights; the limit is {}.",
            limits::WEIGHTS
        )));
    }
    Ok(())
}

/// The cheapest plan whose passes are all `allowed`, if there is one.
pub fn choose(task: Task, processor: Processor, allowed: &dyn Fn(&Pass) -> bool) -> Option<Plan> {
    let plan = |groups: Vec<[bool; 3]>| {
        let pass = |(number, &axes): (usize, &[bool; 3])| {
            let is_last = number + 1 == groups.len() && task.stencil.steps == 1;
            let window = if is_last { task.window } else { Block::whole(task.shape) };
            candidates(Task { window, ..task }, axes, processor)
                .into_iter()
                .filter(allowed)
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        Some(Plan { passes: groups.iter().enumerate().map(pass).collect::<Option<_>>()? })
    };
    groupings(task).into_iter().filter_map(plan).min_by(|a, b| a.cost().total_cmp(&b.cost()))
}

/// The ways to share the axes out among passes.
fn groupings(task: Task) -> Vec<Vec<[bool; 3]>> {
    let mut groupings = vec![vec![[true; 3]]];
    if task.stencil.is_separable() {
        // An axis with no radius left may still scale the weights, so it joins the last pass.
        let radius = radius_on(task.stencil, task.shape);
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
fn candidates(task: Task, axes: [bool; 3], processor: Processor) -> Vec<Pass> {
    let Task { stencil, mut shape, mut window } = task;
    let folded = radius_on(stencil, shape);
    let mut radius: Dims = std::array::from_fn(|axis| if axes[axis] { folded[axis] } else { 0 });
    if radius[0] > 0 && radius[1..] == [0, 0] {
        let width = if processor == Processor::Gpu { pitch(shape) } else { shape[2] };
        (shape, radius) = ([1, shape[0], shape[1] * width], [0, radius[0], 0]);
        window = Block::whole(shape);
    }
    let form = match (stencil.is_separable(), stencil.is_symmetric()) {
        (true, _) => Form::Separable,
        (_, true) => Form::Symmetric,
        _ => Form::Any,
    };
    let direct = Algorithm::Direct(unrolling(shape, radius, form));
    let [heights, widths] = [1, 2].map(|axis| {
        fft::cuts(processor, stencil.edge, shape[axis], window.size[axis], radius[axis])
    });
    let ffts = heights.iter().flat_map(|&rows| widths.iter().map(move |&columns| [rows, columns]));
    [direct, Algorithm::General, Algorithm::Column]
        .into_iter()
        .chain(ffts.map(Algorithm::Fft))
        .filter_map(|algorithm| {
            let pass = Pass { axes, shape, radius, window, algorithm, cost: 0.0 };
            Some(Pass { cost: cost::of(&pass, form, processor)?, ..pass })
        })
        .collect()
}

/// Floats from one row to the next on a GPU, where rows are read four at a time.
pub fn pitch(shape: Dims) -> usize {
    shape[2].next_multiple_of(4)
}

/// The blocks of a direct shader whose windows are all inside the array. Its width is in quads.
pub fn interior(shape: Dims, radius: Dims, [slices, rows]: [usize; 2]) -> Block {
    let mut interior = Block::whole([0; 3]);
    for (axis, (block, unit)) in [(slices, 1), (rows, 1), (4, 4)].into_iter().enumerate() {
        let (first, end) =
            (radius[axis].next_multiple_of(block), (shape[axis] - radius[axis]) / block * block);
        (interior.start[axis], interior.size[axis]) =
            (first / unit, end.saturating_sub(first) / unit);
    }
    interior
}

/// A taller block reads each row for more outputs, and takes more registers.
fn unrolling(shape: Dims, radius: Dims, form: Form) -> Unrolling {
    let mut block = match radius {
        _ if shape[1] < 4 => [1, 1],
        [1, 1, 1] => [4, 2],
        [(1..), _, _] => [2, 2],
        [_, 3..=5, 0..=5] if form != Form::Any => [1, 8],
        _ => [1, 4],
    };
    let inner_cells = 4.0 * grid::wide_volume(interior(shape, radius, block).size);
    let is_narrow = inner_cells < 0.85 * grid::wide_volume(shape);
    if is_narrow {
        block[1] = block[1].min(4);
    }
    Unrolling { form, block, is_narrow }
}
