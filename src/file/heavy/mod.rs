//! The codecs that are too large for a first visit: HEIC, JPEG with rare subsampling, and libwebp.
//!
//! The npm package's main wasm leaves them out, as it does `animation/`. There a codec answers
//! [`Error::ForeignFormat`], and `js/codec.js` tries again with the second wasm.

#[cfg(not(bindings))]
mod heic;
mod libwebp;

#[cfg(not(bindings))]
pub(super) use heic::read as read_heic;
pub(super) use libwebp::{check_lossy_webp, lossy_webp};

use super::fault::Fault;
use crate::base::error::Error;
use crate::data::image::Image;

#[cfg(bindings)]
pub(super) fn read_heic(_: &[u8], _: &mut super::notes::Notes) -> Result<Image, Fault> {
    Err(Error::ForeignFormat("HEIC").into())
}

/// Decodes a grey or colour JPEG that has three samples of a component across, which `zune-jpeg`
/// refuses. This decoder is several times slower, and so is used for nothing else.
pub(super) fn read_rare_jpeg(bytes: &[u8]) -> Result<Image, Fault> {
    if cfg!(bindings) {
        return Err(Error::ForeignFormat("JPEG").into());
    }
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
