//! The detectors' files, which `scripts/models` writes.
//!
//! A file is the line `gpublur NAME 1`, which ends in the format's version, a body, and the body's CRC-32.
//! But for the faces', a body is sections, each after its length in bytes. Numbers are little-endian.

/// A file's body, or nothing if it is another file or is damaged.
pub fn body_of<'a>(name: &str, file: &'a [u8]) -> &'a [u8] {
    let parts = file.strip_prefix(format!("gpublur {name} 1\n").as_bytes());
    let parts = parts.and_then(<[u8]>::split_last_chunk);
    parts.filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum).map_or(&[], |it| it.0)
}

pub fn sections_of(mut body: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let (length, rest) = body.split_first_chunk()?;
        body = rest;
        body.split_off(..u32::from_le_bytes(*length) as usize)
    };
    std::iter::from_fn(next).collect()
}
