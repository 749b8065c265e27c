//! Decodes and encodes files: pictures and NumPy arrays.
//!
//! Only pixels, their colour space and their resolution cross from a decoded file to an encoded one,
//! so nothing private can reach an output. Each format has a module that reads it and, if it is a
//! [`Format`], writes it. The `image` crate does the work wherever it can; a module that goes another
//! way says why.

#[cfg(not(bindings))]
mod animation;
mod bmp;
mod fault;
mod format;
mod geometry;
mod gif;
mod heavy;
mod heif;
mod ifd;
mod jpeg;
mod notes;
mod npy;
mod numbers;
mod png;
mod pnm;
mod profile;
mod samples;
mod saving;
mod sniff;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tiff;
mod watch;
mod webp;

use crate::base::control::Control;
use crate::base::error::{Error, require};
use crate::base::limits;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::Image;
#[cfg(not(bindings))]
pub use animation::{Animation, DecodedAnimation, Frame, decode_animation, encode_animation};
use fault::Fault;
pub use format::Format;
pub(crate) use geometry::resized_rgb;
use notes::Notes;
pub(crate) use profile::{ToSrgb, to_srgb};
pub use saving::Saving;
use sniff::Kind;
use watch::Watch;

/// What [`decode`] found in a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decoded {
    /// The upright image, or the array.
    pub content: Content,
    /// The file's format if that can be written, else JPEG for an opaque HEIC, else PNG.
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

impl Encoded {
    fn new(
        mut bytes: Vec<u8>,
        format: Format,
        image: Option<&Image>,
        warnings: Vec<String>,
    ) -> Self {
        bytes.shrink_to_fit();
        let (media_type, extension) = match (format, image) {
            (Format::Png, _) => ("image/png", "png"),
            (Format::Jpeg, _) => ("image/jpeg", "jpg"),
            (Format::Webp, _) => ("image/webp", "webp"),
            (Format::Gif, _) => ("image/gif", "gif"),
            (Format::Tiff, _) => ("image/tiff", "tif"),
            (Format::Pnm, Some(image)) => pnm::names(image),
            (Format::Npy | Format::Pnm, _) => ("application/octet-stream", "npy"),
        };
        Self { bytes, media_type, extension, warnings }
    }
}

/// Decodes a PNG, JPEG, HEIC, WebP, GIF, BMP, TIFF, PNM or `.npy` file, recognised by its content.
///
/// A file that is cut short, damaged or past the limits gives an error, never part of a picture.
pub fn decode(bytes: &[u8]) -> Result<Decoded, Error> {
    decode_with(bytes, &Control::default())
}

/// Like [`decode`], watched by `control`. A HEIC reports only its start and its end.
pub fn decode_with(bytes: &[u8], control: &Control) -> Result<Decoded, Error> {
    let (mut decoded, is_animation) = decode_first(bytes, control)?;
    if is_animation {
        decoded
            .warnings
            .insert(0, "The file is an animation; only its first frame is used.".into());
    }
    Ok(decoded)
}

/// The first picture, and whether an animation begins with it.
pub(crate) fn decode_first(bytes: &[u8], control: &Control) -> Result<(Decoded, bool), Error> {
    check_length(bytes.len() as u64)?;
    let kind = sniff::kind(bytes)?;
    let mut notes = Notes::default();
    let content = watch::run(control, |watch| {
        read(kind, bytes, &mut notes, watch).map_err(|fault| fault.in_file(kind.name()))
    })?;
    let (format, Notes { removed, warnings, frames, .. }) = (kind.output(&content), notes);
    Ok((Decoded { content, format, removed, warnings }, frames > 0))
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

fn read(kind: Kind, bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Content, Fault> {
    let mut image = match kind {
        Kind::Avif => heif::check_whole(bytes).and(Err(Error::ForeignFormat("AVIF").into())),
        Kind::Heic => heif::check_whole(bytes).and_then(|()| heavy::read_heic(bytes, notes)),
        Kind::Jpeg => jpeg::read(bytes, notes, watch),
        Kind::Png => png::read(bytes, notes, watch),
        Kind::Webp => webp::read(bytes, notes, watch),
        Kind::Gif => gif::read(bytes, notes, watch),
        // This keeps the other decoders out of the second wasm.
        _ if cfg!(heavy) => unreachable!("the main wasm reads this format"),
        Kind::Npy => return npy::read(bytes).map(Content::Array),
        Kind::Bmp => bmp::read(bytes, notes, watch),
        Kind::Pnm => pnm::read(bytes, notes),
        Kind::Tiff => match tiff::read(bytes, notes, watch)? {
            Content::Image(image) => Ok(image),
            array => return Ok(array),
        },
    }?;
    image.origin = std::mem::take(&mut notes.origin);
    profile::vet(&mut image, &mut notes.warnings);
    Ok(Content::Image(geometry::upright(image, notes.orientation)))
}

/// Encodes an image in any format, an array as `.npy`, or an array of two axes as TIFF.
///
/// Depth, channels, colour space and resolution are kept where the format can hold them, and a
/// warning names each that it cannot. `quality` is for JPEG: 1 to 100, and 90 by default.
pub fn encode(content: &Content, format: Format, quality: Option<u8>) -> Result<Encoded, Error> {
    let saving = quality.into_iter().fold(Saving::new(format), Saving::with_quality);
    encode_with(content, &saving, &Control::default())
}

/// Like [`encode`], with all choices, and watched by `control`. Scaling and WebP report only their
/// start and their end.
pub fn encode_with(
    content: &Content,
    saving: &Saving,
    control: &Control,
) -> Result<Encoded, Error> {
    saving.check()?;
    let mut warnings = Vec::new();
    let bytes = watch::run(control, |watch| match content {
        Content::Image(image) => write_image(image, saving, &mut warnings, watch),
        Content::Array(_) if cfg!(heavy) => unreachable!("the main wasm writes arrays"),
        Content::Array(array) => write_array(array, saving, watch),
    })?;
    Ok(Encoded::new(bytes, saving.format, content.as_image(), warnings))
}

fn write_image(
    image: &Image,
    saving: &Saving,
    warnings: &mut Vec<String>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    let webp_quality = saving.webp_quality(&image.origin.coding);
    if saving.format == Format::Webp && webp_quality.is_some() {
        heavy::check_lossy_webp()?;
    }
    let smaller = geometry::scaled_down(image, saving.max_side.unwrap_or(usize::MAX))?;
    let image = smaller.as_ref().unwrap_or(image);
    match saving.format {
        #[cfg(not(bindings))]
        Format::Gif => animation::write_still_gif(image, warnings, watch),
        #[cfg(bindings)]
        Format::Gif => Err(Error::ForeignFormat("GIF")),
        _ if cfg!(heavy) => unreachable!("the main wasm writes this format"),
        Format::Png => png::write(image, warnings, watch),
        Format::Jpeg => jpeg::write(image, saving, warnings, watch),
        Format::Webp => webp::write(image, webp_quality, warnings),
        Format::Tiff => tiff::write_image(image, warnings, watch),
        Format::Pnm => Ok(pnm::write(image, warnings)),
        Format::Npy => Ok(npy::write_image(image, warnings)),
    }
}

fn write_array(array: &Array, saving: &Saving, watch: &Watch) -> Result<Vec<u8>, Error> {
    require!(saving.max_side.is_none(), "Only a picture can be scaled down, not an array.");
    match (saving.format, &array.shape[..]) {
        (Format::Npy, _) => Ok(npy::write_array(array)),
        (Format::Tiff, &[height, width]) => {
            tiff::write_array([width, height], &array.values, watch)
        }
        (format, _) => {
            let name = format!("{format:?}").to_ascii_lowercase();
            Err(Error::Invalid(format!("An array can be saved as npy, but not as {name}.")))
        }
    }
}
