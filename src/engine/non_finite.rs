//! Arrays that the fast paths cannot take as they are.
//!
//! A NaN or an infinity would spread through a whole FFT tile, and has no defined meaning in a
//! shader. Such cells are filtered as zeros, and the outputs that they reach are marked afterwards.
//! Values so large or small that f32 would overflow or lose them are scaled by a power of two.
//! A rank filter only compares, so it needs nothing but the marks for NaN.

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::{grid, memory, simd};
use crate::cpu::Cpu;
use crate::data::array::{Array, Values};
use crate::data::content::Content;
use crate::plan::edit::Convolution;
use crate::plan::executor::{Executor, Task};
use crate::plan::precision::{Precision, is_ordinary_size};
use crate::plan::{Changes, Edit, Forced};
use crate::spec::filter::Stencil3;
use crate::weights::footprints;

/// Cells that are visited between two checks for a cancel.
const CELLS_PER_CHECK: usize = 1 << 20;

/// An array with values that are not finite, or of an extreme size.
pub struct NonFinite<'a> {
    content: &'a Content,
    edit: &'a Edit,
    convolution: &'a Convolution,
    count: usize,
    scale: f64,
}

impl<'a> NonFinite<'a> {
    pub fn find(content: &'a Content, edit: &'a Edit) -> Option<Self> {
        let (array, convolution) = content.as_array().zip(edit.of_array())?;
        let found = |scale| Self { content, edit, convolution, count: array.values.len(), scale };
        let Convolution { stencil, precision, .. } = convolution;
        if stencil.rank().is_some() {
            let spreads_nan = precision.has_non_finite && !stencil.ignores_nan && array.has_nan();
            return spreads_nan.then(|| found(1.0));
        }
        // With the sign cleared, floats sort as their bits do, and NaN comes last.
        let largest = match &array.values {
            Values::F32(all) => {
                f32::from_bits(simd::fold(all, 0, |most, x| x.abs().to_bits().max(most))).into()
            }
            Values::F64(all) => {
                f64::from_bits(simd::fold(all, 0, |most, x| x.abs().to_bits().max(most)))
            }
        };
        if largest.is_finite() && is_ordinary_size(largest.max(stencil.cval.abs())) {
            return None;
        }
        let largest = array.largest().max(stencil.cval.abs());
        let exponent =
            if is_ordinary_size(largest) { 0.0 } else { largest.log2().clamp(-1000.0, 1000.0) };
        Some(found(2_f64.powi(-exponent as i32)))
    }

    /// The array with zeros for what is marked and the rest scaled to a safe size, and its edit.
    pub async fn sanitized(&self, progress: Progress<'_>) -> Result<(Content, Edit)> {
        let mut sanitized = self.content.blank(self.content.dims())?;
        let sanitize = &mut |index| match self.content.get(index) {
            value if self.marks(value) == [false; 2] => sanitized.set(index, value * self.scale),
            _ => {}
        };
        self.visit(progress, sanitize).await?;
        let Convolution { stencil, precision, .. } = self.convolution;
        let stencil = Stencil3 { cval: stencil.cval * self.scale, ..stencil.clone() };
        Ok((sanitized, self.edit.instead(stencil, *precision)))
    }

    /// One mark for each infinity. A NaN counts as both, and both together make a NaN.
    fn marks(&self, value: f64) -> [bool; 2] {
        let sums = self.convolution.stencil.rank().is_none();
        [f64::INFINITY, f64::NEG_INFINITY]
            .map(|infinity| value.is_nan() || sums && value == infinity)
    }

    async fn visit(&self, progress: Progress<'_>, each: &mut dyn FnMut(usize)) -> Result<()> {
        for first in (0..self.count).step_by(CELLS_PER_CHECK) {
            (first..self.count.min(first + CELLS_PER_CHECK)).for_each(&mut *each);
            progress.check().await?;
        }
        Ok(())
    }

    /// Turns the edit's output for [`NonFinite::sanitized`] into that for the array itself.
    pub async fn restore(
        &self,
        output: &mut Content,
        cpu: &Cpu,
        progress: Progress<'_>,
    ) -> Result<()> {
        let stencil = &self.convolution.stencil;
        let blank =
            || Result::Ok([memory::zeroed::<bool>(self.count)?, memory::zeroed(self.count)?]);
        let mut marks = blank()?;
        let mark =
            &mut |index| [marks[0][index], marks[1][index]] = self.marks(self.content.get(index));
        self.visit(progress, mark).await?;

        let precision = Precision { double_fft: true, ..Precision::default() };
        let [keeping, flipping] =
            footprints(stencil).map(|window| Some(self.edit.instead(window?, precision)));
        let cpu = &Cpu { forced: Forced::default(), ..cpu.clone() };
        for _ in 0..stencil.steps {
            let mut next = blank()?;
            for (sign, next) in next.iter_mut().enumerate() {
                for (window, marks) in [(&keeping, &marks[sign]), (&flipping, &marks[1 - sign])] {
                    if let Some(window) = window.as_ref().filter(|_| marks.contains(&true)) {
                        let shares = self.shares(marks, window, cpu, progress).await?;
                        let half_a_tap = 0.5 / grid::taps(stencil.radius);
                        self.visit(progress, &mut |index| {
                            next[index] |= shares.get(index) > half_a_tap
                        })
                        .await?;
                    }
                }
            }
            if std::mem::replace(&mut marks, next) == marks {
                break;
            }
        }
        let restore = &mut |index| {
            let value = match (marks[0][index], marks[1][index]) {
                (true, true) => f64::NAN,
                (true, false) => f64::INFINITY,
                (false, true) => f64::NEG_INFINITY,
                (false, false) => output.get(index) / self.scale,
            };
            output.set(index, value);
        };
        self.visit(progress, restore).await
    }

    /// For each cell, the share of its window that holds a mark.
    async fn shares(
        &self,
        marks: &[bool],
        window: &Edit,
        cpu: &Cpu,
        progress: Progress<'_>,
    ) -> Result<Content> {
        let ones = memory::collect(self.count, marks.iter().map(|&mark| f32::from(mark)))?;
        let (ones, mut shares) = (Array::new(&self.content.shape(), ones)?.into(), None);
        let task = Task {
            edit: window,
            changes: &Changes::new(None, window),
            interactive: false,
            progress,
        };
        cpu.run(task, &ones, &mut shares).await?;
        Ok(shares.expect("a run that succeeds leaves its result"))
    }
}
