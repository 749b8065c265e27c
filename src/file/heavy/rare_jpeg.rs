//! Reads the JPEGs that the usual decoder refuses.

use super::check_rare_readers;
use crate::data::image::Image;
use crate::file::fault::Fault;
use crate::file::watch::Watch;

/// Decodes a grey or colour JPEG that has three samples of a component across, which `zune-jpeg`
/// refuses. This decoder is several times slower, and so is used for nothing else.
pub fn read(bytes: &[u8], watch: &Watch) -> Result<Image, Fault> {
    check_rare_readers()?;
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    decoder.read_info().map_err(|_| Fault::undecodable())?;
    let info = decoder.info().ok_or_else(Fault::undecodable)?;
    watch.announce(3 * u64::from(info.width) * u64::from(info.height));
    let samples = decoder.decode().map_err(|_| Fault::undecodable())?;
    let channels = match info.pixel_format {
        jpeg_decoder::PixelFormat::L8 => 1,
        jpeg_decoder::PixelFormat::RGB24 => 3,
        _ => return Err(Fault::unsupported("CMYK with a rare subsampling")),
    };
    let image = Image::new(info.width.into(), info.height.into(), channels, samples)?;
    Ok(Image { profile: decoder.icc_profile().map(Into::into), ..image })
}
