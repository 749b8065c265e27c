//! A stencil as callers build it: a filter, an edge rule and a number of steps.

use crate::base::error::{Error, Result, require};
use crate::base::{grid, limits};
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Line, Rank, Stencil3};
use crate::spec::kernel::Kernel;
use crate::spec::per_axis::PerAxis;
use crate::spec::window::Window;

/// A Gaussian's window ends this many sigmas from its centre.
pub(crate) const SIGMAS_PER_RADIUS: f64 = 4.0;
/// The largest size of an unsharp mask's amount, and of the value outside.
const LARGEST_AMOUNT: f64 = 1000.0;
pub(super) const LARGEST_CVAL: f64 = f32::MAX as f64;

/// A filter, an edge rule and a number of steps. For most filters, each output is
/// `sum(w * x) / sum(w)` over the window centred on it.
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
    pub(super) filter: Filter<PerAxis<f64>>,
    pub(super) radius: PerAxis<usize>,
    pub(super) window: Box<Window>,
    pub(super) edge: Edge,
    steps: usize,
    pub(super) cval: f64,
    amount: Option<f64>,
    ignores_nan: bool,
}

impl Default for Stencil {
    /// [`Stencil::manhattan`] at radius 5.
    fn default() -> Self {
        Self {
            filter: Filter::Manhattan,
            radius: Self::DEFAULT_RADIUS.into(),
            window: Box::default(),
            edge: Edge::Renormalize,
            steps: 1,
            cval: 0.0,
            amount: None,
            ignores_nan: false,
        }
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
        let most = limits::RADIUS as f64 / SIGMAS_PER_RADIUS;
        if let Some(sigma) = sigma.sizes.iter().find(|&&sigma| sigma > most) {
            return Err(Error::TooLarge(format!(
                "The sigma is {sigma}; the limit is {most}, which is a radius of {}.",
                limits::RADIUS
            )));
        }
        let radius = sigma.map(|sigma| (SIGMAS_PER_RADIUS * sigma + 0.5) as usize);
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

    /// The mean along a line of `length` pixels, turned clockwise from the horizontal. Each pixel
    /// weighs as much as the part of the line inside it.
    pub fn motion(length: f64, degrees: f64) -> Result<Self> {
        require!(length >= 1.0, "The length must be 1 or more, not {length}.");
        require!(degrees.is_finite(), "The angle must be finite, not {degrees}.");
        if length > limits::KERNEL_SIDE as f64 {
            let most = limits::KERNEL_SIDE;
            return Err(Error::TooLarge(format!("The length is {length}; the limit is {most}.")));
        }
        Self::new(Filter::Motion(Line::new(length, degrees)), 0.into())
    }

    /// An unsharp mask: `x + amount * (x - gaussian(x, sigma))`.
    pub fn unsharp(sigma: impl Into<PerAxis<f64>>, amount: f64) -> Result<Self> {
        Self::gaussian(sigma)?.sharpening(amount)
    }

    /// The unsharp mask of this blur.
    pub(crate) fn sharpening(self, amount: f64) -> Result<Self> {
        require!(
            (0.0..=LARGEST_AMOUNT).contains(&amount),
            "The amount must be from 0 to {LARGEST_AMOUNT}, not {amount}."
        );
        Ok(Self { amount: Some(amount), ..self })
    }

    /// The middle value of the square window, exactly. The edge rule starts as [`Edge::Reflect`].
    pub fn median(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::of_rank(Rank::Median, radius.into())
    }

    /// Like [`Stencil::median`], for the least value.
    pub fn minimum(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::of_rank(Rank::Minimum, radius.into())
    }

    /// Like [`Stencil::median`], for the greatest value.
    pub fn maximum(radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::of_rank(Rank::Maximum, radius.into())
    }

    fn of_rank(rank: Rank, radius: PerAxis<usize>) -> Result<Self> {
        Self::new(Filter::Rank(rank), radius)?.with_edge(Edge::Reflect)
    }

    /// Weights in a shape of 1 to 3 axes, slowest first, which run along the last of `Z`, `Y` and `X`. They
    /// are not flipped, and a side's centre is at `side / 2`. They are divided by their sum, unless
    /// that is under a tenth of `sum(abs(w))`, as in a derivative. With a negative weight the edge rule starts as [`Edge::Nearest`].
    pub fn kernel(shape: &[usize], weights: &[f64]) -> Result<Self> {
        let axes = shape.len();
        require!((1..=3).contains(&axes), "A kernel needs 1, 2 or 3 axes, but has {axes}.");
        Self::of_kernel(Kernel::new(grid::pad_axes(shape, 1), weights)?)
    }

    /// Like [`Stencil::kernel`], from rows.
    pub fn custom(rows: Vec<Vec<f64>>) -> Result<Self> {
        Self::of_kernel(Kernel::from_slices(&[rows])?)
    }

    pub(crate) fn of_kernel(kernel: Kernel) -> Result<Self> {
        let edge = if kernel.has_negative() { Edge::Nearest } else { Edge::Renormalize };
        Self::new(Filter::Custom(kernel), 0.into())?.with_edge(edge)
    }

    /// Says whether a custom kernel is divided by its sum. If not it is used as it is, and
    /// [`Edge::Renormalize`] becomes [`Edge::Nearest`].
    pub fn with_normalize(mut self, normalize: bool) -> Result<Self> {
        match &mut self.filter {
            Filter::Custom(kernel) => kernel.normalize = Some(normalize),
            _ => require!(normalize, "The option normalize needs the filter custom."),
        }
        Ok(if normalize { self } else { self.without_renormalize() })
    }

    pub(super) fn without_renormalize(mut self) -> Self {
        for edge in self.window.edges.iter_mut().chain([&mut self.edge]) {
            if *edge == Edge::Renormalize {
                *edge = Edge::Nearest;
            }
        }
        self
    }

    /// Sets the edge rule, which for most filters starts as [`Edge::Renormalize`].
    pub fn with_edge(mut self, edge: Edge) -> Result<Self> {
        let unserved = match &self.filter {
            Filter::Custom(it) if it.has_negative() => {
                "a kernel with negative weights. Try nearest"
            }
            Filter::Custom(it) if it.normalize == Some(false) => "normalize: false. Try nearest",
            Filter::Rank(_) => "a rank filter, which has no weights. Try reflect",
            _ if self.window.order.is_some() => "a derivative. Try nearest",
            _ => "",
        };
        self.window.edges.clear();
        require!(
            edge != Edge::Renormalize || unserved.is_empty(),
            "The edge rule renormalize cannot serve {unserved}."
        );
        Ok(Self { edge, cval: if edge == Edge::Constant { self.cval } else { 0.0 }, ..self })
    }

    /// Sets the value outside, and [`Edge::Constant`] unless an axis has that. For an image it is a level.
    pub fn with_cval(self, cval: f64) -> Result<Self> {
        require!(cval.abs() <= LARGEST_CVAL, "The cval must be finite in float32, not {cval:e}.");
        let constant =
            if self.edge == Edge::Constant { self } else { self.with_edge(Edge::Constant)? };
        Ok(Self { cval, ..constant })
    }

    /// Leaves NaN out of each window, and renormalizes the weights of the rest. An output is NaN
    /// only if its window holds nothing else.
    pub fn ignoring_nan(self) -> Result<Self> {
        require!(
            !matches!(&self.filter, Filter::Custom(kernel) if kernel.has_negative()),
            "A kernel with negative weights cannot ignore NaN, since the weights left may sum to 0."
        );
        Ok(Self { ignores_nan: true, ..self })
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

    /// A Gaussian with this stencil's edge rule, value outside and steps.
    pub(crate) fn to_gaussian(&self, sigma: f64) -> Result<Self> {
        let window = Window { edges: self.window.edges.clone(), ..Window::default() }.into();
        Ok(Self {
            edge: self.edge,
            window,
            cval: self.cval,
            steps: self.steps,
            ..Self::gaussian(sigma)?
        })
    }

    /// Whether this is a kernel that is used as it is, and not divided by its sum.
    pub(crate) fn is_undivided(&self) -> bool {
        self.window.order.is_some()
            || matches!(&self.filter, Filter::Custom(kernel) if !kernel.is_divided())
    }

    /// Whether an output can lie outside the range of the inputs.
    pub(crate) fn may_overshoot(&self) -> bool {
        match &self.filter {
            Filter::Custom(it) => it.has_negative() || it.sum() / it.divisor() > 1.0 + 1e-6,
            _ => self.window.order.is_some() || self.amount.is_some_and(|amount| amount > 0.0),
        }
    }

    /// Whether the sizes or the weights are given for three axes, as only a stack needs.
    pub(crate) fn has_three_axes(&self) -> bool {
        self.radius.sizes.len() >= 3
            || self.window.footprint.as_ref().is_some_and(|it| it.axes() == 3)
            || match &self.filter {
                Filter::Custom(kernel) => kernel.axes() == 3,
                Filter::Gaussian(sigma) => sigma.sizes.len() >= 3,
                _ => false,
            }
    }

    pub(super) fn is_gaussian(&self) -> bool {
        matches!(self.filter, Filter::Gaussian(_)) && self.amount.is_none()
    }

    pub(crate) fn is_rank(&self) -> bool {
        matches!(self.filter, Filter::Rank(_))
    }

    /// The form for the backends of a stencil that [`Stencil::along`] gave.
    pub(crate) fn for_slab(&self) -> Result<Stencil3> {
        let mut radius = self.radius.of_slab();
        let filter = match &self.filter {
            Filter::Manhattan => Filter::Manhattan,
            Filter::Gaussian(sigma) => {
                let sigma = sigma.of_slab();
                let is_busy = |axis: usize| sigma[axis] > 0.0 && self.amount != Some(0.0);
                radius = std::array::from_fn(|axis| if is_busy(axis) { radius[axis] } else { 0 });
                Filter::Gaussian(sigma)
            }
            Filter::Box => Filter::Box,
            Filter::Disc => Filter::Disc,
            Filter::Motion(line) => {
                radius = line.radius();
                Filter::Motion(*line)
            }
            Filter::Custom(kernel) => Filter::Custom(kernel.clone()),
            Filter::Rank(rank) => Filter::Rank(*rank),
            Filter::Ranked(..) => unreachable!("only a window makes one"),
        };
        let (filter, radius) = self.window.shaping(filter, radius)?;
        let Self { steps, ignores_nan, .. } = *self;
        // Only the rules of the axes that are filtered count.
        let rule = |axis: usize| self.window.edges.get(axis).copied().filter(|_| radius[axis] > 0);
        let rules = Vec::from_iter((0..3).filter_map(rule));
        let edge = if rules.is_empty() { self.edge } else { Edge::chief(&rules) };
        let edges = Some([0, 1, 2].map(|axis| rule(axis).unwrap_or(edge)));
        let stencil = Stencil3 {
            edges: edges.filter(|all| *all != [edge; 3]),
            steps,
            cval: if edge == Edge::Constant { self.cval } else { 0.0 },
            amount: self.amount.filter(|&amount| amount > 0.0),
            ignores_nan,
            ..Stencil3::new(filter, radius, edge)
        };
        require!(
            !ignores_nan || stencil.can_ignore_nan(),
            "A derivative cannot ignore NaN, nor can any rank filter but the minimum, median or maximum of an odd, centred box."
        );
        Ok(stencil)
    }
}
