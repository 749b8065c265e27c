//! Reads PNG. The `image` crate decodes the pixels, but shows few of the other chunks, so those are
//! walked here.

use std::borrow::Cow;

use image::Limits;
use image::codecs::png::PngDecoder;

use crate::data::image::Image;
use crate::data::origin::{Coding, Resolution};
use crate::file::animation::apng;
use crate::file::fault::{Fault, field, span};
use crate::file::notes::{self, Notes};
use crate::file::watch::Watch;
use crate::file::{heavy, samples};

/// The most that Deflate can shrink its input.
const BEST_RATIO: u64 = 1032;
/// Memory that the decoder may take for one row and the chunks beside the pixels.
const DECODER_BYTES: u64 = 256 << 20;
const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";
/// The chunks that say what the levels mean, and their lengths. A longer chunk could hide anything.
const COLOUR_CHUNKS: [(&[u8; 4], usize); 6] =
    [(b"cICP", 4), (b"sRGB", 1), (b"gAMA", 4), (b"cHRM", 32), (b"mDCV", 24), (b"cLLI", 8)];

pub fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    let mut has_poster = false;
    let end = walk_chunks(bytes, notes, &mut has_poster)?;
    // Without its end chunk, the decoder would not know that the last whole chunk ends the pixels.
    let (file, is_cut) = match end {
        FileEnd::Proper => (Cow::Borrowed(bytes), false),
        FileEnd::CutAfter(length) => (Cow::Owned([&bytes[..length], END_CHUNK].concat()), true),
    };
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(DECODER_BYTES);
    let decoder = PngDecoder::with_limits(watch.reader(&file), limits).map_err(Fault::from);
    let mut image = decoder.and_then(|it| samples::decode(it, watch));
    if has_poster {
        notes.remove(notes::ATTACHMENTS);
        image = image.and_then(|poster| first_frame(poster, &file, &watch.silent()));
    }
    image.map_err(|fault| fault.unless_cut(is_cut))
}

/// What a browser shows first, where the usual picture is only a poster for viewers that know no animation.
fn first_frame(poster: Image, file: &[u8], watch: &Watch) -> Result<Image, Fault> {
    heavy::check_animation_codecs()?;
    let (mut frame, _) = apng::frames(watch.reader(file))?.next().ok_or(Fault::CutShort)??;
    if frame.is_opaque() {
        samples::drop_alpha(&mut frame);
    }
    Ok(Image { profile: poster.profile, ..frame })
}

enum FileEnd {
    Proper,
    /// There is no end chunk, and the whole chunks end after this many bytes.
    CutAfter(usize),
}

/// Looks at every chunk, since metadata may follow the pixels.
fn walk_chunks(bytes: &[u8], notes: &mut Notes, has_poster: &mut bool) -> Result<FileEnd, Fault> {
    let (mut start, mut is_before_pixels) = (field::<8>(bytes, 0)?.len(), true);
    let mut has_first_frame = false;
    while let Ok([a, b, c, d, name @ ..]) = field::<8>(bytes, start) {
        let length = u64::from(u32::from_be_bytes([a, b, c, d]));
        let Ok([body @ .., a, b, c, d]) = span(bytes, start as u64 + 4, length + 8) else { break };
        let (data, is_sound) =
            (&body[4..], || crc32fast::hash(body).to_be_bytes() == [*a, *b, *c, *d]);
        start += 12 + data.len();
        match &name {
            b"IHDR" => read_header(data, bytes.len(), notes)?,
            b"IDAT" => is_before_pixels = false,
            b"IEND" => {
                notes.trailer(&bytes[start..]);
                return Ok(FileEnd::Proper);
            }
            b"acTL" if is_before_pixels => {
                notes.animation(number(data, 0).into(), number(data, 4));
                *has_poster = number(data, 0) > 0 && !has_first_frame;
            }
            b"fcTL" if is_before_pixels => (has_first_frame, *has_poster) = (true, false),
            b"pHYs" => {
                let inches = (data.get(8) == Some(&1)).then_some(Resolution::INCHES_PER_METRE);
                let given = Resolution::new([0, 4].map(|at| number(data, at).into()), inches);
                notes.origin.resolution = given.or(notes.origin.resolution);
            }
            b"eXIf" => notes.exif(data),
            b"caBX" => notes.remove(notes::CREDENTIALS),
            b"tEXt" | b"zTXt" | b"iTXt" => note_text(data, notes),
            b"PLTE" | b"tRNS" | b"iCCP" | b"fcTL" | b"fdAT" => {}
            _ if is_before_pixels && COLOUR_CHUNKS.contains(&(&name, data.len())) && is_sound() => {
                let kept = &mut notes.origin.colour_chunks;
                if kept.iter().all(|(earlier, _)| *earlier != name) {
                    kept.push((name, data.to_vec()));
                }
            }
            _ => notes.remove(notes::OTHER),
        }
    }
    Ok(FileEnd::CutAfter(start))
}

fn number(data: &[u8], at: usize) -> u32 {
    field(data, at).map_or(0, u32::from_be_bytes)
}

/// Refuses a size past the limits, or a size that a file of this length cannot fill.
fn read_header(header: &[u8], file_bytes: usize, notes: &mut Notes) -> Result<(), Fault> {
    let [width, height] = [0, 4].map(|at| u64::from(number(header, at)));
    let [bits, colour_type] = field(header, 8)?;
    samples::check_size(width, height, 1, bits == 16)?;
    if width * height * u64::from(bits) / 8 > file_bytes as u64 * BEST_RATIO {
        return Err(Fault::CutShort);
    }
    if bits < 8 || colour_type == png::ColorType::Indexed as u8 {
        notes.origin.coding = Coding::Indexed;
    }
    if (1..8).contains(&bits) && colour_type == png::ColorType::Grayscale as u8 {
        notes.origin.maxval = Some((1 << bits) - 1);
    }
    Ok(())
}

fn note_text(data: &[u8], notes: &mut Notes) {
    match data.split(|&byte| byte == 0).next() {
        Some(b"XML:com.adobe.xmp" | b"Raw profile type xmp") => notes.xmp(data),
        Some(b"Raw profile type exif" | b"Raw profile type APP1") => notes.remove(notes::EXIF),
        Some(b"Raw profile type iptc") => notes.remove(notes::IPTC),
        _ => notes.remove(notes::COMMENTS),
    }
}
