//! A picture's pyramid on the GPU, and the tiles that `shaders/resample.wgsl` samples from it.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::bands::Bands;
use super::runtime::{Buffer, Device, Launch, Recording, Scratch, Slot};
use super::shader::Shader;
use crate::detect::tile::{Tile, Walk, level_sizes};

/// The samples along the side of a workgroup's square.
const SQUARE: usize = 32;
/// In place of a level's offset: the picture itself.
const PICTURE: u32 = 0xffff_ffff;
/// The cost of a sample, in the planner's unit.
const SAMPLE_COST: f64 = 4.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ResampleParams {
    first_square: u32,
    is_level: u32,
    _padding: [u32; 2],
}

/// A tile with its source and its target.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placed {
    walk: Walk,
    /// The level's width, height and offset.
    level: [u32; 3],
    offset: u32,
    size: [u32; 2],
    /// The size in the target, where black fills the rest.
    padded: [u32; 2],
}

impl Placed {
    fn squares(&self) -> usize {
        self.padded.map(|side| (side as usize).div_ceil(SQUARE)).iter().product()
    }
}

pub struct Pyramid<'a> {
    device: &'a Device,
    picture: Rc<Buffer>,
    halves: Rc<Buffer>,
    /// Each one's width, height and offset.
    levels: Vec<[u32; 3]>,
}

impl<'a> Pyramid<'a> {
    /// The picture must have 8 bits and one band. Nothing is recorded yet.
    pub fn new(device: &'a Device, picture: &Bands) -> Self {
        let (mut levels, mut pixels) = (Vec::new(), 0);
        for [width, height] in level_sizes([picture.width, picture.height]) {
            let offset = if levels.is_empty() { PICTURE } else { pixels };
            pixels += if levels.is_empty() { 0 } else { (width * height) as u32 };
            levels.push([width as u32, height as u32, offset]);
        }
        let halves = device.buffers.scratch(Scratch::Pyramid, 4 * pixels.max(4) as usize);
        Self { device, picture: picture.bands[0].buffer.clone(), halves, levels }
    }

    /// Records the making of the levels that these tiles read.
    pub fn build<'t>(&self, tiles: impl Iterator<Item = &'t Tile>) -> Recording {
        let last = tiles.map(|tile| tile.walk(self.levels.len()).0).max().unwrap_or_default();
        let halving = |pair: &[[u32; 3]]| {
            let (level, [width, height, offset]) = (pair[0], pair[1]);
            let size = [width, height];
            Placed { walk: Walk::zeroed(), level, offset, size, padded: size }
        };
        self.record(&Vec::from_iter(self.levels[..=last].windows(2).map(halving)), None)
    }

    /// Records the sampling of tiles into `target`, one after another from its pixel `first` on, with
    /// their sides padded to a multiple of `padding`.
    pub fn sample(
        &self,
        tiles: &[Tile],
        padding: usize,
        target: &Rc<Buffer>,
        first: usize,
    ) -> Recording {
        let mut end = first as u32;
        let place = |tile: &Tile| {
            let (level, walk) = tile.walk(self.levels.len());
            let padded = tile.size.map(|side| side.next_multiple_of(padding) as u32);
            let (size, offset) = (tile.size.map(|side| side as u32), end);
            end += padded[0] * padded[1];
            Placed { walk, level: self.levels[level], offset, size, padded }
        };
        self.record(&Vec::from_iter(tiles.iter().map(place)), Some(target))
    }

    /// Without a target, each tile is a level, which needs the one before it.
    fn record(&self, tiles: &[Placed], target: Option<&Rc<Buffer>>) -> Recording {
        if tiles.is_empty() {
            return Recording::default();
        }
        let of_tile = |(tile, number): (&Placed, u32)| {
            (0..tile.squares() as u32).map(move |square| [number, square])
        };
        let squares = Vec::from_iter(tiles.iter().zip(0..).flat_map(of_tile));
        let mut buffers = vec![
            (Slot::Input, self.picture.clone()),
            (Slot::Table, self.device.buffers.table_of("tiles", tiles)),
            (Slot::SecondTable, self.device.buffers.table_of("squares", &squares)),
            (Slot::SecondOutput, self.halves.clone()),
        ];
        buffers.extend(target.map(|target| (Slot::Output, target.clone())));
        let mut params = ResampleParams { is_level: target.is_none().into(), ..Zeroable::zeroed() };
        let launch = |tiles: &[Placed]| {
            let groups: usize = tiles.iter().map(Placed::squares).sum();
            let launch = Launch {
                shader: Shader::Resample,
                params: bytemuck::bytes_of(&params).into(),
                buffers: buffers.clone(),
                groups,
                cost: SAMPLE_COST * (groups * SQUARE * SQUARE) as f64,
            };
            params.first_square += groups as u32;
            launch
        };
        tiles.chunks(if target.is_some() { tiles.len() } else { 1 }).map(launch).collect()
    }
}
