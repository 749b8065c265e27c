//! Hands a file to its format's reader.

use super::fault::Fault;
use super::format::Format;
use super::notes::Notes;
use super::sniff::{self, Kind};
use super::watch::{self, Watch};
use super::{bmp, geometry, gif, heavy, heif, jpeg, npy, png, pnm, profile, tiff, webp};
use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::limits;
use crate::data::content::Content;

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

/// Decodes a TIFF of equal grey pages as an array of three axes, with its values unscaled. `None` for
/// any other file.
pub fn decode_stack(bytes: &[u8], control: &Control) -> Result<Option<Decoded>, Error> {
    decode_slices(bytes, 2, control)
}

/// Like [`decode_stack`], for a TIFF of at least so many slices. One alone gives two axes.
pub(crate) fn decode_slices(
    bytes: &[u8],
    least: usize,
    control: &Control,
) -> Result<Option<Decoded>, Error> {
    check_length(bytes.len() as u64)?;
    let (kind @ Kind::Tiff, mut notes) = (sniff::kind(bytes)?, Notes::default()) else {
        return Ok(None);
    };
    let stack = watch::run(control, |watch| {
        tiff::read_stack(bytes, least, &mut notes, watch).map_err(|it| it.in_file(kind.name()))
    })?;
    let Notes { removed, warnings, .. } = notes;
    Ok(stack.map(|array| Decoded {
        content: array.into(),
        format: Format::Tiff,
        removed,
        warnings,
    }))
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

pub(super) fn read(
    kind: Kind,
    bytes: &[u8],
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Content, Fault> {
    let mut image = match kind {
        Kind::Avif => heif::check_whole(bytes).and(Err(Error::ForeignFormat("AVIF").into())),
        Kind::Heic => heif::check_whole(bytes).and_then(|()| heavy::read_heic(bytes, notes)),
        Kind::Jpeg => jpeg::read(bytes, notes, watch),
        Kind::Png => png::read(bytes, notes, watch),
        Kind::Bmp => bmp::read(bytes, notes, watch),
        Kind::Gif => gif::read(bytes, notes, watch),
        Kind::Tiff => match tiff::read(bytes, notes, watch)? {
            Content::Image(image) => Ok(image),
            array => return Ok(array),
        },
        Kind::Webp => webp::read(bytes, notes, watch),
        // This keeps the other decoders out of the second wasm.
        _ if cfg!(heavy) => unreachable!("the main wasm reads this format"),
        Kind::Npy => return npy::read(bytes, notes).map(Content::Array),
        Kind::Pnm => pnm::read(bytes, notes),
    }?;
    image.origin = std::mem::take(&mut notes.origin);
    profile::vet(&mut image, &mut notes.warnings);
    Ok(Content::Image(geometry::upright(image, notes.orientation)))
}
