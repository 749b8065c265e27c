//! Paints a fill into unpacked planes, or weights them by a mask, by `shaders/fill.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::mask::{MaskTable, MaskUniform};
use super::pixels::{PIXEL_THREADS, PlaneBuffer, PlanesUniform, Source, xy};
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::gpu::runtime::{Launch, Slot};
use crate::gpu::shader::Shader;
use crate::mask::Mask;
use crate::spec::region::LEAST_WEIGHT;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FillParams {
    mask: MaskUniform,
    planes: PlanesUniform,
    colour: [f32; 3],
    least_weight: f32,
    in_planes: [u32; 2],
}

/// `in_planes` is the corner of the area within the planes. With no `colour`, they are weighted.
pub async fn launch(
    source: Source<'_>,
    mask: &Mask,
    area: Block,
    colour: Option<[f64; 3]>,
    target: &PlaneBuffer,
    in_planes: Dims,
) -> Result<Launch> {
    let mask = MaskTable::new(source, Some(mask), area).await?;
    let params = FillParams {
        mask: mask.uniform,
        planes: target.uniform(),
        colour: colour.unwrap_or_default().map(|value| value as f32),
        least_weight: if colour.is_some() { 0.0 } else { LEAST_WEIGHT as f32 },
        in_planes: xy(in_planes),
    };
    Ok(Launch {
        shader: Shader::Fill,
        params: bytemuck::bytes_of(&params).into(),
        buffers: mask.binding.into_iter().chain([(Slot::Output, target.buffer.clone())]).collect(),
        groups: area.cells().div_ceil(PIXEL_THREADS),
        cost: (area.cells() * target.planes.count()) as f64,
    })
}
