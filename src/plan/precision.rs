//! Whether f32 can keep the tolerance for a job.
//!
//! One f32 step is right to about 2e-7 of the largest input, against a tolerance of 1e-5. A
//! direct sum of positive weights is also right relative to each output, and an FFT is not. So
//! the jobs that need care are those that magnify errors, or divide by something small.

use serde::{Deserialize, Serialize};

use super::planes::Planes;
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
use crate::spec::edge::Edge;
use crate::spec::stencil::Stencil3;
use crate::weights::{Divisors, Weights};

/// How many times one step's error may be magnified.
const HEADROOM: f64 = 32.0;
/// The same for an FFT's steps, each of which errs the same way. On the worst input found, 48 steps
/// are 7.3e-6 off, 64 steps 8.4e-6 and 128 steps past the tolerance.
const FFT_HEADROOM: f64 = 48.0;
/// Weights smaller than the reciprocal of this, times small inputs, underflow f32.
const MOST_MAGNIFICATION: f64 = 1e15;
/// Direct steps keep the weights' sum, so each drifts by less than a rounding, even on flat data.
const MOST_DIRECT_STEPS: usize = 128;

/// What a convolution needs in order to keep the tolerance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Precision {
    /// No f32 algorithm is sure to keep the tolerance.
    pub double: bool,
    /// An f32 FFT is not.
    pub double_fft: bool,
    /// Not even an f64 FFT is.
    pub no_fft: bool,
    /// The job is one step over opaque 8-bit levels as they are stored. Nothing then magnifies an
    /// error, so a tenth of a level can be spared.
    pub is_plain: bool,
}

impl Precision {
    pub async fn of(
        content: &Content,
        stencil: &Stencil3,
        planes: Option<Planes>,
        is_opaque_and_stored: bool,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let filters_alpha = planes.is_some_and(|planes| planes.filters_alpha);
        let sample_type = content.sample_type();
        // Half an 8-bit level is 200 times the tolerance; the slope of the sRGB curve uses some.
        let slack = if sample_type == SampleType::Uint8 && !filters_alpha { 10.0 } else { 1.0 };
        let steps = stencil.steps as f64;
        let gain = stencil.gain().powf(steps);
        let magnification = magnification(stencil, content.dims(), progress).await?;
        let double = sample_type == SampleType::Float64
            || magnification > MOST_MAGNIFICATION
            || gain > HEADROOM * slack
            || steps > MOST_DIRECT_STEPS as f64 * slack;
        let faint_alpha = filters_alpha && sample_type == SampleType::Uint16;
        let no_fft = magnification > HEADROOM / 4.0;
        Ok(Self {
            double,
            double_fft: double || no_fft || faint_alpha || gain * steps > FFT_HEADROOM * slack,
            no_fft,
            is_plain: sample_type == SampleType::Uint8
                && is_opaque_and_stored
                && !filters_alpha
                && stencil.steps == 1
                && !double,
        })
    }
}

/// The most that `renormalize` multiplies a cell by, for a custom kernel. The built-in filters always
/// leave a cell half of the weights along each axis.
async fn magnification(stencil: &Stencil3, shape: Dims, progress: Progress<'_>) -> Result<f64> {
    if stencil.kernel().is_none() || stencil.edge != Edge::Renormalize {
        return Ok(1.0);
    }
    let meter = progress.silent_meter();
    let weights = Weights::new(stencil, shape, [true; 3], &meter).await?;
    Ok(Divisors::new(&weights, shape, &meter).await?.reciprocals.into_iter().fold(1.0, f64::max))
}
