//! Finds where a clip cuts to another shot.

use super::thumbnail::thumbnail;
use crate::data::image::Image;

/// Frames are compared as thumbnails of this side.
const SIDE: usize = 16;
/// A cut changes a thumbnail by this many levels, and this many times as much as the frames before did.
const LEAST_CHANGE: f64 = 20.0;
const LEAST_JUMP: f64 = 3.0;
/// The share of a change that still counts a frame later. A pan goes on although a frame is repeated.
const MEMORY: f64 = 0.6;
/// Above this correlation, only the light has changed. That is when the detector is likeliest to miss.
const SAME_SCENE: f64 = 0.8;

#[derive(Default)]
pub struct Cuts {
    /// The last frame's thumbnail, which is empty at the start.
    last: Vec<[u8; 4]>,
    recent_change: f64,
}

impl Cuts {
    /// Takes the next frame, and tells whether a new shot begins with it.
    pub fn is_before(&mut self, frame: &Image) -> bool {
        let pixels = thumbnail(frame, [0.0, 0.0, frame.width as f64, frame.height as f64], SIDE);
        let before = std::mem::replace(&mut self.last, pixels);
        if before.is_empty() {
            return false;
        }
        let levels = self.last.as_flattened().iter().zip(before.as_flattened());
        let change =
            levels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * SIDE * SIDE) as f64;
        let is_sudden = change > LEAST_CHANGE.max(LEAST_JUMP * self.recent_change);
        self.recent_change = change.max(MEMORY * self.recent_change);

        let [new, old] = [&self.last, &before].map(|pixels| greys(pixels));
        let spread = (covariance(&new, &new) * covariance(&old, &old)).sqrt();
        is_sudden && covariance(&new, &old) <= SAME_SCENE * spread
    }
}

/// The sum of each pixel's colours. Whole numbers leave a flat frame no variance from rounding.
fn greys(pixels: &[[u8; 4]]) -> Vec<f64> {
    pixels.iter().map(|pixel| pixel[..3].iter().copied().map(f64::from).sum()).collect()
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len() as f64;
    let mean = |values: &[f64]| values.iter().sum::<f64>() / count;
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / count - mean(a) * mean(b)
}
