//! Hands a picture or an array to its format's writer.

use super::encoded::Encoded;
use super::format::Format;
use super::saving::Saving;
use super::watch::{self, Watch};
use super::{geometry, npy, tiff};
use crate::base::control::Control;
use crate::base::error::{Error, require};
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::Image;

/// Encodes an image in any format, an array as `.npy`, or an array of two or three axes as TIFF.
///
/// Depth, channels, colour space and resolution are kept where the format can hold them, and a
/// warning names each that it cannot. `quality` is for JPEG: 1 to 100. With `None` a lossy
/// picture keeps its own, as [`Saving::new`] says.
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
    warnings: &mut Vec<Warning>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    if saving.format == Format::Webp {
        // A missing encoder is met before the time for scaling is spent.
        saving.webp_quality(&image.origin.coding)?;
    }
    let smaller = geometry::scaled_down(image, saving.max_side.unwrap_or(usize::MAX))?;
    let (_, write) = saving.format.file_type().writer.expect("a format has a writer");
    write(smaller.as_ref().unwrap_or(image), saving, warnings, watch)
}

fn write_array(
    array: &Array,
    saving: &Saving,
    warnings: &mut Vec<Warning>,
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
