//! How long a job would take from memory to memory, on the CPU and on a GPU. An engine that may choose
//! goes by this for a one-shot call.
//!
//! The figures are fitted to `scripts/bench choice` and `benches/whole_jobs.py`. They need to be right
//! only where the two times are close, and there a wrong choice costs little.

use std::iter::Sum;
use std::ops::Add;

use crate::base::IS_WASM;
use crate::base::grid::{self, Block};
use crate::cpu;
use crate::plan::edit::{Convolution, Effect};
use crate::plan::wide::{Split, WideLimits};
use crate::plan::{self, Access, Edit, Forced, Problem, Processor};

/// Seconds until a GPU's first result: natively to open it and close it, and to check its first shaders.
pub const GPU_START: f64 = if IS_WASM { 0.05 } else { 0.25 };
/// A GPU's seconds for a call, for each byte there and back, and for the planner's unit of cost.
const GPU_CALL: f64 = if IS_WASM { 3e-3 } else { 5e-4 };
const GPU_BYTE: f64 = if IS_WASM { 6e-10 } else { 1.5e-10 };
const GPU_COST: f64 = 5e-12;
/// The seconds of one core for the planner's unit, and those for each byte that threads cannot share.
const CPU_COST: f64 = if IS_WASM { 1.2e-9 } else { 6e-10 };
const CPU_BYTE: f64 = if IS_WASM { 6e-10 } else { 1e-10 };

/// Times in seconds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Estimate {
    /// The CPU's work that threads can share, and the bytes that it reads.
    shared: f64,
    bytes: f64,
    /// On a GPU that has started. It is infinite where a GPU cannot keep the tolerance.
    pub gpu: f64,
}

impl Estimate {
    /// `cell_bytes` are those of a pixel, or of an array's number.
    pub fn of_edit(edit: &Edit, cell_bytes: usize) -> Self {
        let bytes = grid::wide_volume(edit.context.shape) * cell_bytes as f64;
        let of_layers = edit.layers.iter().map(|layer| {
            let (tile, Effect::Convolve(convolution)) =
                (layer.tiling(edit.context.shape).tile(layer.bounds), &layer.effect)
            else {
                return Self::of_costs([60.0, 8.0].map(|it| it * layer.bounds.cells() as f64));
            };
            let sweeps = (tile.input.cells() * convolution.plane_count()) as f64
                * convolution.stencil.steps as f64;
            // Planning would take much of the time of a small job, or of a heap of regions.
            let at_most = sweeps * (10.0 + grid::taps(convolution.stencil.radius).min(100.0));
            if layer.mask.is_some() || at_most * CPU_COST < GPU_CALL {
                return Self::of_costs([sweeps * 30.0, sweeps * 8.0 + 2e8]);
            }
            Self::of_costs(planned(convolution, tile.input))
        });
        Self::of_trip(bytes) + of_layers.sum()
    }

    /// A job that only reads and writes this many bytes.
    pub fn of_trip(bytes: f64) -> Self {
        Self { shared: 0.0, bytes, gpu: GPU_CALL + GPU_BYTE * bytes }
    }

    /// Work that takes one core so long, and that threads can share.
    #[cfg(feature = "python")]
    pub fn of_core(seconds: f64) -> Self {
        Self { shared: seconds, ..Self::default() }
    }

    /// The search for faces or text in a picture of this many pixels.
    pub fn of_search(pixels: usize) -> Self {
        Self { shared: 0.25 + 1.2e-7 * pixels as f64, bytes: 0.0, gpu: 0.01 + 3e-9 * pixels as f64 }
    }

    /// The search for a person, which one core makes.
    pub fn of_person() -> Self {
        Self { shared: 0.02, bytes: 0.0, gpu: 0.005 }
    }

    fn of_costs([cpu, gpu]: [f64; 2]) -> Self {
        Self { shared: CPU_COST * cpu, bytes: 0.0, gpu: GPU_COST * gpu }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn times(self, count: usize) -> Self {
        let [shared, bytes, gpu] = [self.shared, self.bytes, self.gpu].map(|it| it * count as f64);
        Self { shared, bytes, gpu }
    }

    /// On the CPU, with this many threads. Workers must be sent copies, so they gain nothing on a job
    /// that is small enough for the choice to be close.
    pub fn cpu(&self, threads: usize) -> f64 {
        let gain = if IS_WASM { 1.0 } else { (threads as f64).powf(0.85) };
        CPU_BYTE * self.bytes + self.shared / gain.max(1.0)
    }
}

/// The cost of a convolution on the CPU and on a GPU.
fn planned(convolution: &Convolution, Block { size: shape, .. }: Block) -> [f64; 2] {
    let (Convolution { stencil, precision, planes, .. }, window) =
        (convolution, Block::whole(shape));
    let sweeps = (convolution.plane_count() * stencil.steps) as f64;
    let is_double = precision.double || precision.double_fft;
    // Between steps, threads wait for each other and swap their halos.
    let slowdown = if is_double { 2.5 } else { 1.0 } * if stencil.steps > 1 { 2.0 } else { 1.0 };
    let on_cpu = cpu::plan(convolution, shape, window, Forced::default())
        .map(|it| it.cost() * sweeps * slowdown);
    let on_gpu = if planes.is_none() {
        let limits =
            WideLimits { has_float64: !IS_WASM, most_cells: usize::MAX, forced: Forced::default() };
        Split::new(convolution, shape, limits).map(|it| it.cost)
    } else {
        let access = if precision.is_plain { Access::Packed } else { precision.access() };
        let problem = Problem {
            stencil,
            shape: [convolution.plane_count(), shape[1], shape[2]],
            window,
            access,
        };
        let allowed = |pass: &plan::Pass| {
            (!precision.double_fft || pass.algorithm.cuts().is_none()).then_some(1.0)
        };
        plan::choose(problem, Processor::Gpu, &allowed)
            .filter(|_| !precision.double)
            .map(|it| it.cost() * stencil.steps as f64)
    };
    [on_cpu.ok(), on_gpu].map(|cost| cost.unwrap_or(f64::INFINITY))
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            shared: self.shared + other.shared,
            bytes: self.bytes + other.bytes,
            gpu: self.gpu + other.gpu,
        }
    }
}

impl Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}
