//! Reads WebP. The `image` crate decodes the pixels. The chunks are walked here for the metadata,
//! and for sizes that the decoder would trust.

use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;

use super::quality;
use crate::data::image::Image;
use crate::data::origin::Coding;
use crate::file::fault::{Fault, field, span};
use crate::file::notes::{self, Notes};
use crate::file::samples;
use crate::file::watch::Watch;

pub fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    let length = u32::from_le_bytes(field(bytes, 4)?);
    let body = || span(bytes, 12, length.saturating_sub(4).into());
    let decoder = WebPDecoder::new(watch.reader(bytes))
        .map_err(|error| body().err().unwrap_or(error.into()))?;
    let (width, height) = decoder.dimensions();
    samples::check_size(width.into(), height.into(), 3, false)?;

    let (mut frames, mut plays) = (0, 0);
    for (name, data) in chunks(body()?)? {
        match &name {
            b"EXIF" => notes.exif(data),
            b"XMP " => notes.xmp(data),
            b"C2PA" => notes.remove(notes::CREDENTIALS),
            b"VP8 " if !decoder.has_animation() => read_lossy_header(data, [width, height], notes)?,
            b"ANMF" => {
                frames += 1;
                read_frame_header(data, notes)?;
            }
            b"ANIM" => plays = field(data, 4).map_or(0, u16::from_le_bytes),
            b"VP8 " | b"VP8L" | b"VP8X" | b"ALPH" | b"ICCP" => {}
            _ => notes.remove(notes::OTHER),
        }
    }
    notes.animation(frames, plays.into());
    samples::decode(decoder, watch)
}

/// A chunk's name and data.
type Chunk<'a> = ([u8; 4], &'a [u8]);

pub fn chunks(bytes: &[u8]) -> Result<Vec<Chunk<'_>>, Fault> {
    let mut chunks = Vec::new();
    let mut start = 0;
    while let Ok([name @ .., a, b, c, d]) = field::<8>(bytes, start) {
        let data = span(bytes, start as u64 + 8, u32::from_le_bytes([a, b, c, d]).into())?;
        if name != [0; 4] {
            chunks.push((name, data));
        }
        start += 8 + data.len().next_multiple_of(2);
    }
    Ok(chunks)
}

fn read_frame_header(frame: &[u8], notes: &mut Notes) -> Result<(), Fault> {
    let [w0, w1, w2, h0, h1, h2, ..] = field::<10>(frame, 6)?;
    let size = [[w0, w1, w2, 0], [h0, h1, h2, 0]].map(|side| u32::from_le_bytes(side) + 1);
    match chunks(&frame[16..])?[..] {
        [([b'A', b'L', b'P', b'H'], _), (_, lossy), ..] => read_lossy_header(lossy, size, notes),
        [([b'A', b'L', b'P', b'H'], _)] => Err(Fault::CutShort),
        [([b'V', b'P', b'8', b' '], lossy), ..] => {
            notes.origin.coding = Coding::LossyWebp(quality::estimate(lossy));
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The decoder trusts that lossy data has the size of its frame, and can panic if it has not.
fn read_lossy_header(lossy: &[u8], size: [u32; 2], notes: &mut Notes) -> Result<(), Fault> {
    let [w0, w1, h0, h1] = field(lossy, 6)?;
    if [[w0, w1], [h0, h1]].map(|side| u32::from(u16::from_le_bytes(side) & 0x3fff)) != size {
        return Err(Fault::damaged("its headers give two different sizes"));
    }
    notes.origin.coding = Coding::LossyWebp(quality::estimate(lossy));
    Ok(())
}
