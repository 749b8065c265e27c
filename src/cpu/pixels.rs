//! Packed pixels to planes of floats, and back. The arithmetic must match `shaders/unpack.wgsl`,
//! `shaders/fill.wgsl` and the end of `shaders/mix.wgsl`.

use std::ops::Range;

use super::curve::Curve;
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::base::progress::Meter;
use crate::data::image::{Image, Samples};
use crate::mask::Cover;
use crate::plan::edit::Context;
use crate::plan::graph::{Fill, Unpack};
use crate::plan::planes::{LUMA, Planes};
use crate::spec::options::{Light, clear_alpha};
use crate::spec::region::LEAST_WEIGHT;

/// Pixels that are converted at a time. They stay in the cache, and a cancel can come in between.
pub const RUN: usize = 4096;
/// The approximate cost of converting one sample, in the planner's unit.
const SAMPLE_COST: f64 = 6.0;
/// The approximate cost of starting a fill of any size.
const FILL_COST: f64 = 1e3;

/// The channel that a plane holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Colour(usize),
    Luma,
    Alpha,
}

/// A box of pixels as floats.
pub struct Floats<T> {
    /// The colour planes: one or three. On a canvas they are weighted by alpha.
    pub colours: Vec<Vec<T>>,
    /// `None` if all pixels are opaque.
    pub alpha: Option<Vec<T>>,
}

impl<T: Real> Floats<T> {
    /// Weights the colours by alpha.
    pub fn weigh(&mut self) {
        for plane in &mut self.colours {
            multiply(plane, self.alpha.as_deref().unwrap_or_default());
        }
    }

    /// Takes alpha away, as a sum of weights that makes the colours means.
    #[inline(never)]
    pub fn divide_by_alpha(&mut self) {
        let (mut factors, least) = (self.alpha.take().unwrap_or_default(), T::of(1e-20));
        factors.iter_mut().for_each(|it| *it = T::of(1.0) / if *it > least { *it } else { least });
        self.colours.iter_mut().for_each(|plane| multiply(plane, &factors));
    }
}

/// Multiplies as many values as there are factors.
#[inline(never)]
pub fn multiply<T: Real>(values: &mut [T], factors: &[T]) {
    values.iter_mut().zip(factors).for_each(|(value, &factor)| *value = *value * factor);
}

/// An image, or a part of one, to read planes from.
pub struct Pixels<'a, T> {
    pub image: &'a Image,
    /// Where the image's corner is in the whole picture.
    pub origin: Dims,
    pub context: Context,
    /// For colour and for alpha: the curve, and the value of each level.
    curves: [Curve; 2],
    values: [Vec<T>; 2],
}

impl<'a, T: Real> Pixels<'a, T> {
    pub fn new(image: &'a Image, origin: Dims, context: Context) -> Self {
        let curves =
            [context.tone.light == Light::Linear, false].map(|it| Curve::new(image.top(), it));
        Self { image, origin, context, values: curves.each_ref().map(Curve::table), curves }
    }

    /// The channels of these planes: the colours, then perhaps alpha.
    pub fn channels(&self, planes: Planes) -> Vec<Channel> {
        let mut channels: Vec<_> = match planes.colours < self.image.colours() {
            true => vec![Channel::Luma],
            false => (0..planes.colours).map(Channel::Colour).collect(),
        };
        channels.extend(planes.filters_alpha.then_some(Channel::Alpha));
        channels
    }

    /// The first pixel and the length of each run of a box in the image. The box may wrap round.
    pub fn runs(&self, block: Block) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let (width, height) = (self.image.width, self.image.height);
        let block = block.relative_to(self.origin, self.context.shape);
        block.range(1).flat_map(move |y| {
            let mut x = block.start[2];
            std::iter::from_fn(move || {
                let (first, count) =
                    (x % width, (block.end(2) - x).min(width - x % width).min(RUN));
                x += count;
                (count > 0).then_some((y % height * width + first, count))
            })
        })
    }

    /// Reads a plane of a box. With `is_weighted`, colour is weighted by alpha.
    pub async fn plane(
        &self,
        block: Block,
        channel: Channel,
        is_weighted: bool,
        meter: &Meter<'_>,
    ) -> Result<Vec<T>> {
        let (mut plane, channels) = (Vec::with_capacity(block.cells()), self.image.channels);
        for (first, count) in self.runs(block) {
            let run = first * channels..(first + count) * channels;
            match &self.image.samples {
                Samples::U8(all) => self.convert(&all[run], channel, is_weighted, &mut plane),
                Samples::U16(all) => self.convert(&all[run], channel, is_weighted, &mut plane),
            }
            meter.spend(SAMPLE_COST * count as f64).await?;
        }
        Ok(plane)
    }

    #[inline(never)]
    fn convert<S: Copy + Into<usize>>(
        &self,
        samples: &[S],
        channel: Channel,
        is_weighted: bool,
        plane: &mut Vec<T>,
    ) {
        let ([colours, alphas], first) = (&self.values, plane.len());
        let (pixels, last) = (samples.chunks_exact(self.image.channels), self.image.channels - 1);
        match channel {
            Channel::Alpha if self.context.is_opaque => {
                return plane.resize(first + pixels.len(), T::of(1.0));
            }
            Channel::Alpha => return plane.extend(pixels.map(|pixel| alphas[pixel[last].into()])),
            Channel::Colour(c) => {
                plane.extend(pixels.clone().map(|pixel| colours[pixel[c].into()]))
            }
            Channel::Luma => plane.extend(
                pixels.clone().map(|pixel| luma([0, 1, 2].map(|c| colours[pixel[c].into()]))),
            ),
        }
        if is_weighted && !self.context.is_opaque {
            for (value, pixel) in plane[first..].iter_mut().zip(pixels) {
                *value = *value * alphas[pixel[last].into()];
            }
        }
    }

    /// Reads a plane of a box, with its fills painted in.
    pub async fn unpack(
        &self,
        op: &Unpack,
        channel: Channel,
        is_weighted: bool,
        meter: &Meter<'_>,
    ) -> Result<Vec<T>> {
        let mut plane = self.plane(op.block, channel, is_weighted, meter).await?;
        for fill in &op.fills {
            let value = T::of(match channel {
                Channel::Colour(colour) => fill.colour[colour],
                Channel::Luma => luma(fill.colour),
                Channel::Alpha => 1.0,
            });
            let fill_cells = &mut |cells: Range<usize>| plane[cells].fill(value);
            paint(op, fill, self.context.shape, meter, fill_cells).await?;
        }
        Ok(plane)
    }

    /// The weight of each cell of a box, or none at all if the op has no weights.
    pub async fn weights(&self, op: &Unpack, meter: &Meter<'_>) -> Result<Vec<T>> {
        let (Some(mask), shape) = (&op.weights, self.context.shape) else { return Ok(Vec::new()) };
        let mut weights = vec![T::of(1.0); op.block.cells()];
        for patch in op.block.unwrapped(shape).flat_map(|area| mask.patches(area)) {
            meter.spend(patch.cost).await?;
            let [_, top, left] = patch.block.relative_to(op.block.start, shape).start;
            for (row, y) in
                (top..).zip(patch.block.range(1)).filter(|_| !matches!(patch.cover, Cover::Full))
            {
                for (weight, x) in
                    weights[row * op.block.size[2] + left..].iter_mut().zip(patch.block.range(2))
                {
                    *weight = T::of(mask.cover_in(&patch, x, y).max(LEAST_WEIGHT));
                }
            }
        }
        Ok(weights)
    }

    /// Floats as an image of this size: the one place where levels are rounded.
    pub async fn pack(
        &self,
        mut floats: Floats<T>,
        is_weighted: bool,
        size: Dims,
        meter: &Meter<'_>,
    ) -> Result<Image> {
        let mut output = self.image.blank(size)?;
        let (count, colours) = (size[1] * size[2], output.colours());
        let (clear, opaque) = (T::of(clear_alpha(output.top())), [output.top(); RUN]);
        for first in (0..count).step_by(RUN) {
            let run = first..count.min(first + RUN);
            let mut planes: Vec<&mut [T]> =
                floats.colours.iter_mut().map(|plane| &mut plane[run.clone()]).collect();
            if let (true, [red, green, blue]) = (self.context.tone.grey, &mut planes[..]) {
                (0..run.len()).for_each(|i| red[i] = luma([red[i], green[i], blue[i]]));
                planes.truncate(1);
            }
            let alphas = floats.alpha.as_ref().map(|alphas| &alphas[run.clone()]);
            let is_grey = planes.len() == 1;
            for (channel, values) in planes.into_iter().enumerate() {
                for (value, &alpha) in values.iter_mut().zip(alphas.unwrap_or_default()) {
                    *value = match (alpha > clear, is_weighted) {
                        (true, true) => *value / alpha,
                        (is_seen, false) if is_seen || !self.context.tone.clears_invisible => {
                            *value
                        }
                        _ => T::zeroed(),
                    };
                }
                let levels = self.curves[0].levels_of(values);
                (if is_grey { 0..colours } else { channel..channel + 1 })
                    .for_each(|channel| store(&mut output, first, channel, &levels));
            }
            if let Some(alphas) = alphas {
                store(&mut output, first, colours, &self.curves[1].levels_of(alphas));
            } else if output.has_alpha() {
                store(&mut output, first, colours, &opaque[..run.len()]);
            }
            meter.spend(4.0 * SAMPLE_COST * run.len() as f64).await?;
        }
        Ok(output)
    }
}

/// Gives `take` each run of a box's cells that a fill covers. `shape` is the whole picture's.
pub async fn paint(
    op: &Unpack,
    fill: &Fill,
    shape: Dims,
    meter: &Meter<'_>,
    take: &mut dyn FnMut(Range<usize>),
) -> Result<()> {
    meter.spend(FILL_COST).await?;
    for patch in fill.mask.patches(fill.area) {
        meter.spend(patch.cost).await?;
        let [_, top, left] = patch.block.relative_to(op.block.start, shape).start;
        for (row, y) in (top..).zip(patch.block.range(1)) {
            let (first, width) = (row * op.block.size[2] + left, patch.block.size[2]);
            match patch.cover {
                Cover::None => break,
                Cover::Full => take(first..first + width),
                Cover::Near(_) => ((first..).zip(patch.block.range(2)))
                    .filter(|&(_, x)| fill.mask.cover_in(&patch, x, y) > 0.0)
                    .for_each(|(cell, _)| take(cell..cell + 1)),
            }
            meter.spend(width as f64).await?;
        }
    }
    Ok(())
}

#[inline]
fn luma<T: Real>([red, green, blue]: [T; 3]) -> T {
    red * T::of(LUMA[0]) + green * T::of(LUMA[1]) + blue * T::of(LUMA[2])
}

/// Sets one channel of the pixels from `first` on.
#[inline(never)]
fn store(image: &mut Image, first: usize, channel: usize, levels: &[u16]) {
    let channels = image.channels;
    match &mut image.samples {
        Samples::U8(all) => (all[first * channels..].chunks_exact_mut(channels).zip(levels))
            .for_each(|(pixel, &level)| pixel[channel] = level as u8),
        Samples::U16(all) => (all[first * channels..].chunks_exact_mut(channels).zip(levels))
            .for_each(|(pixel, &level)| pixel[channel] = level),
    }
}
