//! Sorts by a number. Each use of the standard sorts adds kilobytes to the wasm, so callers share this one.

/// A stable sort, from the least number up.
pub fn sort_by_number<T>(items: &mut Vec<T>, number: impl FnMut(&T) -> f64) {
    let order = order_of(&Vec::from_iter(items.iter().map(number)));
    let mut left = Vec::from_iter(items.drain(..).map(Some));
    for place in order {
        items.extend(left[place].take());
    }
}

/// The places of the numbers, from the least one's on. Equal numbers keep their order.
#[inline(never)]
pub fn order_of(numbers: &[f64]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..numbers.len());
    places.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    places
}
