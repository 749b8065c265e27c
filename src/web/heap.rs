//! Keeps a large picture's three big blocks (original, result, encoded file) side by side.
//!
//! Wasm memory never shrinks, and the allocator grows it by the whole of any block that does not
//! fit. So the hole that a decoded file leaves behind would cost as much again as the picture.

use js_sys::Uint8Array;

use crate::base::error::{Error, Result};
use crate::data::content::Content;

/// Below these sizes, of a content and of a hole, moving it is not worth the time.
const LARGE_BYTES: usize = 128 << 20;
const LARGE_HOLE_BYTES: usize = 64 << 20;
/// Only from this size is room made ahead. A phone's photograph may never need it.
const HUGE_BYTES: usize = 256 << 20;
const PIECE_BYTES: usize = 8 << 20;
/// Room for the small blocks that come between the big ones.
const SLACK_BYTES: usize = 128 << 20;

/// Grows the heap in small steps until `bytes` of it are free. Unlike `memory::check`, it
/// always tries, so it also finds a runtime that allows less than 4 GiB.
pub fn make_room(bytes: u64) -> Result<()> {
    let mut pieces = vec![Vec::<u8>::new(); (bytes / PIECE_BYTES as u64) as usize];
    let reserved = pieces.iter_mut().try_for_each(|piece| piece.try_reserve_exact(PIECE_BYTES));
    std::hint::black_box(pieces);
    reserved.map_err(|_| Error::OutOfMemory(bytes))
}

/// Moves a content down into the `hole` that its file left, and frees room above it for the other two.
pub fn settle(mut content: Content, hole: usize) -> Result<Content> {
    let length = content.bytes().len();
    if length < LARGE_BYTES {
        return Ok(content);
    }
    if hole >= length {
        content = content.copy().unwrap_or(content);
    } else if hole >= LARGE_HOLE_BYTES {
        // Its old place and its new one overlap, so it waits outside wasm.
        let (size, like) = (content.dims(), content.blank([1; 3])?);
        let outside = Uint8Array::from(content.bytes());
        drop(content);
        content = like.blank(size)?;
        outside.copy_to(content.bytes_mut());
    }
    if length >= HUGE_BYTES {
        // If there is less room, the blocks that do not fit may never be asked for.
        let _ = make_room(2 * length as u64 + SLACK_BYTES as u64);
    }
    Ok(content)
}
