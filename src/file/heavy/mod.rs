//! The codecs that are too large for a first visit: HEIC, JPEG with rare subsampling, animations, and
//! libwebp.
//!
//! In the npm package's main wasm, each way into them fails with `Error::NeedsCodec`, so the linker
//! leaves them out. `js/codec.js` then loads what is needed, and tries again.

mod heic;
mod libwebp;

pub(super) use libwebp::{CAN_WRITE_LOSSY_WEBP, check_lossy_webp, lossy_webp};
#[cfg(all(any(bindings, heavy), not(slim)))]
pub(crate) use libwebp::{Libwebp, set_libwebp};

use super::fault::Fault;
use super::notes::Notes;
use crate::base::error::Error;
#[cfg(bindings)]
use crate::base::error::LazyCodec;
use crate::data::image::Image;

/// Fails in a build that lacks the readers and writers of animations.
#[inline(always)]
pub(super) fn check_animation_codecs() -> Result<(), Error> {
    #[cfg(bindings)]
    return Err(Error::NeedsCodec(LazyCodec::Animation));
    #[cfg(not(bindings))]
    Ok(())
}

#[inline(always)]
fn check_rare_readers() -> Result<(), Error> {
    #[cfg(bindings)]
    return Err(Error::NeedsCodec(LazyCodec::RareReader));
    #[cfg(not(bindings))]
    Ok(())
}

pub(super) fn read_heic(bytes: &[u8], notes: &mut Notes) -> Result<Image, Fault> {
    check_rare_readers()?;
    heic::read(bytes, notes)
}

/// Decodes a grey or colour JPEG that has three samples of a component across, which `zune-jpeg`
/// refuses. This decoder is several times slower, and so is used for nothing else.
pub(super) fn read_rare_jpeg(bytes: &[u8]) -> Result<Image, Fault> {
    check_rare_readers()?;
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    let samples = decoder.decode().map_err(|_| Fault::undecodable())?;
    let info = decoder.info().ok_or_else(Fault::undecodable)?;
    let channels = match info.pixel_format {
        jpeg_decoder::PixelFormat::L8 => 1,
        jpeg_decoder::PixelFormat::RGB24 => 3,
        _ => return Err(Fault::unsupported("CMYK with a rare subsampling")),
    };
    let image = Image::new(info.width.into(), info.height.into(), channels, samples)?;
    Ok(Image { profile: decoder.icc_profile(), ..image })
}
