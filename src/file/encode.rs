//! Hands a picture or an array to its format's writer.

use std::borrow::Cow;

use super::encoded::Encoded;
use super::format::Format;
use super::measurement::{self, Curve};
use super::saving::Saving;
use super::table::Writer;
use super::{geometry, samples, watch};
use crate::base::control::Control;
use crate::base::error::{Error, require};
use crate::base::warning::add_new;
use crate::data::content::Content;

/// Encodes an image in any format, an array as `.npy`, or an array of two axes or more as TIFF.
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
    encode_pages(std::slice::from_ref(content), saving, control)
}

/// Encodes one page, or several in a format that holds pages.
pub(super) fn encode_pages(
    pages: &[Content],
    saving: &Saving,
    control: &Control,
) -> Result<Encoded, Error> {
    saving.check()?;
    let (file_type, mut warnings) = (saving.format.file_type(), Vec::new());
    let bytes = watch::run(control, |watch| {
        let pages: Vec<_> =
            pages.iter().map(|page| prepared(page, saving)).collect::<Result<_, _>>()?;
        let pages = Vec::from_iter(pages.iter().map(Cow::as_ref));
        match file_type.writer.expect("a format has a writer").1 {
            Writer::Pages(write) => write(&pages, saving, &mut warnings, watch),
            Writer::Picture(write) => write(
                pages[0].as_image().expect("an array was refused"),
                saving,
                &mut warnings,
                watch,
            ),
        }
    })?;
    let mut distinct = Vec::new();
    add_new(&mut distinct, warnings);
    Ok(Encoded::new(bytes, saving.format, pages[0].as_image(), distinct))
}

/// A page as the format is to get it.
fn prepared<'a>(page: &'a Content, saving: &Saving) -> Result<Cow<'a, Content>, Error> {
    let holds_arrays = saving.format.holds_arrays();
    let image = match page {
        Content::Image(image) => image,
        Content::Array(array) => {
            require!(saving.max_side.is_none(), "Only a picture can be scaled down, not an array.");
            let name = format!("{:?}", saving.format).to_ascii_lowercase();
            let others = if array.shape.len() > 1 { " or tiff" } else { "" };
            require!(holds_arrays, "An array can be saved as npy{others}, but not as {name}.");
            return Ok(Cow::Borrowed(page));
        }
    };
    // A `.npy` file has no room for a calibration, so it gets the values.
    if saving.format == Format::Npy
        && saving.max_side.is_none()
        && matches!(measurement::curve_of(&image.origin), Some(Curve::Line(_)))
    {
        return Ok(Cow::Owned(measurement::as_array(image)?.into()));
    }
    if saving.format == Format::Webp {
        // A missing encoder is met before the time for scaling is spent.
        saving.webp_quality(&image.origin.coding)?;
    }
    let coloured = if holds_arrays { None } else { samples::in_false_colour(image)? };
    let smaller = geometry::scaled_down(
        coloured.as_ref().unwrap_or(image),
        saving.max_side.unwrap_or(usize::MAX),
    )?;
    Ok(smaller.or(coloured).map_or(Cow::Borrowed(page), |image| Cow::Owned(image.into())))
}
