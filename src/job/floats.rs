//! Takes a grey picture as floats where its levels could not hold the result.

use crate::base::error::Result;
use crate::base::warning::{Warning, WarningCode};
use crate::data::content::Content;
use crate::file::{self, Saving};
use crate::spec::options::{Light, Options};

/// The array to filter in place of a picture that will be saved in this way, if there is need.
///
/// A kernel that is not divided gives a new quantity, such as a slope, so that is always saved as floats.
/// Sharpening gives levels, which in a picture of more than 8 bits are measurements. They become floats
/// only if one of them would be cut off.
pub fn widened(content: &Content, options: &Options, saving: &Saving) -> Result<Option<Content>> {
    let (stencil, is_plain) =
        (&options.stencil, !options.hides() && options.light == Light::Stored);
    let Some(image) = content.as_image().filter(|it| it.channels == 1) else { return Ok(None) };
    let is_needed = stencil.is_undivided() || stencil.may_overshoot() && image.top() > 255;
    if !(is_needed && is_plain && !options.grey && saving.can_hold_floats()) {
        return Ok(None);
    }
    let mut array = file::as_array(image)?;
    array.origin.tiff.is_of_levels = true;
    array.origin.tiff.integers.take_if(|_| stencil.is_undivided());
    Ok(Some(array.into()))
}

/// The warning for a result of a kernel that is not divided, if a picture's levels have cut it off.
pub fn clipping_in(result: &Content, options: &Options) -> Option<Warning> {
    let is_at_risk =
        !options.hides() && options.stencil.is_undivided() && options.stencil.may_overshoot();
    let image = result.as_image().filter(|_| is_at_risk)?;
    let is_at_an_end = |level: &u16| [0, image.top()].contains(level);
    let is_cut = (0..image.width * image.height)
        .any(|pixel| image.rgba(pixel)[..3].iter().any(is_at_an_end));
    let advice = if image.channels == 1 {
        "Saved as TIFF"
    } else {
        "Taken as an array, as by the command's --array"
    };
    let sentence = format!(
        "A picture shows nothing past black and white. {advice}, the result keeps every value."
    );
    is_cut.then(|| WarningCode::ValuesClipped.with(sentence))
}
