//! Paints a fill into unpacked planes, by `shaders/fill.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::mask::{MaskTable, MaskUniform};
use super::pixels::{PIXEL_THREADS, PlaneBuffer, PlanesUniform, Source, xy};
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::gpu::runtime::{Launch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::graph::Fill;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FillParams {
    mask: MaskUniform,
    planes: PlanesUniform,
    colour: [f32; 3],
    _padding: u32,
    in_planes: [u32; 2],
}

/// `in_planes` is the corner of the fill's area within the planes.
pub async fn launch(
    source: Source<'_>,
    fill: &Fill,
    target: &PlaneBuffer,
    in_planes: Dims,
) -> Result<Launch> {
    let mask = MaskTable::new(source, Some(&fill.mask), fill.area).await?;
    let params = FillParams {
        mask: mask.uniform,
        planes: target.uniform(),
        colour: fill.colour.map(|value| value as f32),
        _padding: 0,
        in_planes: xy(in_planes),
    };
    Ok(Launch {
        shader: Shader::Fill,
        params: bytemuck::bytes_of(&params).into(),
        buffers: mask.binding.into_iter().chain([(Slot::Output, target.buffer.clone())]).collect(),
        groups: fill.area.cells().div_ceil(PIXEL_THREADS),
        cost: (fill.area.cells() * target.planes.count()) as f64,
    })
}
