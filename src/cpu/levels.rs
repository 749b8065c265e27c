//! Takes a box of an 8-bit image through a factored pass, with no planes on the way.

use std::borrow::Cow;
use std::ops::Range;

use super::factored::{self, Levels};
use super::fixed_point::{self, Accumulator};
use super::narrow;
use super::pixels::{self, Floats};
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::Progress;
use crate::data::image::{Image, Samples};
use crate::plan::graph::Unpack;
use crate::plan::{Algorithm, Pass};
use crate::spec::filter::Stencil3;
use crate::weights::factors::GROUP;

#[derive(Clone, Copy)]
pub struct LevelJob<'a> {
    /// The picture, or a part of it whose corner is at `origin`.
    pub image: &'a Image,
    pub origin: Dims,
    /// The whole picture's shape.
    pub shape: Dims,
    pub input: &'a Unpack,
    pub pass: &'a Pass,
    pub stencil: &'a Stencil3,
    pub progress: Progress<'a>,
}

impl<'a> LevelJob<'a> {
    /// The pass's window as an image.
    pub async fn to_levels(self) -> Result<Image> {
        let mut output = self.image.blank(self.pass.window.size)?;
        let Self { pass, stencil, progress, .. } = self;
        if pass.algorithm == Algorithm::Factored([None; 2])
            && pass.radius.iter().all(|&it| it <= narrow::LARGEST_RADIUS)
        {
            let (bytes, pitch) = self.input_rows().await?;
            let meter = &progress.meter(pass.cost);
            narrow::run(self.levels(&bytes, pitch), pass, stencil, output.bytes_mut(), meter)
                .await?;
            return Ok(output);
        }
        let (width, channels) = (output.width, output.channels);
        let mut lines = output.bytes_mut().chunks_exact_mut(width * channels);
        let take = &mut |accumulators: &[Accumulator]| {
            for (row, line) in (0..GROUP).zip(&mut lines) {
                fixed_point::pack(accumulators, row, channels, line);
            }
        };
        self.run(take).await?;
        Ok(output)
    }

    /// The pass's window as planes, for a mix.
    pub async fn to_floats<T: Real>(self) -> Result<Floats<T>> {
        let ([_, height, width], channels) = (self.pass.window.size, self.image.channels);
        let mut colours: Vec<_> =
            (0..self.image.colours()).map(|_| Vec::with_capacity(height * width)).collect();
        let mut rows = 0..height;
        let take = &mut |accumulators: &[Accumulator]| {
            for (row, _) in (0..GROUP).zip(&mut rows) {
                for (colour, plane) in colours.iter_mut().enumerate() {
                    fixed_point::extract(
                        accumulators,
                        row,
                        (0..width).map(|x| x * channels + colour),
                        plane,
                    );
                }
            }
        };
        self.run(take).await?;
        Ok(Floats { colours, alpha: None })
    }

    async fn run(self, take: &mut dyn FnMut(&[Accumulator])) -> Result<()> {
        let (pass, (bytes, pitch)) = (self.pass, self.input_rows().await?);
        let meter = &self.progress.meter(pass.cost);
        factored::run(
            self.levels(&bytes, pitch),
            &pass.factors(self.stencil),
            (meter, pass.cost),
            take,
        )
        .await
    }

    fn levels<'b>(&self, bytes: &'b [u8], pitch: usize) -> Levels<'b> {
        Levels { bytes, pitch, width: self.input.block.size[2], channels: self.image.channels }
    }

    /// The input box with its fills painted in, and the bytes from one of its rows to the next.
    async fn input_rows(self) -> Result<(Cow<'a, [u8]>, usize)> {
        let Self { image, input, progress, .. } = self;
        let (block, channels) = (input.block.relative_to(self.origin, self.shape), image.channels);
        // In a worker's copy of a tile that wraps round, the box may wrap too.
        if input.fills.is_empty() && block.end(1) <= image.height && block.end(2) <= image.width {
            let first = block.start[1] * image.width + block.start[2];
            return Ok((image.bytes()[first * channels..].into(), image.width * channels));
        }
        let (mut copy, meter) = (image.crop(block)?, &progress.silent_meter());
        for fill in &input.fills {
            // A fill's colour is a whole level, since the light is as stored.
            let [red, green, blue] = fill.colour.map(|value| (255.0 * value).round() as u16);
            let paint = &mut |cells: Range<usize>| {
                cells.for_each(|cell| copy.set_rgba(cell, [red, green, blue, 255]));
            };
            pixels::paint(input, fill, self.shape, meter, paint).await?;
        }
        let Samples::U8(bytes) = copy.samples else { unreachable!("a plain job has 8 bits") };
        Ok((bytes.into(), block.size[2] * channels))
    }
}
