//! A window onto a picture.

use crate::base::error::{Result, require};

/// WebGPU's default limit for the side of a texture.
const LARGEST_SIDE: usize = 8192;
/// The most pixels whose bytes fit WebGPU's default limit for a binding, rows padded.
const MOST_PIXELS: usize = 33_000_000;

/// A window onto a picture. What lies outside the picture is transparent.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The width of the bitmap to draw.
    pub width: usize,
    /// The drawing's height.
    pub height: usize,
    /// The picture's column at the bitmap's left side.
    pub x: f64,
    /// The picture's row at the bitmap's top.
    pub y: f64,
    /// Bitmap pixels per picture pixel.
    pub scale: f64,
    /// Bitmap columns left of this show the original, and the rest the result.
    pub split: f64,
    /// For an array: which plane of `Y` and `X` is drawn, counted in row-major order through the other axes.
    pub slice: usize,
    /// For an array: the values that are drawn black and white; by default [`Picture::range`].
    ///
    /// [`Picture::range`]: crate::Picture::range
    pub range: Option<[f64; 2]>,
    /// For an image: the levels that are drawn black and white; by default its lowest and highest.
    pub levels: Option<[f64; 2]>,
}

impl View {
    /// The top left corner of the result, at 100%.
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            x: 0.0,
            y: 0.0,
            scale: 1.0,
            split: 0.0,
            slice: 0,
            range: None,
            levels: None,
        }
    }

    pub(crate) fn check(&self, slices: usize) -> Result<()> {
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

    /// What is taken from an image's colour, on a scale of 0 to 1, and what the rest is multiplied by.
    pub(crate) fn stretch(&self, top: u16) -> [f32; 2] {
        let [black, white] =
            self.levels.map_or([0.0, 1.0], |ends| ends.map(|it| it / f64::from(top)));
        [black.clamp(-1e9, 1e9), (white - black).recip().clamp(-1e9, 1e9)].map(|it| it as f32)
    }

    /// Picture pixels per bitmap pixel.
    pub(crate) fn stride(&self) -> f64 {
        self.scale.recip()
    }

    /// Samples along each side of a bitmap pixel. From 100% up there is one, so that the pixels
    /// shown are the pixels saved.
    pub(crate) fn samples(&self) -> usize {
        (self.stride().ceil() as usize).clamp(1, 3)
    }
}
