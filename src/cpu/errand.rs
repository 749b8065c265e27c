//! An errand: a run of a detector's tiles, which one worker turns into words.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::network::Machine;
use super::neural;
use crate::detect::network::Row;
use crate::detect::pyramid::Pyramid;
use crate::detect::tile::Tile;

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    /// The face detector's hits from this score on.
    Faces(f64),
    /// The words of a network's ops.
    Network(Vec<u32>),
}

/// A run of tiles, as a worker takes it.
#[derive(Serialize, Deserialize)]
pub struct Errand {
    task: Task,
    first_tile: usize,
    /// Each tile's width and height.
    sizes: Vec<[usize; 2]>,
}

impl Errand {
    pub fn run(&self, weights: &[Row], mut samples: &[[u8; 3]]) -> Vec<u32> {
        let tiles = self
            .sizes
            .iter()
            .map(|&size| (samples.split_off(..size[0] * size[1]).expect("it has each tile"), size));
        match &self.task {
            Task::Faces(least) => {
                bytemuck::cast_slice(&neural::hits(weights, (self.first_tile..).zip(tiles), *least))
                    .to_vec()
            }
            Task::Network(ops) => {
                let (mut machine, mut words) =
                    (Machine::new(bytemuck::cast_slice(ops), weights), Vec::new());
                tiles.for_each(|(pixels, size)| machine.run(pixels, size, &mut words));
                words
            }
        }
    }
}

/// All that the errands of one round read.
pub struct Scanning<'a> {
    pub task: Task,
    pub weights: &'a [Row],
    pub pyramid: &'a Pyramid<'a>,
    pub tiles: &'a [Tile],
}

impl Scanning<'_> {
    /// The errand for these tiles, and their samples one after another.
    pub fn errand(&self, numbers: &Range<usize>) -> (Errand, Vec<[u8; 3]>) {
        let (tiles, mut samples) = (&self.tiles[numbers.clone()], Vec::new());
        tiles.iter().for_each(|tile| samples.append(&mut self.pyramid.sample(tile)));
        let sizes = tiles.iter().map(|tile| tile.size).collect();
        (Errand { task: self.task.clone(), first_tile: numbers.start, sizes }, samples)
    }

    pub fn run(&self, numbers: &Range<usize>) -> Vec<u32> {
        let (errand, samples) = self.errand(numbers);
        errand.run(self.weights, &samples)
    }
}
