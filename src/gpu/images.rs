//! Records the ops of an image's tile.

use super::bands::Bands;
use super::ops::mix::{self, Painted};
use super::ops::{PlaneBuffer, Raster, Source, pixelate, unpack};
use super::programs::Programs;
use super::runtime::{Recording, Scratch};
use super::tuning::Policy;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::plan::executor::Run;
use crate::plan::graph::{Convolve, Mix, Paint, TileOps};
use crate::plan::{Access, Problem};

/// The filtering of an image from one set of bands into another of the same layout. The shaders
/// around its convolutions must have been compiled.
#[derive(Clone, Copy)]
pub struct ImageJob<'a> {
    pub programs: &'a Programs,
    pub source: Source<'a>,
    pub target: &'a Bands,
    pub interactive: bool,
    /// Whether a blur of the whole picture waits for its best shaders. Regions come in too many sizes.
    pub waits_for_best: bool,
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

    /// Records one of a tile's mixes, with the ops that make its paint.
    pub async fn record(&self, tile: &TileOps, number: usize, run: &mut Run) -> Result<Recording> {
        let (source, mix) = (self.source, &tile.mixes[number]);
        let mut recording = Recording::default();
        let painted = match &mix.paint {
            Paint::Colour(colour) => Painted::Colour(*colour),
            Paint::Pixelate(op) => {
                let (means, table) =
                    pixelate::record(source, tile, op, mix.area, &mut recording).await?;
                Painted::Blocks(means, table)
            }
            Paint::Convolve(op) => match self.convolve(tile, mix, op, &mut recording, run).await? {
                Some(painted) => painted,
                None => return Ok(recording),
            },
        };
        mix::record(source, (tile, number), painted, self.target, &mut recording).await?;
        Ok(recording)
    }

    /// Records a mix's convolution. Gives its paint, or `None` if it has packed the result itself.
    async fn convolve(
        &self,
        tile: &TileOps,
        mix: &Mix,
        op: &Convolve,
        recording: &mut Recording,
        run: &mut Run,
    ) -> Result<Option<Painted>> {
        let source @ Source { device, context, progress, .. } = self.source;
        let (stencil, precision) = (&op.convolution.stencil, op.convolution.precision);
        let planes = op.convolution.planes.expect("an image's convolution has planes");
        let (unpack, is_region) = (tile.input_of(mix, op, context.shape), mix.mask.is_some());
        // Fills, luma and masks are left to the shaders that work on planes.
        let is_as_stored = precision.is_plain && !context.tone.grey;
        let from = Raster::in_bands(source, source.bands, op.input)
            .filter(|_| is_as_stored && unpack.fills.is_empty());
        let to =
            Raster::in_bands(source, self.target, mix.area).filter(|_| is_as_stored && !is_region);
        let access = match (&from, &to) {
            (Some(_), Some(_)) => Access::Packed,
            _ => precision.access(),
        };

        // The planes are stacked along the depth, which an image's stencil leaves alone.
        let stacked = |[_, height, width]: Dims| [planes.count(), height, width];
        let window = Block { size: stacked(op.window.size), ..op.window };
        let problem = Problem { stencil, shape: stacked(op.input.size), window, access };
        let policy = Policy {
            avoids_fft: precision.double_fft,
            compensates: false,
            avoids_planes: access == Access::Packed
                && 4.0 * grid::wide_volume(problem.shape) > device.largest_binding() as f64,
            interactive: self.interactive,
            waits_for_best: self.waits_for_best && !is_region,
        };
        let program = self.programs.get(device, problem, policy, is_region, progress, run).await?;
        run.note(&program.plan, mix.area);
        run.is_imprecise |= precision.double;

        if !program.plan.takes_pixels() {
            let input = unpack::record(source, &unpack, planes, recording).await?;
            let spare = PlaneBuffer::new(device, Scratch::Output, planes, op.input.size);
            let (turns, outside) = ([&input.buffer, &spare.buffer], op.convolution.outside);
            let buffer = program.record(device, recording, turns, outside).clone();
            return Ok(Some(Painted::Planes(PlaneBuffer { buffer, ..input }, op.window.start)));
        }
        let from = match from {
            Some(from) => from,
            None => Raster::in_planes(&unpack::record(source, &unpack, planes, recording).await?),
        };
        let (to, painted) = match to {
            Some(to) => (to, None),
            None => {
                let output = PlaneBuffer::new(device, Scratch::Input, planes, op.window.size);
                (Raster::in_planes(&output), Some(Painted::Planes(output, [0; 3])))
            }
        };
        program.record_pixels(device, recording, [from, to]);
        Ok(painted)
    }
}
