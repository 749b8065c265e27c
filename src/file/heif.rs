//! The boxes of a HEIC or AVIF file. They are walked here, without a decoder, since a browser says
//! nothing of why it refuses an AVIF, and may show part of one.

use super::fault::{Fault, field};

/// Fails if the file ends before its pictures' descriptions and data do.
pub(super) fn check_whole(bytes: &[u8]) -> Result<(), Fault> {
    let (mut rest, mut is_described, mut has_data) = (bytes, false, false);
    while let Ok([a, b, c, d, name @ ..]) = field::<8>(rest, 0) {
        let length = match u32::from_be_bytes([a, b, c, d]) {
            0 => rest.len() as u64,
            1 => u64::from_be_bytes(field(rest, 8)?),
            length => length.into(),
        };
        let split = usize::try_from(length.max(8)).ok().and_then(|at| rest.split_at_checked(at));
        match (&name, split) {
            (b"meta" | b"moov", Some((content, _))) => {
                is_described = true;
                // A small picture's data may lie among the descriptions.
                has_data |= content.windows(4).any(|name| name == b"idat");
            }
            (b"mdat", Some(_)) => has_data = true,
            (b"meta" | b"moov" | b"mdat", None) => return Err(Fault::CutShort),
            _ => {}
        }
        let Some((_, after)) = split else { break };
        rest = after;
    }
    if is_described && has_data { Ok(()) } else { Err(Fault::CutShort) }
}
