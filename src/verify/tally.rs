//! The errors found so far.

use super::difference::Difference;
use crate::base::grid::Dims;
use crate::data::content::{Content, SampleType};

pub struct Tally {
    pub tolerance: f64,
    pub largest: f64,
    pub squares: f64,
    /// The numbers compared.
    pub count: usize,
    pub difference: Difference,
}

impl Tally {
    pub fn new(shape: Dims, tolerance: f64) -> Self {
        Self { tolerance, largest: 0.0, squares: 0.0, count: 0, difference: Difference::new(shape) }
    }

    fn is_nearest_single(&self, result: &Content, got: f64, expected: f64) -> bool {
        let nearest = expected as f32;
        let is_beside = (nearest.next_down()..=nearest.next_up()).contains(&(got as f32));
        result.sample_type() == SampleType::Float32
            && (got as f32 == nearest || is_beside && self.tolerance > 0.0)
    }

    pub fn add(&mut self, result: &Content, index: usize, expected: f64) {
        let (got, channels) = (result.get(index), result.channels());
        // The colour of a pixel that is wholly clear means nothing. Its alpha is compared as well.
        let is_unseen = result.as_image().is_some_and(|image| {
            index % channels < image.colours() && image.rgba(index / channels)[3] == 0
        });
        let error = match (got - expected).abs() {
            _ if is_unseen || got == expected || got.is_nan() && expected.is_nan() => 0.0,
            // Weights that magnify the input can give an output that f32 cannot hold more closely.
            error if error > self.tolerance && self.is_nearest_single(result, got, expected) => 0.0,
            error if error.is_nan() => f64::INFINITY,
            error => error,
        };
        self.largest = self.largest.max(error);
        self.count += 1;
        self.squares += error * error;
        self.difference.mark(index / channels, error, self.tolerance);
    }
}
