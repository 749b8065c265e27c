//! The codecs that are too large for a first visit: HEIC, JPEG with rare subsampling, Zstandard,
//! print profiles, animations, TIFF, reading WebP, and libwebp.
//!
//! In the npm package's main wasm, each way into them fails with `Error::NeedsCodec`, so the linker
//! leaves them out. `js/codec.js` then loads what is needed, and tries again.

pub(super) mod heic;
pub(super) mod inks;
pub(super) mod libwebp;
pub(super) mod rare_jpeg;
pub(super) mod zstandard;

use crate::base::error::Error;
#[cfg(bindings)]
use crate::base::error::LazyCodec;

/// Fails in a build that lacks the readers and writers of animations, and the writers of GIF and TIFF.
#[inline(always)]
pub(super) fn check_animation_codecs() -> Result<(), Error> {
    #[cfg(bindings)]
    return Err(Error::NeedsCodec(LazyCodec::Animation));
    #[cfg(not(bindings))]
    Ok(())
}

/// Fails in a build that lacks the readers of TIFF, WebP, HEIC, rare JPEGs and print profiles.
#[inline(always)]
pub(super) fn check_rare_readers() -> Result<(), Error> {
    #[cfg(bindings)]
    return Err(Error::NeedsCodec(LazyCodec::RareReader));
    #[cfg(not(bindings))]
    Ok(())
}
