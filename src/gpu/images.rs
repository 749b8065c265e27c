//! Records the ops of an image's tile.

use super::bands::Bands;
use super::ops::mix::{self, Painted};
use super::ops::{PlaneBuffer, Source, pixelate, unpack};
use super::programs::Programs;
use super::runtime::{Recording, Scratch};
use super::tuning::Policy;
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::plan::Problem;
use crate::plan::executor::Run;
use crate::plan::graph::{Paint, TileOps};

/// An image on its way from one set of bands to another like it. The shaders around its
/// convolutions must have been compiled.
#[derive(Clone, Copy)]
pub struct ImageJob<'a> {
    pub programs: &'a Programs,
    pub source: Source<'a>,
    pub target: &'a Bands,
    pub interactive: bool,
    /// Whether a blur of the whole picture waits for its best shaders. Regions come in too many sizes.
    pub insists: bool,
}

impl ImageJob<'_> {
    /// Queues all of these tiles. The last of the work may be left waiting in the queue.
    pub async fn enqueue(&self, tiles: &[TileOps], run: &mut Run) -> Result<()> {
        for (index, tile) in tiles.iter().enumerate() {
            let progress = self.source.progress.part(index, tiles.len());
            for number in 0..tile.mixes.len() {
                let recording = self.record(tile, number, run).await?;
                self.source
                    .device
                    .queue
                    .enqueue(recording, progress.part(number, tile.mixes.len()))
                    .await?;
            }
        }
        Ok(())
    }

    /// One of a tile's mixes, with the ops that make its paint.
    pub async fn record(&self, tile: &TileOps, number: usize, run: &mut Run) -> Result<Recording> {
        let (source @ Source { device, progress, .. }, mix) = (self.source, &tile.mixes[number]);
        let mut recording = Recording::default();
        let painted = match &mix.paint {
            Paint::Colour(colour) => Painted::Colour(*colour),
            Paint::Pixelate(op) => {
                let (means, table) =
                    pixelate::record(source, tile, op, mix.area, &mut recording).await?;
                Painted::Blocks(means, table)
            }
            Paint::Convolve(op) => {
                let (stencil, precision) = (&op.convolution.stencil, op.convolution.precision);
                let planes = op.convolution.planes.expect("an image's convolution has planes");
                // The planes are stacked along the depth, which an image's stencil leaves alone.
                let stacked = |[_, height, width]: Dims| [planes.count(), height, width];
                let window = Block { size: stacked(op.window.size), ..op.window };
                let problem = Problem { stencil, shape: stacked(op.input.size), window };
                let is_region = mix.mask.is_some();
                let policy = Policy {
                    avoids_fft: precision.double_fft,
                    interactive: self.interactive,
                    insists: self.insists && !is_region,
                };
                let program =
                    self.programs.get(device, problem, policy, is_region, progress, run).await?;
                run.note(&program.plan, mix.area);

                let input = tile.unpack(op.input, source.context.shape);
                let input = unpack::record(source, &input, planes, &mut recording).await?;
                let spare = device
                    .buffers
                    .scratch(Scratch::Output, 4 * planes.count() * input.pitch * input.rows);
                let buffer =
                    program.record(device, &mut recording, [&input.buffer, &spare]).clone();
                Painted::Planes(PlaneBuffer { buffer, ..input }, op.window.start)
            }
        };
        mix::record(source, (tile, number), painted, self.target, &mut recording).await?;
        Ok(recording)
    }
}
