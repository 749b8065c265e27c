//! Compares an answer with float64 arithmetic that shares no code with the library.

/// Points along each side. The grid of them includes the corners and the edges.
const POINTS: usize = 12;

/// The values that a window reads outside the plane.
#[derive(Clone, Copy)]
pub enum Edge {
    /// Nothing: the divisor is the sum of the weights that are left.
    Renormalize,
    /// The nearest sample inside.
    Nearest,
}

/// The sizes of a plane of interleaved samples.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

/// A square window of weights, and its edge rule.
pub struct Window<W> {
    pub radius: usize,
    /// Takes the offsets down and across.
    pub weight: W,
    pub edge: Edge,
}

impl<W: Fn(f64, f64) -> f64> Window<W> {
    /// The largest error on a grid of points, or NaN if a value there is NaN.
    pub fn error<T: Copy + Into<f64>>(&self, layout: Layout, source: &[T], result: &[T]) -> f64 {
        let Layout { width, height, channels } = layout;
        let errors = (0..POINTS * POINTS).map(|point| {
            let y = point / POINTS * (height - 1) / (POINTS - 1);
            let x = point % POINTS * (width - 1) / (POINTS - 1);
            let index = |y, x| (y * width + x) * channels + (point + point / POINTS) % channels;
            let (mut sum, mut divisor) = (0.0, 0.0);
            for (dy, row) in self.taps(y, height) {
                for (dx, column) in self.taps(x, width) {
                    let weight = (self.weight)(dy, dx);
                    sum += weight * source[index(row, column)].into();
                    divisor += weight;
                }
            }
            (result[index(y, x)].into() - sum / divisor).abs()
        });
        errors.max_by(f64::total_cmp).unwrap_or(f64::NAN)
    }

    /// Along one axis, each tap's offset and the position that it reads.
    fn taps(&self, centre: usize, size: usize) -> impl Iterator<Item = (f64, usize)> {
        let radius = self.radius as isize;
        (-radius..=radius).filter_map(move |offset| {
            let wanted = centre as isize + offset;
            let nearest = wanted.clamp(0, size as isize - 1);
            let is_read = wanted == nearest || matches!(self.edge, Edge::Nearest);
            is_read.then_some((offset as f64, nearest as usize))
        })
    }
}
