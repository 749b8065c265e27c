//! Finds out whether wasm's heap can grow, before a large input is copied into it.

use crate::base::error::{Error, Result};

const PIECE_BYTES: usize = 8 << 20;

/// Grows the heap in small steps until `bytes` of it are free. Unlike `memory::check`, it
/// always tries, so it also finds a runtime that allows less than 4 GiB.
pub fn reserve(bytes: u64) -> Result<()> {
    let mut pieces = vec![Vec::<u8>::new(); (bytes / PIECE_BYTES as u64) as usize];
    let reserved = pieces.iter_mut().try_for_each(|piece| piece.try_reserve_exact(PIECE_BYTES));
    std::hint::black_box(pieces);
    reserved.map_err(|_| Error::OutOfMemory(bytes))
}
