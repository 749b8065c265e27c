//! Which pixels of the last result a new edit changes, so that only those pixels are recomputed.

use super::edit::{Edit, Layer};
use crate::base::box_index::BoxIndex;
use crate::base::grid::Block;

/// How far ahead in the list of layers a match is looked for. A layer that has moved farther is
/// simply recomputed.
const LOOKAHEAD: usize = 16;

#[derive(Debug, PartialEq)]
pub struct Changes {
    /// Boxes that share no pixel.
    pub areas: Vec<Block>,
    /// Whether everything outside the areas is to be the original. If not, it stays as in the last
    /// result.
    pub is_fresh: bool,
    /// Whether nothing outside the one area is wanted. The result may then be that area alone.
    pub is_window: bool,
}

impl Changes {
    /// The changes from the result of `last`, if there is one. An edit that is given twice is run
    /// twice, since its caller is most likely timing it.
    pub fn new(last: Option<&Edit>, edit: &Edit) -> Self {
        let whole = Block::whole(edit.context.shape);
        if let Some(last) = last.filter(|last| last.context == edit.context) {
            let areas = differing_areas(&last.layers, edit);
            if !areas.is_empty() && areas != [whole] {
                return Self { areas, is_fresh: false, is_window: false };
            }
        }
        let areas = match edit.context.changes_every_pixel() {
            true => vec![whole],
            false => merged(edit.layers.iter().map(|layer| layer.bounds).collect()),
        };
        Self { areas, is_fresh: true, is_window: false }
    }

    pub fn of_window(window: Block) -> Self {
        Self { areas: vec![window], is_fresh: true, is_window: true }
    }

    pub fn is_whole(&self, edit: &Edit) -> bool {
        self.areas == [Block::whole(edit.context.shape)]
    }
}

fn differing_areas(old: &[Layer], edit: &Edit) -> Vec<Block> {
    let (shape, unmatched) = (edit.context.shape, unmatched(old, &edit.layers));
    let mut boxes: Vec<Block> = unmatched.iter().map(|layer| layer.bounds).collect();
    // The blurs and pixelations around a fill read what it covers.
    let fills = merged(unmatched.iter().filter(|it| it.is_fill()).map(|it| it.bounds).collect());
    let index = BoxIndex::new(fills.iter().copied());
    for reader in edit.layers.iter().filter(|it| !it.is_fill() && !fills.is_empty()) {
        let around = |block: Block| reader.tiling(shape).tile(block).input.unwrapped(shape);
        let read = index.meeting(around(reader.bounds)).into_iter();
        let spoilt = read.flat_map(|number| around(fills[number]));
        let spoilt = spoilt.filter_map(|block| block.intersection(reader.bounds));
        boxes.extend(spoilt.reduce(|all, block| all.union(block)));
    }
    merged(boxes)
}

/// The layers of both edits, except for a subsequence that they share.
fn unmatched<'a>(mut old: &'a [Layer], mut new: &'a [Layer]) -> Vec<&'a Layer> {
    let mut unmatched = Vec::new();
    while let (Some(before), Some(after)) = (old.first(), new.first()) {
        // Where the lists differ, skip ahead in the list that meets the other's layer sooner.
        let skip_old = old.iter().take(LOOKAHEAD).position(|layer| layer == after);
        let skip_new = new.iter().take(LOOKAHEAD).position(|layer| layer == before);
        let (from_old, from_new) = match (skip_old, skip_new) {
            (Some(0), _) => {
                (old, new) = (&old[1..], &new[1..]);
                continue;
            }
            (Some(in_old), Some(in_new)) if in_new < in_old => (0, 1),
            (Some(_), _) => (1, 0),
            (None, Some(_)) => (0, 1),
            (None, None) => (1, 1),
        };
        unmatched.extend(old[..from_old].iter().chain(&new[..from_new]));
        (old, new) = (&old[from_old..], &new[from_new..]);
    }
    unmatched.extend(old.iter().chain(new));
    unmatched
}

/// Joins boxes that overlap, until none do.
fn merged(mut boxes: Vec<Block>) -> Vec<Block> {
    loop {
        // In each round, a box absorbs the boxes that it meets and that no other box has absorbed.
        let index = BoxIndex::new(boxes.iter().copied());
        let (mut left, mut joined): (Vec<_>, _) = (boxes.iter().map(Some).collect(), Vec::new());
        for (number, &block) in boxes.iter().enumerate() {
            if left[number].is_some() {
                let met = index.meeting([block]).into_iter().filter_map(|it| left[it].take());
                joined.push(met.fold(block, |all, &other| all.union(other)));
            }
        }
        if joined.len() == boxes.len() {
            return joined;
        }
        boxes = joined;
    }
}
