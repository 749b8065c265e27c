//! Runs the face detector's neural network on tiles, by `shaders/neural.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::backend::Gpu;
use super::runtime::{Buffer, Launch, Recording, STORAGE, Slot, transfer};
use super::shader::Shader;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::detect::faces::detections::{Heads, HeadsSink, heads_length};
use crate::detect::faces::model::{BLOCK, Input, LAYERS, Model, first_row};
use crate::detect::faces::tiles::{Pose, Tile};

/// The cells along the side of a workgroup's square.
const SQUARE: usize = 14;
/// The heads of several tiles are read back together, up to this many bytes: 16 of the largest.
const READ_BYTES: usize = 11 << 20;
/// The most that a sound GPU's outputs may differ from the CPU's. The outputs are of the order of
/// 1.
const TOLERANCE: f32 = 0.01;
const VECTOR_BYTES: usize = 16;

// The values of `kind`.
const PIXELS: u32 = 0;
const LAYER: u32 = 1;
const POOLED: u32 = 2;
const SUM: u32 = 3;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerParams {
    grid: [u32; 2],
    size: [u32; 2],
    walk: [i32; 3],
    kind: u32,
    inputs: u32,
    outputs: u32,
    first_row: u32,
    first_output: u32,
}

impl Gpu {
    /// Hands each tile's heads to `sink`. A faulty driver would simply find no faces, so the caller
    /// gives the heads that the last tile must have, and the scan fails if it does not.
    pub async fn scan(
        &self,
        model: &Model,
        tiles: &[Tile<'_>],
        last_heads: &Heads,
        sink: &HeadsSink<'_>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (device, trust) = (&self.device, &self.programs.tuner.trust);
        if trust.compile(device, &[Shader::Neural], progress.silent()).await? {
            let last = device.guard(progress, self.run_tiles(model, tiles, sink, progress)).await?;
            let mut pairs = last.as_flattened().iter().zip(last_heads.as_flattened());
            if pairs.all(|(got, expected)| (got - expected).abs() <= TOLERANCE) {
                return Ok(());
            }
            trust.blame(&[Shader::Neural]);
        }
        Err(Error::NoGpu("This job needs the shader “network”.".into()))
    }

    /// Returns the last tile's heads.
    async fn run_tiles(
        &self,
        model: &Model,
        tiles: &[Tile<'_>],
        sink: &HeadsSink<'_>,
        progress: Progress<'_>,
    ) -> Result<Vec<[f32; 4]>> {
        let (device, buffers) = (&self.device, &self.device.buffers);
        let most = |count: &dyn Fn(Pose) -> usize| {
            tiles.iter().map(|tile| count(tile.pose())).max().unwrap_or_default()
        };
        let buffer = |bytes| buffers.working("network", bytes, STORAGE);
        let heads_bytes = VECTOR_BYTES * most(&heads_length);
        let tiles_per_read = (READ_BYTES / heads_bytes).min(tiles.len());
        let workspace = Workspace {
            weights: buffers.table_of("weights", &model.0),
            pixels: buffer(3 * most(&|pose| pose.size[0] * pose.size[1]).next_multiple_of(4)),
            layers: LAYERS
                .map(|layer| buffer(VECTOR_BYTES * most(&|pose| layer.vectors(pose.size)))),
            heads: buffer(heads_bytes * tiles_per_read),
        };
        let (mut rgb, mut heads, mut last) = (Vec::new(), Vec::new(), 0..0);
        let mut uploaded = None;
        for (first, some) in (0..).step_by(tiles_per_read).zip(tiles.chunks(tiles_per_read)) {
            let mut length = 0;
            for (number, tile) in (first..).zip(some) {
                let progress = progress.part(number, tiles.len());
                // The rotations of one box share its pixels.
                let place = Some((std::ptr::from_ref(tile.level), tile.block));
                if std::mem::replace(&mut uploaded, place) != place {
                    tile.read(&mut rgb);
                    rgb.resize(rgb.len().next_multiple_of(4), [0; 3]);
                    transfer::write(
                        device,
                        &workspace.pixels,
                        0,
                        transfer::HostBytes::Own(rgb.as_flattened()),
                        progress,
                    )
                    .await?;
                }
                device.queue.enqueue(workspace.record(tile.pose(), length), progress).await?;
                length += heads_length(tile.pose());
            }
            heads.resize(length, [0.0; 4]);
            let bytes = bytemuck::cast_slice_mut(&mut heads);
            transfer::read_into(device, &workspace.heads, bytes, progress.silent()).await?;
            last = 0..0;
            for (number, tile) in (first..).zip(some) {
                last = last.end..last.end + heads_length(tile.pose());
                sink(number, &heads[last.clone()]);
            }
        }
        Ok(heads[last].to_vec())
    }
}

/// Buffers that are large enough for any of the tiles.
struct Workspace {
    weights: Rc<Buffer>,
    pixels: Rc<Buffer>,
    layers: [Rc<Buffer>; LAYERS.len()],
    heads: Rc<Buffer>,
}

impl Workspace {
    /// Records all layers. The tile's heads go to `heads`, from the vector `next_head` on.
    fn record(&self, pose: Pose, mut next_head: usize) -> Recording {
        let (size, mut recording) = (pose.turned_size(), Recording::default());
        for (number, layer) in LAYERS.iter().enumerate() {
            let (kind, read) = match layer.input {
                Input::Pixels => (PIXELS, vec![]),
                Input::Layer(of) => (LAYER, vec![of]),
                Input::Pooled(of) => (POOLED, vec![of]),
                Input::Sum(fine, coarse) => (SUM, vec![fine, coarse]),
            };
            let (mut output, mut first_output) = (&self.layers[number], 0);
            if layer.is_head() {
                (output, first_output) = (&self.heads, next_head);
                next_head += layer.vectors(size);
            }
            let mut buffers = vec![
                (Slot::Table, self.weights.clone()),
                (Slot::SecondTable, self.pixels.clone()),
                (Slot::Output, output.clone()),
            ];
            for (slot, of) in [Slot::Input, Slot::SecondInput].into_iter().zip(read) {
                buffers.push((slot, self.layers[of].clone()));
            }
            let [columns, rows] = layer.grid(size);
            let params = LayerParams {
                grid: [columns as u32, rows as u32],
                size: size.map(|side| side as u32),
                walk: pose.walk(),
                kind,
                inputs: layer.inputs as u32 / 4,
                outputs: layer.outputs as u32 / 4,
                first_row: first_row(number) as u32,
                first_output: first_output as u32,
            };
            recording.add([Launch {
                shader: Shader::Neural,
                params: bytemuck::bytes_of(&params).into(),
                buffers,
                groups: columns.div_ceil(SQUARE) * rows.div_ceil(SQUARE) * layer.outputs / BLOCK,
                // A product costs about a quarter of a copy.
                cost: (layer.vectors(size) * layer.rows_per_block()) as f64,
            }]);
        }
        recording
    }
}
