//! Reads the first frame of a GIF. The `image` crate decodes it, but tells of neither comments nor
//! later frames without decoding them, so the blocks are walked here too.

use std::borrow::Cow;

use image::codecs::gif::GifDecoder;

use super::fault::{Fault, field, span};
use super::notes::{self, Notes};
use super::samples;
use super::watch::Watch;
use crate::data::image::Image;
use crate::data::origin::Coding;

/// The facts that the blocks give about the frames.
#[derive(Default)]
struct Frames {
    /// How many frames are whole.
    count: u64,
    /// How many frames begin. In a file that is cut short, that may be one more.
    begun: u64,
    /// How often the frames play again after the first time, if the file says. 0 is for ever.
    repeats: Option<u16>,
    /// The first frame's left, top, width and height.
    place: [u16; 4],
    /// Whether the first frame has a transparent index.
    is_transparent: bool,
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    let mut frames = Frames::default();
    // Once the first frame is whole, damage after it only ends the search.
    let is_cut = walk_blocks(bytes, notes, &mut frames).is_err() && frames.count == 0;
    let [left, top, frame_width, frame_height] = frames.place;

    // As in browsers, the canvas grows to hold the frame, and is clear where the frame is not.
    let canvas: [u16; 2] = sides(field::<4>(bytes, 6)?);
    let width = canvas[0].max(left.saturating_add(frame_width));
    let height = canvas[1].max(top.saturating_add(frame_height));
    let file = completed(bytes, [width, height]);
    let decoded = GifDecoder::new(watch.reader(&file)).map_err(Fault::from);
    let mut image = decoded
        .and_then(|it| samples::decode(it, watch))
        .map_err(|fault| fault.unless_cut(is_cut))?;

    if !frames.is_transparent && [frame_width, frame_height] == [width, height] {
        samples::drop_alpha(&mut image);
    }
    let plays = frames.repeats.map_or(1, |repeats| u32::from(repeats) + u32::from(repeats > 0));
    notes.animation(frames.begun, plays);
    notes.ends_early = frames.begun > frames.count;
    notes.origin.coding = Coding::Indexed;
    Ok(image)
}

/// The file with this width and height in its header, and with a palette. Where a frame has none at
/// all, the format leaves the colours to the decoder, and recommends that black and white come first.
pub(super) fn completed(bytes: &[u8], size: [u16; 2]) -> Cow<'_, [u8]> {
    const HAS_PALETTE: u8 = 0x80;
    const OF_256_COLOURS: u8 = 7;
    let (mut file, size) = (Cow::Borrowed(bytes), size.map(u16::to_le_bytes));
    if file[6..10] != *size.as_flattened() {
        file.to_mut()[6..10].copy_from_slice(size.as_flattened());
    }
    if file.len() > 13 && file[10] & HAS_PALETTE == 0 {
        file.to_mut()[10] |= HAS_PALETTE | OF_256_COLOURS;
        file.to_mut()
            .splice(13..13, [0, 255].into_iter().chain(2..=255).flat_map(|grey| [grey; 3]));
    }
    file
}

fn sides<const BYTES: usize, const N: usize>(bytes: [u8; BYTES]) -> [u16; N] {
    std::array::from_fn(|index| u16::from_le_bytes([bytes[2 * index], bytes[2 * index + 1]]))
}

fn walk_blocks(bytes: &[u8], notes: &mut Notes, frames: &mut Frames) -> Result<(), Fault> {
    let palette_bytes = |[flags]: [u8; 1]| if flags < 0x80 { 0 } else { 6 << (flags & 7) };
    let mut at = 13 + palette_bytes(field(bytes, 10)?);
    loop {
        let [introducer, label] = field(bytes, at)?;
        match (introducer, label) {
            (b',', _) => {
                frames.begun += 1;
                if frames.count == 0 {
                    frames.place = sides(field::<8>(bytes, at + 1)?);
                }
                at += 9 + palette_bytes(field(bytes, at + 9)?);
            }
            (b'!', 0xf9) if frames.count == 0 => {
                frames.is_transparent = field::<1>(bytes, at + 3)?[0] & 1 == 1;
            }
            (b'!', 0x01 | 0xfe) => notes.remove(notes::COMMENTS),
            (b'!', 0xff) => match span(bytes, at as u64 + 3, 3)? {
                b"XMP" => notes.remove(notes::XMP),
                b"NET" | b"ANI" => {
                    if let [3, 1, low, high] = field(bytes, at + 14)? {
                        frames.repeats = Some(u16::from_le_bytes([low, high]));
                    }
                }
                b"ICC" => {}
                _ => notes.remove(notes::OTHER),
            },
            (b'!', _) => {}
            _ => return Ok(()),
        }
        at += 2;
        while let [length @ 1..=255] = field(bytes, at)? {
            at += 1 + usize::from(length);
        }
        at += 1;
        frames.count += u64::from(introducer == b',');
    }
}
