//! The choices in writing a file.

use serde::{Deserialize, Serialize};

use super::format::Format;
use super::heavy::libwebp;
use crate::base::error::{Result, require};
use crate::data::origin::Coding;

const DEFAULT_QUALITY: u8 = 90;

/// How [`encode_with`](super::encode_with) writes a file.
///
/// ```
/// use gpublur::file::{Format, Saving};
///
/// let like_the_original = Saving::new(Format::Jpeg);
/// let for_the_web = Saving::new(Format::Jpeg).with_quality(80).with_max_side(1600);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saving {
    pub(crate) format: Format,
    pub(super) quality: u8,
    pub(super) keeps_quality: bool,
    pub(super) lossy: Option<bool>,
    pub(crate) max_side: Option<usize>,
}

impl Saving {
    /// At full size, and [keeping the quality](Saving::keeping_quality). A picture that has none of its
    /// own gets JPEG at quality 90, and lossless WebP.
    pub fn new(format: Format) -> Self {
        Self { format, quality: DEFAULT_QUALITY, keeps_quality: true, lossy: None, max_side: None }
    }

    /// The quality of JPEG and lossy WebP, from 1 to 100.
    #[must_use]
    pub fn with_quality(self, quality: u8) -> Self {
        Self { quality, keeps_quality: false, ..self }
    }

    /// Saves a lossy picture as it was saved before: a JPEG with its own tables and subsampling, and
    /// a lossy WebP as one, at about its own quality. Any other picture gets the quality set so far.
    /// A TIFF that was not compressed stays so.
    #[must_use]
    pub fn keeping_quality(self) -> Self {
        Self { keeps_quality: true, ..self }
    }

    /// Whether WebP is lossy. By default it is if the original is a lossy WebP. A native program needs
    /// the feature `lossy-webp` for that.
    #[must_use]
    pub fn lossy(self, lossy: bool) -> Self {
        Self { lossy: Some(lossy), ..self }
    }

    /// Scales a larger picture down, so that its longer side has this many pixels.
    #[must_use]
    pub fn with_max_side(self, pixels: usize) -> Self {
        Self { max_side: Some(pixels), ..self }
    }

    pub(crate) fn can_hold_floats(&self) -> bool {
        self.format.holds_arrays() && self.max_side.is_none()
    }

    pub(super) fn check(&self) -> Result<()> {
        let quality = self.quality;
        require!((1..=100).contains(&quality), "The quality must be from 1 to 100, not {quality}.");
        require!(self.max_side != Some(0), "The longest side must be at least 1 pixel.");
        Ok(())
    }

    /// The quality at which a picture of this coding is written as WebP, or `None` for lossless.
    pub(super) fn webp_quality(&self, coding: &Coding) -> Result<Option<u8>> {
        let own = if let Coding::LossyWebp(own) = *coding { Some(own) } else { None };
        if !self.lossy.unwrap_or(own.is_some() && libwebp::CAN_WRITE_LOSSY_WEBP) {
            return Ok(None);
        }
        libwebp::check_lossy_webp()?;
        Ok(Some(own.filter(|_| self.keeps_quality).unwrap_or(self.quality)))
    }
}
