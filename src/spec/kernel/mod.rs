//! The weights of the `custom` filter.

mod code;
mod number;
mod spreadsheet;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
pub mod text;
mod tidy;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::limits;

/// The largest weight of a custom kernel lies between this and its reciprocal, unless it is 0.
const LARGEST_WEIGHT: f64 = 1e30;

/// A custom kernel's rows: finite numbers, with odd sides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kernel(pub Vec<Vec<f64>>);

impl Kernel {
    pub fn new(mut rows: Vec<Vec<f64>>) -> Result<Self> {
        let (height, width) = (rows.len(), rows.first().map_or(0, Vec::len));
        require!(width > 0, "The kernel is empty.");
        if height.max(width) > limits::KERNEL_SIDE {
            return Err(Error::TooLarge(format!(
                "The kernel is {width}×{height}; the limit is {} a side.",
                limits::KERNEL_SIDE
            )));
        }
        for (number, row) in (1..).zip(&rows) {
            require!(
                row.len() == width,
                "Row {number} of the kernel has {} numbers, but row 1 has {width}.",
                row.len()
            );
            require!(
                row.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT),
                "Row {number} of the kernel holds a number that is not finite, or past {LARGEST_WEIGHT:e}."
            );
        }
        require!(width % 2 == 1, "Row 1 of the kernel has {width} numbers; it needs an odd count.");
        require!(height % 2 == 1, "The kernel has {height} rows; it needs an odd count.");
        let largest = rows.iter().flatten().fold(0.0, |most: f64, weight| most.max(weight.abs()));
        require!(
            largest == 0.0 || largest * LARGEST_WEIGHT >= 1.0,
            "The kernel's numbers are all too small: the largest is {largest:e}."
        );
        // Dividing by less than this could overflow even f64.
        rows.iter_mut()
            .flatten()
            .filter(|weight| weight.abs() < 1e-200)
            .for_each(|weight| *weight = 0.0);
        Ok(Self(rows))
    }

    pub fn weights(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().copied()
    }

    /// The sum of the weights, unless it is zero to within the rounding of typed decimals.
    pub fn sum(&self) -> Option<f64> {
        let sum: f64 = self.weights().sum();
        (sum.abs() > 1e-14 * self.weights().map(f64::abs).sum::<f64>()).then_some(sum)
    }

    /// The standard deviation of the weights down the rows and along them. A kernel with a negative
    /// weight may sharpen, so it counts as 0. A peak keeps a sharp copy however wide the rest is, so
    /// neither is above the sigma of a Gaussian whose peak is as high.
    pub fn deviations(&self) -> [f64; 2] {
        let Some(sum) = self.sum().filter(|_| !self.has_negative()) else { return [0.0; 2] };
        let (width, peak) = (self.0[0].len(), self.weights().fold(0.0, f64::max) / sum);
        [0, 1].map(|axis| {
            let place = |index: usize| [index / width, index % width][axis] as f64;
            let moment = |power| {
                self.weights().enumerate().map(|(i, w)| w / sum * place(i).powi(power)).sum::<f64>()
            };
            (moment(2) - moment(1).powi(2))
                .max(0.0)
                .min((std::f64::consts::TAU * peak).recip())
                .sqrt()
        })
    }

    pub fn has_negative(&self) -> bool {
        self.weights().any(|weight| weight < 0.0)
    }
}
