//! An edit as the ops that a backend runs, tile by tile.
//!
//! ```text
//! original ─ unpack ─ fill ─┬─ convolve ─┐
//!                           └─ pixelate ─┼─ mix, by a mask ─ … ─ pack ─ result
//!                               a colour ┘
//! ```
//!
//! A tile's pixels stay in floats from its first mix to its last, so they are rounded only once.
//! An array's graph has one convolution in each tile, and nothing else.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::blocks::BlockGrid;
use super::edit::{Context, Convolution, Edit, Effect, LAYER_COST, Layer};
use super::planes::Planes;
use super::tiles::Tiling;
use crate::base::box_index::BoxIndex;
use crate::base::error::{Error, Result, require};
use crate::base::grid::{Block, Dims};
use crate::base::progress::Progress;
use crate::mask::Mask;

/// How large a backend's tiles may be, and how many it runs at once.
#[derive(Clone, Copy)]
pub struct TileBudget {
    /// The floats in a tile's input: ordinarily, and at the very most.
    pub floats: [usize; 2],
    /// Whether `floats` counts all planes together, as in one buffer, or each plane apart.
    pub planes_share_buffer: bool,
    /// Up to this halo, tiles keep to the ordinary size however much work the halos repeat.
    pub ordinary_halo: usize,
    pub concurrency: usize,
}

impl TileBudget {
    /// A GPU's budget for an edit. Wide numbers take two floats, and a copy of them has a halo.
    pub fn for_edit(self, edit: &Edit) -> Self {
        let is_wide = edit.of_array().is_some_and(|it| it.precision.may_be_wide());
        let [ordinary, largest] = self.floats;
        Self {
            floats: if is_wide { [ordinary.min(largest / 4), largest / 3] } else { self.floats },
            ..self
        }
    }
}

pub struct Graph {
    pub context: Context,
    pub tiles: Vec<TileOps>,
}

/// The ops that make one box of the result. Positions are in the whole picture.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TileOps {
    pub output: Block,
    /// A box around all that the ops read. Past the far side it wraps round.
    pub input: Block,
    /// The mixes in order. There is at least one.
    pub mixes: Vec<Mix>,
    /// The fills that the ops may read under, in order.
    pub fills: Vec<Fill>,
    #[serde(skip)]
    fill_index: OnceLock<BoxIndex>,
}

/// Lays paint over a part of the tile.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mix {
    pub area: Block,
    /// `None` covers all of the area.
    pub mask: Option<Arc<Mask>>,
    pub paint: Paint,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Paint {
    Colour([f64; 3]),
    Convolve(Convolve),
    Pixelate(Pixelate),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Convolve {
    /// The mix's area with its halo.
    pub input: Block,
    /// The mix's area, within the input.
    pub window: Block,
    pub convolution: Arc<Convolution>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pixelate {
    /// The blocks that the mix's area touches, in row-major pieces that each fit the budget.
    pub inputs: Vec<Block>,
    pub grids: [BlockGrid; 2],
    pub planes: Planes,
}

impl Pixelate {
    /// The bounds of the blocks that `area` touches: those between rows, then between columns.
    pub fn lines(&self, area: Block) -> [Vec<usize>; 2] {
        [0, 1].map(|axis| self.grids[axis].lines(area.range(axis + 1)))
    }
}

/// A box of the original as planes of floats, with fills painted in. The box may wrap round.
pub struct Unpack {
    pub block: Block,
    pub fills: Vec<Fill>,
    /// For [isolated](Planes::is_isolated) planes: the mask by whose cover they are then weighted.
    pub weights: Option<Mask>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fill {
    pub area: Block,
    /// The mask covers each pixel wholly or not at all.
    pub mask: Arc<Mask>,
    pub colour: [f64; 3],
}

impl TileOps {
    /// The op that reads a box of a picture of this shape. The op is made only when it is about to
    /// run, since in a heap of regions each region may read under every fill.
    pub fn unpack(&self, block: Block, shape: Dims) -> Unpack {
        let index =
            self.fill_index.get_or_init(|| BoxIndex::new(self.fills.iter().map(|it| it.area)));
        let mut fills = Vec::new();
        for fill in index.meeting(block.unwrapped(shape)).into_iter().map(|it| &self.fills[it]) {
            let areas = block.unwrapped(shape).filter_map(|part| part.intersection(fill.area));
            fills.extend(areas.map(|area| Fill { area, ..fill.clone() }));
        }
        Unpack { block, fills, weights: None }
    }

    /// The op that reads the input of a mix's convolution.
    pub fn input_of(&self, mix: &Mix, op: &Convolve, shape: Dims) -> Unpack {
        let is_isolated = op.convolution.planes.is_some_and(|planes| planes.is_isolated);
        let weights = mix.mask.as_deref().filter(|_| is_isolated).map(Mask::without_ramp);
        Unpack { weights, ..self.unpack(op.input, shape) }
    }

    /// Each convolution, with the area that it is for.
    pub fn convolves(&self) -> impl Iterator<Item = (&Convolve, Block)> {
        self.mixes.iter().filter_map(|mix| match &mix.paint {
            Paint::Convolve(convolve) => Some((convolve, mix.area)),
            _ => None,
        })
    }
}

impl Graph {
    /// The ops that make these areas of an edit's result.
    pub async fn new(
        edit: &Edit,
        areas: &[Block],
        budget: TileBudget,
        progress: Progress<'_>,
    ) -> Result<Self> {
        require!(
            edit.convolutions().all(|it| it.stencil.edges.is_none()),
            "An edge rule for each axis cannot serve a region, a live frame or a measurement."
        );
        let (shape, mut tiles, meter) = (edit.context.shape, Vec::new(), progress.silent_meter());
        let concurrency = (budget.concurrency / areas.len().max(1)).max(1);
        let index = BoxIndex::new(edit.layers.iter().map(|layer| layer.bounds));
        let layers_in = |block: Block| -> Vec<&Layer> {
            index.meeting(block.unwrapped(shape)).into_iter().map(|it| &edit.layers[it]).collect()
        };
        for &area in areas {
            let layers = layers_in(area);
            // A pixelation reads in pieces, so only the halos of convolutions must fit.
            let tiling = (layers.iter().filter(|it| matches!(it.effect, Effect::Convolve(_))))
                .fold(Tiling::with_halo(shape, [0; 3]), |all, layer| all.and(layer.tiling(shape)));
            let planes = match layers[..] {
                _ if !budget.planes_share_buffer => 1,
                [Layer { effect: Effect::Convolve(only), .. }] => only.plane_count(),
                _ => 4,
            };
            let [ordinary, largest] = budget.floats.map(|floats| floats / planes);
            let [depth, height, width] = tiling.halo();
            let cut = (depth == 0 && height.max(width) <= budget.ordinary_halo)
                .then(|| tiling.fit(area, ordinary, concurrency))
                .flatten()
                .or_else(|| tiling.fit_or_grow(area, ordinary, largest, concurrency))
                .ok_or_else(too_far)?;
            for tile in cut {
                let mut ops =
                    lower(shape, &layers_in(tile.output), tile.output, [ordinary, largest])?;
                if ops.mixes.iter().any(|mix| !matches!(mix.paint, Paint::Colour(_))) {
                    ops.fills = layers_in(ops.input).into_iter().filter_map(fill_of).collect();
                }
                meter.spend(LAYER_COST * (ops.mixes.len() + ops.fills.len()) as f64).await?;
                tiles.push(ops);
            }
        }
        Ok(Self { context: edit.context, tiles })
    }
}

fn too_far() -> Error {
    Error::TooLarge("The stencil reaches too far for the largest buffer.".into())
}

/// A tile's ops, as yet without fills to read under.
fn lower(shape: Dims, layers: &[&Layer], output: Block, cells: [usize; 2]) -> Result<TileOps> {
    let no_halo = Tiling::with_halo(shape, [0; 3]);
    let (mut mixes, mut reads) = (Vec::new(), no_halo);
    for layer in layers {
        let Some(area) = layer.bounds.intersection(output) else { continue };
        let paint = match &layer.effect {
            Effect::Fill(colour, _) => Paint::Colour(*colour),
            Effect::Convolve(convolution) => {
                let tile = layer.tiling(shape).tile(area);
                let (input, convolution) = (tile.input, convolution.clone());
                Paint::Convolve(Convolve { input, window: tile.window, convolution })
            }
            Effect::Pixelate(grids, planes) => {
                let blocks = Block::of(grids[0].span(area.range(1)), grids[1].span(area.range(2)));
                let pieces =
                    no_halo.fit_or_grow(blocks, cells[0], cells[1], 1).ok_or_else(too_far)?;
                let inputs = pieces.iter().map(|piece| piece.input).collect();
                Paint::Pixelate(Pixelate { inputs, grids: grids.clone(), planes: *planes })
            }
        };
        reads = reads.and(layer.tiling(shape));
        mixes.push(Mix { area, mask: layer.mask.clone(), paint });
    }
    if mixes.is_empty() {
        // A mix that covers nothing still takes the original to the result.
        let mask = Some(Mask::empty().into());
        mixes.push(Mix { area: output, mask, paint: Paint::Colour([0.0; 3]) });
    }
    let input = reads.tile(output).input;
    Ok(TileOps { output, input, mixes, fills: Vec::new(), fill_index: OnceLock::new() })
}

fn fill_of(layer: &Layer) -> Option<Fill> {
    let Effect::Fill(colour, solid) = &layer.effect else { return None };
    Some(Fill { area: layer.bounds, mask: solid.clone(), colour: *colour })
}
