//! Runs a [network](crate::detect::network) on tiles of a picture that is on the GPU, by `shaders/network.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::backend::Gpu;
use super::bands::Bands;
use super::resample::Pyramid;
use super::runtime::{Buffer, Launch, Piece, Recording, Scratch, Slot, transfer};
use super::shader::Shader;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::detect::network::{Network, Op, Outputs, buffers_for, kind};
use crate::detect::tile::{Tile, batches};

const THREADS: usize = 256;
/// The shader's own kind, for a dense op whose window is one cell.
const POINTWISE: u32 = 12;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TensorUniform {
    cell: [u32; 2],
    start: u32,
    vectors: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct NetworkParams {
    own: TensorUniform,
    a: TensorUniform,
    b: TensorUniform,
    window: [u32; 2],
    stride: [u32; 2],
    padding: [u32; 2],
    kind: u32,
    activation: u32,
    first_row: u32,
    cells: u32,
    tiles: u32,
    first_word: u32,
}

fn cells_of(op: &Op, tiles: &[Tile]) -> usize {
    tiles.iter().map(|tile| op.cells(tile.size)).sum()
}

/// The vector at which each op's tensor begins, and the bytes that all take.
fn lay_out(ops: &[Op], tiles: &[Tile]) -> (Vec<usize>, usize) {
    let (homes, mut ends) = (buffers_for(ops), vec![0; ops.len() + 1]);
    for (op, &home) in ops.iter().zip(&homes) {
        ends[home + 1] = ends[home + 1].max(cells_of(op, tiles) * op.channels as usize / 4);
    }
    (1..ends.len()).for_each(|home| ends[home] += ends[home - 1]);
    (homes.iter().map(|&home| ends[home]).collect(), 16 * ends[ops.len()])
}

impl Gpu {
    /// Does what [`Runner::run`](crate::detect::network::Runner::run) says, in one round trip. The picture
    /// must have 8 bits and one band, and there must be a tile.
    pub async fn infer(
        &self,
        picture: &Bands,
        network: &Network,
        tiles: &[Tile],
        glimpse: Option<Tile>,
        progress: Progress<'_>,
    ) -> Result<Outputs> {
        let (device, quietly, buffers) = (&self.device, progress.silent(), &self.device.buffers);
        let count = cells_of(network.last(), tiles);
        let mut words = vec![0_u32; count + glimpse.map_or(0, |it| it.samples())];
        let bytes = bytemuck::cast_slice_mut::<_, u8>(&mut words);
        let (length, [usual, largest]) = (bytes.len(), buffers.tile_bytes());

        let per_sample = lay_out(&network.ops, &tiles[..1]).1 / tiles[0].samples() + 1;
        let batches = batches(tiles.iter().map(Tile::samples), usual / per_sample);
        let layouts =
            Vec::from_iter(batches.iter().map(|it| lay_out(&network.ops, &tiles[it.clone()])));
        let tensor_bytes = layouts.iter().map(|it| it.1).max().unwrap_or_default();
        if tensor_bytes.max(length) > largest {
            return Err(Error::TooLarge("The search does not fit this GPU's buffers.".into()));
        }

        let ask = async {
            let (pyramid, answer) =
                (Pyramid::new(device, picture), buffers.scratch(Scratch::Hits, length));
            let samples =
                batches.iter().map(|it| cells_of(&network.ops[0], &tiles[it.clone()])).max();
            let samples = buffers.scratch(Scratch::Tiles, 4 * samples.unwrap_or_default());
            let mut recording = pyramid.build(tiles.iter().chain(&glimpse));
            recording.add(pyramid.sample(glimpse.as_slice(), 1, &answer, count).0);
            let shared = [
                (Slot::Input, samples.clone()),
                (Slot::Table, buffers.table_of("weights", &network.weights)),
                (Slot::Output, buffers.scratch(Scratch::Input, tensor_bytes)),
                (Slot::SecondOutput, answer.clone()),
            ];
            let mut first_word = 0;
            for (batch, (starts, _)) in batches.iter().zip(&layouts) {
                let tiles = &tiles[batch.clone()];
                recording.add(pyramid.sample(tiles, 1, &samples, 0).0);
                recording.add(self.record_ops(&network.ops, tiles, starts, first_word, &shared).0);
                first_word += cells_of(network.last(), tiles);
            }
            device.queue.enqueue(recording, progress).await?;
            Ok(transfer::request(device, &answer, 0..length, Scratch::Answer))
        };
        let take = &mut |piece: Piece| piece.copy_to(bytes);
        let receive = async |asked| transfer::receive(device, asked, quietly, take).await;
        device.guard_until(quietly, ask, receive).await?;
        device.queue.note_finished();
        let glimpse =
            words.drain(count..).map(|word| [word as u8, (word >> 8) as u8, (word >> 16) as u8]);
        Ok(Outputs { glimpse: glimpse.collect(), words })
    }

    fn record_ops(
        &self,
        ops: &[Op],
        tiles: &[Tile],
        starts: &[usize],
        first_word: usize,
        shared: &[(Slot, Rc<Buffer>)],
    ) -> Recording {
        let mut first = 0;
        let entry = |tile: &Tile| {
            first += tile.samples();
            [tile.size[0], tile.size[1], first - tile.samples(), 0].map(|it| it as u32)
        };
        let table = self.device.buffers.table_of("tiles", &Vec::from_iter(tiles.iter().map(entry)));
        let tensor = |number: u32| {
            let (Op { cell, channels, .. }, start) =
                (ops[number as usize], starts[number as usize]);
            TensorUniform { cell, start: start as u32, vectors: channels.div_ceil(4) }
        };
        let launch = |(op, number): (&Op, u32)| {
            let (own, [a, b], cells) =
                (tensor(number), op.sources.map(tensor), cells_of(op, tiles));
            let is_pointwise = op.kind == kind::DENSE && [op.window, op.stride] == [[1; 2]; 2];
            let (kind, vectors) =
                (if is_pointwise { POINTWISE } else { op.kind }, own.vectors as usize);
            let groups = match kind {
                kind::MEAN => cells * vectors,
                POINTWISE => (cells.div_ceil(4) * vectors).div_ceil(THREADS),
                _ => (cells * vectors).div_ceil(THREADS),
            };
            let Op { window, stride, padding, activation, first_row, .. } = *op;
            let [cells_word, tiles, first_word] =
                [cells, tiles.len(), first_word].map(|it| it as u32);
            let params = NetworkParams {
                own,
                a,
                b,
                window,
                stride,
                padding,
                kind,
                activation,
                first_row,
                cells: cells_word,
                tiles,
                first_word,
            };
            Launch {
                shader: Shader::Network,
                params: bytemuck::bytes_of(&params).into(),
                buffers: [shared, &[(Slot::SecondTable, table.clone())]].concat(),
                groups,
                // A product costs about an eighth of a copy.
                cost: (4 * cells * vectors) as f64 * (1.0 + op.taps(4 * a.vectors) as f64 / 8.0),
            }
        };
        ops.iter().zip(0..).map(launch).collect()
    }
}
