//! The formats that can be written.

use serde::{Deserialize, Serialize};

/// A format that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// PNG.
    Png,
    /// JPEG: lossy, 8 bits a sample, no transparency.
    Jpeg,
    /// WebP, lossless by default: 8 bits a sample.
    Webp,
    /// TIFF. A picture is compressed with Deflate, and an array of three axes or more is a stack.
    Tiff,
    /// Binary PGM for grey, PPM for RGB, and PAM where there is alpha.
    Pnm,
    /// A NumPy array.
    Npy,
    /// GIF: 256 colours a frame, and each pixel clear or opaque.
    Gif,
}
