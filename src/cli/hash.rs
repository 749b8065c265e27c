//! SHA-256, by which a work file and an audit know a file.

use std::io::{self, BufRead, BufReader, Read};

use sha2::{Digest, Sha256};

use crate::signals;

/// The hash in hexadecimal. A long video takes seconds, so a signal stops it.
pub fn sha256(source: impl Read) -> io::Result<String> {
    let (mut source, mut hasher) = (BufReader::with_capacity(1 << 18, source), Sha256::new());
    while let piece @ [_, ..] = source.fill_buf()? {
        let length = piece.len();
        hasher.update(piece);
        source.consume(length);
        if signals::is_interrupted() {
            return Err(io::ErrorKind::Interrupted.into());
        }
    }
    Ok(hex::encode(hasher.finalize()))
}
