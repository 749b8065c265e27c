//! Whether f32 can keep the tolerance for a job.
//!
//! A single f32 step is right to about 2e-7 of the largest input, against a tolerance of 1e-5. A
//! direct sum of positive weights is also right relative to each output, and an FFT is not. So the
//! jobs that need care are those that magnify errors, or divide by something small.

use serde::{Deserialize, Serialize};

use super::planes::Planes;
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Stencil3};
use crate::spec::options::Light;
use crate::weights::{EdgeTable, Weights};

/// How many times one step's error may be magnified.
pub const HEADROOM: f64 = 32.0;
/// The most steps of an FFT, each of which errs the same way. On the worst input found, 48
/// steps are 7.3e-6 off, 64 steps 8.4e-6 and 128 steps past the tolerance.
pub const MOST_FFT_STEPS: usize = 48;
/// A tenth of an 8-bit level, in tolerances.
const PLAIN_SLACK: f64 = 40.0;
/// Weights smaller than the reciprocal of this, times small inputs, underflow f32.
pub const MOST_MAGNIFICATION: f64 = 1e15;
/// Direct steps keep the weights' sum, and [their errors mostly cancel](super::Pass::drifts).
pub const MOST_DIRECT_STEPS: usize = 128;

/// Whether values up to this size can be summed as they are. An FFT's sums may be 2^24 times its
/// inputs, and its spectrum as much smaller than 1.
pub fn is_ordinary_size(largest: f64) -> bool {
    largest == 0.0 || (1e-15..=1e20).contains(&largest)
}

/// The precision that a convolution needs in order to keep the tolerance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Precision {
    /// No f32 algorithm is sure to keep the tolerance, which for a rank filter is 0.
    pub double: bool,
    /// An f32 FFT is not sure to keep the tolerance.
    pub double_fft: bool,
    /// Not even an f64 FFT is sure to keep the tolerance.
    pub no_fft: bool,
    /// The job is many steps of [diffusion](Stencil3::is_diffusion). A GPU keeps the tolerance by its
    /// shader for that, however many they are, and the CPU by f64.
    pub compensates: bool,
    /// The job is one step over opaque 8-bit levels as they are stored. Nothing then magnifies an
    /// error, so a tenth of a level can be spared.
    pub is_plain: bool,
    /// The job is a rank filter over 8-bit levels as they are stored, so it can count them.
    pub has_levels: bool,
    /// The job is a rank filter over an array with a NaN or an infinity, which no sum is ever
    /// given.
    pub has_non_finite: bool,
    /// The job is a sum of float64, whose tolerance is 1e-12.
    pub is_float64: bool,
    /// The bits that a sum in fixed point would lose: to the room that its results need, and to the
    /// growth of its errors.
    pub lost_bits: u8,
}

impl Precision {
    pub async fn of(
        content: &Content,
        stencil: &Stencil3,
        planes: Option<Planes>,
        (is_opaque, light): (bool, Light),
        progress: Progress<'_>,
    ) -> Result<Self> {
        let filters_alpha = planes.is_some_and(|planes| planes.filters_alpha);
        let sample_type = content.sample_type();
        let has_levels = sample_type == SampleType::Uint8 && light == Light::Stored;
        if stencil.rank().is_some() {
            let is_wide = |value: f64| f64::from(value as f32) != value && !value.is_nan();
            let array = content.as_array();
            return Ok(Self {
                double: sample_type == SampleType::Float64
                    && (is_wide(stencil.cval) || array.is_some_and(|array| array.any(is_wide))),
                has_levels,
                has_non_finite: array.is_some_and(|array| array.any(|value| !value.is_finite())),
                ..Self::default()
            });
        }
        // Half an 8-bit level is 200 times the tolerance; the slope of the sRGB curve uses some.
        let slack = if sample_type == SampleType::Uint8 && !filters_alpha { 10.0 } else { 1.0 };
        let steps = stencil.steps as f64;
        let gain = stencil.gain().powf(steps);
        let magnification = magnification(stencil, content.dims(), progress).await?;
        let compensates =
            planes.is_none() && stencil.steps > MOST_DIRECT_STEPS && stencil.is_diffusion();
        let double = sample_type == SampleType::Float64
            || magnification > MOST_MAGNIFICATION
            || gain > HEADROOM * slack
            || steps > MOST_DIRECT_STEPS as f64 * slack && !compensates;
        let is_isolated = planes.is_some_and(|planes| planes.is_isolated);
        let faint_alpha =
            filters_alpha && sample_type == SampleType::Uint16 || is_isolated && !is_opaque;
        let is_plain = has_levels
            && is_opaque
            && !filters_alpha
            && stencil.steps == 1
            && !stencil.adds_to_sums()
            && !double;
        let no_fft = magnification > HEADROOM / 4.0 * if is_plain { PLAIN_SLACK } else { 1.0 };
        Ok(Self {
            double,
            double_fft: double
                || no_fft
                || faint_alpha
                || gain * steps > MOST_FFT_STEPS as f64 * slack,
            no_fft,
            compensates,
            is_plain,
            is_float64: sample_type == SampleType::Float64,
            lost_bits: (gain.max(1.0).powi(2) * magnification * steps.sqrt()).log2().ceil() as u8,
            ..Self::default()
        })
    }

    /// Whether a GPU might take an array's steps in [wide numbers](super::wide).
    pub fn may_be_wide(&self) -> bool {
        self.double || self.double_fft && !self.compensates
    }

    /// How the passes may get at the data, short of packed images.
    pub fn access(&self) -> Access {
        match self {
            Self { is_plain: true, .. } => Access::Pixels,
            Self { has_levels: true, .. } => Access::Levels,
            _ => Access::Planes,
        }
    }
}

/// How the passes may get at the data. Each way includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    /// As planes of floats.
    Planes,
    /// As planes in which each float stands for one of 256 levels.
    Levels,
    /// As whole pixels, if the job is [plain](Precision::is_plain).
    Pixels,
    /// Straight from one packed image to another.
    Packed,
}

/// The most that `renormalize` multiplies a cell by, for a kernel or a line. The other filters always
/// leave a cell half of the weights along each axis.
async fn magnification(stencil: &Stencil3, shape: Dims, progress: Progress<'_>) -> Result<f64> {
    let is_uneven = matches!(stencil.filter, Filter::Custom(_) | Filter::Motion(_));
    if !is_uneven || stencil.edge != Edge::Renormalize {
        return Ok(1.0);
    }
    let meter = progress.silent_meter();
    let weights = Weights::new(stencil, shape, [true; 3], &meter).await?;
    Ok(EdgeTable::reciprocals(&weights, shape, &meter)
        .await?
        .values
        .into_iter()
        .fold(1.0, f64::max))
}
