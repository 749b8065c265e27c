//! Packed pixels to planes of floats, by `shaders/unpack.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::fill;
use super::pixels::{PIXEL_THREADS, PlaneBuffer, PlanesUniform, Source, xy};
use crate::base::error::Result;
use crate::gpu::bands::BandUniform;
use crate::gpu::runtime::{Launch, Recording, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::edit::LAYER_COST;
use crate::plan::graph::Unpack;
use crate::plan::planes::Planes;
use crate::spec::options::Light;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct UnpackParams {
    band: BandUniform,
    planes: PlanesUniform,
    in_image: [u32; 2],
    size: [u32; 2],
    in_planes: [u32; 2],
    is_linear: u32,
    is_weighted: u32,
}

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
        let params = UnpackParams {
            band: source.bands.uniform(band),
            planes: target.uniform(),
            in_image: xy(part.start),
            size: xy(part.size),
            in_planes: xy(in_planes),
            is_linear: is_linear.into(),
            is_weighted: planes.is_weighted.into(),
        };
        Launch {
            shader: Shader::Unpack,
            params: bytemuck::bytes_of(&params).into(),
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
        recording.add([fill::launch(
            source,
            &fill.mask,
            fill.area,
            Some(fill.colour),
            &target,
            in_planes,
        )
        .await?]);
    }
    if let Some(mask) = &op.weights {
        for area in op.block.unwrapped(source.context.shape) {
            let in_planes = area.relative_to(op.block.start, source.context.shape).start;
            recording.add([fill::launch(source, mask, area, None, &target, in_planes).await?]);
        }
    }
    Ok(target)
}
