//! The names of an array's axes: a letter each, slowest first.

use crate::base::error::{Result, require};
use crate::base::order::sort_by_number;

/// The names that a caller may give: time, depth, channel, row, column and a pixel's sample.
const NAMES: &str = "TZCYXS";
/// The axes that one size applies to.
pub const SPACE: &str = "ZYX";
/// As in tifffile, this stands for an axis that may or may not be space.
pub const UNKNOWN: char = 'Q';

/// The names of an array that was given none. As in SciPy every axis is space, if there are at most three.
pub fn default_names(axes: usize) -> String {
    match SPACE.len().checked_sub(axes) {
        Some(first) => SPACE[first..].into(),
        None => UNKNOWN.to_string().repeat(axes),
    }
}

/// A caller's names, in capitals.
pub fn parse(text: &str) -> Result<String> {
    let names = text.to_ascii_uppercase();
    let is_sound = |name| NAMES.contains(name) && names.matches(name).count() == 1;
    require!(
        !names.is_empty() && names.chars().all(is_sound),
        "The axes must be letters from T, Z, C, Y, X and S, each at most once, not “{text:.24}”."
    );
    Ok(names)
}

/// Like [`parse`], for data of this shape.
pub fn parse_for(text: &str, shape: &[usize]) -> Result<String> {
    let names = parse(text)?;
    require!(
        names.len() == shape.len(),
        "The axes {names} are {}, but the shape {shape:?} has {}.",
        names.len(),
        shape.len()
    );
    Ok(names)
}

/// Like [`parse_for`], but this also takes the letters that only a file gives, so that what was read out
/// of a picture can be handed back.
#[cfg(bindings)]
pub fn parse_as_read(text: &str, shape: &[usize]) -> Result<String> {
    let is_a_files = |name: char| name.is_ascii_uppercase() && !NAMES.contains(name);
    let own = text.replace(is_a_files, "");
    let is_sound = text.len() == shape.len()
        && (parse(&own).is_ok_and(|it| it == own) || text.chars().all(|it| it == UNKNOWN));
    if is_sound { Ok(text.into()) } else { parse_for(text, shape) }
}

/// Whether an axis that may be space has more than one cell.
pub fn has_unknown(names: &str, shape: &[usize]) -> bool {
    names.chars().zip(shape).any(|(name, &length)| name == UNKNOWN && length > 1)
}

/// The indices of `Z`, `Y` and `X` in that order, as far as the array has them.
pub fn space(names: &str) -> Vec<usize> {
    SPACE.chars().filter_map(|name| names.find(name)).collect()
}

/// The axes of one slice, down and across: `Y` and `X`, or else the last two.
pub fn plane(names: &str) -> Vec<usize> {
    match names.find('Y').zip(names.find('X')) {
        Some(both) => <[usize; 2]>::from(both).into(),
        None => (names.len().saturating_sub(2)..names.len()).collect(),
    }
}

/// Whether an axis of this length, beside these two, looks like a picture's colours.
pub fn is_like_colours(length: usize, sides: &[usize]) -> bool {
    matches!(length, 3 | 4) && sides.iter().all(|&side| side > length)
}

/// The names of a bare array whose shape does not tell a picture's colours from a few slices.
pub fn ambiguous_names(shape: &[usize]) -> Option<String> {
    match *shape {
        [height, width, last] if is_like_colours(last, &[height, width]) => Some("QQQ".into()),
        [first, height, width] if is_like_colours(first, &[height, width]) => Some("QYX".into()),
        _ => None,
    }
}

/// Names for all axes. The unknown ones are guessed, and only what looks like a picture's plane is
/// taken for space, so that a wrong guess mixes nothing.
pub fn likely_names(names: &str, shape: &[usize]) -> String {
    let (mut likely, count) = (Vec::from_iter(names.chars()), shape.len());
    if !has_unknown(names, shape) {
        return names.into();
    }
    if names.chars().all(|name| name == UNKNOWN) && count >= 3 {
        let has_colours = is_like_colours(shape[count - 1], &shape[count - 3..count - 1]);
        let last = if has_colours { "YXS" } else { "YX" };
        likely.splice(count - last.len().., last.chars());
    }
    // The shortest axis is most likely the channels.
    let mut unnamed = Vec::from_iter((0..count).filter(|&axis| !NAMES.contains(likely[axis])));
    sort_by_number(&mut unnamed, |&axis| shape[axis] as f64);
    let has_few = unnamed.first().is_some_and(|&axis| shape[axis] <= 4);
    let preferred = if has_few { "CTSZYX" } else { "TCSZYX" };
    let free = Vec::from_iter(preferred.chars().filter(|name| !likely.contains(name)));
    unnamed.into_iter().zip(free).for_each(|(axis, name)| likely[axis] = name);
    likely.into_iter().collect()
}
