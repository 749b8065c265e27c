//! Which pixels of the last result a new edit changes, so that only those are made again.

use super::edit::{Edit, Effect, Layer};
use crate::base::grid::Block;

#[derive(Debug, PartialEq)]
pub struct Changes {
    /// Boxes that share no pixel.
    pub areas: Vec<Block>,
    /// Whether all outside them is to be the original. If not, it stays as in the last result.
    pub is_fresh: bool,
}

impl Changes {
    /// From the result of `last`, if there is one. An edit that is given twice is run twice, since
    /// its caller is most likely timing it.
    pub fn new(last: Option<&Edit>, edit: &Edit) -> Self {
        let whole = Block::whole(edit.context.shape);
        if let Some(last) = last.filter(|last| last.context == edit.context) {
            let areas = differing_areas(&last.layers, edit);
            if !areas.is_empty() && areas != [whole] {
                return Self { areas, is_fresh: false };
            }
        }
        let areas = match edit.context.changes_every_pixel() {
            true => vec![whole],
            false => merged(edit.layers.iter().map(|layer| layer.bounds)),
        };
        Self { areas, is_fresh: true }
    }

    pub fn is_whole(&self, edit: &Edit) -> bool {
        self.areas == [Block::whole(edit.context.shape)]
    }
}

fn differing_areas(old: &[Layer], edit: &Edit) -> Vec<Block> {
    let mut boxes = Vec::new();
    for layer in unmatched(old, &edit.layers) {
        boxes.push(layer.bounds);
        // The blurs and pixelations around a fill read what it covers.
        if matches!(layer.effect, Effect::Fill(..)) {
            let shape = edit.context.shape;
            for reader in edit.layers.iter().filter(|it| !matches!(it.effect, Effect::Fill(..))) {
                let around = reader.tiling(shape).tile(layer.bounds).input.unwrapped(shape);
                boxes.extend(around.filter_map(|block| block.intersection(reader.bounds)));
            }
        }
    }
    merged(boxes)
}

/// The layers of both stacks but for a run that they share in the same order.
fn unmatched<'a>(mut old: &'a [Layer], mut new: &'a [Layer]) -> Vec<&'a Layer> {
    let mut unmatched = Vec::new();
    while let (Some(before), Some(after)) = (old.first(), new.first()) {
        // Where the stacks differ, skip ahead in the one that meets the other's layer sooner.
        let skip_old = old.iter().position(|layer| layer == after);
        let skip_new = new.iter().position(|layer| layer == before);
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
fn merged(boxes: impl IntoIterator<Item = Block>) -> Vec<Block> {
    let mut apart: Vec<Block> = Vec::new();
    for mut block in boxes {
        while let Some(index) = apart.iter().position(|other| other.intersection(block).is_some()) {
            block = block.union(apart.swap_remove(index));
        }
        apart.push(block);
    }
    apart
}
