//! Builds a network of minima and maxima that gives the medians of a block of neighbouring outputs.
//!
//! The windows of a block overlap, so the cells that all of them hold are sorted once. The block is
//! then halved again and again. Each half merges in the cells that its own windows share, and drops
//! the values that are already too low or too high to be a median. A comparison that is asked for
//! twice is made once, and a comparison that no output needs is left out.

use std::collections::HashMap;

use super::rank::padded;
use crate::base::grid::{self, Block, Dims};

/// The numbers of the values: first the cells of the block's input in row-major order, then the steps.
type Values = Vec<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    pub is_maximum: bool,
    pub operands: [usize; 2],
}

pub struct SelectionNetwork {
    /// The block with its windows.
    pub input: Dims,
    pub steps: Vec<Step>,
    /// For each output in row-major order, the value that is its median.
    pub medians: Values,
}

impl SelectionNetwork {
    pub fn new(block: Dims, radius: Dims) -> Self {
        let (input, medians) = (padded(block, radius), vec![0; grid::volume(block)]);
        let network = Self { input, steps: Vec::new(), medians };
        let mut builder = Builder { block, radius, network, known: HashMap::new() };
        builder.select(Block::whole(block), None, Vec::new(), grid::taps(radius) as usize / 2);
        builder.network.pruned()
    }

    /// Like [`SelectionNetwork::new`], for the value at one place among these cells of each window.
    pub fn of_cells(block: Dims, radius: Dims, cells: &[Dims], place: usize) -> Self {
        let network = Self { input: padded(block, radius), steps: Vec::new(), medians: Vec::new() };
        let mut builder = Builder { block, radius, network, known: HashMap::new() };
        let [_, height, width] = builder.network.input;
        for (dz, dy) in Block::whole(block).rows() {
            for dx in 0..block[2] {
                let value = |&[z, y, x]: &Dims| ((z + dz) * height + y + dy) * width + x + dx;
                let kept = (place + 1).min(cells.len() - place);
                let is_high = kept <= place;
                let ends = builder.ends(&Values::from_iter(cells.iter().map(value)), kept, is_high);
                builder.network.medians.push(ends[if is_high { 0 } else { place }]);
            }
        }
        builder.network.pruned()
    }

    fn pruned(self) -> Self {
        let cells = grid::volume(self.input);
        let mut is_needed = vec![false; cells + self.steps.len()];
        self.medians.iter().for_each(|&value| is_needed[value] = true);
        for (number, step) in self.steps.iter().enumerate().rev() {
            if is_needed[cells + number] {
                step.operands.iter().for_each(|&value| is_needed[value] = true);
            }
        }
        let (mut renamed, mut steps) = (Values::from_iter(0..cells), Vec::new());
        for (step, &is_needed) in self.steps.iter().zip(&is_needed[cells..]) {
            renamed.push(cells + steps.len());
            let operands = step.operands.map(|value| renamed[value]);
            steps.extend(is_needed.then_some(Step { operands, ..*step }));
        }
        Self { steps, medians: self.medians.iter().map(|&value| renamed[value]).collect(), ..self }
    }
}

struct Builder {
    block: Dims,
    radius: Dims,
    network: SelectionNetwork,
    known: HashMap<Step, usize>,
}

impl Builder {
    /// Finds the medians of a part of the block. `sorted` is what is left of the cells in `merged`,
    /// and `rank` the median's place among those and the cells that are yet to come.
    fn select(&mut self, part: Block, merged: Option<Block>, sorted: Values, rank: usize) {
        let shared = Block {
            start: std::array::from_fn(|axis| part.end(axis) - 1),
            size: std::array::from_fn(|axis| {
                (2 * self.radius[axis] + 2).saturating_sub(part.size[axis])
            }),
        };
        let fresh = self.sort(merged.map_or(shared, |merged| beyond(shared, merged)));
        let all = self.merge(&sorted, &fresh);
        let to_come = grid::taps(self.radius) as usize - shared.cells();
        let too_low = rank.saturating_sub(to_come);
        let candidates = all[too_low..all.len().min(rank + 1)].to_vec();

        let urgency = |&axis: &usize| (shared.size[axis] == 0, part.size[axis]);
        let Some(axis) = (0..3).filter(|&axis| part.size[axis] > 1).max_by_key(urgency) else {
            let [z, y, x] = part.start;
            self.network.medians[(z * self.block[1] + y) * self.block[2] + x] = candidates[0];
            return;
        };
        let merged = Some(shared).filter(|shared| shared.cells() > 0);
        for half in halves(part, axis) {
            self.select(half, merged, candidates.clone(), rank - too_low);
        }
    }

    /// Sorts a box of cells. The recursion cuts across the block's longest side first, so that
    /// neighbours meet the same lines.
    fn sort(&mut self, cells: Block) -> Values {
        let ([z, y, x], [_, height, width]) = (cells.start, self.network.input);
        let axes = (0..3).filter(|&axis| cells.size[axis] > 1);
        match axes.max_by_key(|&axis| self.block[axis]) {
            _ if cells.cells() == 0 => Vec::new(),
            None => vec![(z * height + y) * width + x],
            Some(axis) => {
                let [first, second] = halves(cells, axis).map(|half| self.sort(half));
                self.merge(&first, &second)
            }
        }
    }

    /// The lowest or the highest `count` of some values, sorted.
    fn ends(&mut self, values: &[usize], count: usize, is_high: bool) -> Values {
        if values.len() == 1 {
            return values.into();
        }
        let halves: [_; 2] = values.split_at(values.len() / 2).into();
        let [first, second] = halves.map(|half| self.ends(half, count, is_high));
        let all = self.merge(&first, &second);
        let count = count.min(all.len());
        all[if is_high { all.len() - count } else { 0 }..][..count].into()
    }

    /// Batcher's odd-even merge, for any two lengths.
    fn merge(&mut self, first: &[usize], second: &[usize]) -> Values {
        match (first, second) {
            ([], only) | (only, []) => return only.to_vec(),
            (&[a], &[b]) => return self.exchange(a, b).into(),
            _ => {}
        }
        let [evens, odds] = [0, 1].map(|parity| {
            let [first, second] = [first, second]
                .map(|all| all.iter().copied().skip(parity).step_by(2).collect::<Values>());
            self.merge(&first, &second)
        });
        let mut merged = vec![evens[0]];
        for place in 0..odds.len().max(evens.len() - 1) {
            match (odds.get(place), evens.get(place + 1)) {
                (Some(&odd), Some(&even)) => merged.extend(self.exchange(odd, even)),
                (odd, even) => merged.extend(odd.or(even)),
            }
        }
        merged
    }

    /// The lesser of two values, and the greater.
    fn exchange(&mut self, a: usize, b: usize) -> [usize; 2] {
        [false, true].map(|is_maximum| {
            let step = Step { is_maximum, operands: [a.min(b), a.max(b)] };
            *self.known.entry(step).or_insert_with(|| {
                self.network.steps.push(step);
                grid::volume(self.network.input) + self.network.steps.len() - 1
            })
        })
    }
}

fn halves(block: Block, axis: usize) -> [Block; 2] {
    let (mut first, mut second) = (block, block);
    first.size[axis] /= 2;
    second.start[axis] += first.size[axis];
    second.size[axis] -= first.size[axis];
    [first, second]
}

/// The part of a box outside a smaller box, which differs from it at one side only.
fn beyond(mut outer: Block, inner: Block) -> Block {
    let axis = (0..3).find(|&axis| outer.size[axis] > inner.size[axis]).unwrap_or(0);
    if outer.start[axis] == inner.start[axis] {
        outer.start[axis] = inner.end(axis);
    }
    outer.size[axis] -= inner.size[axis];
    outer
}
