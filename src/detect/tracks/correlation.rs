//! Finds one small picture in another by normalised cross-correlation, which a change of light leaves alone.

use crate::mask::length;

/// The variance, in levels, of a camera's noise. It keeps a flat patch from matching anything.
const NOISE: f32 = 2.0;

#[derive(Clone, Default)]
pub struct Grey {
    size: [i32; 2],
    levels: Vec<f32>,
}

impl Grey {
    pub fn new(rgb: &[[u8; 3]], size: [usize; 2]) -> Self {
        // Levels about 0 keep the sums of squares exact enough.
        let grey =
            |pixel: &[u8; 3]| pixel.iter().copied().map(f32::from).sum::<f32>() / 3.0 - 128.0;
        Self { size: size.map(|side| side as i32), levels: rgb.iter().map(grey).collect() }
    }

    /// Moves this share of the way to a picture of the same size.
    #[cfg(any(bindings, test))]
    pub fn learn(&mut self, other: &Self, share: f32) {
        let pairs = self.levels.iter_mut().zip(&other.levels);
        pairs.for_each(|(own, other)| *own += share * (other - *own));
    }

    /// From −1 to 1, over the part that the two share once this one's centre is at `shift` from the other's.
    pub fn correlation(&self, other: &Self, shift: [i32; 2]) -> f64 {
        let [covariance, own, others] = self.covariances(other, shift);
        covariance / (own * others).sqrt()
    }

    /// The correlation with a picture of the same size, but lower where their contrasts differ. Any
    /// smooth wall correlates with something.
    #[cfg(any(bindings, test))]
    pub fn likeness(&self, other: &Self) -> f64 {
        let [covariance, own, others] = self.covariances(other, [0; 2]);
        2.0 * covariance / (own + others)
    }

    /// The covariance of the shared part, and each one's variance there.
    fn covariances(&self, other: &Self, shift: [i32; 2]) -> [f64; 3] {
        let corner = [0, 1].map(|axis| (other.size[axis] - self.size[axis]) / 2 + shift[axis]);
        let [columns, rows] = [0, 1].map(|axis| {
            (-corner[axis]).max(0)..self.size[axis].min(other.size[axis] - corner[axis])
        });
        if columns.is_empty() || rows.is_empty() {
            return [0.0, 1.0, 1.0];
        }
        let (count, mut sums) = ((columns.len() * rows.len()) as f32, [0.0_f32; 5]);
        for y in rows {
            let own = &self.levels[(y * self.size[0] + columns.start) as usize..][..columns.len()];
            let start = (y + corner[1]) * other.size[0] + corner[0] + columns.start;
            for (&a, &b) in own.iter().zip(&other.levels[start as usize..]) {
                sums =
                    [sums[0] + a, sums[1] + b, sums[2] + a * a, sums[3] + b * b, sums[4] + a * b];
            }
        }
        let [a, b, aa, bb, ab] = sums.map(|sum| sum / count);
        [ab - a * b, aa - a * a + NOISE, bb - b * b + NOISE].map(f64::from)
    }

    /// The shift of at most `reach` that matches best, to a part of a sample, and its correlation. A far
    /// match must be better than a near one, by `reluctance` for each sample between them.
    pub fn find_in(&self, other: &Self, reach: [i32; 2], reluctance: f64) -> ([f64; 2], f64) {
        let worth = |shift: [i32; 2]| {
            self.correlation(other, shift) - reluctance * length(shift.map(f64::from))
        };
        let best_about = |[x, y]: [i32; 2], [across, down]: [i32; 2], step: i32| {
            let row = |j: i32| (-across..=across).map(move |i| [x + step * i, y + step * j]);
            let all = (-down..=down).flat_map(row).map(|shift| (worth(shift), shift));
            all.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a shift").1
        };
        let best = best_about(best_about([0; 2], reach.map(|it| it / 2), 2), [1; 2], 1);
        let peak = self.correlation(other, best);
        // The top of the parabola through three neighbours.
        let refined = |axis: usize| {
            let [before, after] = [-1, 1].map(|step| {
                let mut shift = best;
                shift[axis] += step;
                self.correlation(other, shift)
            });
            let bend = (2.0 * peak - before - after).max(1e-6);
            f64::from(best[axis]) + ((after - before) / (2.0 * bend)).clamp(-0.5, 0.5)
        };
        ([0, 1].map(refined), peak)
    }
}
