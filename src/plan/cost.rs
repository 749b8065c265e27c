//! The cost model for passes. The unit is the time that the processor takes to copy one float.
//!
//! The factors are fitted to `scripts/bench`. They are a first guess for any other GPU, and
//! `gpu/tuning/ranking.rs` holds what a device's own timings make of them.

use super::direct::{Form, Unrolling, Walk};
use super::fft::{self, Cut};
use super::pass::{Algorithm, Pass};
use super::processor::Processor;
use super::rank::{self, Selection};
use crate::base::grid::{self, Dims, taps};
use crate::base::{limits, simd};
use crate::weights::Weights;

/// The fixed cost of one GPU dispatch.
pub(super) const DISPATCH: f64 = 2e6;
/// The most vector multiply-adds in an unrolled shader. Past this a shader compiles slowly and
/// spills.
const MOST_UNROLLED: f64 = 700.0;
const LARGEST_UNROLLED_RADIUS: usize = 8;
/// A thread that goes down a strip needs fewer sums than a thread that holds a block.
const LARGEST_STRIP_RADIUS: usize = 12;
/// The most taps that one GPU thread may loop over: no smaller share of the work can be submitted.
pub(super) const MOST_LOOPED_TAPS: f64 = 1e6;
/// The work of making one weight of a factored pass. A CPU's cost is for one of three planes, so
/// this figure is a third of the work.
const FACTOR_WEIGHT: f64 = 4.0;
/// The most weights in a factored pass. Only a very thin picture has more.
const MOST_FACTOR_WEIGHTS: f64 = 4e6;

/// The cost, or `None` if the processor cannot run the pass.
pub fn of(pass: &Pass, form: Form, processor: Processor) -> Option<f64> {
    let stored = Weights::count_for(pass.radius, form != Form::Any);
    let fits = match pass.algorithm {
        Algorithm::Factored(spacings) => pass.factor_weights(spacings) <= MOST_FACTOR_WEIGHTS,
        Algorithm::Rank(..) => true,
        _ => stored <= limits::WEIGHTS as f64,
    };
    if !fits {
        return None;
    }
    match processor {
        Processor::Gpu => {
            let stages =
                pass.algorithm.cuts().map_or(0.0, |cuts| 3.0 * pairs_and_pieces(pass, cuts).1);
            Some(gpu_work(pass, form)? + (stages + 1.0) * DISPATCH)
        }
        Processor::Cpu => on_cpu(pass),
    }
}

/// The cost of unpacking an image to planes of this shape, and packing them again.
pub fn of_planes(shape: Dims, processor: Processor) -> f64 {
    grid::wide_volume(shape) * if processor == Processor::Gpu { 1.5 } else { 10.0 }
}

/// A lower bound on the cost of any FFT with these outputs.
pub fn of_any_fft(window: Dims, processor: Processor) -> f64 {
    4.0 * (grid::wide_volume(window) + if processor == Processor::Gpu { DISPATCH } else { 0.0 })
}

/// The multiply-adds of a factored pass in one channel.
fn factor_products(pass: &Pass, spacings: [Option<f64>; 2]) -> f64 {
    let [[down, up], across] = pass.factor_taps(spacings);
    let [width, window_width, rows] =
        [pass.shape[2], pass.window.size[2], pass.samples(spacings)[0]].map(|it| it as f64);
    down * width + (across[0] + across[1]) * rows + up * window_width
}

/// The pairs of tiles in an FFT pass, and the pieces of the weights that each meets.
fn pairs_and_pieces(pass: &Pass, [rows, columns]: [Cut; 2]) -> (f64, f64) {
    if let Algorithm::PackedFft(_) = pass.algorithm {
        // The two tiles of a pair have the same colour.
        return (3.0 * (grid::wide_volume([1, rows.tiles, columns.tiles]) / 2.0).ceil(), 1.0);
    }
    let tiles = grid::wide_volume([pass.window.size[0], rows.tiles, columns.tiles]);
    ((tiles / 2.0).ceil(), grid::wide_volume([2 * pass.radius[0] + 1, rows.pieces, columns.pieces]))
}

/// The cost on a GPU, without the fixed cost of its dispatches.
pub fn gpu_work(pass: &Pass, form: Form) -> Option<f64> {
    let [depth, height, width] = pass.shape;
    let [rz, ry, rx] = pass.radius;
    let cells =
        |rows: usize| grid::wide_volume([depth, height.next_multiple_of(rows), width.max(4)]);
    let rows = taps([rz, ry, 0]);
    let per_output = match form {
        Form::Any => taps(pass.radius),
        Form::Symmetric => rows * (rx + 1) as f64,
        Form::Separable => rows + 3.0 * (2 * rx + 1) as f64,
    };
    let pixels = grid::wide_volume([1, pass.window.size[1], pass.window.size[2]]);
    Some(match pass.algorithm {
        Algorithm::Rank(Selection::Extreme, _) if taps(pass.radius) > MOST_LOOPED_TAPS => {
            return None;
        }
        Algorithm::Rank(selection, tile) => {
            rank::cost(selection, tile, pass.radius, pass.shape, Processor::Gpu)
        }
        Algorithm::Packed(_) => {
            (ry.max(rx) <= LARGEST_STRIP_RADIUS).then(|| pixels * (1.35 + per_output / 19.0))?
        }
        // At the full rate, the floats between the matrices would take more memory than planes.
        Algorithm::Factored([None, _] | [_, None]) => return None,
        Algorithm::Factored(spacings) => {
            let between = pass.samples(spacings)[0] as f64 * (width + pass.window.size[2]) as f64;
            6.5 * between + factor_products(pass, spacings) / 5.0
        }
        Algorithm::Direct(Unrolling { block, walk, .. }) => {
            let largest =
                if walk == Walk::Strips { LARGEST_STRIP_RADIUS } else { LARGEST_UNROLLED_RADIUS };
            let fits = per_output * (block[0] * block[1]) as f64 <= MOST_UNROLLED
                && rz.max(ry).max(rx) <= largest;
            let per_cell = match walk {
                Walk::Blocks => 0.8 + per_output / 55.0,
                Walk::Strips => 0.8 + per_output / 90.0,
                Walk::Narrow => 1.8 * (0.8 + per_output / 55.0),
            };
            fits.then(|| cells(block[1]) * per_cell)?
        }
        Algorithm::General => {
            let looped = rows * (2 * rx.next_multiple_of(4) + 4) as f64;
            (looped <= MOST_LOOPED_TAPS).then(|| cells(4) * (1.2 + looped / 28.0))?
        }
        Algorithm::Diffuse(it) => {
            let sums = if it.is_star { 0.8 } else { 0.8 + rows / 8.0 };
            cells(1) * (sums + if it.compensates { 0.3 } else { 0.0 })
        }
        Algorithm::Column => {
            (rz == 0 && rx == 0).then(|| cells(8) * (1.1 + (rows + 8.0) / 40.0))?
        }
        Algorithm::Fft(cuts @ [rows, columns])
        | Algorithm::LoopedFft(cuts @ [rows, columns])
        | Algorithm::PackedFft(cuts @ [rows, columns]) => {
            let (pairs, pieces) = pairs_and_pieces(pass, cuts);
            let area = rows.size * columns.size;
            // A complex spectrum is twice the size of a real one.
            if form == Form::Any && area > fft::LARGEST_AREA / 2 {
                return None;
            }
            let is_looped = matches!(pass.algorithm, Algorithm::LoopedFft(_));
            let stage_cost = if is_looped { fft::looped_stage_cost } else { fft::stage_cost };
            let pair = stage_cost(rows.used() + rows.valid, columns.size, false)
                + stage_cost(columns.size, rows.size, true);
            // A lone spectrum is kept between runs; pieces make theirs each time.
            let spectrum = if pieces > 1.0 { 0.6 } else { 0.05 };
            pieces * (pairs + spectrum) * pair
        }
    })
}

/// How many times quicker direct sums are than with vectors of 128 bits.
fn widening() -> f64 {
    (simd::vector_bytes() as f64 / 16.0).powf(0.7)
}

fn on_cpu(pass: &Pass) -> Option<f64> {
    match pass.algorithm {
        Algorithm::Rank(selection, tile) => {
            Some(rank::cost(selection, tile, pass.radius, pass.window.size, Processor::Cpu))
        }
        Algorithm::Direct(_) => {
            let [depth, height, width] = pass.window.size;
            let cells = grid::wide_volume([depth, height, width.next_multiple_of(32)]);
            Some(cells * (2.5 + taps(pass.radius) / 12.0 / widening()))
        }
        Algorithm::Factored(spacings) => Some(
            0.5 * grid::wide_volume(pass.window.size)
                + factor_products(pass, spacings) / 7.0
                + FACTOR_WEIGHT * pass.factor_weights(spacings),
        ),
        Algorithm::General
        | Algorithm::Column
        | Algorithm::Diffuse(_)
        | Algorithm::LoopedFft(_)
        | Algorithm::Packed(_)
        | Algorithm::PackedFft(_) => None,
        Algorithm::Fft(cuts @ [rows, columns]) => {
            let (pairs, pieces) = pairs_and_pieces(pass, cuts);
            let area = (rows.size * columns.size) as f64;
            let line = |size: usize| 0.9 + 0.3 * (size as f64).log2() + 20.0 / size as f64;
            let row_cells = ((rows.used() + rows.valid) * columns.size) as f64;
            // Each row of a tile starts with a miss in the cache, so narrow tiles pay more often.
            let row_starts = 300.0 * (rows.used() + rows.valid) as f64;
            let pair = row_cells * line(columns.size) + 2.0 * area * line(rows.size) + row_starts;
            let out_of_cache = 1.0 + 0.3 * (area / 1e6).min(1.0);
            Some(pieces * (pairs + 0.4) * pair * out_of_cache + 2e4)
        }
    }
}
