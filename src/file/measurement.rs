//! Between the numbers that a file stores and the values that they stand for.

use super::samples::rescale;
use crate::base::error::Result;
use crate::base::memory;
use crate::data::array::{Array, Values};
use crate::data::image::Image;
use crate::data::origin::{Dialect, Origin};

/// GDAL's marker is often the largest float32, written with too few digits.
const NEARLY_LARGEST: f32 = 3.4e38;

/// ImageJ's calibration.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    /// The value at 0 and its step for each number. An array holds the values.
    Line([f64; 2]),
    /// Any other function. An array holds the stored numbers, and filters them as ImageJ does.
    Bent,
}

pub(super) fn curve_of(origin: &Origin) -> Option<Curve> {
    let about = origin.tiff.calibration.as_ref().filter(|it| it.dialect == Dialect::ImageJ)?;
    let number = |key| about.get(key)?.parse::<f64>().ok().filter(|it| it.abs() < 1e30);
    Some(match (about.get("cf")?, number("c0"), number("c1")) {
        ("0", Some(offset), Some(step)) if step != 0.0 => Curve::Line([offset, step]),
        _ => Curve::Bent,
    })
}

/// Turns an array of stored numbers into their values, with NaN where there is no data.
pub(super) fn calibrated(mut array: Array) -> Result<Array> {
    let (no_data, line) = match (array.origin.no_data, curve_of(&array.origin)) {
        (no_data, Some(Curve::Line(line))) => (no_data, line),
        (None, _) => return Ok(array),
        (no_data, _) => (no_data, [0.0, 1.0]),
    };
    let ([offset, step], marker) = (line, no_data.unwrap_or(f64::NAN));
    // Float32 must still tell neighbouring numbers apart.
    if matches!(array.values, Values::F32(_)) && (offset / step).abs() > 1e6 {
        array = array.in_other_precision()?;
    }
    match &mut array.values {
        Values::F32(all) => {
            let marker = marker as f32;
            let is_extreme = |it: f32| it.abs() >= NEARLY_LARGEST && it.is_finite();
            let is_marker =
                |it: f32| it == marker || is_extreme(marker) && is_extreme(it) && it * marker > 0.0;
            let value =
                |it| if is_marker(it) { f32::NAN } else { (offset + step * f64::from(it)) as f32 };
            all.iter_mut().for_each(|it| *it = value(*it));
        }
        Values::F64(all) => {
            all.iter_mut()
                .for_each(|it| *it = if *it == marker { f64::NAN } else { offset + step * *it });
        }
    }
    Ok(array)
}

/// The numbers that an image's file holds, if `top` is the highest that it can.
pub(super) fn stored_numbers(image: &Image, top: u16) -> impl Iterator<Item = u16> {
    let (is_inverted, own_top) =
        (image.origin.tiff.is_white_at_zero && image.channels == 1, image.top());
    (0..image.width * image.height * image.channels).map(move |index| {
        let level = image.level(index);
        let number = if top == own_top { level } else { rescale(level, own_top, top) };
        if is_inverted { top - number } else { number }
    })
}

/// A picture as an array of the values that its file holds.
pub fn as_array(image: &Image) -> Result<Array> {
    let top = image.origin.maxval.unwrap_or(image.top());
    let shape = [image.height, image.width, image.channels];
    let (shape, names) =
        if image.channels == 1 { (&shape[..2], "YX") } else { (&shape[..], "YXS") };
    let wide = Vec::from_iter(shape.iter().map(|&side| side as u64));
    let values =
        memory::collect(Array::check_shape(&wide, 4)?, stored_numbers(image, top).map(f32::from))?;
    let mut origin = image.origin.clone();
    let whole_bytes = (false, if top > 255 { 16 } else { 8 });
    origin.tiff.integers.get_or_insert(whole_bytes);
    if image.channels > 1 {
        let (model, alpha) =
            (if image.colours() == 3 { 2 } else { 1 }, image.has_alpha().then_some(2));
        origin.tiff.colours = Some((model, alpha.into_iter().collect()));
        origin.tiff.integers = Some(whole_bytes);
        origin.tiff.is_white_at_zero = false;
    }
    calibrated(Array { origin, ..Array::new(shape, values)?.with_axes(names)? })
}
