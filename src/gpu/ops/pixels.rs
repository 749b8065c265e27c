//! Types shared by the ops on an image's pixels.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use crate::base::grid::{Block, Dims};
use crate::base::progress::Progress;
use crate::gpu::bands::Bands;
use crate::gpu::runtime::{Buffer, Device, Scratch};
use crate::plan;
use crate::plan::edit::Context;
use crate::plan::planes::Planes;

/// Threads in a workgroup of the shaders that take one pixel each.
pub const PIXEL_THREADS: usize = 256;

/// A position or a size in an image, in the order that shaders use.
pub fn xy([_, y, x]: Dims) -> [u32; 2] {
    [x as u32, y as u32]
}

/// The original, or a part of it, on a device.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub device: &'a Device,
    pub bands: &'a Bands,
    /// Where the bands' corner is in the whole picture.
    pub origin: Dims,
    pub context: Context,
    pub progress: Progress<'a>,
}

impl Source<'_> {
    /// The parts of a box of the picture that lie in one band each: the band's number, the part's
    /// box in the bands, and its corner within `block`.
    pub fn parts(&self, block: Block) -> impl Iterator<Item = (usize, Block, Dims)> {
        let local = block.relative_to(self.origin, self.context.shape);
        (self.bands.parts(local)).map(move |(band, part)| {
            (band, part, part.relative_to(local.start, self.bands.dims()).start)
        })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PlanesUniform {
    pitch: u32,
    length: u32,
    colours: u32,
    has_alpha: u32,
}

/// Planes of floats, one after another in a buffer.
#[derive(Clone)]
pub struct PlaneBuffer {
    pub buffer: Rc<Buffer>,
    pub planes: Planes,
    /// Floats from one row to the next, and the rows in a plane.
    pub pitch: usize,
    pub rows: usize,
}

impl PlaneBuffer {
    /// Planes of this size in a scratch buffer.
    pub fn new(device: &Device, scratch: Scratch, planes: Planes, size: Dims) -> Self {
        let (pitch, rows) = (plan::pitch(size), size[1]);
        let buffer = device.buffers.scratch(scratch, 4 * planes.count() * pitch * rows);
        Self { buffer, planes, pitch, rows }
    }

    pub fn uniform(&self) -> PlanesUniform {
        PlanesUniform {
            pitch: self.pitch as u32,
            length: (self.pitch * self.rows) as u32,
            colours: self.planes.colours as u32,
            has_alpha: self.planes.filters_alpha.into(),
        }
    }
}
