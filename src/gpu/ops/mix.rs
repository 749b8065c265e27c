//! Lays paint over a tile, by `shaders/mix.wgsl`. A tile's last mix also packs the result.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::mask::{MaskTable, MaskUniform};
use super::pixels::{PIXEL_THREADS, PlaneBuffer, PlanesUniform, Source, xy};
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::gpu::bands::{BandUniform, Bands};
use crate::gpu::runtime::{Buffer, Launch, Recording, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::graph::TileOps;
use crate::spec::options::{Light, clear_alpha};

// The values of `paint`.
const COLOUR: u32 = 0;
const PLANES: u32 = 1;
const BLOCKS: u32 = 2;

/// The paint that a mix lays over its area.
pub enum Painted {
    Colour([f64; 3]),
    /// Planes, and the area's corner in them.
    Planes(PlaneBuffer, Dims),
    /// A cell for each block, and the table of each column's and each row's block.
    Blocks(PlaneBuffer, Rc<Buffer>),
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MixUniform {
    colour: [f32; 3],
    paint: u32,
    in_image: [u32; 2],
    size: [u32; 2],
    in_area: [u32; 2],
    in_canvas: [u32; 2],
    in_planes: [u32; 2],
    canvas_width: u32,
    is_first: u32,
    is_last: u32,
    is_opaque: u32,
    is_linear: u32,
    is_grey: u32,
    clears_invisible: u32,
    clear_alpha: f32,
    weighs_paint: u32,
    is_unweighted: u32,
    is_isolated: u32,
    _padding: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MixParams {
    band: BandUniform,
    mask: MaskUniform,
    planes: PlanesUniform,
    mix: MixUniform,
}

/// Records the mix with this number in a tile. `target` has the same bands as the source.
pub async fn record(
    source: Source<'_>,
    (tile, number): (&TileOps, usize),
    painted: Painted,
    target: &Bands,
    recording: &mut Recording,
) -> Result<()> {
    let (op, context) = (&tile.mixes[number], source.context);
    let (is_first, is_last) = (number == 0, number + 1 == tile.mixes.len());
    let mask = MaskTable::new(source, op.mask.as_deref(), op.area).await?;
    let mut buffers: Vec<_> = mask.binding.into_iter().collect();
    if tile.mixes.len() > 1 {
        let canvas = source.device.buffers.scratch(Scratch::Canvas, 16 * tile.output.cells());
        buffers.push((Slot::SecondOutput, canvas));
    }
    let (paint, colour, planes, in_planes) = match painted {
        Painted::Colour(colour) => (COLOUR, colour, None, [0; 3]),
        Painted::Planes(planes, corner) => (PLANES, [0.0; 3], Some(planes), corner),
        Painted::Blocks(means, table) => {
            buffers.push((Slot::SecondTable, table));
            (BLOCKS, [0.0; 3], Some(means), [0; 3])
        }
    };
    let is_unweighted = planes.as_ref().is_some_and(|buffer| !buffer.planes.is_weighted);
    let is_isolated = planes.as_ref().is_some_and(|buffer| buffer.planes.is_isolated);
    let layout = planes.as_ref().map_or_else(Zeroable::zeroed, PlaneBuffer::uniform);
    buffers.extend(planes.map(|planes| (Slot::SecondInput, planes.buffer)));

    // The first mix starts the canvas and the last one packs it, so those two span the tile.
    let block = if is_first || is_last { tile.output } else { op.area };
    recording.add(source.parts(block).map(|(band, part, corner)| {
        // Left of or above `origin` a position wraps round, and so counts as far outside.
        let from = |origin: Dims| {
            [2, 1].map(|axis| {
                ((block.start[axis] + corner[axis]) as u32).wrapping_sub(origin[axis] as u32)
            })
        };
        let mix = MixUniform {
            colour: colour.map(|value| value as f32),
            paint,
            in_image: xy(part.start),
            size: xy(part.size),
            in_area: from(op.area.start),
            in_canvas: from(tile.output.start),
            in_planes: xy(in_planes),
            canvas_width: tile.output.size[2] as u32,
            is_first: is_first.into(),
            is_last: is_last.into(),
            is_opaque: context.is_opaque.into(),
            is_linear: (context.tone.light == Light::Linear).into(),
            is_grey: context.tone.grey.into(),
            clears_invisible: context.tone.clears_invisible.into(),
            clear_alpha: clear_alpha(source.bands.top) as f32,
            weighs_paint: (is_unweighted && op.mask.is_some()).into(),
            is_unweighted: (is_unweighted && op.mask.is_none()).into(),
            is_isolated: is_isolated.into(),
            _padding: [0; 3],
        };
        let (original, result) = (&source.bands.bands[band], &target.bands[band]);
        let band = source.bands.uniform(original);
        let params = MixParams { band, mask: mask.uniform, planes: layout, mix };
        let images =
            [(Slot::Input, original.buffer.clone()), (Slot::Output, result.buffer.clone())];
        Launch {
            shader: Shader::Mix,
            params: bytemuck::bytes_of(&params).into(),
            buffers: [&buffers[..], &images].concat(),
            groups: part.cells().div_ceil(PIXEL_THREADS),
            cost: part.cells() as f64 * (4.0 + mask.cost / block.cells() as f64),
        }
    }));
    Ok(())
}
