//! Timing a stencil on each backend.

use serde::Serialize;
use web_time::Instant;

use super::route::Call;
use super::{Backend, Engine, Picture};
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Progress;
use crate::base::timings::{Clock, Samples, since};
use crate::data::content::Content;
use crate::reference::{self, Reference};
use crate::spec::options::{Options, Tone};
use crate::spec::stencil::Stencil3;

/// The serial reference is timed whole up to this many taps, and else on a part of about as many.
const SERIAL_TAPS: f64 = 5e7;
/// A first run longer than this is its own warm-up.
const LONG_RUN_MS: f64 = 2000.0;

/// Milliseconds for one run of the filter alone.
#[derive(Debug, Serialize)]
pub struct Measurement {
    pub backend: Backend,
    pub algorithm: String,
    pub median: f64,
    pub min: f64,
    pub max: f64,
    pub repeats: usize,
    pub clock: Clock,
}

impl Measurement {
    fn new(backend: Backend, algorithm: String, samples: &Samples) -> Self {
        let [min, median, max] = samples.spread();
        Self {
            backend,
            algorithm,
            median,
            min,
            max,
            repeats: samples.repeats,
            clock: samples.clock,
        }
    }
}

impl Picture {
    /// Times the options' stencil over the whole picture, and leaves the result as it is.
    pub async fn measure(
        &mut self,
        engine: &mut Engine,
        options: &Options,
        backend: Backend,
        progress: Progress<'_>,
    ) -> Result<Measurement> {
        if backend == Backend::Gpu && engine.backend() != Backend::Gpu {
            return Err(Error::NoGpu("this engine runs on the CPU.".into()));
        }
        let (content, tone) = (&self.original, options.tone());
        let stencil = options.stencil_for(content)?;
        if backend == Backend::Serial
            && Reference::new(content, &stencil, tone)?.total_taps() > SERIAL_TAPS
        {
            let samples = estimate_serial(content, &stencil, tone, progress).await?;
            return Ok(Measurement::new(backend, "reference".into(), &samples));
        }

        let started = Instant::now();
        let call = Call {
            resident: Some(&mut self.resident),
            is_opaque: self.is_opaque,
            backend: Some(backend),
            measures: true,
            progress,
            interactive: false,
        };
        let first = engine.run_stencil(content, &stencil, tone, call).await?;
        let (backend, first_ms) = (first.report.backend, since(started));
        drop(first.content);
        let again = async || {
            let started = Instant::now();
            let call =
                Call { backend: Some(backend), progress: progress.standing(), ..Call::default() };
            engine.run_stencil(content, &stencil, tone, call).await.map(|_| since(started))
        };
        let samples = match first.samples {
            Some(samples) => samples,
            None if first_ms > LONG_RUN_MS => {
                Samples { clock: Clock::Wall, milliseconds: vec![first_ms], repeats: 1 }
            }
            None => Samples::collect(Clock::Wall, 1, progress, again).await?,
        };
        Ok(Measurement::new(backend, first.report.algorithm, &samples))
    }
}

/// Times the reference's loops for one step in the middle of the picture, and scales that up by taps.
async fn estimate_serial(
    content: &Content,
    stencil: &Stencil3,
    tone: Tone,
    progress: Progress<'_>,
) -> Result<Samples> {
    let one_step = Stencil3 { steps: 1, ..stencil.clone() };
    let (shape, total_taps) =
        (content.dims(), Reference::new(content, &one_step, tone)?.total_taps());
    let mut cells = (SERIAL_TAPS / total_taps * grid::wide_volume(shape)).min(2e5) as usize;
    let mut size: Dims = [1; 3];
    for axis in (0..3).rev() {
        size[axis] = cells
            .clamp(1, shape[axis].min(if axis == 2 && shape[1] > 1 { 512 } else { usize::MAX }));
        cells /= size[axis];
    }
    let middle = Block { start: std::array::from_fn(|axis| (shape[axis] - size[axis]) / 2), size };

    let mut milliseconds = Vec::new();
    for round in 0..3 {
        let mut reference = Reference::new(content, &one_step, tone)?;
        reference.visit(&reference::lattice_of(middle), progress.part(round, 3), |_, _| ()).await?;
        milliseconds.push(reference.estimate_ms() * stencil.steps as f64);
    }
    // The first round only warms the code up.
    milliseconds.remove(0);
    milliseconds.sort_by(f64::total_cmp);
    Ok(Samples { clock: Clock::Estimate, repeats: milliseconds.len(), milliseconds })
}
