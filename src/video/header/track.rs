//! The facts that both kinds of header give.

use std::fs::File;
use std::io;
use std::ops::Range;

use positioned_io::ReadAt;

use crate::video::timeline::Edit;

/// The largest header that is read. A day of video needs about 100 MB.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Debug, Default)]
pub struct Header {
    /// The tracks of pictures and those of sound, each in the order of ffprobe's streams.
    pub pictures: Vec<Track>,
    pub sounds: Vec<Track>,
    /// Whether the file ends within its own media.
    pub is_cut_short: bool,
    /// Where in the file the tracks are described.
    pub place: Range<u64>,
}

#[derive(Debug, Clone, Default)]
pub struct Track {
    pub is_disabled: bool,
    /// Whether the track is one of a group from which a viewer chooses, and was not chosen by default.
    pub is_alternative: bool,
    pub is_muted: bool,
    pub edits: Option<Vec<Edit>>,
    pub crop: Option<Crop>,
    /// Matroska's turn, in degrees anticlockwise, and its mirroring. An old ffprobe does not give them.
    pub pose: Option<(f64, [bool; 2])>,
}

#[derive(Debug, Clone, Copy)]
pub struct Crop {
    /// The pixels that are hidden at the left, top, right and bottom.
    pub margins: [usize; 4],
    /// A pixel's width over its height. An old ffprobe gets it wrong beside a crop.
    pub pixel_aspect: f64,
}

impl Track {
    pub fn edits(&self) -> &[Edit] {
        self.edits.as_deref().unwrap_or(&[Edit::WHOLE])
    }
}

/// The bytes of a range, as far as the file goes.
pub fn bytes_in(file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let length = range.end.min(file.metadata()?.len()).saturating_sub(range.start);
    if length > MOST_BYTES {
        return Err(io::Error::other("its header is over 1 GiB"));
    }
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(range.start, &mut bytes).map(|()| bytes)
}

/// A big-endian number of up to eight bytes.
pub fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Parses the head of a box or an element: its type, the head's own length, and the body's if it has one.
pub type HeadParser = fn(&[u8]) -> Option<(u32, usize, Option<u64>)>;

/// The type and the body of each box or element in some bytes.
pub fn children(mut bytes: &[u8], parse: HeadParser) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, head, length) = parse(bytes)?;
        let rest = bytes.get(head..)?;
        let body;
        (body, bytes) = rest.split_at(length.unwrap_or(u64::MAX).min(rest.len() as u64) as usize);
        Some((kind, body))
    })
}

/// The same for a file, from a position on. A body without a length ends with the file.
pub fn children_in(
    file: &File,
    mut at: u64,
    parse: HeadParser,
) -> impl Iterator<Item = (u32, Range<u64>)> {
    std::iter::from_fn(move || {
        let (kind, head, length) = parse(&bytes_in(file, at..at.saturating_add(16)).ok()?)?;
        let start = at + head as u64;
        at = length.map_or(file.metadata().ok()?.len().max(start), |it| start.saturating_add(it));
        Some((kind, start..at))
    })
}
