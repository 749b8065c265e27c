//! A written file, and its names.

use super::format::Format;
use super::pnm;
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
    /// Sentences on what the format could not hold.
    pub warnings: Vec<String>,
}

impl Encoded {
    pub(super) fn new(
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
