//! The means of a pixelation's blocks, by `shaders/pixelate.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::pixels::{PIXEL_THREADS, PlaneBuffer, PlanesUniform, Source, xy};
use super::unpack;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::gpu::runtime::{Buffer, Launch, Recording, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::blocks::block_numbers;
use crate::plan::graph::{Pixelate, TileOps};

/// A block gets one more thread for about this many pixels, up to a whole workgroup.
const PIXELS_PER_THREAD: usize = 32;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PixelateParams {
    piece: PlanesUniform,
    means: PlanesUniform,
    corner: [u32; 2],
    size: [u32; 2],
    first_block: [u32; 2],
    blocks: [u32; 2],
    team: u32,
}

/// Records the op. Returns the means, one cell for each block, and a table that gives the block of
/// each column of `area` and then of each row.
pub async fn record(
    source: Source<'_>,
    tile: &TileOps,
    op: &Pixelate,
    area: Block,
    recording: &mut Recording,
) -> Result<(PlaneBuffer, Rc<Buffer>)> {
    let (buffers, [rows, columns]) = (&source.device.buffers, &op.lines(area));
    let table = |label, numbers: &mut dyn Iterator<Item = usize>| {
        buffers.table_of(label, &numbers.map(|number| number as u32).collect::<Vec<_>>())
    };
    let lines = table("lines", &mut columns.iter().chain(rows).copied());
    let (down, across) = (rows.len() - 1, columns.len() - 1);
    let buffer = buffers.scratch(Scratch::Output, 4 * op.planes.count() * down * across);
    let means = PlaneBuffer { buffer, planes: op.planes, pitch: across, rows: down };
    for &block in &op.inputs {
        let input = tile.unpack(block, source.context.shape);
        let planes = unpack::record(source, &input, op.planes, recording).await?;
        let [touched_rows, touched_columns] = [(rows, 1), (columns, 2)].map(|(lines, axis)| {
            let number = |pixel: usize| lines.partition_point(|&line| line <= pixel) - 1;
            number(block.start[axis])..number(block.end(axis) - 1) + 1
        });
        let touched = Block::of(touched_rows, touched_columns);
        let team = (block.cells() / touched.cells() / PIXELS_PER_THREAD)
            .next_power_of_two()
            .min(PIXEL_THREADS);
        let params = PixelateParams {
            piece: planes.uniform(),
            means: means.uniform(),
            corner: xy(block.start),
            size: xy(block.size),
            first_block: xy(touched.start),
            blocks: xy(touched.size),
            team: team as u32,
        };
        recording.add([Launch {
            shader: Shader::Pixelate,
            params: bytemuck::bytes_of(&params).into(),
            buffers: vec![
                (Slot::SecondInput, planes.buffer),
                (Slot::Table, lines.clone()),
                (Slot::Output, means.buffer.clone()),
            ],
            groups: touched.cells().div_ceil(PIXEL_THREADS / team),
            cost: 2.0 * (block.cells() * op.planes.count()) as f64,
        }]);
    }
    let mut numbers =
        block_numbers(columns, area.range(2)).chain(block_numbers(rows, area.range(1)));
    Ok((means, table("blocks", &mut numbers)))
}
