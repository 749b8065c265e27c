//! Boxes in a row-major array of any number of axes.

use std::ops::Range;

/// The cells along each axis. Past the array's far side they wrap round.
pub type Ranges = [Range<usize>];

pub fn sizes(ranges: &Ranges) -> Vec<usize> {
    ranges.iter().map(Range::len).collect()
}

/// The unbroken runs of cells that make up a box, in order.
pub fn runs<'a>(shape: &'a [usize], ranges: &'a Ranges) -> impl Iterator<Item = Range<usize>> + 'a {
    // The axes after this one are whole, so they do not break a run.
    let last = (0..shape.len()).rfind(|&axis| ranges[axis] != (0..shape[axis])).unwrap_or(0);
    let (length, unit) = (shape[last], shape[last + 1..].iter().product::<usize>());
    let Range { start, end } = ranges[last];
    (0..sizes(&ranges[..last]).into_iter().product()).flat_map(move |mut number: usize| {
        let (mut first, mut stride) = (0, length);
        for (range, side) in ranges.iter().zip(shape).take(last).rev() {
            first += (range.start + number % range.len()) % side * stride;
            (number, stride) = (number / range.len(), stride * side);
        }
        [start..end.min(length), 0..end.saturating_sub(length)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .map(move |part| (first + part.start) * unit..(first + part.end) * unit)
    })
}

/// A copy of a box.
pub fn crop<T: Copy>(items: &[T], shape: &[usize], ranges: &Ranges) -> Vec<T> {
    let mut cropped = Vec::with_capacity(sizes(ranges).into_iter().product());
    runs(shape, ranges).for_each(|run| cropped.extend_from_slice(&items[run]));
    cropped
}
