//! The filters, and the facts about a stencil that the planner and the reference go by.

use serde::{Deserialize, Serialize};

use crate::base::grid::Dims;
use crate::spec::edge::Edge;
use crate::spec::kernel::Kernel;

/// What is made of a window. Only a Gaussian's sigmas, a line and a kernel add to the radius.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Filter<Sigma> {
    Manhattan,
    Gaussian(Sigma),
    Box,
    Disc,
    Motion(Line),
    Custom(Kernel),
    Rank(Rank),
    /// Among the cells where the kernel is not 0, the value that has this many others below it.
    Ranked(Kernel, usize),
}

/// Which of a window's sorted values a rank filter takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Rank {
    Minimum,
    Median,
    Maximum,
    /// The value that has this many others below it.
    Nth(usize),
}

impl Rank {
    pub fn place_among(self, count: usize) -> usize {
        match self {
            Self::Minimum => 0,
            Self::Median => count / 2,
            Self::Maximum => count - 1,
            Self::Nth(place) => place,
        }
    }
}

/// A straight line whose middle is the window's centre.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub length: f64,
    /// One pixel's step along it, down and across.
    pub direction: [f64; 2],
}

impl Line {
    /// A line misses a pixel that holds less of it than this, as when it only touches a corner.
    pub const GRAZE: f64 = 1e-9;

    pub fn new(length: f64, degrees: f64) -> Self {
        let (down, across) = (degrees % 180.0).to_radians().sin_cos();
        Self { length, direction: [down, across].map(|it| if it.abs() < 1e-12 { 0.0 } else { it }) }
    }

    pub fn radius(&self) -> Dims {
        let reach =
            |step: f64| (0.5 * self.length * step.abs() - 0.5 - Self::GRAZE).ceil() as usize;
        [0, reach(self.direction[0]), reach(self.direction[1])]
    }
}

/// What a stencil does with an image's alpha.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Alpha {
    /// Colour is weighted by alpha, and alpha is filtered too.
    Averaged,
    /// Colour is weighted by alpha, and alpha stays as it was.
    Kept,
    /// Alpha is one more channel, and has no bearing on the others.
    Apart,
}

/// A [`Stencil`](super::stencil::Stencil) with a size for each of the grid's three axes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stencil3 {
    pub filter: Filter<[f64; 3]>,
    pub radius: Dims,
    pub edge: Edge,
    /// The rule along each axis, if they differ. `edge` is then their [chief](Edge::chief).
    pub edges: Option<[Edge; 3]>,
    pub steps: usize,
    /// The value outside. It is 0 unless the edge rule is `constant`.
    pub cval: f64,
    /// If set, a step gives `x + amount * (x - filtered)`: an unsharp mask.
    pub amount: Option<f64>,
    pub ignores_nan: bool,
    /// Whether NaN marks a cell without data, which is NaN after every step too.
    pub keeps_nan: bool,
}

impl Stencil3 {
    /// One step, with no further options.
    pub fn new(filter: Filter<[f64; 3]>, radius: Dims, edge: Edge) -> Self {
        Self {
            filter,
            radius,
            edge,
            edges: None,
            steps: 1,
            cval: 0.0,
            amount: None,
            ignores_nan: false,
            keeps_nan: false,
        }
    }

    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.filter {
            Filter::Custom(kernel) => Some(kernel),
            _ => None,
        }
    }

    pub fn rank(&self) -> Option<Rank> {
        match self.filter {
            Filter::Rank(rank) => Some(rank),
            Filter::Ranked(_, place) => Some(Rank::Nth(place)),
            _ => None,
        }
    }

    /// The cells that a rank filter picks from, unless they are its whole window.
    pub fn footprint(&self) -> Option<&Kernel> {
        match &self.filter {
            Filter::Ranked(footprint, _) => Some(footprint),
            _ => None,
        }
    }

    pub fn edge_on(&self, axis: usize) -> Edge {
        self.edges.map_or(self.edge, |edges| edges[axis])
    }

    /// Whether NaN can be left out of a window. Without it, the weights might sum to 0, or a rank not exist.
    pub fn can_ignore_nan(&self) -> bool {
        self.footprint().is_none() && self.kernel().is_none_or(|kernel| !kernel.has_negative())
    }

    /// Whether the filter can be applied to one axis after another.
    pub fn is_separable(&self) -> bool {
        matches!(
            self.filter,
            Filter::Gaussian(_) | Filter::Box | Filter::Rank(Rank::Minimum | Rank::Maximum)
        )
    }

    /// Whether all steps can be taken along one axis before any along the next.
    pub fn is_separable_throughout(&self) -> bool {
        self.is_separable() && self.amount.is_none()
    }

    /// Whether flipping any one axis leaves the weights as they are.
    pub fn is_symmetric(&self) -> bool {
        match &self.filter {
            Filter::Motion(line) => line.direction.contains(&0.0),
            Filter::Custom(kernel) | Filter::Ranked(kernel, _) => kernel.is_symmetric(),
            _ => true,
        }
    }

    /// Whether the stencil is like a stable step of the heat equation: symmetric weights of radius 1, none negative,
    /// that magnify nothing, and with enough at the centre that no ripple lasts.
    pub fn is_diffusion(&self) -> bool {
        let is_stable = |it: &Kernel| !it.has_negative() && it.at([0; 3]) > 0.03 * it.magnitude();
        self.radius.iter().all(|&radius| radius <= 1)
            && self.rank().is_none()
            && self.gain() <= 1.0 + 1e-6
            && self.is_symmetric()
            && self.kernel().is_none_or(is_stable)
    }

    /// Whether a step adds anything to its weighted sums: the value outside, or a share of its input.
    pub fn adds_to_sums(&self) -> bool {
        self.rank().is_none() && (self.cval != 0.0 || self.amount.is_some())
    }

    /// Whether the edge rule can leave a window no weight at all.
    pub fn may_lack_weights(&self) -> bool {
        self.kernel().is_some_and(|it| self.edge == Edge::Renormalize || it.magnitude() == 0.0)
    }

    /// The sum of the weights once they are divided.
    pub fn total(&self) -> f64 {
        self.kernel().map_or(1.0, |kernel| kernel.sum() / kernel.divisor())
    }

    /// Weights that do not sum to 1 would make an opaque picture clear, or a clear one opaque.
    pub fn alpha(&self) -> Alpha {
        match self.rank() {
            Some(_) => Alpha::Apart,
            None if (self.total() - 1.0).abs() > 1e-6 => Alpha::Kept,
            None => Alpha::Averaged,
        }
    }

    /// The most that one step's output can be, for inputs of at most 1 in size.
    pub fn gain(&self) -> f64 {
        let of_weights = self.kernel().map_or(1.0, |it| it.magnitude() / it.divisor().abs());
        self.amount.map_or(of_weights, |amount| 1.0 + amount + amount * of_weights)
    }

    /// How far an image's detail is spread: about the standard deviation of the weights after all
    /// steps, in pixels, along the axis where that is least.
    pub fn spread(&self) -> f64 {
        let along = |axis: usize| {
            let radius = self.radius[axis] as f64;
            let of_a_box = (radius * (radius + 1.0) / 3.0).sqrt();
            let one_step = match &self.filter {
                _ if self.amount.is_some() => 0.0,
                // The peak keeps a sharp copy at any radius, so the spread stays under half a pixel.
                Filter::Manhattan => return 0.5 * radius / (radius + 1.0),
                Filter::Gaussian(sigma) => sigma[axis].min(of_a_box),
                Filter::Box => of_a_box,
                Filter::Disc => radius / 2.0,
                // Nothing spreads across the line, and a footprint may be a line too.
                Filter::Motion(_) | Filter::Ranked(..) => 0.0,
                Filter::Custom(kernel) => kernel.deviations()[axis - 1],
                // Outlines stay sharp however often it is applied.
                Filter::Rank(_) => return of_a_box / 2.0,
            };
            one_step * (self.steps as f64).sqrt()
        };
        along(1).min(along(2))
    }

    /// The same filter at a share of its size. A custom kernel has only one size.
    pub fn scaled(&self, share: f64) -> Self {
        let filter = match &self.filter {
            Filter::Custom(_) | Filter::Ranked(..) => return self.clone(),
            Filter::Motion(line) => {
                let line = Line { length: (line.length * share).max(1.0), ..*line };
                return Self { filter: Filter::Motion(line), radius: line.radius(), ..*self };
            }
            Filter::Gaussian(sigma) => Filter::Gaussian(sigma.map(|sigma| sigma * share)),
            other => other.clone(),
        };
        let radius = self.radius.map(|radius| (radius as f64 * share).round() as usize);
        Self { filter, radius, ..*self }
    }
}
