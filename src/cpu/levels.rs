//! Takes a box of an 8-bit image through a factored pass, with no planes on the way.

use super::factored::{self, Levels};
use super::pixels::{self, Floats, Pixels};
use super::real::Real;
use super::stacks::{self, Stack};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::image::Image;
use crate::plan::Pass;
use crate::plan::graph::Unpack;
use crate::spec::stencil::Stencil3;
use crate::weights::factors::GROUP;

type Job<'a> = (&'a Unpack, &'a Pass, &'a Stencil3);

/// The pass's window as an image.
pub async fn to_levels<T: Real>(
    pixels: &Pixels<'_, T>,
    job: Job<'_>,
    progress: Progress<'_>,
) -> Result<Image> {
    let mut output = pixels.image.blank(job.1.window.size)?;
    let (width, channels) = (output.width, output.channels);
    let mut lines = output.bytes_mut().chunks_exact_mut(width * channels);
    let take = &mut |stacks: &[Stack]| {
        for (row, line) in (0..GROUP).zip(&mut lines) {
            stacks::pack(stacks, row, channels, line);
        }
    };
    run(pixels, job, progress, take).await?;
    Ok(output)
}

/// The pass's window as planes, for a mix.
pub async fn to_floats<T: Real>(
    pixels: &Pixels<'_, T>,
    job: Job<'_>,
    progress: Progress<'_>,
) -> Result<Floats<T>> {
    let ([_, height, width], channels) = (job.1.window.size, pixels.image.channels);
    let mut colours: Vec<_> =
        (0..pixels.image.colours()).map(|_| Vec::with_capacity(height * width)).collect();
    let mut rows = 0..height;
    let take = &mut |stacks: &[Stack]| {
        for (row, _) in (0..GROUP).zip(&mut rows) {
            for (colour, plane) in colours.iter_mut().enumerate() {
                stacks::extract(stacks, row, (0..width).map(|x| x * channels + colour), plane);
            }
        }
    };
    run(pixels, job, progress, take).await?;
    Ok(Floats { colours, alpha: None })
}

async fn run<T: Real>(
    pixels: &Pixels<'_, T>,
    (op, pass, stencil): Job<'_>,
    progress: Progress<'_>,
    take: &mut dyn FnMut(&[Stack]),
) -> Result<()> {
    let (image, block, meter) = (pixels.image, pixels.local(op.block), &progress.meter(pass.cost));
    let (width, channels) = (block.size[2], image.channels);
    // In a worker's copy of a tile that wraps round, the box may wrap too.
    let is_in_place =
        op.fills.is_empty() && block.end(1) <= image.height && block.end(2) <= image.width;
    let mut copy;
    let (bytes, pitch) = if is_in_place {
        let first = block.start[1] * image.width + block.start[2];
        (&image.bytes()[first * channels..], image.width * channels)
    } else {
        copy = image.crop(block)?;
        for fill in &op.fills {
            // A fill's colour is a whole level, since the light is as stored.
            let [red, green, blue] = fill.colour.map(|value| (255.0 * value).round() as u16);
            let paint = &mut |cells: std::ops::Range<usize>| {
                cells.for_each(|cell| copy.set_rgba(cell, [red, green, blue, 255]));
            };
            pixels::paint(op, fill, pixels.context.shape, &progress.silent_meter(), paint).await?;
        }
        (copy.bytes(), width * channels)
    };
    let input = Levels { bytes, pitch, width, channels };
    factored::run(input, &pass.factors(stencil), (meter, pass.cost), take).await
}
