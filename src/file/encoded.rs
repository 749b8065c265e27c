//! A written file, and its names.

use super::format::Format;
use super::pnm;
use crate::base::warning::Warning;
use crate::data::image::Image;

/// A file made by [`encode`](super::encode()).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoded {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// Without the dot, such as `jpg` or `pgm`.
    pub extension: &'static str,
    /// What the format could not hold.
    pub warnings: Vec<Warning>,
}

impl Encoded {
    pub(super) fn new(
        mut bytes: Vec<u8>,
        format: Format,
        image: Option<&Image>,
        warnings: Vec<Warning>,
    ) -> Self {
        bytes.shrink_to_fit();
        let (media_type, extension) = match (format, image) {
            (Format::Pnm, Some(image)) => pnm::names(image),
            _ => (format.file_type().media_type, format.file_type().extensions[0]),
        };
        Self { bytes, media_type, extension, warnings }
    }
}
