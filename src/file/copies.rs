//! Finds a page that is a smaller copy of another, as a thumbnail or a pyramid's level that is not
//! marked as one. A region, which is given in pixels, would miss its subject there.

use std::collections::BTreeMap;

use crate::data::content::Content;
use crate::data::image::Image;

/// Two pictures are compared by their means over so many rows of as many cells.
const GRID: usize = 16;
/// The least correlation of a copy's means with its original's.
const LEAST_LIKENESS: f32 = 0.9;

/// The indices of a copy and of its original. A page is compared with its neighbours and the largest page.
pub fn find(pages: &[Content]) -> Option<[usize; 2]> {
    let image = |index: usize| pages.get(index)?.as_image();
    let largest =
        (0..pages.len()).rev().max_by_key(|&it| image(it).map(|it| it.width * it.height))?;
    let mut pairs = (0..pages.len())
        .flat_map(|it| [largest, it.wrapping_sub(1), it + 1].map(|other| [it, other]));
    // The largest page may be compared with very many, so each original is measured once.
    let mut originals = BTreeMap::new();
    pairs.find(|&[copy, original]| {
        let Some((small, large)) = image(copy).zip(image(original)) else { return false };
        let Some(size) = size_within(small, large) else { return false };
        let measure = || deviations(large, [large.width, large.height]);
        are_alike(&deviations(small, size), originals.entry(original).or_insert_with(measure))
    })
}

/// The width and height that a copy of `large` would have in `small`, if that could be a smaller copy.
fn size_within(small: &Image, large: &Image) -> Option<[usize; 2]> {
    // A thumbnail of another shape has bars at two sides.
    let scale =
        (small.width as f64 / large.width as f64).min(small.height as f64 / large.height as f64);
    let size = [large.width, large.height].map(|side| (side as f64 * scale).round() as usize);
    (scale <= 0.9 && size[0].min(size[1]) >= GRID).then_some(size)
}

fn are_alike(small: &[f32], large: &[f32]) -> bool {
    let product = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    product(small, large) > LEAST_LIKENESS * (product(small, small) * product(large, large)).sqrt()
}

/// How much brighter than their mean the grid's cells are, over the middle of an image of this size.
fn deviations(image: &Image, [width, height]: [usize; 2]) -> [f32; GRID * GRID] {
    let corner = (image.height - height) / 2 * image.width + (image.width - width) / 2;
    let (mut sums, step) = ([[0.0; 2]; GRID * GRID], width.min(height).div_ceil(32 * GRID));
    for y in (0..height).step_by(step) {
        for x in (0..width).step_by(step) {
            let [sum, count] = &mut sums[y * GRID / height * GRID + x * GRID / width];
            let [red, green, blue, _] = image.rgba(corner + y * image.width + x).map(f32::from);
            (*sum, *count) = (*sum + (red + green + blue) / 65_536.0, *count + 1.0);
        }
    }
    let means = sums.map(|[sum, count]| sum / count);
    // Measured from the first cell, a flat picture has no deviation even from rounding.
    let mean = means.iter().map(|it| it - means[0]).sum::<f32>() / means.len() as f32;
    means.map(|it| it - means[0] - mean)
}
