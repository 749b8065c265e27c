//! A part of a frame, made small.

use crate::data::image::Image;

/// Each pixel is the mean of this many samples across and down.
const SAMPLES: usize = 3;

/// The opaque 8-bit RGBA pixels of a square that shows a box of a frame: left, top, width and height.
pub fn thumbnail(frame: &Image, [left, top, width, height]: [f64; 4], side: usize) -> Vec<[u8; 4]> {
    let places = |start: f64, length: f64, end: usize| -> Vec<usize> {
        let step = length / (side * SAMPLES) as f64;
        let place = |at: usize| ((start + (at as f64 + 0.5) * step) as usize).min(end - 1);
        (0..side * SAMPLES).map(place).collect()
    };
    let (columns, rows) = (places(left, width, frame.width), places(top, height, frame.height));
    let scale = 255.0 / f64::from(frame.top()) / (SAMPLES * SAMPLES) as f64;
    let mean = |rows: &[usize], columns: &[usize]| {
        let pixels = rows.iter().flat_map(|y| columns.iter().map(move |x| y * frame.width + x));
        let sums = pixels.map(|pixel| frame.rgba(pixel)).fold([0.0; 3], |sums, rgba| {
            std::array::from_fn(|colour| sums[colour] + f64::from(rgba[colour]))
        });
        let [red, green, blue] = sums.map(|sum: f64| (sum * scale).round() as u8);
        [red, green, blue, u8::MAX]
    };
    let row = |rows| columns.chunks(SAMPLES).map(move |columns| mean(rows, columns));
    rows.chunks(SAMPLES).flat_map(row).collect()
}
