//! PNG.

use std::borrow::Cow;
use std::io::{self, Cursor, Write};

use png::{BitDepth, ColorType, Compression, DecodingError, EncodingError};

use super::fault::{Fault, field, not_written, span};
use super::notes::{self, Notes};
use super::{profile, samples};
use crate::base::error::Error;
use crate::data::image::{Image, Samples};

/// The most that Deflate can shrink its input.
const BEST_RATIO: u64 = 1032;
/// Memory that the decoder may take for one row and the profile.
const DECODER_BYTES: usize = 256 << 20;
const CHUNK_BYTES: usize = 1 << 16;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            DecodingError::LimitsExceeded => Self::unsupported("rows of more than 256 MiB"),
            error => Self::damaged(error),
        }
    }
}

pub(super) fn read(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    let limits = png::Limits { bytes: DECODER_BYTES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_ignore_text_chunk(true);
    decoder.set_transformations(png::Transformations::EXPAND);
    let header = decoder.read_header_info()?;
    let (width, height) = (u64::from(header.width), u64::from(header.height));
    let deep = header.bit_depth == BitDepth::Sixteen;
    samples::check_size(width, height, header.color_type.samples(), deep)?;
    if width * height * header.bits_per_pixel() as u64 / 8 > bytes.len() as u64 * BEST_RATIO {
        return Err(Fault::CutShort);
    }

    let mut reader = decoder.read_info()?;
    let mut image = samples::blank(width, height, reader.output_color_type().0.samples(), deep)?;
    let frame = reader.next_frame(image.bytes_mut())?;
    let info = reader.info();
    if (frame.width, frame.height) != info.size() {
        return Err(Fault::damaged("its first frame does not fill the picture"));
    }
    if let Samples::U16(samples) = &mut image.samples {
        samples.iter_mut().for_each(|sample| *sample = u16::from_be(*sample));
    }
    image.profile = info.icc_profile.as_deref().map(Vec::from);
    if info.animation_control.is_some_and(|control| control.num_frames > 1) {
        notes.animation();
    }
    let odd_gamma = info.gama_chunk.is_some_and(|gamma| (gamma.into_value() - 0.4545).abs() > 0.01);
    if odd_gamma && info.srgb.is_none() && image.profile.is_none() {
        notes
            .warnings
            .push("The file's own gamma is ignored: its levels are taken as sRGB.".into());
    }
    note_chunks(bytes, notes);
    Ok(image)
}

/// Looks at every chunk, since metadata may follow the pixels.
fn note_chunks(bytes: &[u8], notes: &mut Notes) {
    let mut start = 8;
    while let Ok([a, b, c, d, name @ ..]) = field::<8>(bytes, start) {
        let length = u32::from_be_bytes([a, b, c, d]);
        let Ok(data) = span(bytes, start as u64 + 8, length.into()) else { break };
        match &name {
            b"eXIf" => notes.exif(data),
            b"caBX" => notes.remove(notes::CREDENTIALS),
            b"tEXt" | b"zTXt" | b"iTXt" => match data.split(|&byte| byte == 0).next() {
                Some(b"XML:com.adobe.xmp" | b"Raw profile type xmp") => notes.xmp(data),
                Some(b"Raw profile type exif" | b"Raw profile type APP1") => {
                    notes.remove(notes::EXIF);
                }
                Some(b"Raw profile type iptc") => notes.remove(notes::IPTC),
                _ => notes.remove(notes::COMMENTS),
            },
            b"IEND" => break,
            _ => {}
        }
        start += 12 + data.len();
    }
}

pub(super) fn write(image: &Image, warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
    let profile = profile::for_output(image, samples::is_grey(image), warnings);
    // The size of the file with nothing compressed: a filter byte a row, and the framing.
    let stored = image.bytes().len() + image.height + profile.map_or(0, <[u8]>::len);
    let mut file = Reserved(Vec::with_capacity(stored + stored / 256 + 1024));
    write_with(&mut file, image, profile, Compression::Fast)
        // Fast compression makes noise larger, and growing the buffer would double its memory.
        .or_else(|_| {
            file.0.clear();
            write_with(&mut file.0, image, profile, Compression::NoCompression)
        })
        .map_err(|error| not_written("PNG", error))?;
    Ok(file.0)
}

fn write_with(
    file: &mut dyn Write,
    image: &Image,
    profile: Option<&[u8]>,
    compression: Compression,
) -> Result<(), EncodingError> {
    let mut info = png::Info::with_size(image.width as u32, image.height as u32);
    info.bit_depth = if samples::is_deep(image) { BitDepth::Sixteen } else { BitDepth::Eight };
    info.color_type = match image.channels {
        1 => ColorType::Grayscale,
        2 => ColorType::GrayscaleAlpha,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    };
    info.icc_profile = profile.map(Cow::Borrowed);
    let mut encoder = png::Encoder::with_info(file, info)?;
    encoder.set_compression(compression);
    // Blurred pictures are smooth, so this filter suits every row, and trying the others is waste.
    encoder.set_filter(png::Filter::Paeth);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    for row in samples::big_endian_rows(image) {
        stream.write_all(&row)?;
    }
    stream.finish()?;
    writer.finish()
}

/// A buffer that never grows. What does not fit is discarded, and then `flush` fails.
struct Reserved(Vec<u8>);

impl Write for Reserved {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.0.capacity() - self.0.len();
        self.0.extend_from_slice(&bytes[..bytes.len().min(room)]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.0.len() < self.0.capacity() {
            Ok(())
        } else {
            Err(io::ErrorKind::StorageFull.into())
        }
    }
}
