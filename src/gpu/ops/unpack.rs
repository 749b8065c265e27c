//! Packed pixels to planes of floats, by `shaders/unpack.wgsl`.

use super::fill;
use super::pixels::{PIXEL_THREADS, PlaneBuffer, Source, xy};
use crate::base::error::Result;
use crate::gpu::runtime::{Launch, Recording, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::edit::LAYER_COST;
use crate::plan::graph::Unpack;
use crate::plan::planes::Planes;
use crate::spec::options::Light;

/// Records the op with its fills. The planes go to the input scratch buffer.
pub async fn record(
    source: Source<'_>,
    op: &Unpack,
    planes: Planes,
    recording: &mut Recording,
) -> Result<PlaneBuffer> {
    let target = PlaneBuffer::new(source.device, Scratch::Input, planes, op.block.size);
    let is_linear = source.context.tone.light == Light::Linear;
    recording.add(source.parts(op.block).map(|(band, part, in_planes)| {
        let band = &source.bands.bands[band];
        let place = [
            xy(part.start),
            xy(part.size),
            xy(in_planes),
            [is_linear, planes.is_weighted].map(u32::from),
        ];
        let (of_band, layout) = (source.bands.uniform(band), target.uniform());
        let params = [&of_band, bytemuck::cast_slice(&layout), bytemuck::cast_slice(&place)];
        Launch {
            shader: Shader::Unpack,
            params: params.concat(),
            buffers: vec![
                (Slot::Input, band.buffer.clone()),
                (Slot::Output, target.buffer.clone()),
            ],
            groups: part.cells().div_ceil(PIXEL_THREADS),
            cost: (part.cells() * planes.count()) as f64,
        }
    }));
    let meter = source.progress.silent_meter();
    for fill in &op.fills {
        meter.spend(LAYER_COST).await?;
        let in_planes = fill.area.relative_to(op.block.start, source.context.shape).start;
        recording.add([fill::launch(source, fill, &target, in_planes).await?]);
    }
    Ok(target)
}
