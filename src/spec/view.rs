//! A window onto a picture.

use serde::Deserialize;

use crate::base::error::{Result, require};

/// WebGPU's default limit for the side of a texture.
const LARGEST_SIDE: usize = 8192;
/// The most pixels whose bytes fit WebGPU's default limit for a binding, rows padded.
const MOST_PIXELS: usize = 33_000_000;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    pub width: usize,
    pub height: usize,
    /// The picture's coordinates at the bitmap's top left corner.
    pub x: f64,
    pub y: f64,
    /// Bitmap pixels per picture pixel.
    pub scale: f64,
    /// Bitmap columns left of this show the original.
    pub split: f64,
    pub slice: usize,
    /// An array's values that are drawn black and white.
    pub range: Option<[f64; 2]>,
}

impl Default for View {
    fn default() -> Self {
        Self { width: 0, height: 0, x: 0.0, y: 0.0, scale: 1.0, split: 0.0, slice: 0, range: None }
    }
}

impl View {
    pub fn check(&self, slices: usize) -> Result<()> {
        let Self { width, height, scale, slice, .. } = *self;
        require!(
            width.min(height) >= 1
                && width.max(height) <= LARGEST_SIDE
                && width.next_multiple_of(64) * height <= MOST_PIXELS,
            "A view's width and height run from 1 to {LARGEST_SIDE}, and to {MOST_PIXELS} pixels; this one is {width}×{height}."
        );
        require!(scale > 0.0, "A view's scale must be above 0, not {scale}.");
        require!(slice < slices, "The view's slice is {slice}, but the last is {}.", slices - 1);
        Ok(())
    }

    /// Picture pixels per bitmap pixel.
    pub fn stride(&self) -> f64 {
        self.scale.recip()
    }

    /// Samples along each side of a bitmap pixel. From 100% up there is one, so that the pixels
    /// shown are the pixels saved.
    pub fn samples(&self) -> usize {
        (self.stride().ceil() as usize).clamp(1, 3)
    }
}
