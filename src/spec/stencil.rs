//! The filters, and the stencil that applies one: weights, an edge rule and a number of steps.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::grid::Dims;
use crate::base::limits;
use crate::spec::edge::Edge;
use crate::spec::kernel::{self, Kernel};
use crate::spec::per_axis::PerAxis;

/// The family of weights. Only a Gaussian's sigmas and a custom kernel add to the radius.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Filter<Sigma> {
    Manhattan,
    Gaussian(Sigma),
    Box,
    Disc,
    Custom(Kernel),
}

/// A filter by name, as text options give it.
#[cfg(bindings)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FilterName {
    Manhattan,
    Gaussian,
    Box,
    Disc,
    Custom,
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
    const DEFAULT_RADIUS: usize = 5;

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

    /// The stencil that text options describe. Left out, the filter follows from the rest.
    #[cfg(bindings)]
    pub(crate) fn named(
        name: Option<FilterName>,
        radius: Option<PerAxis<usize>>,
        sigma: Option<PerAxis<f64>>,
        kernel: Option<Vec<Vec<f64>>>,
    ) -> Result<Self> {
        let name = name.unwrap_or(match (&kernel, &sigma) {
            (Some(_), _) => FilterName::Custom,
            (_, Some(_)) => FilterName::Gaussian,
            _ => FilterName::Manhattan,
        });
        let (is_gaussian, is_custom) = (name == FilterName::Gaussian, name == FilterName::Custom);
        require!(sigma.is_none() || is_gaussian, "The option sigma needs the filter gaussian.");
        require!(kernel.is_none() || is_custom, "The option kernel needs the filter custom.");
        require!(
            radius.is_none() || !is_custom,
            "The filter custom takes no radius: its size is the kernel's."
        );
        let missing =
            |filter, key| Error::Invalid(format!("The filter {filter} needs the option {key}."));
        let size = radius.clone().unwrap_or(Self::DEFAULT_RADIUS.into());
        match name {
            FilterName::Manhattan => Self::manhattan(size),
            FilterName::Box => Self::mean(size),
            FilterName::Disc => Self::disc(size),
            FilterName::Gaussian => match (sigma.ok_or(missing("gaussian", "sigma"))?, radius) {
                (sigma, Some(radius)) => Self::gaussian_with_radius(sigma, radius),
                (sigma, None) => Self::gaussian(sigma),
            },
            FilterName::Custom => Self::custom(kernel.ok_or(missing("custom", "kernel"))?),
        }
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

    /// The most that one step's output can be, for inputs of at most 1 in size.
    pub fn gain(&self) -> f64 {
        match &self.filter {
            Filter::Custom(kernel) => {
                kernel.weights().map(f64::abs).sum::<f64>() / kernel.sum().unwrap_or(1.0).abs()
            }
            Filter::Manhattan | Filter::Gaussian(_) | Filter::Box | Filter::Disc => 1.0,
        }
    }

    /// Equal weights over the taps that keep a value's sign, and over those that flip it.
    pub fn footprints(&self) -> [Option<Filter<[f64; 3]>>; 2] {
        match &self.filter {
            Filter::Custom(kernel) => [1.0, -1.0].map(|sign: f64| {
                let sign = sign * kernel.sum().map_or(1.0, f64::signum);
                let row = |row: &Vec<f64>| {
                    row.iter().map(|weight| f64::from(weight * sign > 0.0)).collect()
                };
                let ones = Kernel(kernel.0.iter().map(row).collect());
                ones.sum().map(|_| Filter::Custom(ones))
            }),
            Filter::Disc => [Some(Filter::Disc), None],
            Filter::Manhattan | Filter::Gaussian(_) | Filter::Box => [Some(Filter::Box), None],
        }
    }

    /// How far an image's detail is spread: about the standard deviation of the weights after all
    /// steps, in pixels, along the axis where that is least.
    pub fn spread(&self) -> f64 {
        let along = |axis: usize| {
            let radius = self.radius[axis] as f64;
            let of_a_box = (radius * (radius + 1.0) / 3.0).sqrt();
            let one_step = match &self.filter {
                // Its peak keeps a sharp copy at any radius, so it stays under half a pixel.
                Filter::Manhattan => return 0.5 * radius / (radius + 1.0),
                Filter::Gaussian(sigma) => sigma[axis].min(of_a_box),
                Filter::Box => of_a_box,
                Filter::Disc => radius / 2.0,
                Filter::Custom(kernel) => kernel.deviations()[axis - 1],
            };
            one_step * (self.steps as f64).sqrt()
        };
        along(1).min(along(2))
    }

    /// The same filter at a share of its size. A custom kernel has only one size.
    pub fn scaled(&self, share: f64) -> Self {
        let filter = match &self.filter {
            Filter::Custom(_) => return self.clone(),
            Filter::Gaussian(sigma) => Filter::Gaussian(sigma.map(|sigma| sigma * share)),
            other => other.clone(),
        };
        let radius = self.radius.map(|radius| (radius as f64 * share).round() as usize);
        Self { filter, radius, ..*self }
    }
}
