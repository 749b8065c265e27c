//! An animation as it is seen.

use std::time::Duration;

use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::data::image::Image;
use crate::file::samples;

/// A box of fewer pixels than this costs next to nothing as it is.
const LEAST_OVERLAY: usize = 16;

/// Whole frames, all of one size, one number of channels and one depth.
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
        let row_bytes = image.bytes().len() / image.height;
        let pixel_bytes = row_bytes / image.width;
        let rows = image.bytes().chunks(row_bytes).zip(before.bytes().chunks(row_bytes));
        let spans = rows.enumerate().filter_map(|(y, (row, old))| {
            let differs = |(new, old)| new != old;
            let first = row.iter().zip(old).position(differs)? / pixel_bytes;
            Some([first, y, row.iter().zip(old).rposition(differs)? / pixel_bytes, y])
        });
        let all = spans.reduce(|a, b| [a[0].min(b[0]), a[1], a[2].max(b[2]), b[3]]);
        let [left, top, right, bottom] = all.unwrap_or_default();
        Block::of(top & !1..bottom + 1, left & !1..right + 1)
    }

    /// Whether a box of a frame is best saved as an [overlay](Self::overlay). It is not if that would gain
    /// little, or if a pixel that changes is not opaque, and so would mix with the one before.
    pub(super) fn suits_overlay(&self, number: usize, block: Block) -> bool {
        let image = &self.frames[number].image;
        let changed = || self.changed_pixels(number, block);
        number > 0
            && block.cells() >= LEAST_OVERLAY
            && 2 * changed().count() <= block.cells()
            && changed().all(|(_, pixel)| image.rgba(pixel)[3] == image.top())
    }

    /// A box of a frame, to be blended over the frame before: RGBA that is clear where nothing changes.
    pub(super) fn overlay(&self, number: usize, block: Block) -> Result<Image> {
        let image = &self.frames[number].image;
        let [_, height, width] = block.size.map(|side| side as u64);
        let mut overlay = samples::blank(width, height, 4, samples::is_deep(image))?;
        for (index, pixel) in self.changed_pixels(number, block) {
            overlay.set_rgba(index, image.rgba(pixel));
        }
        Ok(overlay)
    }

    /// The index in the box, and in the frame, of each pixel that differs from the frame before.
    fn changed_pixels(&self, number: usize, block: Block) -> impl Iterator<Item = (usize, usize)> {
        let [before, image] = [number - 1, number].map(|it| &self.frames[it].image);
        let pixels = grid::row_ranges([1, image.height, image.width], block, 1).flatten();
        pixels.enumerate().filter(|&(_, pixel)| image.rgba(pixel) != before.rgba(pixel))
    }
}
