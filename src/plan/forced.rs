//! How tests and benchmarks reach each algorithm.

use super::pass::{Algorithm, Method, Pass};

/// Limits on the planner's choice.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Forced {
    /// The only method to use. `Column` also lets `General` do the rows.
    pub method: Option<Method>,
    /// The height and width of an FFT tile.
    pub fft_size: Option<[usize; 2]>,
    /// Keeps a factored pass from the full rate, which on a small picture is cheaper.
    pub low_rate: bool,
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
        let sized = match (pass.algorithm.cuts(), self.fft_size) {
            (Some(cuts), Some(size)) => cuts.map(|cut| cut.size) == size,
            _ => true,
        };
        sized
            && !(self.low_rate && pass.algorithm == Algorithm::Factored([None; 2]))
            && self.method.is_none_or(|only| only == method || only == Method::Column && along_rows)
    }
}
