//! Paints a fill into unpacked planes, by `shaders/fill.wgsl`.

use super::mask::MaskTable;
use super::pixels::{PIXEL_THREADS, PlaneBuffer, Source, xy};
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::gpu::runtime::{Launch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::graph::Fill;

/// `in_planes` is the corner of the fill's area within the planes.
pub async fn launch(
    source: Source<'_>,
    fill: &Fill,
    target: &PlaneBuffer,
    in_planes: Dims,
) -> Result<Launch> {
    let mask = MaskTable::new(source, Some(&fill.mask), fill.area).await?;
    let [red, green, blue] = fill.colour.map(|value| (value as f32).to_bits());
    let params =
        [&mask.uniform[..], &target.uniform(), &[red, green, blue, 0], &xy(in_planes)].concat();
    Ok(Launch {
        shader: Shader::Fill,
        params: bytemuck::cast_slice(&params).to_vec(),
        buffers: mask.binding.into_iter().chain([(Slot::Output, target.buffer.clone())]).collect(),
        groups: fill.area.cells().div_ceil(PIXEL_THREADS),
        cost: (fill.area.cells() * target.planes.count()) as f64,
    })
}
