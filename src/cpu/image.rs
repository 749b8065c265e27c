//! Runs the ops of one tile of an image.

use super::canvas::{Canvas, Painted};
use super::levels::LevelJob;
use super::passes::Passes;
use super::pixels::{Channel, Floats, Pixels, multiply};
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::{Meter, Progress};
use crate::data::image::Image;
use crate::plan::Plan;
use crate::plan::blocks::block_numbers;
use crate::plan::graph::{Convolve, Mix, Paint, Pixelate, TileOps};

/// `plans` has a plan for each of the tile's convolutions.
pub async fn run<T: Real>(
    pixels: &Pixels<'_, T>,
    tile: &TileOps,
    plans: &[Plan],
    progress: Progress<'_>,
) -> Result<Image> {
    let (meter, mut plans, mut canvas) = (progress.silent_meter(), plans.iter(), None);
    for (number, mix @ Mix { area, mask, paint }) in tile.mixes.iter().enumerate() {
        let (progress, [_, height, width]) = (progress.part(number, tile.mixes.len()), area.size);
        let painted = match paint {
            Paint::Colour(colour) => {
                let colours = colour.iter().map(|&value| vec![T::of(value)]).collect();
                let floats = Floats { colours, alpha: None };
                Painted { floats, rows: vec![0; height], columns: vec![0; width] }
            }
            Paint::Pixelate(op) => pixelate(pixels, tile, op, *area, &meter).await?,
            Paint::Convolve(op) => {
                let plan = plans.next().expect("each convolution has a plan");
                let mut floats = match plan.takes_pixels() {
                    true => {
                        let input = &tile.unpack(op.input, pixels.context.shape);
                        let (image, origin, shape) =
                            (pixels.image, pixels.origin, pixels.context.shape);
                        let (pass, stencil) = (&plan.passes[0], &op.convolution.stencil);
                        let job = LevelJob { image, origin, shape, input, pass, stencil, progress };
                        if mask.is_none() && !pixels.context.tone.grey {
                            return job.to_levels().await;
                        }
                        job.to_floats().await?
                    }
                    false => convolve(pixels, tile, mix, op, plan, progress).await?,
                };
                let is_weighted = op.convolution.planes.is_some_and(|planes| planes.is_weighted);
                if mask.is_none() {
                    // A whole-picture blur is the only layer, so it needs no canvas.
                    return pixels.pack(floats, is_weighted, area.size, &meter).await;
                }
                if !is_weighted {
                    floats.weigh();
                }
                let rows = (0..height).map(|y| y * width).collect();
                Painted { floats, rows, columns: (0..width).collect() }
            }
        };
        let canvas = match &mut canvas {
            Some(canvas) => canvas,
            none => none.insert(Canvas::new(pixels, tile.output, &meter).await?),
        };
        let mask = mask.as_ref().expect("only a whole-picture blur has no mask");
        canvas.mix(*area, mask, &painted, &meter).await?;
        // The packing is still to come.
        progress.report(0.99).await?;
    }
    canvas.expect("a tile has at least one mix").pack(pixels, &meter).await
}

fn gathered<T>(mut planes: Vec<Vec<T>>, has_alpha: bool) -> Floats<T> {
    let alpha = if has_alpha { planes.pop() } else { None };
    Floats { colours: planes, alpha }
}

/// Convolves a plane at a time, so that only one plane is held with its halo.
async fn convolve<T: Real>(
    pixels: &Pixels<'_, T>,
    tile: &TileOps,
    mix: &Mix,
    op: &Convolve,
    plan: &Plan,
    progress: Progress<'_>,
) -> Result<Floats<T>> {
    let planes = op.convolution.planes.expect("an image's convolution has planes");
    let input = &tile.input_of(mix, op, pixels.context.shape);
    let mut passes = Passes::new(plan, op, progress).await?;
    let (meter, mut outputs) = (progress.silent_meter(), Vec::new());
    let weights = pixels.weights(input, &meter).await?;
    for (number, channel) in pixels.channels(planes).into_iter().enumerate() {
        let mut plane = pixels.unpack(input, channel, planes.is_weighted, &meter).await?;
        multiply(&mut plane, &weights);
        let (outside, progress) =
            (op.convolution.outside[number], progress.part(number, planes.count()));
        outputs.push(passes.run(plane.into(), outside, progress).await?);
    }
    let mut floats = gathered(outputs, planes.filters_alpha);
    if planes.is_isolated {
        floats.divide_by_alpha();
    }
    if floats.alpha.is_none() && !pixels.context.is_opaque {
        floats.alpha = Some(pixels.plane(mix.area, Channel::Alpha, false, &meter).await?);
        if planes.is_isolated {
            floats.weigh();
        }
    }
    Ok(floats)
}

/// The means of a pixelation's blocks, which must match `shaders/pixelate.wgsl`.
async fn pixelate<T: Real>(
    pixels: &Pixels<'_, T>,
    tile: &TileOps,
    op: &Pixelate,
    area: Block,
    meter: &Meter<'_>,
) -> Result<Painted<T>> {
    let [rows, columns] = &op.lines(area);
    let (across, mut means) = (columns.len() - 1, Vec::new());
    for channel in pixels.channels(op.planes) {
        let mut sums = vec![0.0_f64; (rows.len() - 1) * across];
        for &block in &op.inputs {
            let input = tile.unpack(block, pixels.context.shape);
            let plane = pixels.unpack(&input, channel, true, meter).await?;
            let numbers: Vec<usize> = block_numbers(columns, block.range(2)).collect();
            for (line, row) in plane.chunks(block.size[2]).zip(block_numbers(rows, block.range(1)))
            {
                add_row(&mut sums[row * across..], line, &numbers);
                meter.spend(8.0 * line.len() as f64).await?;
            }
        }
        let sizes = |lines: &[usize]| -> Vec<f64> {
            lines.windows(2).map(|ends| (ends[1] - ends[0]) as f64).collect()
        };
        let (heights, widths) = (sizes(rows), sizes(columns));
        let areas =
            heights.iter().flat_map(|height| widths.iter().map(move |width| height * width));
        means.push(sums.into_iter().zip(areas).map(|(sum, area)| T::of(sum / area)).collect());
    }
    Ok(Painted {
        floats: gathered(means, op.planes.filters_alpha),
        rows: block_numbers(rows, area.range(1)).map(|row| row * across).collect(),
        columns: block_numbers(columns, area.range(2)).collect(),
    })
}

#[inline(never)]
fn add_row<T: Real>(sums: &mut [f64], line: &[T], numbers: &[usize]) {
    for (value, &number) in line.iter().zip(numbers) {
        sums[number] += value.wide();
    }
}
