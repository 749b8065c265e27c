//! Runs one tile of an array, which is uploaded once, stays on the device for all steps, and is
//! read back.

use std::borrow::Cow;
use std::rc::Rc;

use web_time::Instant;

use super::programs::Programs;
use super::runtime::transfer::{self, PIECE_BYTES};
use super::runtime::{Buffer, Command, Device, Piece, Recording, Scratch};
use super::tuning::Policy;
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block, Dims};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::data::array::{Array, Values};
use crate::plan::executor::{Run, Task};
use crate::plan::graph::TileOps;
use crate::plan::{self, Access, Problem};

/// A tile whose input is on the device.
pub struct ArrayJob {
    pub recording: Recording,
    /// The buffer in which the recording leaves its output, that buffer's shape with padded rows,
    /// and the wanted part.
    output: Rc<Buffer>,
    padded: Dims,
    window: Block,
}

impl ArrayJob {
    /// Uploads the tile and records its steps. With `waits_for_best`, it waits for the best shaders
    /// to compile.
    pub async fn upload(
        device: &Device,
        programs: &Programs,
        task: Task<'_>,
        array: &Array,
        tile: &TileOps,
        waits_for_best: bool,
        run: &mut Run,
    ) -> Result<Self> {
        let (op, area) = tile.convolves().next().expect("an array's tile is one convolution");
        let (size, precision, progress) = (op.input.size, op.convolution.precision, task.progress);
        if precision.double && op.convolution.stencil.rank().is_some() {
            let reason = "A rank filter is exact, and a GPU's float32 cannot hold these values.";
            return Err(Error::TooLarge(reason.into()));
        }
        // Float64 data is held to float32's tolerance here, which the FFT keeps.
        let is_double = matches!(array.values, Values::F64(_));
        let avoids_fft = precision.no_fft || precision.double_fft && !is_double;
        let policy = Policy {
            avoids_fft,
            compensates: precision.compensates,
            avoids_planes: false,
            interactive: task.interactive,
            waits_for_best,
        };
        let stencil = &op.convolution.stencil;
        let problem = Problem { stencil, shape: size, window: op.window, access: Access::Planes };
        let program = programs.get(device, problem, policy, false, progress, run).await?;
        run.note(&program.plan, area);

        let (started, shape) = (Instant::now(), task.edit.context.shape);
        let padded = [size[0], size[1], plan::pitch(size)];
        let [input, spare] = [Scratch::Input, Scratch::Output]
            .map(|it| device.buffers.scratch(it, 4 * grid::volume(padded)));
        let values = match &array.values {
            Values::F32(all) => grid::part_of(all, shape, op.input)?,
            Values::F64(all) => {
                let part = grid::part_of(all, shape, op.input)?;
                memory::collect(part.len(), part.iter().map(|&value| value as f32))?.into()
            }
        };
        write_rows(device, &input, &values, [size[2], padded[2]], progress).await?;
        if padded != size {
            // A pass along the depth sees the padding as data, and an FFT would mix in what is left there.
            device.queue.push(Recording(vec![Command::Clear(spare.clone())]));
        }
        run.timings.upload += since(started);

        let mut recording = Recording::default();
        let output = program
            .record(device, &mut recording, [&input, &spare], op.convolution.outside)
            .clone();
        if precision.has_non_finite {
            forget_planes(device);
        }
        Ok(Self { recording, output, padded, window: op.window })
    }

    /// Whether the output buffer holds the whole result in `like`'s own layout and type.
    pub fn is_dense(&self, like: &Array) -> bool {
        let is_whole = self.window.size == self.padded && self.window.cells() == like.values.len();
        is_whole && matches!(like.values, Values::F32(_))
    }

    /// Hands `take` the output piece by piece, once the recording has been queued.
    pub async fn read(
        &self,
        device: &Device,
        progress: Progress<'_>,
        take: &mut dyn FnMut(usize, Piece),
    ) -> Result<()> {
        transfer::read(device, &self.output, 4 * grid::volume(self.padded), progress, take).await
    }

    /// The output, in the type of `like`, once the recording has been queued.
    pub async fn download(
        &self,
        device: &Device,
        like: &Array,
        progress: Progress<'_>,
    ) -> Result<Array> {
        let mut all = memory::zeroed::<f32>(grid::volume(self.padded))?;
        transfer::read_into(device, &self.output, bytemuck::cast_slice_mut(&mut all), progress)
            .await?;
        if let Cow::Owned(part) = grid::part_of(&all, self.padded, self.window)? {
            all = part;
        }
        let output = like.like(self.window.size, all);
        if matches!(like.values, Values::F64(_)) { output.in_other_precision() } else { Ok(output) }
    }
}

/// Releases the plane buffers, which may be left holding a NaN or an infinity. No later job may
/// find such a value in its padding.
pub fn forget_planes(device: &Device) {
    [Scratch::Input, Scratch::Output].into_iter().for_each(|it| device.buffers.release(it));
}

/// Writes rows of `width` values `pitch` apart, with zeros between them.
async fn write_rows(
    device: &Device,
    buffer: &Buffer,
    values: &[f32],
    [width, pitch]: [usize; 2],
    progress: Progress<'_>,
) -> Result<()> {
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
        transfer::write(
            device,
            buffer,
            4 * number * rows * pitch,
            bytemuck::cast_slice(piece),
            progress,
        )
        .await?;
    }
    Ok(())
}
