//! Reads the first frame of a GIF.

use gif::{DecodeOptions, DecodingError};

use super::fault::{Fault, field, span};
use super::notes::{self, Notes};
use super::samples;
use crate::base::memory;
use crate::data::image::Image;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::UnexpectedEof => Self::CutShort,
            DecodingError::Io(error) => error.into(),
            error => Self::damaged(error),
        }
    }
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    let mut decoder = DecodeOptions::new().read_info(bytes)?;
    let frame = decoder.next_frame_info()?.ok_or_else(|| Fault::damaged("it has no frame"))?;
    let transparent = frame.transparent;
    let [left, top, frame_width, frame_height] =
        [frame.left, frame.top, frame.width, frame.height].map(usize::from);
    samples::check_size(frame_width as u64, frame_height as u64, 4, false)?;
    // As in browsers, the canvas grows to hold the frame, and is clear where the frame is not.
    let width = usize::from(decoder.width()).max(left + frame_width);
    let height = usize::from(decoder.height()).max(top + frame_height);
    let opaque = transparent.is_none() && (frame_width, frame_height) == (width, height);
    let channels = if opaque { 3 } else { 4 };
    samples::check_size(width as u64, height as u64, channels, false)?;

    let mut palette = [[0, 0, 0, 255]; 256];
    for (entry, colour) in palette.iter_mut().zip(decoder.palette()?.chunks_exact(3)) {
        entry[..3].copy_from_slice(colour);
    }
    if let Some(index) = transparent {
        palette[usize::from(index)][3] = 0;
    }
    let mut indices = memory::zeroed(frame_width * frame_height)?;
    decoder.read_into_buffer(&mut indices)?;

    let mut image = samples::blank(width as u64, height as u64, channels, false)?;
    let rows = image.bytes_mut().chunks_exact_mut(width * channels).skip(top);
    for (row, indices) in rows.zip(indices.chunks_exact(frame_width)) {
        for (pixel, &index) in row.chunks_exact_mut(channels).skip(left).zip(indices) {
            pixel.copy_from_slice(&palette[usize::from(index)][..channels]);
        }
    }
    image.profile = decoder.icc_profile().map(Vec::from);
    let mut frames = 0;
    // The first frame is whole, so damage after it only ends the search.
    let _ = walk_blocks(bytes, notes, &mut frames);
    if frames > 1 {
        notes.animation();
    }
    Ok(image)
}

/// Counts the frames without decoding them, and notes the comments, which the decoder skips.
fn walk_blocks(bytes: &[u8], notes: &mut Notes, frames: &mut usize) -> Result<(), Fault> {
    let palette_bytes = |[flags]: [u8; 1]| if flags < 0x80 { 0 } else { 6 << (flags & 7) };
    let mut at = 13 + palette_bytes(field(bytes, 10)?);
    loop {
        let [introducer, label] = field(bytes, at)?;
        match (introducer, label) {
            (b',', _) => {
                *frames += 1;
                at += 9 + palette_bytes(field(bytes, at + 9)?);
            }
            (b'!', 0xfe) => notes.remove(notes::COMMENTS),
            (b'!', 0xff) if span(bytes, at as u64 + 3, 3)? == b"XMP" => notes.remove(notes::XMP),
            (b'!', _) => {}
            _ => return Ok(()),
        }
        at += 2;
        while let [length @ 1..=255] = field(bytes, at)? {
            at += 1 + usize::from(length);
        }
        at += 1;
    }
}
