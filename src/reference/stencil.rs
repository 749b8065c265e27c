//! The definition of a stencil.
//!
//! The reference can compute just a lattice of outputs, and then touches only the cells that those
//! depend on, so that a sample of a large job stays cheap.

use std::time::Duration;

use web_time::Instant;

use super::axis::Axis;
use super::colour;
use super::lattice::{cells, lattice_of};
use super::output::{Reducer, tap_cost};
use super::window::Window;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Lattice};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::options::Tone;

/// The largest error allowed of f32, and of f64, as a share of the largest input.
pub const TOLERANCE: f64 = 1e-5;
pub const DOUBLE_TOLERANCE: f64 = 1e-12;

/// Below this, no value times the largest weights can overflow f64.
const HUGE: f64 = 1e250;
/// Taps between two reports of progress.
const TAPS_PER_REPORT: usize = 2_000_000;
/// Inputs that are converted between two checks for a cancel.
const CELLS_PER_CHECK: usize = 200_000;
/// Outputs in one band of a single step, which bounds the memory that the f64 copies take.
const BAND_CELLS: usize = 1 << 20;

/// A stencil on one content, and a tally of the work done so far.
pub struct Reference<'a> {
    content: &'a Content,
    stencil: &'a Stencil3,
    tone: Tone,
    window: Window<'a>,
    /// A power of two that an array is multiplied by meanwhile, so that no sum overflows.
    scale: f64,
    /// If it is not empty, each pixel of an image is first multiplied by its number in this.
    pub(super) weights: &'a [f32],
    taps: f64,
    busy: Duration,
}

impl<'a> Reference<'a> {
    pub async fn new(
        content: &'a Content,
        stencil: &'a Stencil3,
        tone: Tone,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let window = Window::new(stencil, content.dims(), progress).await?;
        let is_huge = content.sample_type() == SampleType::Float64
            && stencil.rank().is_none()
            && content.as_array().is_some_and(|array| array.largest() > HUGE);
        let scale = if is_huge { 2_f64.powi(-256) } else { 1.0 };
        Ok(Self {
            content,
            stencil,
            tone,
            window,
            scale,
            weights: &[],
            taps: 0.0,
            busy: Duration::ZERO,
        })
    }

    /// The taps in one step of one channel, over the outputs of a lattice.
    fn taps_in(&self, lattice: &Lattice) -> f64 {
        (0..3).map(|axis| self.axis(axis).taps(&lattice[axis])).product()
    }

    /// The taps in the whole job.
    pub fn total_taps(&self) -> f64 {
        let shape = self.content.dims();
        let step: f64 = (0..3).map(|axis| self.axis(axis).all_taps(shape[axis])).product();
        step * (self.stencil.steps * self.content.channels()) as f64
    }

    /// Milliseconds that the whole job would take, at the pace of the work done so far.
    pub fn estimate_ms(&self) -> f64 {
        self.busy.as_secs_f64() * 1e3 * self.total_taps() / self.taps.max(1.0)
    }

    fn axis(&self, axis: usize) -> Axis {
        Axis::new(self.content.dims()[axis], self.stencil.radius[axis], self.stencil.edge_on(axis))
    }

    /// The whole output.
    pub async fn filter(&mut self, progress: Progress<'_>) -> Result<Content> {
        let shape = self.content.dims();
        let mut output = self.content.blank(shape)?;
        let store = &mut |index, value| output.set(index, value);
        self.visit(&lattice_of(Block::whole(shape)), progress, store).await?;
        Ok(output)
    }

    /// Gives each output on a lattice to `take`, with its index among the content's numbers.
    /// An image's outputs are whole levels, and a pixel's channels come together, in order.
    pub async fn visit(
        &mut self,
        lattice: &Lattice,
        progress: Progress<'_>,
        take: &mut dyn FnMut(usize, f64),
    ) -> Result<()> {
        let (shape, channels) = (self.content.dims(), self.content.channels());
        let (bands, alpha) = (self.bands(lattice), self.stencil.alpha());
        for (number, band) in bands.iter().enumerate() {
            let progress = progress.part(number, bands.len());
            let mut planes = Vec::new();
            for channel in 0..channels {
                planes.push(self.channel(channel, band, progress.part(channel, channels)).await?);
            }
            for (place, cell) in cells(band, shape).enumerate() {
                let mut pixel = [0.0; 4];
                for (value, plane) in pixel.iter_mut().zip(&planes) {
                    *value = plane[place] / self.scale;
                }
                if let Content::Image(image) = self.content {
                    pixel = colour::levels(image, cell, pixel, self.tone, alpha);
                }
                for (channel, &value) in pixel[..channels].iter().enumerate() {
                    take(cell * channels + channel, value);
                }
            }
        }
        Ok(())
    }

    /// Cuts a single step's lattice along its slowest axis. Over many steps, bands would repeat
    /// each other's work.
    fn bands(&self, lattice: &Lattice) -> Vec<Lattice> {
        let shape = self.content.dims();
        if lattice.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        if self.stencil.steps > 1 {
            return vec![lattice.clone()];
        }
        let axis = shape.iter().position(|&side| side > 1).unwrap_or(0);
        let thickness = (BAND_CELLS / (grid::volume(shape) / shape[axis])).max(1);
        let band = |indices: &[usize]| {
            std::array::from_fn(|a| if a == axis { indices.to_vec() } else { lattice[a].clone() })
        };
        lattice[axis].chunk_by(|a, b| a / thickness == b / thickness).map(band).collect()
    }

    /// A channel after all steps, on a lattice.
    pub(super) async fn channel(
        &mut self,
        channel: usize,
        wanted: &Lattice,
        progress: Progress<'_>,
    ) -> Result<Vec<f64>> {
        let needed = self.needed(wanted, progress).await?;
        let first = &needed[needed.len() - 1];
        let count = first.iter().map(Vec::len).product();
        let is_apart = self.stencil.alpha() == Alpha::Apart;
        let mut inputs = cells(first, self.content.dims()).map(|cell| match self.content {
            Content::Image(image) if is_apart => {
                colour::unweighted(image, cell, channel, self.tone)
            }
            Content::Image(image) => {
                let weight = self.weights.get(cell).map_or(1.0, |&it| f64::from(it));
                weight * colour::value(image, cell, channel, self.tone)
            }
            Content::Array(array) => array.values.get(cell) * self.scale,
        });
        let mut values = memory::collect(count, inputs.by_ref().take(CELLS_PER_CHECK))?;
        while values.len() < count {
            progress.check().await?;
            values.extend(inputs.by_ref().take(CELLS_PER_CHECK));
        }
        self.steps(channel, values, &needed, progress).await
    }

    /// Item `n` is the lattice that must be known `n` steps before the end. The last item stands
    /// for all earlier steps too.
    pub(super) async fn needed(
        &self,
        wanted: &Lattice,
        progress: Progress<'_>,
    ) -> Result<Vec<Lattice>> {
        let (mut needed, meter) = (vec![wanted.clone()], progress.silent_meter());
        while needed.len() <= self.stencil.steps {
            let later = &needed[needed.len() - 1];
            let earlier: Lattice =
                std::array::from_fn(|axis| self.axis(axis).sources(&later[axis]));
            if earlier == *later {
                break;
            }
            meter.spend(20.0 * earlier.iter().map(Vec::len).sum::<usize>() as f64).await?;
            needed.push(earlier);
        }
        Ok(needed)
    }

    /// All steps, from values on the last of the `needed` lattices to values on the first.
    pub(super) async fn steps(
        &mut self,
        channel: usize,
        mut values: Vec<f64>,
        needed: &[Lattice],
        progress: Progress<'_>,
    ) -> Result<Vec<f64>> {
        let before_end = |steps: usize| &needed[steps.min(needed.len() - 1)];
        let steps = self.stencil.steps;
        let outside = match self.content {
            Content::Image(image) => colour::outside(image, self.stencil, channel, self.tone),
            Content::Array(_) => self.stencil.cval * self.scale,
        };
        for step in 0..steps {
            let (from, to) = (before_end(steps - step), before_end(steps - step - 1));
            values = self.step(&values, outside, from, to, progress.part(step, steps)).await?;
        }
        Ok(values)
    }

    /// Runs one step, from values on one lattice to values on another.
    async fn step(
        &mut self,
        values: &[f64],
        outside: f64,
        from: &Lattice,
        to: &Lattice,
        progress: Progress<'_>,
    ) -> Result<Vec<f64>> {
        let [along_z, along_y, along_x] =
            std::array::from_fn(|axis| self.axis(axis).lookup(&from[axis], &to[axis]));
        let count = to.iter().map(Vec::len).product();
        memory::check_for::<f64>(count)?;
        let mut output = Vec::with_capacity(count);
        let (mut since, mut unreported) = (Instant::now(), 0);
        let mut reducer = Reducer::new(self.stencil, &self.window, outside);
        let taps_per_report = (TAPS_PER_REPORT as f64 / tap_cost(self.stencil)) as usize;
        let row_at = |z: usize, y: usize| &values[(z * from[1].len() + y) * from[2].len()..];
        for &z in &to[0] {
            for &y in &to[1] {
                // Each pair is the window's first offset, and the places of its cells among the
                // values.
                let ((first_dz, zs), (first_dy, ys)) = (along_z.around(z), along_y.around(y));
                for &x in &to[2] {
                    let (first_dx, xs) = along_x.around(x);
                    for (dz, &z) in (first_dz..).zip(zs) {
                        for (dy, &y) in (first_dy..).zip(ys) {
                            reducer.add_row([dz, dy, first_dx], row_at(z, y), xs);
                            unreported += xs.len();
                            if unreported > taps_per_report {
                                self.busy += since.elapsed();
                                progress.report(output.len() as f64 / count as f64).await?;
                                (since, unreported) = (Instant::now(), 0);
                            }
                        }
                    }
                    let [z, y, x] = [first_dz, first_dy, first_dx].map(isize::unsigned_abs);
                    output.push(reducer.finish(|| row_at(zs[z], ys[y])[xs[x]]));
                }
            }
        }
        self.busy += since.elapsed();
        self.taps += self.taps_in(to);
        progress.report(1.0).await?;
        Ok(output)
    }
}
