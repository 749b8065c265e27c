//! What to compute: weights, an edge rule and a number of steps.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Dims};
use crate::base::limits;
use crate::spec::kernel::{self, Kernel};

/// What a window sees past the side of an array `a b c d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Edge {
    /// Nothing: the window is cut, and the divisor is the sum of the weights left.
    Renormalize,
    /// `a a a | a b c d | d d d`
    Nearest,
    /// `c b a | a b c d | d c b`
    Reflect,
    /// `d c b | a b c d | c b a`
    Mirror,
    /// `b c d | a b c d | a b c`
    Wrap,
    /// Zeros.
    Constant,
}

impl Edge {
    /// Whether the cells outside add nothing to a sum.
    pub(crate) fn is_empty_outside(self) -> bool {
        matches!(self, Self::Renormalize | Self::Constant)
    }
}

/// A size for all axes, from one number, or for each axis, slowest first, from a list.
#[derive(Debug, Clone, PartialEq)]
pub struct PerAxis<T> {
    sizes: Vec<T>,
    for_all: bool,
}

impl<T> From<T> for PerAxis<T> {
    fn from(size: T) -> Self {
        Self { sizes: vec![size], for_all: true }
    }
}

impl<T> From<Vec<T>> for PerAxis<T> {
    fn from(sizes: Vec<T>) -> Self {
        Self { sizes, for_all: false }
    }
}

impl<T, const AXES: usize> From<[T; AXES]> for PerAxis<T> {
    fn from(sizes: [T; AXES]) -> Self {
        Vec::from(sizes).into()
    }
}

impl<T: Copy + Default> PerAxis<T> {
    fn spread(&self, name: &str, axes: usize) -> Result<[T; 3]> {
        let sizes = if self.for_all { self.sizes.repeat(axes) } else { self.sizes.clone() };
        require!(
            sizes.len() == axes,
            "The {name} needs one number, or one for each of the {axes} axes, but has {}.",
            sizes.len()
        );
        Ok(grid::pad_axes(&sizes, T::default()))
    }
}

/// The family of weights. Only a Gaussian's sigmas and a custom kernel add to the radius.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Filter<Sigma> {
    Manhattan,
    Gaussian(Sigma),
    Box,
    Disc,
    Custom(Kernel),
}

/// Weights, an edge rule and a number of steps. Each output is `sum(w * x) / sum(w)` over the
/// window centred on it.
///
/// ```
/// use gpublur::{Edge, Stencil};
///
/// let along_the_first_axis = Stencil::mean([4, 0, 0])?.with_edge(Edge::Reflect)?.with_steps(100)?;
/// assert!(Stencil::gaussian(-1.0).is_err());
/// # Ok::<(), gpublur::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Stencil {
    filter: Filter<PerAxis<f64>>,
    radius: PerAxis<usize>,
    edge: Edge,
    steps: usize,
}

impl Default for Stencil {
    /// [`Stencil::manhattan`] at radius 5.
    fn default() -> Self {
        let radius = Self::DEFAULT_RADIUS.into();
        Self { filter: Filter::Manhattan, radius, edge: Edge::Renormalize, steps: 1 }
    }
}

impl Stencil {
    pub(crate) const DEFAULT_RADIUS: usize = 5;

    fn new(filter: Filter<PerAxis<f64>>, radius: PerAxis<usize>) -> Result<Self> {
        match radius.sizes.iter().find(|&&radius| radius > limits::RADIUS) {
            Some(radius) => Err(Error::TooLarge(format!(
                "The radius is {radius}; the limit is {}.",
                limits::RADIUS
            ))),
            None => Ok(Self { filter, radius, ..Self::default() }),
        }
    }

    /// `1 / (|dx| + |dy|)` over the whole square, and 5 at the centre.
    pub fn manhattan(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::new(Filter::Manhattan, radius.into())
    }

    /// The sampled Gaussian, out to a radius of `floor(4σ + 0.5)`.
    pub fn gaussian(sigma: impl Into<PerAxis<f64>>) -> Result<Self> {
        let sigma = sigma.into();
        let most = limits::RADIUS as f64 / 4.0;
        if let Some(sigma) = sigma.sizes.iter().find(|&&sigma| sigma > most) {
            return Err(Error::TooLarge(format!(
                "The sigma is {sigma}; the limit is {most}, which is a radius of {}.",
                limits::RADIUS
            )));
        }
        let sizes = sigma.sizes.iter().map(|sigma| (4.0 * sigma + 0.5) as usize).collect();
        let radius = PerAxis { sizes, for_all: sigma.for_all };
        Self::gaussian_with_radius(sigma, radius)
    }

    /// The sampled Gaussian, out to a chosen radius.
    pub fn gaussian_with_radius(
        sigma: impl Into<PerAxis<f64>>,
        radius: impl Into<PerAxis<usize>>,
    ) -> Result<Self> {
        let sigma = sigma.into();
        for &sigma in &sigma.sizes {
            require!(
                sigma.is_finite() && sigma >= 0.0,
                "The sigma must be 0 or more, not {sigma}."
            );
        }
        Self::new(Filter::Gaussian(sigma), radius.into())
    }

    /// The box filter: equal weights over the whole square.
    pub fn mean(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::new(Filter::Box, radius.into())
    }

    /// Equal weights over a disc, or an ellipse if the two radii differ. For two axes.
    pub fn disc(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::new(Filter::Disc, radius.into())
    }

    /// Rows of weights with odd sides, not flipped, for two axes. If they sum to 0, nothing is
    /// divided. With a negative weight the edge rule starts as [`Edge::Nearest`].
    pub fn custom(rows: Vec<Vec<f64>>) -> Result<Self> {
        let kernel = Kernel::new(rows)?;
        let edge = if kernel.has_negative() { Edge::Nearest } else { Edge::Renormalize };
        let radius = [kernel.0.len() / 2, kernel.0[0].len() / 2].into();
        Self::new(Filter::Custom(kernel), radius)?.with_edge(edge)
    }

    /// Like [`Stencil::custom`], from text as people type or paste it, one row a line.
    pub fn parse_custom(text: &str) -> Result<Self> {
        Self::custom(kernel::text::parse(text)?)
    }

    /// Sets the edge rule, which starts as [`Edge::Renormalize`].
    pub fn with_edge(self, edge: Edge) -> Result<Self> {
        let negative = matches!(&self.filter, Filter::Custom(kernel) if kernel.has_negative());
        require!(
            !(negative && edge == Edge::Renormalize),
            "The edge rule renormalize cannot serve a kernel with negative weights. Try nearest."
        );
        Ok(Self { edge, ..self })
    }

    /// Repeats the stencil, with no rounding to levels in between.
    pub fn with_steps(self, steps: usize) -> Result<Self> {
        require!(steps >= 1, "The number of steps must be 1 or more, not 0.");
        if steps > limits::STEPS {
            return Err(Error::TooLarge(format!(
                "The number of steps is {steps}; the limit is {}.",
                limits::STEPS
            )));
        }
        Ok(Self { steps, ..self })
    }

    /// This stencil for an array of `axes` axes.
    pub(crate) fn for_axes(&self, axes: usize) -> Result<Stencil3> {
        let two_axes = |name: &str| {
            require!(axes == 2, "The {name} filter needs 2 axes, but the array has {axes}.");
            Ok(())
        };
        let filter = match &self.filter {
            Filter::Manhattan => Filter::Manhattan,
            Filter::Gaussian(sigma) => Filter::Gaussian(sigma.spread("sigma", axes)?),
            Filter::Box => Filter::Box,
            Filter::Disc => two_axes("disc").map(|()| Filter::Disc)?,
            Filter::Custom(kernel) => {
                two_axes("custom").map(|()| Filter::Custom(kernel.clone()))?
            }
        };
        let mut radius = self.radius.spread("radius", axes)?;
        if let Filter::Gaussian(sigma) = filter {
            radius = std::array::from_fn(|axis| if sigma[axis] > 0.0 { radius[axis] } else { 0 });
        }
        Ok(Stencil3 { filter, radius, edge: self.edge, steps: self.steps })
    }
}

/// A [`Stencil`] with a size for each of the grid's three axes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stencil3 {
    pub filter: Filter<[f64; 3]>,
    pub radius: Dims,
    pub edge: Edge,
    pub steps: usize,
}

impl Stencil3 {
    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.filter {
            Filter::Custom(kernel) => Some(kernel),
            _ => None,
        }
    }

    /// Whether each weight is a product of one factor per axis.
    pub fn is_separable(&self) -> bool {
        matches!(self.filter, Filter::Gaussian(_) | Filter::Box)
    }

    /// Whether flipping any one axis leaves the weights as they are.
    pub fn is_symmetric(&self) -> bool {
        self.kernel().is_none_or(|Kernel(rows)| {
            rows.iter().eq(rows.iter().rev())
                && rows.iter().all(|row| row.iter().eq(row.iter().rev()))
        })
    }

    pub fn sums_to_zero(&self) -> bool {
        self.kernel().is_some_and(|kernel| kernel.sum().is_none())
    }
}
