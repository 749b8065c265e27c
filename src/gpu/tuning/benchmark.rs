//! Times a pass's shaders beside a baseline: the looping shader, which is too plain to go slow.

use super::synthetic::{SyntheticJob, pass_of};
use crate::base::error::Result;
use crate::base::grid;
use crate::base::progress::Progress;
use crate::gpu::runtime::stopwatch::{self, Effort};
use crate::gpu::runtime::{Command, Device, Recording, Scratch};
use crate::plan::{Algorithm, Form, Pass};
use crate::spec::edge::Edge;

/// The least and the most cells in a timed array. The upper bound keeps the largest GPUs busy.
const CELLS: (f64, f64) = (262_144.0, 8_388_608.0);
/// Within [`CELLS`], an array has as many cells as the device copies in this many seconds.
const COPY_SECONDS: f64 = 3e-4;

/// The cost that the device gets through in a second.
pub async fn speed(device: &Device, progress: Progress<'_>) -> Result<f64> {
    let rough = speed_of(device, &baseline(), 0.0, progress).await?;
    if rough * COPY_SECONDS <= CELLS.0 {
        return Ok(rough);
    }
    speed_of(device, &baseline(), rough, progress).await
}

/// How many times as long as the cost model says a pass takes, on a device of about this speed.
pub async fn slowdown(
    device: &Device,
    pass: &Pass,
    speed: f64,
    progress: Progress<'_>,
) -> Result<f64> {
    // The baseline and the pass alternate, since a GPU changes its clock, and other work can only
    // slow a run.
    let mut best = [0.0_f64; 2];
    for turn in 0..4 {
        let runner = [&baseline(), pass][turn % 2].clone();
        best[turn % 2] = best[turn % 2].max(speed_of(device, &runner, speed, progress).await?);
    }
    Ok(best[0] / best[1])
}

/// Frees the buffers that synthetic jobs have taken, which may be far larger than real jobs need.
pub fn release_buffers(device: &Device) {
    for buffer in [Scratch::Input, Scratch::Output, Scratch::FftWork, Scratch::Spectrum] {
        device.buffers.release(buffer);
    }
}

fn baseline() -> Pass {
    pass_of(Algorithm::General)
}

async fn speed_of(device: &Device, pass: &Pass, speed: f64, progress: Progress<'_>) -> Result<f64> {
    let cells = (speed * COPY_SECONDS).clamp(CELLS.0, CELLS.1) as usize;
    let cells = cells.min(device.buffers.tile_bytes()[0] / 4);
    let shape = match (pass.algorithm, pass.algorithm.cuts()) {
        (Algorithm::PackedFft([rows, columns]), _) => [
            1,
            (cells / 6 / rows.size / columns.size).max(1) * (rows.size - 2),
            2 * columns.size - 4,
        ],
        (_, Some([rows, columns])) => {
            [(cells / rows.size / columns.size).max(1), rows.size - 2, columns.size - 4]
        }
        (Algorithm::Direct(_), _) if pass.radius[0] > 0 => [32, cells / 32 / 256, 256],
        _ => [1, cells.isqrt(), cells.isqrt() / 4 * 4],
    };
    let job = SyntheticJob::new(pass, shape, Edge::Nearest, Form::Symmetric);
    let [input, output] = [Scratch::Input, Scratch::Output]
        .map(|it| device.buffers.scratch(it, 4 * grid::volume(shape)));
    device.queue.push(Recording(vec![Command::Clear(input.clone())]));
    let recording = job.record(device, [&input, &output], progress).await?;
    let samples = stopwatch::measure(device, &recording, Effort::QUICK, progress).await?;
    Ok(1e3 * job.pass.cost / samples.milliseconds[0])
}
