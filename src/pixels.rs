//! Decoded images.

use crate::error::{Error, Result, require};
use crate::limits;

/// An image's samples: rows from the top, channels interleaved, alpha not premultiplied.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Samples {
    /// 8 bits a sample.
    U8(Vec<u8>),
    /// 16 bits a sample.
    U16(Vec<u16>),
}

impl From<Vec<u8>> for Samples {
    fn from(samples: Vec<u8>) -> Self {
        Self::U8(samples)
    }
}

impl From<Vec<u16>> for Samples {
    fn from(samples: Vec<u16>) -> Self {
        Self::U16(samples)
    }
}

/// An upright image of grey, grey and alpha, RGB or RGBA pixels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// 1 to 4. An even count ends with alpha.
    pub(crate) channels: usize,
    pub(crate) samples: Samples,
    /// An ICC profile of the image's own colour model.
    pub(crate) profile: Option<Vec<u8>>,
}

impl Image {
    /// Makes an image of 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA) channels.
    pub fn new(width: usize, height: usize, channels: usize, samples: impl Into<Samples>) -> Result<Self> {
        let samples = samples.into();
        require!((1..=4).contains(&channels), "An image has 1 to 4 channels, not {channels}.");
        let (count, sample_bytes) = match &samples {
            Samples::U8(samples) => (samples.len(), 1),
            Samples::U16(samples) => (samples.len(), 2),
        };
        Self::check_size(width as u64, height as u64, channels as u64 * sample_bytes)?;
        let needed = width * height * channels;
        require!(
            count == needed,
            "A {width}×{height} image of {channels} channels has {needed} samples, not {count}."
        );
        Ok(Self { width, height, channels, samples, profile: None })
    }

    /// Refuses a size that is empty or past the limits.
    pub(crate) fn check_size(width: u64, height: u64, pixel_bytes: u64) -> Result<()> {
        let pixels = width.saturating_mul(height);
        require!(pixels > 0, "The image is {width}×{height}, so it has no pixels.");
        let most = limits::PIXELS.min(limits::DATA_BYTES / pixel_bytes);
        if pixels > most {
            return Err(Error::TooLarge(format!(
                "The image is {width}×{height}, or {} megapixels; the limit is {} megapixels.",
                pixels.div_ceil(1_000_000),
                most / 1_000_000
            )));
        }
        Ok(())
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of channels. An even count ends with alpha.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The samples.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }
}
