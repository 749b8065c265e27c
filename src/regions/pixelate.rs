//! Pixelation.

use super::Mean;
use crate::cpu::planes::Curve;
use crate::data::image::Image;

/// Replaces each square of `side` pixels, counted from the top left corner, by its mean.
pub fn pixelate(image: &mut Image, side: usize, curve: &Curve) {
    let (width, height) = (image.width, image.height);
    for top in (0..height).step_by(side) {
        let rows = top..height.min(top.saturating_add(side));
        let pixels = rows.flat_map(|y| (0..width).map(move |x| (y * width + x, x / side)));
        let mut means = vec![Mean::default(); width.div_ceil(side)];
        for (pixel, square) in pixels.clone() {
            means[square].add(image.rgba(pixel), 1.0, curve);
        }
        let levels: Vec<_> = means.iter().map(|mean| mean.levels(curve)).collect();
        for (pixel, square) in pixels {
            image.set_rgba(pixel, levels[square]);
        }
    }
}
