//! Moving rows and surveying words, by `shaders/repack.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::grid::xyz;
use super::pixels::PIXEL_THREADS;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Progress;
use crate::data::content::SampleType;
use crate::gpu::runtime::{
    Buffer, Command, Device, Launch, Mapping, Recording, Scratch, Slot, transfer,
};
use crate::gpu::shader::Shader;

/// The words that a thread of a survey looks at.
const WORDS: usize = 32;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct RepackParams {
    size: [i32; 3],
    width: u32,
    source: [u32; 3],
    count: u32,
    mask: [u32; 2],
    flip: u32,
}

fn launch(params: RepackParams, buffers: [(Slot, &Rc<Buffer>); 2], threads: usize) -> Launch {
    Launch {
        shader: Shader::Repack,
        params: bytemuck::bytes_of(&params).into(),
        buffers: buffers.map(|(slot, buffer)| (slot, buffer.clone())).into(),
        groups: threads.div_ceil(PIXEL_THREADS),
        cost: threads.max(params.count as usize) as f64,
    }
}

/// Copies a box out of a grid of words of this shape, to rows that are `pitch` apart.
pub fn move_rows(
    input: &Rc<Buffer>,
    (shape, block): (Dims, Block),
    output: &Rc<Buffer>,
    pitch: usize,
) -> Launch {
    let ([z, y, x], size) = (block.start, [block.size[0], block.size[1], pitch]);
    let source =
        [(z * shape[1] + y) * shape[2] + x, shape[2], shape[1] * shape[2]].map(|it| it as u32);
    let params =
        RepackParams { size: xyz(size), width: block.size[2] as u32, source, ..Default::default() };
    launch(params, [(Slot::Input, input), (Slot::Output, output)], grid::volume(size))
}

/// A look at all of a buffer's samples, whose answer is on its way.
pub struct Survey(Mapping, SampleType);

impl Survey {
    /// Samples of 8 bits are taken as RGBA pixels.
    pub fn start(device: &Device, samples: &Rc<Buffer>, bytes: usize, kind: SampleType) -> Self {
        let (mask, flip) = match kind {
            SampleType::Float32 => ([u32::MAX >> 1; 2], 0),
            SampleType::Float64 => ([0, u32::MAX >> 1], 0),
            SampleType::Uint8 => ([0xff00_0000; 2], u32::MAX),
            SampleType::Uint16 => unreachable!("such pixels are looked at by the host"),
        };
        let params = RepackParams { count: bytes as u32 / 4, mask, flip, ..Default::default() };
        let greatest = device.buffers.scratch(Scratch::Survey, 4);
        let buffers = [(Slot::Input, samples), (Slot::SecondOutput, &greatest)];
        let survey = launch(params, buffers, bytes.div_ceil(4 * WORDS));
        device.queue.push(Recording(vec![Command::Clear(greatest.clone()), survey.into()]));
        Self(transfer::request(device, &greatest, 0..4, Scratch::Answer), kind)
    }

    /// For floats, about the largest size among them, which is not finite if one of them is not. For
    /// pixels, 0 if all are opaque.
    pub async fn answer(self, device: &Device, progress: Progress<'_>) -> Result<f64> {
        let mut word = [0; 4];
        transfer::receive(device, self.0, progress, &mut |piece| piece.copy_to(&mut word)).await?;
        let word = u32::from_le_bytes(word);
        Ok(match self.1 {
            SampleType::Float32 => f32::from_bits(word).into(),
            SampleType::Float64 => f64::from_bits(u64::from(word) << 32 | u64::from(u32::MAX)),
            _ => word.into(),
        })
    }
}
