//! The weights of the `custom` filter.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Block, Dims};
use crate::base::limits;

/// The largest weight of a custom kernel lies between this and its reciprocal, unless it is 0.
const LARGEST_WEIGHT: f64 = 1e30;
/// Weights whose sum is under this share of their magnitude are taken for a derivative. Their sum is
/// mostly what rounding left, and dividing by it would multiply the result many times over.
const LEAST_DIVIDED_SHARE: f64 = 0.1;

/// Slices of rows of numbers.
pub type Slices = Vec<Vec<Vec<f64>>>;

/// A custom kernel: finite numbers around a centre.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub radius: Dims,
    /// Row-major, with `2 * radius + 1` along each axis.
    pub weights: Vec<f64>,
    /// Whether the weights are divided by their sum. With `None`, they are unless they nearly cancel.
    pub normalize: Option<bool>,
    /// Set if the weights are a Gaussian's derivative, so that the reference can work out its own.
    pub derivative: Option<Box<Derivative>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Derivative {
    pub sigma: [f64; 3],
    pub order: Dims,
}

impl Kernel {
    /// Weights that are known to be fit.
    pub fn around(radius: Dims, weights: Vec<f64>) -> Self {
        Self { radius, weights, normalize: None, derivative: None }
    }

    pub fn from_slices(slices: &[Vec<Vec<f64>>]) -> Result<Self> {
        let height = slices.first().map_or(0, Vec::len);
        let width = slices.iter().flatten().next().map_or(0, Vec::len);
        for (number, slice) in (1..).zip(slices) {
            require!(
                slice.len() == height,
                "Slice {number} of the kernel has {} rows, but slice 1 has {height}.",
                slice.len()
            );
        }
        for (number, row) in (1..).zip(slices.iter().flatten()) {
            require!(
                row.len() == width,
                "Row {number} of the kernel has {} numbers, but row 1 has {width}.",
                row.len()
            );
        }
        let weights: Vec<f64> = slices.iter().flatten().flatten().copied().collect();
        Self::new([slices.len(), height, width], &weights)
    }

    /// An even side has its centre at `side / 2`, as in SciPy, so a weight of 0 is added after it.
    pub fn new(shape: Dims, given: &[f64]) -> Result<Self> {
        Self::check_shape(shape)?;
        require!(
            given.len() == grid::volume(shape),
            "The kernel's shape holds {} weights, but there are {}.",
            grid::volume(shape),
            given.len()
        );
        for (number, row) in (1..).zip(given.chunks(shape[2])) {
            require!(
                row.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT),
                "Row {number} of the kernel holds a number that is not finite, or past {LARGEST_WEIGHT:e}."
            );
        }
        let largest = given.iter().fold(0.0, |most: f64, weight| most.max(weight.abs()));
        require!(
            largest == 0.0 || largest * LARGEST_WEIGHT >= 1.0,
            "The kernel's numbers are all too small: the largest is {largest:e}."
        );
        let (sides, block) = (shape.map(|side| side | 1), Block::whole(shape));
        let mut weights = vec![0.0; grid::volume(sides)];
        grid::paste(&mut weights, (sides, block), given, (shape, block), 1);
        // Dividing by less than this could overflow even f64.
        weights.iter_mut().filter(|weight| weight.abs() < 1e-200).for_each(|weight| *weight = 0.0);
        Ok(Self::around(shape.map(|side| side / 2), weights))
    }

    fn check_shape(shape: Dims) -> Result<()> {
        require!(!shape.contains(&0), "The kernel is empty.");
        let (side, [depth, height, width]) = (limits::KERNEL_SIDE, shape);
        let (longest, cells) = (depth.max(height).max(width), grid::wide_volume(shape));
        let most = if cells == longest as f64 { 2 * limits::RADIUS + 1 } else { side };
        if longest > most || cells > (side * side) as f64 {
            let slices = if depth > 1 { format!("×{depth}") } else { String::new() };
            return Err(Error::TooLarge(format!(
                "The kernel is {width}×{height}{slices}; the limit is {most} a side, and {} weights.",
                side * side
            )));
        }
        Ok(())
    }

    /// The product of a line of weights along each axis.
    pub fn of_lines(lines: [Vec<f64>; 3]) -> Result<Self> {
        let shape = lines.each_ref().map(Vec::len);
        Self::check_shape(shape)?;
        let mut weights = Vec::new();
        for (z, y) in Block::whole(shape).rows() {
            weights.extend(lines[2].iter().map(|weight| lines[0][z] * lines[1][y] * weight));
        }
        Self::new(shape, &weights)
    }

    /// A derivative of the sampled Gaussian, which is that Gaussian times a Hermite polynomial.
    pub fn derivative(sigma: [f64; 3], order: Dims, radius: Dims) -> Result<Self> {
        let line = |axis: usize| {
            let (sigma, radius) = (sigma[axis], radius[axis]);
            if sigma == 0.0 {
                return vec![1.0];
            }
            let (mut line, mut total) = (Vec::new(), 0.0);
            for place in 0..=2 * radius {
                let distance = (place as f64 - radius as f64) / sigma;
                let (mut before, mut weight) = (0.0, (-0.5 * distance * distance).exp());
                total += weight;
                for done in 0..order[axis] {
                    let next = (distance * weight - done as f64 * before) / sigma;
                    (before, weight) = (weight / sigma, next);
                }
                line.push(weight);
            }
            line.iter_mut().for_each(|weight| *weight /= total);
            line
        };
        let derivative = Some(Derivative { sigma, order }.into());
        Ok(Self { normalize: Some(false), derivative, ..Self::of_lines([0, 1, 2].map(line))? })
    }

    /// The same weights, this many cells further back.
    pub fn shifted(self, origin: [isize; 3]) -> Result<Self> {
        if origin == [0; 3] {
            return Ok(self);
        }
        let mut radius = [0; 3];
        for (axis, origin) in origin.into_iter().enumerate() {
            require!(
                origin.unsigned_abs() <= self.radius[axis],
                "The origin {origin} lies outside the window, whose radius is {}.",
                self.radius[axis]
            );
        }
        let offset = |cell: Dims, axis: usize| {
            cell[axis] as isize - self.radius[axis] as isize - origin[axis]
        };
        let cells = self.cells();
        for (&cell, axis) in cells.iter().flat_map(|cell| [(cell, 0), (cell, 1), (cell, 2)]) {
            radius[axis] = radius[axis].max(offset(cell, axis).unsigned_abs());
        }
        let mut shifted = Self::around(radius, vec![0.0; grid::taps(radius) as usize]);
        for cell in cells {
            let offset = [0, 1, 2].map(|axis| offset(cell, axis));
            let place = shifted.place_of(offset);
            shifted.weights[place] = self.at([0, 1, 2].map(|axis| offset[axis] + origin[axis]));
        }
        Ok(Self { normalize: self.normalize, ..shifted })
    }

    /// The cells whose weight is not 0, counted from the window's corner.
    pub fn cells(&self) -> Vec<Dims> {
        let [_, height, width] = self.sides();
        let places = (0..self.weights.len()).filter(|&place| self.weights[place] != 0.0);
        places
            .map(|place| [place / width / height, place / width % height, place % width])
            .collect()
    }

    /// How many of the last axes the weights lie along.
    pub fn axes(&self) -> usize {
        3 - self.radius.iter().take_while(|&&radius| radius == 0).count()
    }

    fn sides(&self) -> Dims {
        self.radius.map(|radius| 2 * radius + 1)
    }

    /// The weight at an offset from the centre.
    pub fn at(&self, offset: [isize; 3]) -> f64 {
        self.weights[self.place_of(offset)]
    }

    fn place_of(&self, offset: [isize; 3]) -> usize {
        let place = |axis: usize| self.radius[axis].wrapping_add_signed(offset[axis]);
        let [_, height, width] = self.sides();
        (place(0) * height + place(1)) * width + place(2)
    }

    /// The sum of the weights, which is 0 if it is within the rounding of typed decimals.
    pub fn sum(&self) -> f64 {
        let sum: f64 = self.weights.iter().sum();
        if sum.abs() > 1e-14 * self.magnitude() { sum } else { 0.0 }
    }

    /// The sum of the weights' sizes.
    pub fn magnitude(&self) -> f64 {
        self.weights.iter().map(|weight| weight.abs()).sum()
    }

    pub fn is_divided(&self) -> bool {
        let sum = self.sum();
        // The tolerance keeps a sum of exactly a tenth on one side, however its weights were rounded.
        let is_mean = || sum.abs() >= LEAST_DIVIDED_SHARE * self.magnitude() * (1.0 - 1e-12);
        sum != 0.0 && self.normalize.unwrap_or_else(is_mean)
    }

    pub fn divisor(&self) -> f64 {
        if self.is_divided() { self.sum() } else { 1.0 }
    }

    /// Whether flipping any one axis leaves the weights as they are.
    pub fn is_symmetric(&self) -> bool {
        let [_, height, width] = self.sides();
        let is_palindrome = |all: &[f64], item: usize| all.chunks(item).eq(all.chunks(item).rev());
        is_palindrome(&self.weights, height * width)
            && self.weights.chunks(height * width).all(|slice| is_palindrome(slice, width))
            && self.weights.chunks(width).all(|row| is_palindrome(row, 1))
    }

    /// The standard deviation of a plane's weights down the rows and along them. A kernel with a
    /// negative weight may sharpen, so it counts as 0. A peak keeps a sharp copy however wide the rest
    /// is, so neither is above the sigma of a Gaussian whose peak is as high.
    pub fn deviations(&self) -> [f64; 2] {
        let (sum, width, weights) = (self.sum(), self.sides()[2], &self.weights);
        if sum == 0.0 || self.has_negative() {
            return [0.0; 2];
        }
        let peak = weights.iter().copied().fold(0.0, f64::max) / sum;
        [0, 1].map(|axis| {
            let place = |index: usize| [index / width, index % width][axis] as f64;
            let moment = |power| {
                weights.iter().enumerate().map(|(i, w)| w / sum * place(i).powi(power)).sum::<f64>()
            };
            (moment(2) - moment(1).powi(2))
                .max(0.0)
                .min((std::f64::consts::TAU * peak).recip())
                .sqrt()
        })
    }

    /// Whether all its weights lie on the axes through its centre.
    pub fn is_star(&self) -> bool {
        let is_on_an_axis =
            |cell: &Dims| (0..3).filter(|&axis| cell[axis] != self.radius[axis]).count() <= 1;
        self.cells().iter().all(is_on_an_axis)
    }

    pub fn has_negative(&self) -> bool {
        self.weights.iter().any(|&weight| weight < 0.0)
    }
}
