//! A small picture of where the errors are.

use crate::base::grid::Dims;

const LONGEST_SIDE: usize = 512;

/// Each pixel shows the worst cell under it, through all slices: black if equal, green within the
/// tolerance, red beyond it, and clear if none was checked.
pub struct Difference {
    shape: Dims,
    /// Cells along each side of a pixel.
    step: usize,
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Difference {
    pub fn new(shape: Dims) -> Self {
        let step = shape[1].max(shape[2]).div_ceil(LONGEST_SIDE);
        let [_, height, width] = shape.map(|side| side.div_ceil(step));
        Self { shape, step, width, pixels: vec![[0; 4]; width * height] }
    }

    pub fn mark(&mut self, cell: usize, error: f64, tolerance: f64) {
        let (y, x) = (cell / self.shape[2] % self.shape[1], cell % self.shape[2]);
        let colour = match error {
            0.0 => [0, 0, 0, 255],
            _ if error <= tolerance => {
                [0, (64.0 + 191.0 * (error / tolerance).sqrt()) as u8, 0, 255]
            }
            _ => [255, 0, 0, 255],
        };
        // The colours sort as the errors do.
        let pixel = &mut self.pixels[y / self.step * self.width + x / self.step];
        *pixel = colour.max(*pixel);
    }
}
