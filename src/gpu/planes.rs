//! Packed pixels to planes of floats and back, by `shaders/unpack.wgsl` and `shaders/pack.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::bands::Bands;
use super::buffer::Buffer;
use super::launch::Launch;
use super::shader::Shader;
use crate::base::grid::Block;
use crate::plan::planes::{LUMA, Planes};
use crate::plan::{self, tiles::Tile};
use crate::spec::options::clear_alpha;

/// Twin: `THREADS` in `shaders/pixels.wgsl`.
pub const THREADS: usize = 256;

/// Twin: `Transfer` in `shaders/planes.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Transfer {
    in_image: [u32; 2],
    in_planes: [u32; 2],
    size: [u32; 2],
    image_height: u32,
    pitch: u32,
    plane_length: u32,
    colours: u32,
    filters_alpha: u32,
    is_linear: u32,
    luma: [f32; 3],
    clear_alpha: f32,
}

/// One tile of an image, as planes.
pub struct TilePlanes<'a> {
    pub original: &'a Bands,
    pub tile: &'a Tile,
    pub planes: Planes,
}

impl TilePlanes<'_> {
    pub fn unpack(&self, planes: &Rc<Buffer>) -> Vec<Launch> {
        self.launches(Shader::Unpack, self.tile.input, [0; 3], |_| vec![(5, planes.clone())])
    }

    pub fn pack(&self, planes: &Rc<Buffer>, result: &Bands) -> Vec<Launch> {
        let buffers =
            |band: usize| vec![(2, planes.clone()), (5, result.bands[band].buffer.clone())];
        self.launches(Shader::Pack, self.tile.output, self.tile.window.start, buffers)
    }

    /// A launch for each band that holds rows of `block`.
    fn launches(
        &self,
        shader: Shader,
        block: Block,
        in_planes: [usize; 3],
        buffers: impl Fn(usize) -> Vec<(u32, Rc<Buffer>)>,
    ) -> Vec<Launch> {
        let xy = |[_, y, x]: [usize; 3]| [x as u32, y as u32];
        let (height, pitch) = (self.original.height, plan::pitch(self.tile.input.size));
        let transfer = Transfer {
            in_image: xy(block.start),
            in_planes: xy(in_planes),
            size: xy(block.size),
            image_height: height as u32,
            pitch: pitch as u32,
            plane_length: (pitch * self.tile.input.size[1]) as u32,
            colours: self.planes.colours as u32,
            filters_alpha: self.planes.filters_alpha.into(),
            is_linear: self.planes.linear.into(),
            luma: LUMA.map(|share| share as f32),
            clear_alpha: clear_alpha(self.original.top) as f32,
        };
        let pixels = block.size[1] * block.size[2];
        let mut launches = Vec::new();
        for (number, band) in self.original.bands.iter().enumerate() {
            let meets = |first: usize| first < block.end(1) && block.start[1] < first + band.rows;
            if meets(band.first_row) || meets(band.first_row + height) {
                launches.push(Launch {
                    shader,
                    params: [&self.original.uniform(band), bytemuck::bytes_of(&transfer)].concat(),
                    buffers: [buffers(number), vec![(1, band.buffer.clone())]].concat(),
                    groups: pixels.div_ceil(THREADS),
                    cost: (pixels * self.planes.count()) as f64,
                });
            }
        }
        launches
    }
}
