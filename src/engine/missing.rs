//! Arrays with missing values, which are filtered a step at a time.
//!
//! A weighted sum leaves NaN out by normalized convolution: a step filters the values with 0 for each NaN,
//! then a mask with 1 for each number, and divides the first by the second. Each step fills some of the
//! holes, and once none is left the rest run as usual. A file's cells without data are never filled.

use std::borrow::Cow;

use super::report::Backend;
use super::runner::Runner;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::{Content, SampleType};
use crate::plan::Edit;
use crate::plan::edit::Convolution;
use crate::plan::executor::Run;
use crate::plan::precision::{MOST_MAGNIFICATION, Precision};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::faintest_share;

/// An FFT's error is a share of the largest input, so it cannot be divided by less than this.
const LEAST_SHARE_FOR_FFT: f64 = 1.0 / 8.0;
/// Cells that are visited between two checks for a cancel.
const CELLS_PER_CHECK: usize = 1 << 20;

/// The edit's convolution, if it needs this module.
pub fn convolution_of(edit: &Edit) -> Option<&Convolution> {
    edit.of_array().filter(|it| it.stencil.keeps_nan || is_normalized(&it.stencil))
}

fn is_normalized(stencil: &Stencil3) -> bool {
    stencil.ignores_nan && stencil.rank().is_none()
}

pub async fn filter(
    runner: &mut Runner<'_>,
    content: &Content,
    edit: &Edit,
    Convolution { stencil, precision, .. }: &Convolution,
    progress: Progress<'_>,
) -> Result<(Backend, Run, Content)> {
    let is_normalized = is_normalized(stencil);
    // Beside a hole, the faintest weight may be the only one left. In f32 it would be 0.
    let has_faint_weights = is_normalized && faintest_share(stencil) * MOST_MAGNIFICATION < 1.0;
    let double = precision.double || has_faint_weights;
    // In fixed point, a small sum has few digits to divide.
    runner.may_use_gpus &= !(double && is_normalized);
    let mut precision =
        Precision { double, double_fft: precision.double_fft || double, ..*precision };
    let convert = |content: &Content| {
        content.as_array().expect("only an array has NaN").in_other_precision().map(Content::from)
    };
    let widens = is_normalized && double && content.sample_type() == SampleType::Float32;
    let mut values = if widens { Cow::Owned(convert(content)?) } else { Cow::Borrowed(content) };

    let (mut backend, mut all) = (Backend::Cpu, Run::default());
    let mut convolve = async |input: &Content, stencil: Stencil3, precision, progress| {
        let edit = edit.instead(
            Stencil3 {
                ignores_nan: stencil.ignores_nan && !is_normalized,
                keeps_nan: false,
                ..stencil
            },
            precision,
        );
        let (run, output);
        (backend, run, output) = runner.run_to_host(input, edit, progress).await?;
        all = std::mem::take(&mut all).then(run);
        Result::Ok(output)
    };
    let (steps, total) = (stencil.steps, stencil.total());
    for step in 0..steps {
        let part = |half: usize| progress.part(2 * step + half, 2 * steps);
        if step > 0 && !stencil.may_lack_weights() && !values.as_array().is_some_and(Array::has_nan)
        {
            let rest = Stencil3 { steps: steps - step, ..stencil.clone() };
            values =
                Cow::Owned(convolve(&values, rest, precision, progress.from(step, steps)).await?);
            break;
        }
        let stays_nan = |cell| stencil.keeps_nan && values.get(cell).is_nan();
        if !is_normalized {
            let one_step = Stencil3 { steps: 1, ..stencil.clone() };
            let next = convolve(&values, one_step, precision, progress.part(step, steps)).await?;
            let output = |cell| if stays_nan(cell) { f64::NAN } else { next.get(cell) };
            values = Cow::Owned(map(&next, progress, &output).await?);
            continue;
        }
        // Tiny values times a faint weight would underflow, so the sums are of values near 1.
        let largest = values.as_array().map_or(0.0, Array::largest).max(stencil.cval.abs());
        let scale = 2_f64.powi(-largest.log2().clamp(-1000.0, 0.0) as i32);
        let sums =
            Stencil3 { steps: 1, amount: None, cval: stencil.cval * scale, ..stencil.clone() };
        let counts = Stencil3 { cval: f64::from(stencil.edge == Edge::Constant), ..sums.clone() };
        let mask = map(&values, progress, &|cell| f64::from(!values.get(cell).is_nan())).await?;
        let mut shares = convolve(&mask, counts.clone(), precision, part(0)).await?;
        let is_faint = |share: f64| share < LEAST_SHARE_FOR_FFT * total;
        if !precision.no_fft && shares.as_array().is_some_and(|shares| shares.any(is_faint)) {
            (precision.no_fft, precision.double_fft) = (true, true);
            shares = convolve(&mask, counts, precision, part(0)).await?;
        }
        drop(mask);

        let number = |cell| Some(values.get(cell)).filter(|value| !value.is_nan());
        let known = map(&values, progress, &|cell| number(cell).unwrap_or(0.0) * scale).await?;
        let sums = convolve(&known, sums, precision, part(1)).await?;
        drop(known);
        let output = |cell| {
            let share = shares.get(cell);
            let mean = if share > 0.0 && !stays_nan(cell) {
                sums.get(cell) / share * total / scale
            } else {
                f64::NAN
            };
            (stencil.amount.zip(number(cell))).map_or(mean, |(amount, x)| x + amount * (x - mean))
        };
        values = Cow::Owned(map(&values, progress, &output).await?);
    }
    Ok((backend, all, if widens { convert(&values)? } else { values.into_owned() }))
}

/// An array of this one's shape and type, from a function of each cell's index.
async fn map(
    like: &Content,
    progress: Progress<'_>,
    value: &dyn Fn(usize) -> f64,
) -> Result<Content> {
    let (mut mapped, count) = (like.blank(like.dims())?, like.dims().iter().product());
    for first in (0..count).step_by(CELLS_PER_CHECK) {
        (first..usize::min(count, first + CELLS_PER_CHECK))
            .for_each(|cell| mapped.set(cell, value(cell)));
        progress.check().await?;
    }
    Ok(mapped)
}
