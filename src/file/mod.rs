//! Decodes and encodes files: pictures and NumPy arrays.
//!
//! Only pixels and the colour profile cross from a decoded file to an encoded one, so no metadata
//! can reach an output. Each format has a module that reads it and, if it is a [`Format`], writes it.

mod bmp;
mod fault;
mod format;
mod gif;
mod ifd;
mod jpeg;
mod notes;
mod npy;
mod orientation;
mod png;
mod pnm;
mod profile;
mod samples;
mod sniff;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tiff;
mod webp;

use crate::base::error::{Error, require};
use crate::base::{limits, memory};
use crate::data::content::Content;
use crate::data::image::Image;
use fault::Fault;
pub use format::Format;
use notes::Notes;
pub(crate) use profile::{ToSrgb, to_srgb};
use sniff::Kind;

const DEFAULT_QUALITY: u8 = 90;

/// What [`decode`] found in a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decoded {
    /// The upright image, or the array.
    pub content: Content,
    /// The file's format if that can be written, else PNG.
    pub format: Format,
    /// The kinds of metadata that were found and dropped, such as `GPS location`.
    pub removed: Vec<&'static str>,
    /// Sentences on whatever else was not carried over.
    pub warnings: Vec<String>,
}

/// A file made by [`encode`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoded {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// Without the dot, such as `jpg` or `pgm`.
    pub extension: &'static str,
    /// Sentences on what the format could not hold.
    pub warnings: Vec<String>,
}

/// Decodes a PNG, JPEG, WebP, GIF, BMP, TIFF, PNM or `.npy` file, recognised by its content.
///
/// A file that is cut short, damaged or past the limits gives an error, never part of a picture.
pub fn decode(bytes: &[u8]) -> Result<Decoded, Error> {
    check_length(bytes.len() as u64)?;
    let kind = sniff::kind(bytes)?;
    let mut notes = Notes::default();
    let content = read(kind, bytes, &mut notes).map_err(|fault| fault.in_file(kind.name()))?;
    Ok(Decoded { content, format: kind.output(), removed: notes.removed, warnings: notes.warnings })
}

pub(crate) fn check_length(bytes: u64) -> Result<(), Error> {
    if bytes > limits::FILE_BYTES {
        return Err(Error::TooLarge(format!(
            "The file is {} MiB; the limit is {} MiB.",
            bytes.div_ceil(1 << 20),
            limits::FILE_BYTES >> 20
        )));
    }
    Ok(())
}

fn read(kind: Kind, bytes: &[u8], notes: &mut Notes) -> Result<Content, Fault> {
    let mut image = match kind {
        Kind::Npy => return npy::read(bytes).map(Content::Array),
        Kind::Png => png::read(bytes, notes),
        Kind::Jpeg => jpeg::read(bytes, notes),
        Kind::Webp => webp::read(bytes, notes),
        Kind::Gif => gif::read(bytes, notes),
        Kind::Bmp => bmp::read(bytes),
        Kind::Tiff => tiff::read(bytes, notes),
        Kind::Pnm => pnm::read(bytes, notes),
    }?;
    profile::vet(&mut image, &mut notes.warnings);
    Ok(Content::Image(orientation::upright(image, notes.orientation)?))
}

/// Encodes an image in any format, or an array as `.npy`.
///
/// Depth, channels and colour profile are kept where the format can hold them, and a warning names
/// each that it cannot. `quality` is for JPEG: 1 to 100, and 90 by default.
pub fn encode(content: &Content, format: Format, quality: Option<u8>) -> Result<Encoded, Error> {
    let quality = quality.unwrap_or(DEFAULT_QUALITY);
    require!((1..=100).contains(&quality), "The quality must be from 1 to 100, not {quality}.");
    let mut warnings = Vec::new();
    let mut bytes = match (content, format) {
        (Content::Image(image), _) => write(image, format, quality, &mut warnings)?,
        (Content::Array(array), Format::Npy) => {
            memory::check_for::<u8>(content.bytes().len())?;
            npy::write_array(array)
        }
        (Content::Array(_), _) => {
            let name = format!("{format:?}").to_ascii_lowercase();
            return Err(Error::Invalid(format!(
                "An array can be saved as npy, but not as {name}."
            )));
        }
    };
    bytes.shrink_to_fit();
    let (media_type, extension) = match (format, content) {
        (Format::Png, _) => ("image/png", "png"),
        (Format::Jpeg, _) => ("image/jpeg", "jpg"),
        (Format::Webp, _) => ("image/webp", "webp"),
        (Format::Tiff, _) => ("image/tiff", "tif"),
        (Format::Pnm, Content::Image(image)) => pnm::names(image),
        (Format::Npy, _) | (_, Content::Array(_)) => ("application/octet-stream", "npy"),
    };
    Ok(Encoded { bytes, media_type, extension, warnings })
}

fn write(
    image: &Image,
    format: Format,
    quality: u8,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>, Error> {
    // A file takes about as much as its samples, at the most.
    samples::check_room(1.01 * image.bytes().len() as f64, image.height)?;
    match format {
        Format::Png => png::write(image, warnings),
        Format::Jpeg => jpeg::write(image, quality, warnings),
        Format::Webp => webp::write(image, warnings),
        Format::Tiff => tiff::write(image, warnings),
        Format::Pnm => Ok(pnm::write(image, warnings)),
        Format::Npy => Ok(npy::write_image(image, warnings)),
    }
}
