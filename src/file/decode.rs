//! Hands a file to its format's reader.

use super::fault::Fault;
use super::format::Format;
use super::notes::Notes;
use super::profile::Profiles;
use super::table::FileType;
use super::watch::{self, Watch};
use super::{geometry, samples};
use crate::base::control::Control;
use crate::base::error::Error;
use crate::base::limits;
use crate::base::warning::{Warning, WarningCode};
use crate::data::content::Content;
use crate::data::origin::Coding;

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
    /// Whatever else was not carried over.
    pub warnings: Vec<Warning>,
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
        decoded.warnings.insert(
            0,
            WarningCode::FirstFrameOnly
                .with("The file is an animation; only its first frame is used."),
        );
    }
    Ok(decoded)
}

/// The first picture, and whether an animation begins with it.
pub(super) fn decode_first(bytes: &[u8], control: &Control) -> Result<(Decoded, bool), Error> {
    check_length(bytes.len() as u64)?;
    let file_type = FileType::of(bytes)?;
    let mut notes = Notes::default();
    let content = watch::run(control, |watch| {
        read(file_type, bytes, &mut notes, watch).map_err(|fault| fault.in_file(file_type.name))
    })?;
    let (format, Notes { removed, warnings, frames, .. }) =
        (usual_format(file_type, &content), notes);
    Ok((Decoded { content, format, removed, warnings }, frames > 0))
}

/// The format that a still picture or an array is saved in by default.
fn usual_format(file_type: &FileType, content: &Content) -> Format {
    // A GIF would merge the colours that a filter makes.
    let own = file_type.format().filter(|&format| format != Format::Gif);
    own.unwrap_or_else(|| match content {
        Content::Image(it) if matches!(it.origin.coding, Coding::Jpeg(_)) && it.is_opaque() => {
            Format::Jpeg
        }
        _ => Format::Png,
    })
}

/// The formats that a file with these first bytes may be saved in by default. With none, the file is of
/// no known kind. Which of several it is, only decoding tells.
pub fn usual_formats(head: &[u8]) -> Vec<Format> {
    match FileType::of(head).map(|it| (it.format(), it.name)) {
        Ok((Some(Format::Gif), _)) => vec![Format::Gif, Format::Png],
        Ok((Some(own), _)) => vec![own],
        Ok((None, "HEIC")) => vec![Format::Jpeg, Format::Png],
        Ok((None, _)) => vec![Format::Png],
        Err(_) => Vec::new(),
    }
}

/// Refuses a file of this many bytes if that is past the limit, so that it need not be read.
pub fn check_length(bytes: u64) -> Result<(), Error> {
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
    file_type: &FileType,
    bytes: &[u8],
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Content, Fault> {
    let mut image = match (file_type.read)(bytes, notes, watch)? {
        // A reader of pages completes each page itself.
        Content::Image(image) if file_type.read_pages.is_none() => image,
        complete => return Ok(complete),
    };
    image.origin = std::mem::take(&mut notes.origin);
    if let Some(profile) = image.profile.take() {
        image.profile = Profiles::default().vet(&profile, samples::is_grey(&image), notes)?;
    }
    Ok(Content::Image(geometry::upright(image, notes.orientation)))
}
