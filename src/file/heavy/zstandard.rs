//! Expands Zstandard, which some programs use for a TIFF's strips and tiles.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;

use super::check_rare_readers;
use crate::file::fault::Fault;

/// At most so many of the block's bytes. `None` if it is damaged.
pub fn expand(block: &[u8], most: usize) -> Result<Option<Vec<u8>>, Fault> {
    check_rare_readers()?;
    let (decoder, mut bytes) = (StreamingDecoder::new(block).ok(), Vec::new());
    Ok(decoder.and_then(|it| it.take(most as u64).read_to_end(&mut bytes).ok()).map(|_| bytes))
}
