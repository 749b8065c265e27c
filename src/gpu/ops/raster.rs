//! Opaque pixels in a buffer, for the passes that take them whole.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::pixels::{PlaneBuffer, Source};
use crate::base::grid::Block;
use crate::gpu::bands::Bands;
use crate::gpu::runtime::Buffer;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Packed,
    Planes,
    Vectors,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RasterUniform {
    format: u32,
    first: u32,
    pitch: u32,
    plane: u32,
}

#[derive(Clone)]
pub struct Raster {
    pub buffer: Rc<Buffer>,
    pub format: Format,
    /// The first pixel's index, and the distance from one row to the next.
    pub first: usize,
    pub pitch: usize,
    /// The distance from one plane to the next; 0 if there is only one.
    plane: usize,
}

impl Raster {
    /// A raster at the start of a buffer. In the format of planes, it has one plane.
    pub fn new(buffer: &Rc<Buffer>, format: Format, pitch: usize) -> Self {
        Self { buffer: buffer.clone(), format, first: 0, pitch, plane: 0 }
    }

    /// A box of the picture in `bands`, which are laid out as the source's are, if one band holds
    /// all of it.
    pub fn in_bands(source: Source, bands: &Bands, block: Block) -> Option<Self> {
        let (band, part, _) = source.parts(block).next().filter(|it| it.1.size == block.size)?;
        let band = &bands.bands[band];
        let first = (part.start[1] - band.first_row) * bands.width + part.start[2];
        Some(Self { first, ..Self::new(&band.buffer, Format::Packed, bands.width) })
    }

    pub fn in_planes(PlaneBuffer { buffer, planes, pitch, rows }: &PlaneBuffer) -> Self {
        let plane = if planes.colours == 1 { 0 } else { pitch * rows };
        Self { plane, ..Self::new(buffer, Format::Planes, *pitch) }
    }

    pub fn uniform(&self) -> RasterUniform {
        RasterUniform {
            format: self.format as u32,
            first: self.first as u32,
            pitch: self.pitch as u32,
            plane: self.plane as u32,
        }
    }
}
