//! The ways in which reading or writing fails, and their messages.

use std::fmt::Display;
use std::io;

use image::ImageError;
use image::error::UnsupportedErrorKind;

use crate::base::error::Error;
use crate::data::image::Image;

/// Why a reader stopped. It becomes an [`Error`] once the format's name is put in.
#[derive(Debug)]
pub(super) enum Fault {
    CutShort,
    /// Holds a clause that says what is wrong.
    Damaged(String),
    /// Holds the name of a feature, to follow "This file has".
    Unsupported(String),
    /// An error whose message needs no format's name, such as a size past a limit.
    Other(Error),
}

impl Fault {
    pub fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// For whatever a library rejects. Its own message is written for programmers.
    pub fn undecodable() -> Self {
        Self::damaged("its data fails a checksum or breaks the format's rules")
    }

    pub fn unsupported(feature: impl Display) -> Self {
        Self::Unsupported(feature.to_string())
    }

    /// For what stands in the way of reading more than a file's first picture. `feature` follows "has".
    pub fn only_first(feature: &str) -> Self {
        Self::Other(Error::File(format!(
            "The file has {feature}, and only its first picture or array can be read. To take that alone, set the option frames to first."
        )))
    }

    /// In a file that is known to end early, what looks like damage is most likely that end.
    pub fn unless_cut(self, is_cut: bool) -> Self {
        match self {
            Self::Damaged(_) if is_cut => Self::CutShort,
            fault => fault,
        }
    }

    pub fn in_file(self, format: &str) -> Error {
        Error::File(match self {
            Self::CutShort => {
                format!("The {format} file is cut short. Download or copy it again.")
            }
            Self::Damaged(cause) => format!("The {format} file is damaged: {cause}."),
            Self::Unsupported(feature) => {
                format!("This {format} file has {feature}, which cannot be read.")
            }
            Self::Other(error) => return error,
        })
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            _ => Self::undecodable(),
        }
    }
}

impl From<ImageError> for Fault {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(error) => Self::unsupported(match error.kind() {
                UnsupportedErrorKind::GenericFeature(name) => format!("a rare feature ({name})"),
                _ => "a rare kind of pixel".into(),
            }),
            ImageError::Limits(_) => Self::unsupported("a row or a chunk of more than 256 MiB"),
            _ => Self::undecodable(),
        }
    }
}

/// The `length` bytes that a file's own fields place at `start`.
pub(super) fn span(bytes: &[u8], start: u64, length: u64) -> Result<&[u8], Fault> {
    match start.checked_add(length) {
        Some(end) if end <= bytes.len() as u64 => Ok(&bytes[start as usize..end as usize]),
        _ => Err(Fault::CutShort),
    }
}

/// The `N` bytes at `start`.
pub(super) fn field<const N: usize>(bytes: &[u8], start: usize) -> Result<[u8; N], Fault> {
    bytes.get(start..).and_then(<[u8]>::first_chunk).copied().ok_or(Fault::CutShort)
}

/// Refuses an image with a side longer than `format` can hold.
pub(super) fn check_sides(image: &Image, format: &str, most: usize) -> Result<(), Error> {
    if image.width.max(image.height) > most {
        return Err(Error::TooLarge(format!(
            "The image is {}×{}, but {format} holds at most {most} pixels a side. Save it as PNG or TIFF.",
            image.width, image.height
        )));
    }
    Ok(())
}

pub(super) fn not_written(format: &str, cause: impl Display) -> Error {
    Error::File(format!("The {format} file could not be written: {cause}"))
}
