//! Decoded images.

use std::sync::Arc;

use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Block, Dims};
use crate::base::{limits, memory};
use crate::data::origin::{Coding, Origin};

/// The linear light of a stored value from 0 to 1, by the sRGB curve.
pub fn light_of(stored: f64) -> f64 {
    if stored <= 0.04045 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4) }
}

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
///
/// An image from a file also holds that file's colour profile and resolution, and hands them on to
/// its filtered copies. Two images are equal if their pixels and profiles are.
#[derive(Debug, Clone)]
pub struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// The number of channels, 1 to 4. An even count ends with alpha.
    pub(crate) channels: usize,
    pub(crate) samples: Samples,
    /// An ICC profile of the image's own colour model. An animation's frames share one.
    pub(crate) profile: Option<Arc<[u8]>>,
    pub(crate) origin: Origin,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.height, self.channels, &self.samples, &self.profile)
            == (other.width, other.height, other.channels, &other.samples, &other.profile)
    }
}

impl Eq for Image {}

impl Image {
    /// Makes an image of 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGBA) channels.
    pub fn new(
        width: usize,
        height: usize,
        channels: usize,
        samples: impl Into<Samples>,
    ) -> Result<Self> {
        let image = Self::without_samples(width, height, channels, samples.into())?;
        let (count, needed) = (
            image.bytes().len() / if image.top() == 255 { 1 } else { 2 },
            width * height * channels,
        );
        require!(
            count == needed,
            "A {width}×{height} image of {channels} channels has {needed} samples, not {count}."
        );
        Ok(image)
    }

    /// A placeholder for pixels that are elsewhere, fit only for planning. The samples give only a depth.
    pub(crate) fn without_samples(
        width: usize,
        height: usize,
        channels: usize,
        samples: Samples,
    ) -> Result<Self> {
        require!((1..=4).contains(&channels), "An image has 1 to 4 channels, not {channels}.");
        let sample_bytes = if matches!(samples, Samples::U8(_)) { 1 } else { 2 };
        Self::check_size(width as u64, height as u64, channels as u64 * sample_bytes)?;
        Ok(Self { width, height, channels, samples, profile: None, origin: Origin::default() })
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

    /// An image with this one's channels, profile and origin, in another size.
    pub(crate) fn like(&self, [_, height, width]: Dims, samples: impl Into<Samples>) -> Self {
        let (profile, origin) = (self.profile.clone(), self.origin.clone());
        Self { width, height, samples: samples.into(), profile, origin, ..*self }
    }

    /// Zeros of this image's depth, channels and profile, in another size.
    pub(crate) fn blank(&self, size: Dims) -> Result<Self> {
        let count = grid::volume(size) * self.channels;
        Ok(match self.samples {
            Samples::U8(_) => self.like(size, memory::zeroed::<u8>(count)?),
            Samples::U16(_) => self.like(size, memory::zeroed::<u16>(count)?),
        })
    }

    /// A copy of a box. Past the far side it wraps round.
    pub(crate) fn crop(&self, block: Block) -> Result<Self> {
        let shape = [1, self.height, self.width];
        Ok(match &self.samples {
            Samples::U8(all) => {
                self.like(block.size, grid::crop(all, shape, self.channels, block)?)
            }
            Samples::U16(all) => {
                self.like(block.size, grid::crop(all, shape, self.channels, block)?)
            }
        })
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

    /// Takes the samples out.
    pub fn into_samples(self) -> Samples {
        self.samples
    }

    /// The level of white, and of full opacity.
    pub(crate) fn top(&self) -> u16 {
        match self.samples {
            Samples::U8(_) => 255,
            Samples::U16(_) => 65_535,
        }
    }

    /// The top level in the image's file, if its levels are measurements that were stretched from there.
    pub(crate) fn maxval(&self) -> Option<u16> {
        self.origin.maxval.filter(|&own| own < self.top() && self.origin.coding != Coding::Indexed)
    }

    pub(crate) fn has_alpha(&self) -> bool {
        self.channels.is_multiple_of(2)
    }

    /// The channels before alpha: 1 or 3.
    pub(crate) fn colours(&self) -> usize {
        self.channels - usize::from(self.has_alpha())
    }

    /// The samples' memory, in the machine's byte order.
    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice(samples),
        }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice_mut(samples),
        }
    }

    pub(crate) fn is_opaque(&self) -> bool {
        let sample_bytes = if self.top() == 255 { 1 } else { 2 };
        let pixel_bytes = self.channels * sample_bytes;
        let is_full = |pixels: &[u8]| {
            let mut alphas =
                pixels.chunks(pixel_bytes).flat_map(|all| &all[pixel_bytes - sample_bytes..]);
            alphas.all(|&byte| byte == u8::MAX)
        };
        // Eight bytes are whole pixels, and one AND of them is far quicker than a look at each.
        !self.has_alpha()
            || self.bytes().chunks(4096).all(|piece| {
                let (words, rest) = piece.as_chunks();
                let common =
                    words.iter().fold(u64::MAX, |all, &word| all & u64::from_ne_bytes(word));
                is_full(&common.to_ne_bytes()) && is_full(rest)
            })
    }

    /// The sample at an index, counting through the channels.
    #[inline]
    pub(crate) fn level(&self, index: usize) -> u16 {
        match &self.samples {
            Samples::U8(samples) => u16::from(samples[index]),
            Samples::U16(samples) => samples[index],
        }
    }

    #[inline]
    pub(crate) fn set_level(&mut self, index: usize, level: u16) {
        match &mut self.samples {
            Samples::U8(samples) => samples[index] = level as u8,
            Samples::U16(samples) => samples[index] = level,
        }
    }

    /// A pixel's red, green, blue and alpha levels, whichever of them are stored.
    #[inline]
    pub(crate) fn rgba(&self, pixel: usize) -> [u16; 4] {
        let at = |channel| self.level(pixel * self.channels + channel);
        match self.channels {
            1 => [at(0), at(0), at(0), self.top()],
            2 => [at(0), at(0), at(0), at(1)],
            3 => [at(0), at(1), at(2), self.top()],
            _ => [at(0), at(1), at(2), at(3)],
        }
    }

    /// Stores the channels that the image has; a grey image takes the red.
    #[inline]
    pub(crate) fn set_rgba(&mut self, pixel: usize, rgba: [u16; 4]) {
        let first = pixel * self.channels;
        for (channel, &level) in rgba[..self.colours()].iter().enumerate() {
            self.set_level(first + channel, level);
        }
        if self.has_alpha() {
            self.set_level(first + self.channels - 1, rgba[3]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_faint_alpha_is_found_anywhere_and_dark_colours_are_not() {
        const PIXELS: usize = 2051;
        for channels in [2, 4] {
            let count = PIXELS * channels;
            for samples in [Samples::U8(vec![0; count]), Samples::U16(vec![0; count])] {
                let mut image = Image::new(PIXELS, 1, channels, samples).unwrap();
                let top = image.top();
                (0..PIXELS).for_each(|pixel| image.set_rgba(pixel, [0, 0, 0, top]));
                assert!(image.is_opaque());
                for pixel in [0, 1, 2, 3, 511, 512, 2047, 2048, PIXELS - 1] {
                    for alpha in [top - 1, top / 2] {
                        let mut faint = image.clone();
                        faint.set_rgba(pixel, [0, 0, 0, alpha]);
                        assert!(!faint.is_opaque(), "{alpha} at {pixel} of {channels} channels");
                    }
                }
            }
        }
    }
}
