//! Arrays that the fast paths cannot take as they are.
//!
//! A NaN or an infinity would spread through a whole FFT tile, and has no defined meaning in a
//! shader. Such cells are filtered as zeros, and the outputs that they reach are marked afterwards.
//! Values so large or small that f32 would overflow or lose them are scaled by a power of two.

use crate::base::error::Result;
use crate::base::grid;
use crate::base::memory;
use crate::base::progress::Progress;
use crate::cpu::{Cpu, Recipe};
use crate::data::array::{Array, Values};
use crate::data::content::Content;
use crate::plan::{Forced, precision::Needs};
use crate::spec::kernel::Kernel;
use crate::spec::stencil::{Edge, Filter, Stencil3};

/// An FFT's sums may be 2^24 times its inputs, and its spectrum as much smaller than 1.
const COMFORTABLE: std::ops::RangeInclusive<f64> = 1e-15..=1e20;

pub struct Unusual<'a> {
    content: &'a Content,
    count: usize,
    scale: f64,
}

impl<'a> Unusual<'a> {
    pub fn find(content: &'a Content) -> Option<Self> {
        let array = content.as_array()?;
        // With the sign cleared, floats sort as their bits do, and NaN comes last.
        let largest = match &array.values {
            Values::F32(all) => {
                f32::from_bits(all.iter().fold(0, |most, x| x.abs().to_bits().max(most))).into()
            }
            Values::F64(all) => {
                f64::from_bits(all.iter().fold(0, |most, x| x.abs().to_bits().max(most)))
            }
        };
        let is_usual = |largest: f64| largest == 0.0 || COMFORTABLE.contains(&largest);
        if is_usual(largest) {
            return None;
        }
        let largest = array.largest();
        let exponent = if is_usual(largest) { 0.0 } else { largest.log2().clamp(-1000.0, 1000.0) };
        Some(Self { content, count: array.values.len(), scale: 2_f64.powi(-exponent as i32) })
    }

    /// The array with zeros for what is not finite, and the rest scaled to a comfortable size.
    pub fn tamed(&self) -> Result<Content> {
        let mut tamed = self.content.blank(self.content.dims())?;
        for index in (0..self.count).filter(|&index| self.content.get(index).is_finite()) {
            tamed.set(index, self.content.get(index) * self.scale);
        }
        Ok(tamed)
    }

    /// Turns the output for [`Unusual::tamed`] into that for the array itself.
    pub async fn restore(
        &self,
        output: &mut Content,
        recipe: &Recipe,
        cpu: &Cpu,
        progress: Progress<'_>,
    ) -> Result<()> {
        // A NaN counts as both infinities, and both together make a NaN.
        let holds = |infinity: f64| {
            let values = (0..self.count).map(|index| self.content.get(index));
            memory::collect(self.count, values.map(|x| x == infinity || x.is_nan()))
        };
        let mut marks = [holds(f64::INFINITY)?, holds(f64::NEG_INFINITY)?];
        let [keeping, flipping] = windows(&recipe.stencil);
        for _ in 0..recipe.stencil.steps {
            let mut next = [memory::zeroed(self.count)?, memory::zeroed(self.count)?];
            for (sign, next) in next.iter_mut().enumerate() {
                for (window, marks) in [(&keeping, &marks[sign]), (&flipping, &marks[1 - sign])] {
                    if let Some(window) = window.as_ref().filter(|_| marks.contains(&true)) {
                        self.spread(marks, window, next, cpu, progress).await?;
                    }
                }
            }
            if std::mem::replace(&mut marks, next) == marks {
                break;
            }
        }
        for (index, marks) in marks[0].iter().zip(&marks[1]).enumerate() {
            let value = match marks {
                (true, true) => f64::NAN,
                (true, false) => f64::INFINITY,
                (false, true) => f64::NEG_INFINITY,
                (false, false) => output.get(index) / self.scale,
            };
            output.set(index, value);
        }
        Ok(())
    }

    /// Sets `reached` wherever the window holds a mark.
    async fn spread(
        &self,
        marks: &[bool],
        window: &Stencil3,
        reached: &mut [bool],
        cpu: &Cpu,
        progress: Progress<'_>,
    ) -> Result<()> {
        let ones = Array::new(
            &self.content.shape(),
            memory::collect(self.count, marks.iter().map(|&mark| f32::from(mark)))?,
        )?;
        let needs = Needs { double_fft: true, ..Needs::default() };
        let recipe =
            Recipe { stencil: window.clone(), planes: None, needs, forced: Forced::default() };
        let shares = cpu.filter(&ones.into(), &recipe, progress).await?.content;
        let half_a_tap = 0.5 / grid::taps(window.radius);
        for (index, reached) in reached.iter_mut().enumerate() {
            *reached |= shares.get(index) > half_a_tap;
        }
        Ok(())
    }
}

/// Equal weights over the taps that keep a value's sign, and over those that flip it.
fn windows(stencil: &Stencil3) -> [Option<Stencil3>; 2] {
    let edge = if stencil.edge == Edge::Renormalize { Edge::Constant } else { stencil.edge };
    let window = |filter| Stencil3 { filter, radius: stencil.radius, edge, steps: 1 };
    match &stencil.filter {
        Filter::Custom(kernel) => [1.0, -1.0].map(|sign: f64| {
            let sign = sign * kernel.sum().map_or(1.0, f64::signum);
            let row =
                |row: &Vec<f64>| row.iter().map(|weight| f64::from(weight * sign > 0.0)).collect();
            let ones = Kernel(kernel.0.iter().map(row).collect());
            ones.sum().map(|_| window(Filter::Custom(ones)))
        }),
        Filter::Disc => [Some(window(Filter::Disc)), None],
        _ => [Some(window(Filter::Box)), None],
    }
}
