//! Hands a picture or an array to its format's writer.

use super::encoded::Encoded;
use super::format::Format;
use super::saving::Saving;
use super::watch::{self, Watch};
use super::{geometry, heavy, jpeg, npy, png, pnm, tiff, webp};
use crate::base::control::Control;
use crate::base::error::{Error, require};
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::Image;

/// Encodes an image in any format, an array as `.npy`, or an array of two or three axes as TIFF.
///
/// Depth, channels, colour space and resolution are kept where the format can hold them, and a
/// warning names each that it cannot. `quality` is for JPEG: 1 to 100, and 90 by default.
pub fn encode(content: &Content, format: Format, quality: Option<u8>) -> Result<Encoded, Error> {
    let saving = quality.into_iter().fold(Saving::new(format), Saving::with_quality);
    encode_with(content, &saving, &Control::default())
}

/// Like [`encode`], with all choices, and watched by `control`. Scaling and WebP report only their
/// start and their end.
pub fn encode_with(
    content: &Content,
    saving: &Saving,
    control: &Control,
) -> Result<Encoded, Error> {
    saving.check()?;
    let mut warnings = Vec::new();
    let bytes = watch::run(control, |watch| match content {
        Content::Image(image) => write_image(image, saving, &mut warnings, watch),
        Content::Array(array) => write_array(array, saving, &mut warnings, watch),
    })?;
    Ok(Encoded::new(bytes, saving.format, content.as_image(), warnings))
}

fn write_image(
    image: &Image,
    saving: &Saving,
    warnings: &mut Vec<String>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    let webp_quality = saving.webp_quality(&image.origin.coding);
    if saving.format == Format::Webp && webp_quality.is_some() {
        heavy::check_lossy_webp()?;
    }
    let smaller = geometry::scaled_down(image, saving.max_side.unwrap_or(usize::MAX))?;
    let image = smaller.as_ref().unwrap_or(image);
    match saving.format {
        #[cfg(not(bindings))]
        Format::Gif => super::animation::write_still_gif(image, warnings, watch),
        #[cfg(bindings)]
        Format::Gif => Err(Error::ForeignFormat("GIF")),
        Format::Tiff => tiff::write_image(image, saving, warnings, watch),
        Format::Webp => webp::write(image, webp_quality, warnings),
        _ if cfg!(heavy) => unreachable!("the main wasm writes this format"),
        Format::Png => png::write(image, warnings, watch),
        Format::Jpeg => jpeg::write(image, saving, warnings, watch),
        Format::Pnm => Ok(pnm::write(image, warnings)),
        Format::Npy => Ok(npy::write_image(image, warnings)),
    }
}

fn write_array(
    array: &Array,
    saving: &Saving,
    warnings: &mut Vec<String>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    require!(saving.max_side.is_none(), "Only a picture can be scaled down, not an array.");
    match (saving.format, array.shape.len()) {
        (Format::Npy, _) => Ok(npy::write_array(array, warnings)),
        (Format::Tiff, 2..) => tiff::write_array(array, watch),
        (format, axes) => {
            let name = format!("{format:?}").to_ascii_lowercase();
            let others = if axes > 1 { " or tiff" } else { "" };
            Err(Error::Invalid(format!("An array can be saved as npy{others}, but not as {name}.")))
        }
    }
}
