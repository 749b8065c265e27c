//! Filtering an array: each tile goes up once, stays for all steps, and comes back.

use std::borrow::Cow;

use web_time::Instant;

use super::buffer::{Buffer, Scratch};
use super::device::Gpu;
use super::job::{Request, Run};
use super::launch::Sequence;
use super::transfer::PIECE_BYTES;
use crate::base::error::Result;
use crate::base::grid::{self, Dims};
use crate::base::memory;
use crate::base::timings::since;
use crate::plan::{self, tiles::Tile};

impl Gpu {
    pub async fn filter_array(
        &self,
        values: &[f32],
        shape: Dims,
        request: Request<'_>,
    ) -> Result<(Vec<f32>, Run)> {
        let tiles = self.tiles(request.stencil, shape, 1)?;
        let mut output = memory::zeroed(if request.measures { 0 } else { values.len() })?;
        let mut run = Run::default();
        for (number, tile) in tiles.iter().enumerate() {
            let request =
                Request { progress: request.progress.part(number, tiles.len()), ..request };
            self.guard(self.filter_tile(values, &mut output, shape, tile, request, &mut run))
                .await?;
        }
        Ok((output, run))
    }

    async fn filter_tile(
        &self,
        values: &[f32],
        output: &mut [f32],
        shape: Dims,
        tile: &Tile,
        request: Request<'_>,
        run: &mut Run,
    ) -> Result<()> {
        let size = tile.input.size;
        let padded = [size[0], size[1], plan::pitch(size)];
        let (is_whole, bytes) = (tile.output.size == shape, 4 * grid::volume(padded));
        let program = self.program(request, size, tile.window, run).await?;
        program.plan.add_seams(tile, &mut run.seams);

        let started = Instant::now();
        let (input, first) =
            (self.scratch(Scratch::Input, bytes), self.scratch(Scratch::Output, bytes));
        // A measurement runs many times, so it must leave the input as it is.
        let keeps_input = request.measures && program.sweeps() > 1;
        let second =
            if keeps_input { self.scratch(Scratch::Between, bytes) } else { input.clone() };
        let part = if is_whole {
            Cow::Borrowed(values)
        } else {
            grid::crop(values, shape, 1, tile.input)?.into()
        };
        self.upload_rows(&input, &part, size[2], padded[2]);
        if padded != size {
            // A pass along the depth sees the padding as data, and an FFT would mix in what is left there.
            let mut encoder = self.encoder();
            encoder.clear_buffer(&first, 0, None);
            if keeps_input {
                encoder.clear_buffer(&second, 0, None);
            }
            self.queue.submit([encoder.finish()]);
        }
        self.wait().await?;
        run.timings.upload += since(started);

        let started = Instant::now();
        let mut sequence = Sequence::default();
        let result = program.append(self, &mut sequence, &input, [&first, &second]);
        self.execute(&sequence, request, run).await?;
        self.wait().await?;
        run.timings.kernel += since(started);
        self.release(Scratch::Between);
        if request.measures {
            return Ok(());
        }

        let started = Instant::now();
        if is_whole && padded == size {
            self.read_into(result, bytemuck::cast_slice_mut(output)).await?;
        } else {
            let mut all = memory::zeroed::<f32>(bytes / 4)?;
            self.read_into(result, bytemuck::cast_slice_mut(&mut all)).await?;
            grid::paste(output, (shape, tile.output), &all, (padded, tile.window), 1);
        }
        run.timings.readback += since(started);
        Ok(())
    }

    /// Writes rows of `width` values `pitch` apart, with zeros between them.
    fn upload_rows(&self, buffer: &Buffer, values: &[f32], width: usize, pitch: usize) {
        let rows = (PIECE_BYTES / 4 / pitch).max(1);
        let mut padded = Vec::new();
        for (number, mut piece) in values.chunks(rows * width).enumerate() {
            if width != pitch {
                padded.clear();
                for row in piece.chunks(width) {
                    padded.extend_from_slice(row);
                    padded.resize(padded.len() + pitch - width, 0.0);
                }
                piece = &padded;
            }
            self.write(buffer, 4 * number * rows * pitch, bytemuck::cast_slice(piece));
        }
    }
}
