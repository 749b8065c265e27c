//! An animation as it is seen.

use std::time::Duration;

use crate::base::grid::Block;
use crate::data::image::Image;

/// Whole frames, all of one size and one number of channels, with 8 bits a sample.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Animation {
    /// In the order in which they show.
    pub frames: Vec<Frame>,
    /// How often the animation plays. 0 is for ever.
    pub plays: u32,
}

/// A picture of an [`Animation`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// All that is seen, with the earlier frames composed into it.
    pub image: Image,
    /// How long the frame shows.
    pub delay: Duration,
}

impl Animation {
    /// The box around all that a frame changes, which is all that a file needs to hold of it. The
    /// box has at least one pixel, and starts at even numbers, as WebP needs.
    pub(super) fn changes(&self, number: usize) -> Block {
        let image = &self.frames[number].image;
        let Some(before) = number.checked_sub(1).map(|it| &self.frames[it].image) else {
            return Block::of(0..image.height, 0..image.width);
        };
        let row_bytes = image.width * image.channels;
        let rows = image.bytes().chunks(row_bytes).zip(before.bytes().chunks(row_bytes));
        let spans = rows.enumerate().filter_map(|(y, (row, old))| {
            let differs = |(new, old)| new != old;
            let first = row.iter().zip(old).position(differs)? / image.channels;
            Some([first, y, row.iter().zip(old).rposition(differs)? / image.channels, y])
        });
        let all = spans.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
        let [left, top, right, bottom] = all.unwrap_or_default();
        Block::of(top & !1..bottom + 1, left & !1..right + 1)
    }
}
