//! Keeps a large picture's three big blocks (original, result, encoded file) side by side.
//!
//! Wasm memory never shrinks, and the allocator grows it by the whole of any block that does not
//! fit. So the hole that a decoded file leaves behind would cost as much again as the picture.

use js_sys::Uint8Array;

use crate::content::Content;
use crate::error::Result;

/// Below this size a hole is not worth a copy.
const LARGE_BYTES: usize = 128 << 20;
const PIECE_BYTES: usize = 8 << 20;
/// Room for the small blocks that come between the big ones.
const SLACK_BYTES: usize = 128 << 20;

/// Grows the heap in small steps until `bytes` of it are free, or it can grow no more.
pub fn make_room(bytes: u64) {
    let mut pieces = vec![Vec::<u8>::new(); (bytes / PIECE_BYTES as u64) as usize];
    let _ = pieces.iter_mut().try_for_each(|piece| piece.try_reserve_exact(PIECE_BYTES));
    std::hint::black_box(pieces);
}

/// Moves a content down into the hole that its file left, and frees room above it for the other two.
pub fn settle(content: Content) -> Result<Content> {
    let (size, length) = (content.dims(), content.bytes().len());
    if length < LARGE_BYTES {
        return Ok(content);
    }
    let (outside, like) = (Uint8Array::from(content.bytes()), content.blank([1; 3])?);
    drop(content);
    make_room(3 * length as u64 + SLACK_BYTES as u64);
    let mut settled = like.blank(size)?;
    outside.copy_to(settled.bytes_mut());
    Ok(settled)
}
