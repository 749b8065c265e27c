//! Finds which of many boxes meet another, so that thousands of regions are not compared in pairs.

use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};

use super::grid::Block;

/// An index of boxes by rows and columns only, since only an image has more than one box.
#[derive(Debug, Clone)]
pub struct BoxIndex(StaticAABB2DIndex<f64>);

/// The first and the last column and row, which is how the library takes a box.
fn sides(block: Block) -> [f64; 4] {
    [block.start[2], block.start[1], block.end(2) - 1, block.end(1) - 1].map(|side| side as f64)
}

impl BoxIndex {
    /// No box may be empty.
    pub fn new(boxes: impl ExactSizeIterator<Item = Block>) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(boxes.len());
        for [left, top, right, bottom] in boxes.map(sides) {
            builder.add(left, top, right, bottom);
        }
        Self(builder.build().expect("as many boxes came as were announced"))
    }

    /// The numbers of the boxes that share a pixel with any of these, in order.
    pub fn meeting(&self, blocks: impl IntoIterator<Item = Block>) -> Vec<usize> {
        let query = |[left, top, right, bottom]: [f64; 4]| self.0.query(left, top, right, bottom);
        let mut numbers: Vec<usize> = blocks.into_iter().map(sides).flat_map(query).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}
