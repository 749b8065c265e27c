//! An animation as it is seen.

use std::time::Duration;

use crate::base::error::Result;
use crate::base::grid::Block;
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

    /// A box of a frame, to be blended over the frame before: RGBA that is clear where nothing changes.
    /// `None` if that would gain little, or if a pixel that changes is not opaque, and so would mix.
    pub(super) fn overlay(&self, number: usize, block: Block) -> Result<Option<Image>> {
        let Some(before) = number.checked_sub(1).map(|it| &self.frames[it].image) else {
            return Ok(None);
        };
        let image = &self.frames[number].image;
        let places =
            || block.range(1).flat_map(|y| block.range(2).map(move |x| y * image.width + x));
        let changed = || places().enumerate().filter(|&(_, it)| image.rgba(it) != before.rgba(it));
        let is_opaque = |(_, place): (usize, usize)| image.rgba(place)[3] == image.top();
        if block.cells() < LEAST_OVERLAY
            || 2 * changed().count() > block.cells()
            || !changed().all(is_opaque)
        {
            return Ok(None);
        }
        let [_, height, width] = block.size.map(|side| side as u64);
        let mut overlay = samples::blank(width, height, 4, samples::is_deep(image))?;
        changed().for_each(|(index, place)| overlay.set_rgba(index, image.rgba(place)));
        Ok(Some(overlay))
    }
}
