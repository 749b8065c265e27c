//! Small medians, by running a selection network on many columns side by side.

use super::key::Key;
use super::patch::{Patch, RUN_BYTES};
use crate::base::grid::{self, Block};
use crate::base::simd;
use crate::plan::rank::CPU_BLOCK;
use crate::plan::selection_network::{SelectionNetwork, Step};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Run([u8; RUN_BYTES]);

pub struct MedianNetwork {
    /// Its values are renumbered by their places in `values`.
    network: SelectionNetwork,
    /// The place of each step's result.
    results: Vec<usize>,
    values: Vec<Run>,
}

impl MedianNetwork {
    /// A result takes the place of a value that is no longer needed, so that all stay in the cache.
    pub fn new(mut network: SelectionNetwork) -> Self {
        let mut count = grid::volume(network.input);
        let mut uses = vec![0; count + network.steps.len()];
        let operands = network.steps.iter().flat_map(|step| &step.operands);
        operands.chain(&network.medians).for_each(|&value| uses[value] += 1);
        let (mut places, mut free) = (Vec::from_iter(0..count), Vec::new());
        for step in &mut network.steps {
            for value in &mut step.operands {
                uses[*value] -= 1;
                free.extend((uses[*value] == 0).then_some(places[*value]));
                *value = places[*value];
            }
            places.push(free.pop().unwrap_or(count));
            count = count.max(places[places.len() - 1] + 1);
        }
        network.medians.iter_mut().for_each(|value| *value = places[*value]);
        let results = places.split_off(grid::volume(network.input));
        Self { network, results, values: bytemuck::zeroed_vec(count) }
    }

    /// Puts each median in `medians`, at the index of its window's first cell. Both `medians` and
    /// the patch are padded to whole blocks and runs.
    pub fn select<K: Key>(&mut self, patch: &Patch<K>, medians: &mut [K]) {
        let ([depth, height, width], lanes) = (patch.size, RUN_BYTES / size_of::<K>());
        let input = self.network.input;
        let cells: Vec<usize> = (Block::whole(input).rows())
            .flat_map(|(z, y)| (0..input[2]).map(move |x| patch.index([z, y, x])))
            .collect();
        for (z, block) in Block::whole([depth, height.div_ceil(CPU_BLOCK[1]), 1]).rows() {
            for x in (0..width).step_by(lanes) {
                let first = patch.index([z, block * CPU_BLOCK[1], x]);
                self.run(&patch.keys[first..], &cells);
                for (row, &median) in self.network.medians.iter().enumerate() {
                    let count = lanes.min(width - x);
                    let keys = &bytemuck::cast_slice(&self.values[median].0)[..count];
                    medians[first + row * patch.padded[2]..][..count].copy_from_slice(keys);
                }
            }
        }
    }

    #[inline(never)]
    fn run<K: Key>(&mut self, keys: &[K], cells: &[usize]) {
        let Self { network, results, values } = self;
        simd::vectorized(
            #[inline(always)]
            || {
                for (run, &cell) in values.iter_mut().zip(cells) {
                    run.0.copy_from_slice(bytemuck::cast_slice(
                        &keys[cell..][..RUN_BYTES / size_of::<K>()],
                    ));
                }
                for (&Step { is_maximum, operands: [a, b] }, &place) in
                    network.steps.iter().zip(&*results)
                {
                    let mut result = values[a];
                    let (own, others) = (
                        bytemuck::cast_slice_mut::<u8, K>(&mut result.0),
                        bytemuck::cast_slice::<u8, K>(&values[b].0),
                    );
                    match is_maximum {
                        true => {
                            (0..own.len()).for_each(|lane| own[lane] = own[lane].max(others[lane]))
                        }
                        false => {
                            (0..own.len()).for_each(|lane| own[lane] = own[lane].min(others[lane]))
                        }
                    }
                    values[place] = result;
                }
            },
        );
    }
}
