//! An axis of a separable stencil as banded matrices, with the edge rule folded into them.
//!
//! A wide Gaussian is the convolution of two narrower Gaussians. The first leaves a signal so
//! smooth that a few samples hold it, so the first downsamples to a low rate and the second
//! upsamples again. Each takes about 9 taps a pixel at any σ. Both axes together are at most 0.06
//! of an 8-bit level off.

use std::ops::Range;

use super::filters;
use super::fold::cell_at;
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Stencil3};

/// Outputs that are computed together, so that each input is read once for all of them.
pub const GROUP: usize = 4;
/// Samples for each σ at the low rate. With fewer, aliasing would pass the tolerance.
const RATE: f64 = 1.45;
/// Where each of the two Gaussians is cut off, in σ of the whole: 4.3 of its own.
const REACH: f64 = 3.05;
/// Below this σ the low rate saves nothing.
const LEAST_SIGMA: f64 = 1.75;
/// A Gaussian that is cut off within this many σ is no longer close to an untruncated Gaussian.
const LEAST_RADIUS: f64 = 3.9;

/// The weights that a run of inputs has in [`GROUP`] neighbouring outputs.
pub struct Group {
    pub first: usize,
    pub weights: Vec<[f32; GROUP]>,
}

impl Group {
    pub fn inputs(&self) -> Range<usize> {
        self.first..self.first + self.weights.len()
    }
}

/// A banded matrix. No row's weights add up to more than 1. The outputs are padded to whole groups.
pub struct Matrix {
    pub outputs: usize,
    pub groups: Vec<Group>,
    /// The part of each row's weights that `renormalize` has left.
    kept: Vec<f64>,
}

pub struct Factors {
    /// From the axis to the low rate, or else straight to the outputs.
    pub down: Matrix,
    pub up: Option<Matrix>,
}

/// The pixels from one sample to the next, if this axis can be filtered at a low rate.
pub fn spacing(stencil: &Stencil3, axis: usize) -> Option<f64> {
    let Filter::Gaussian(sigma) = stencil.filter else { return None };
    let (sigma, radius) = (sigma[axis], stencil.radius[axis] as f64);
    (sigma >= LEAST_SIGMA && radius + 0.5 >= LEAST_RADIUS * sigma).then_some(sigma / RATE)
}

/// The samples that this many outputs need, at this spacing.
pub fn samples(outputs: usize, spacing: f64) -> usize {
    ((outputs - 1) as f64 / spacing + 2.0 * REACH * RATE) as usize + 1
}

/// The taps of a group on the way down and on the way up, at this spacing.
pub fn taps(spacing: f64) -> [f64; 2] {
    let (reach, others) = (2.0 * REACH * RATE, (GROUP - 1) as f64);
    [(reach + others) * spacing, reach + others / spacing]
}

impl Factors {
    /// The matrices for the `window` of an axis of this length, at its [`spacing`] or else at the
    /// full rate. The edge rule must not be `wrap`, whose matrix has no band.
    pub fn new(
        stencil: &Stencil3,
        axis: usize,
        length: usize,
        window: Range<usize>,
        spacing: Option<f64>,
    ) -> Self {
        let (edge, start) = (stencil.edge, window.start);
        let cell = &|position| cell_at(edge, length, position);
        let share = &|cell: Option<usize>| f64::from(cell.is_some() || edge != Edge::Renormalize);
        let Some(spacing) = spacing else {
            let radius = stencil.radius[axis] as isize;
            let weight = |offset| filters::factor(stencil, axis, offset);
            let weights: Vec<f64> = (-radius..=radius).map(weight).collect();
            let row = &|output, row: &mut Vec<f64>| {
                row.clone_from(&weights);
                (start + output) as isize - radius
            };
            return Self { down: Matrix::new(window.len(), row, cell, share), up: None };
        };

        let (count, margin) = (samples(window.len(), spacing), REACH * RATE);
        let centre = |sample: usize| start as f64 + (sample as f64 - margin) * spacing;
        let row = &|sample, row: &mut _| half_gaussian(centre(sample), RATE * spacing, row);
        let down = Matrix::new(count, row, cell, share);

        let row = &|output, row: &mut _| half_gaussian(output as f64 / spacing + margin, RATE, row);
        let sample = &|position: isize| usize::try_from(position).ok().filter(|&it| it < count);
        let share = &|sample: Option<usize>| sample.map_or(0.0, |sample| down.kept[sample]);
        Self { up: Some(Matrix::new(window.len(), row, sample, share)), down }
    }
}

/// Fills `row` with the Gaussian of half the variance of `sigma`, and returns its first position.
fn half_gaussian(centre: f64, sigma: f64, row: &mut Vec<f64>) -> isize {
    let (first, last) = ((centre - REACH * sigma).ceil(), (centre + REACH * sigma).floor());
    // Each weight is the last times a ratio, which itself shrinks by a constant. That saves an `exp`.
    let exponent = -1.0 / (sigma * sigma);
    let mut ratio = (exponent * (2.0 * (first - centre) + 1.0)).exp();
    let (shrink, mut weight) = ((2.0 * exponent).exp(), 1.0);
    row.clear();
    for _ in first as isize..=last as isize {
        row.push(weight);
        (weight, ratio) = (weight * ratio, ratio * shrink);
    }
    first as isize
}

impl Matrix {
    /// `row` gives an output's weights and the position of the first, and `input` the input that is
    /// seen at a position. Each weight counts by its input's `share`, and a row is then divided by its sum.
    fn new(
        outputs: usize,
        row: &dyn Fn(usize, &mut Vec<f64>) -> isize,
        input: &dyn Fn(isize) -> Option<usize>,
        share: &dyn Fn(Option<usize>) -> f64,
    ) -> Self {
        let (mut rows, mut seen) = (<[Vec<f64>; GROUP]>::default(), Vec::new());
        let mut kept = Vec::new();
        let group = |output: usize| {
            let starts: [isize; GROUP] =
                std::array::from_fn(|lane| row((output + lane).min(outputs - 1), &mut rows[lane]));
            let end = starts[GROUP - 1] + rows[GROUP - 1].len() as isize;
            seen.clear();
            seen.extend((starts[0]..end).map(input).map(|input| (input, share(input))));
            let inputs = || seen.iter().filter_map(|&(input, _)| input);
            let first = inputs().min().unwrap_or(0);
            let mut weights = vec![[0.0; GROUP]; inputs().max().unwrap_or(0) + 1 - first];
            for (lane, (row, start)) in rows.iter().zip(starts).enumerate() {
                let taps = || row.iter().zip(&seen[(start - starts[0]) as usize..]);
                let sum: f64 = taps().map(|(weight, (_, share))| weight * share).sum();
                kept.push(sum / row.iter().sum::<f64>());
                let scale = sum.recip();
                for (weight, &(input, share)) in taps() {
                    if let Some(input) = input {
                        weights[input - first][lane] += (weight * share * scale) as f32;
                    }
                }
            }
            Group { first, weights }
        };
        let groups = (0..outputs).step_by(GROUP).map(group).collect();
        Self { outputs, groups, kept }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::stencil::Stencil;

    fn row_of(matrix: &Matrix, output: usize) -> impl Iterator<Item = (usize, f64)> {
        let group = &matrix.groups[output / GROUP];
        group.inputs().zip(group.weights.iter().map(move |it| f64::from(it[output % GROUP])))
    }

    /// The worst input is white wherever the weights err one way, and black elsewhere.
    #[test]
    fn no_picture_is_six_hundredths_of_a_level_off_at_a_low_rate() {
        let edges = [Edge::Renormalize, Edge::Nearest, Edge::Reflect, Edge::Mirror, Edge::Constant];
        let sigmas = [1.75, 1.87, 2.12, 2.8, 4.0, 4.12, 9.3, 40.0_f64];
        for (sigma, edge) in sigmas.iter().flat_map(|&sigma| edges.map(|edge| (sigma, edge))) {
            let radii = [LEAST_RADIUS * sigma - 0.5, 4.0 * sigma - 0.5, 8.0 * sigma];
            for (radius, length) in radii.iter().flat_map(|r| [1, 2, 7, 150].map(|n| (r.ceil(), n)))
            {
                let stencil = Stencil::gaussian_with_radius(sigma, radius as usize).unwrap();
                let stencil = &stencil.with_edge(edge).unwrap().for_axes(1).unwrap();
                let Factors { down, up } =
                    Factors::new(stencil, 2, length, 0..length, spacing(stencil, 2));
                for output in 0..length {
                    let (mut errors, mut total) = (vec![0.0; length], 0.0);
                    for offset in -radius as isize..=radius as isize {
                        let cell = cell_at(edge, length, output as isize + offset);
                        let weight = (-0.5 * (offset as f64 / sigma).powi(2)).exp();
                        cell.inspect(|&cell| errors[cell] -= weight);
                        total += weight * f64::from(cell.is_some() || edge == Edge::Constant);
                    }
                    errors.iter_mut().for_each(|error| *error /= total);
                    for (sample, outer) in row_of(up.as_ref().unwrap(), output) {
                        row_of(&down, sample).for_each(|(cell, it)| errors[cell] += outer * it);
                    }
                    for sign in [-1.0, 1.0] {
                        let worst: f64 = errors.iter().map(|it| (sign * it).max(0.0)).sum();
                        assert!(2.0 * 255.0 * worst < 0.06, "{worst} at {output}: {stencil:?}");
                    }
                }
            }
        }
    }
}
