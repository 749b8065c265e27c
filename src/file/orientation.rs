//! Turns an image upright, as its EXIF orientation asks.

use crate::base::error::Result;
use crate::base::memory;
use crate::data::image::{Image, Samples};

/// The side of the squares in which pixels are transposed, so that both images stay in cache.
const BLOCK: usize = 32;

pub(super) fn upright(mut image: Image, orientation: Option<u64>) -> Result<Image> {
    let (transpose, mirror, flip) = match orientation {
        Some(2) => (false, true, false),
        Some(3) => (false, true, true),
        Some(4) => (false, false, true),
        Some(5) => (true, false, false),
        Some(6) => (true, true, false),
        Some(7) => (true, true, true),
        Some(8) => (true, false, true),
        _ => return Ok(image),
    };
    memory::check_for::<u8>(image.bytes().len())?;
    if transpose {
        std::mem::swap(&mut image.width, &mut image.height);
    }
    let turn = Turn { width: image.width, height: image.height, transpose, mirror, flip };
    image.samples = match &image.samples {
        Samples::U8(stored) => Samples::U8(turn.apply(stored, image.channels)),
        Samples::U16(stored) => Samples::U16(turn.apply(stored, image.channels)),
    };
    Ok(image)
}

/// A transposition, then a left-right mirror, then an upside-down flip. The size is the result's.
struct Turn {
    width: usize,
    height: usize,
    transpose: bool,
    mirror: bool,
    flip: bool,
}

impl Turn {
    fn apply<T: Copy>(&self, stored: &[T], channels: usize) -> Vec<T> {
        match channels {
            1 => self.pixels::<T, 1>(stored),
            2 => self.pixels::<T, 2>(stored),
            3 => self.pixels::<T, 3>(stored),
            _ => self.pixels::<T, 4>(stored),
        }
    }

    fn pixels<T: Copy, const CHANNELS: usize>(&self, stored: &[T]) -> Vec<T> {
        let Self { width, height, transpose, mirror, flip } = *self;
        let (stored, _) = stored.as_chunks::<CHANNELS>();
        let mut turned = stored.to_vec();
        let (x_step, y_step) = if transpose { (height, 1) } else { (1, width) };
        for top in (0..height).step_by(BLOCK) {
            for left in (0..width).step_by(BLOCK) {
                for y in top..height.min(top + BLOCK) {
                    let from_y = if flip { height - 1 - y } else { y };
                    for x in left..width.min(left + BLOCK) {
                        let from_x = if mirror { width - 1 - x } else { x };
                        turned[y * width + x] = stored[from_y * y_step + from_x * x_step];
                    }
                }
            }
        }
        turned.into_flattened()
    }
}
