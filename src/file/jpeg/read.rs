//! Reading: the checks and metadata around `zune-jpeg`.

use std::borrow::Cow;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::base::memory;
use crate::data::image::Image;
use crate::file::fault::{Fault, field, span};
use crate::file::notes::{self, Notes};
use crate::file::samples;

/// A run of 1 bits, which is no Huffman code, and the end marker. A whole scan stops short of the
/// run. One that was cut reads it and fails, where the decoder would else make up zeros.
const SEAL: &[u8] = b"\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\xd9";

impl From<DecodeErrors> for Fault {
    fn from(error: DecodeErrors) -> Self {
        match error {
            DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_) => Self::CutShort,
            error => Self::damaged(error),
        }
    }
}

pub fn read(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    let Stream { bytes, ended, is_one_scan } = walk_segments(bytes, notes)?;
    let mut decoder = open(&bytes)?;
    let stored = decoder.input_colorspace();
    let space = if stored == Some(ColorSpace::Luma) { ColorSpace::Luma } else { ColorSpace::RGB };
    let mut image = decode(&mut decoder, space, is_one_scan).map_err(|fault| match fault {
        Fault::Damaged(_) if !ended => Fault::CutShort,
        fault => fault,
    })?;
    if matches!(stored, Some(ColorSpace::CMYK | ColorSpace::YCCK)) {
        notes.cmyk();
    } else {
        image.profile = decoder.icc_profile();
    }
    Ok(image)
}

/// Decodes a TIFF strip or tile no larger than `width` × `height`, and leaves its colours as stored.
pub fn read_components(bytes: &[u8], width: usize, height: usize) -> Result<Image, Fault> {
    let stream = walk_segments(bytes, &mut Notes::default())?;
    let mut decoder = open(&stream.bytes)?;
    match (decoder.dimensions(), decoder.input_colorspace()) {
        (Some(size), Some(space)) if size.0 <= width && size.1 <= height => {
            decode(&mut decoder, space, stream.is_one_scan)
        }
        _ => Err(Fault::damaged("a JPEG block is larger than its strip or tile")),
    }
}

/// Reads the headers, and forgives the stray bytes that some writers leave between them.
fn open(bytes: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>, Fault> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let options = options.set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers()?;
    Ok(decoder)
}

/// Decodes the pixels strictly: the lenient decoder fills what is missing with grey.
fn decode(
    decoder: &mut JpegDecoder<ZCursor<&[u8]>>,
    space: ColorSpace,
    is_one_scan: bool,
) -> Result<Image, Fault> {
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut image = samples::blank(width as u64, height as u64, space.num_components(), false)?;
    if !is_one_scan {
        // The decoder keeps every coefficient until the last scan.
        let components = decoder.input_colorspace().map_or(4, |space| space.num_components());
        memory::check(&vec![2.0 * ((width + 32) * (height + 32)) as f64; components])?;
    }
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
    decoder.decode_into(image.bytes_mut())?;
    Ok(image)
}

struct Stream<'a> {
    /// The file, closed with [`SEAL`] where the decoder alone would not judge its last scan rightly.
    bytes: Cow<'a, [u8]>,
    /// Whether the file has its end marker. Some cameras leave it out.
    ended: bool,
    is_one_scan: bool,
}

/// Notes the metadata, and refuses a file whose structure shows that it cannot be decoded whole.
fn walk_segments<'a>(bytes: &'a [u8], notes: &mut Notes) -> Result<Stream<'a>, Fault> {
    let mut rest = bytes.get(2..).unwrap_or_default();
    let (mut progressive, mut components, mut whole_scan) = (false, 0, false);
    let sealed = |end: usize| {
        memory::check_for::<u8>(end).map(|()| Cow::Owned([&bytes[..end], SEAL].concat()))
    };
    // In scan data 0xff is followed by 0, by a restart number or by more 0xff.
    let is_marker = |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 1 | 0xd0..=0xd8 | 0xff);
    while let Some(start) = rest.windows(2).position(is_marker) {
        let marker = rest[start + 1];
        rest = &rest[start + 2..];
        if marker == 0xd9 {
            if rest.iter().filter(|&&byte| byte != 0 && byte != 0xff).nth(1024).is_some() {
                notes.remove(notes::ATTACHMENTS);
            }
            let end = bytes.len() - rest.len() - 2;
            return Ok(Stream {
                bytes: if progressive { sealed(end)? } else { bytes.into() },
                ended: true,
                is_one_scan: whole_scan,
            });
        }
        let length = u16::from_be_bytes(field(rest, 0)?).max(2);
        let data = span(rest, 2, u64::from(length) - 2)?;
        rest = &rest[length.into()..];
        match marker {
            0xc0..=0xc2 => {
                components = check_frame(data, bytes.len())?;
                progressive = marker == 0xc2;
            }
            0xc3 => return Err(Fault::unsupported("lossless coding")),
            0xc5..=0xc7 => return Err(Fault::unsupported("hierarchical coding")),
            0xc9..=0xcf => return Err(Fault::unsupported("arithmetic coding")),
            0xda => whole_scan = !progressive && data.first() == Some(&components),
            _ => note_segment(marker, data, notes),
        }
    }
    if !whole_scan {
        return Err(Fault::CutShort);
    }
    Ok(Stream { bytes: sealed(bytes.len())?, ended: false, is_one_scan: true })
}

/// Checks a frame header, and returns its number of components.
fn check_frame(header: &[u8], file_bytes: usize) -> Result<u8, Fault> {
    let [bits, h0, h1, w0, w1, components] = field(header, 0)?;
    if bits != 8 {
        return Err(Fault::unsupported(format!("{bits}-bit samples")));
    }
    let [width, height] = [[w0, w1], [h0, h1]].map(|side| u64::from(u16::from_be_bytes(side)));
    samples::check_size(width, height, 3, false)?;
    // Each block of 8×8 pixels takes a bit at least.
    if width * height / 64 > 8 * file_bytes as u64 {
        return Err(Fault::CutShort);
    }
    Ok(components)
}

fn note_segment(marker: u8, data: &[u8], notes: &mut Notes) {
    match marker {
        0xe0 if data.starts_with(b"JFXX") => notes.remove(notes::THUMBNAIL),
        0xe0 if data.starts_with(b"JFIF") && data.len() > 16 => notes.remove(notes::THUMBNAIL),
        0xe1 if data.starts_with(b"Exif\0") => notes.exif(data.get(6..).unwrap_or_default()),
        0xe1 if data.starts_with(b"http://ns.adobe.com/") => notes.xmp(data),
        0xe2 if data.starts_with(b"MPF\0") => {
            notes.remove(notes::ATTACHMENTS);
            notes.warnings.push("The file holds several pictures; only the first is used.".into());
        }
        0xeb if data.starts_with(b"JP") => notes.remove(notes::CREDENTIALS),
        0xed => notes.remove(notes::IPTC),
        0xfe => notes.remove(notes::COMMENTS),
        _ => {}
    }
}
