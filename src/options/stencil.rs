//! The options that make a stencil.

use serde_json::Value;

use super::fields::{Field, Fields, Record, member, record};
use super::values::{FilterName, KernelWeights, Nan};
use crate::base::error::{Error, Result, require};
use crate::spec::edge::Edge;
use crate::spec::kernel::Kernel;
use crate::spec::per_axis::PerAxis;
use crate::spec::stencil::{SIGMAS_PER_RADIUS, Stencil};

record!(StencilOptions {
    /// By default `custom` with a `kernel`, `gaussian` with a `sigma`, `rank` with a `rank` or a `percentile`, and else `manhattan`.
    filter: Option<FilterName>,
    /// Whole pixels: one number, or one per axis, slowest first. Not for `custom` or `motion`.
    radius: Option<PerAxis<usize>>,
    /// For `box` and the rank filters, in place of `radius`: the cells along each axis, which may be even.
    size: Option<PerAxis<usize>>,
    /// For `box` and the rank filters, in place of `radius`: a kernel whose cells count if they are not 0.
    footprint: Option<KernelWeights>,
    /// For `box`, `custom` and the rank filters: moves the window back by this many cells, as in SciPy.
    origin: Option<PerAxis<i32>>,
    /// For `rank`: how many of the window's values lie below the one taken. -1 is the greatest.
    rank: Option<i32>,
    /// For `rank`, in place of `rank`: from 0 to 100.
    percentile: Option<f64>,
    /// For `gaussian`: the order of the derivative along each axis; 0 by default.
    order: Option<PerAxis<usize>>,
    /// For `gaussian` and `unsharp`, which need it: one number, or one per axis.
    sigma: Option<PerAxis<f64>>,
    /// For `unsharp`; 1 by default.
    amount: Option<f64>,
    /// For `motion`, which needs it: the line's length in pixels.
    length: Option<f64>,
    /// For `motion`: degrees clockwise from the horizontal; 0 by default.
    angle: Option<f64>,
    /// For `custom` only: numbers along 1 to 3 axes, or their text.
    kernel: Option<KernelWeights>,
    /// Whether a custom kernel is divided by its sum. By default it is, unless its weights nearly cancel.
    normalize: Option<bool>,
    /// One rule, or one per axis.
    edge: Option<PerAxis<Edge>>,
    /// The value outside, for the edge rule `constant`; 0 by default. For an image it is a level.
    cval: Option<f64>,
    /// With `ignore`, NaN is left out of each window. By default it spreads.
    nan: Option<Nan>,
    steps: Option<usize>,
});

impl StencilOptions {
    /// The name of an option that was given, if any was.
    pub fn first_given(&self) -> Option<&'static str> {
        let given = [
            ("filter", self.filter.is_some()),
            ("radius", self.radius.is_some()),
            ("size", self.size.is_some()),
            ("footprint", self.footprint.is_some()),
            ("origin", self.origin.is_some()),
            ("rank", self.rank.is_some()),
            ("percentile", self.percentile.is_some()),
            ("order", self.order.is_some()),
            ("sigma", self.sigma.is_some()),
            ("amount", self.amount.is_some()),
            ("length", self.length.is_some()),
            ("angle", self.angle.is_some()),
            ("kernel", self.kernel.is_some()),
            ("normalize", self.normalize.is_some()),
            ("edge", self.edge.is_some()),
            ("cval", self.cval.is_some()),
            ("nan", self.nan.is_some()),
            ("steps", self.steps.is_some()),
        ];
        given.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
    }

    /// A region's blur, which is a Gaussian unless another filter is named. With `true` it has no size
    /// of its own, and the region's size is to take the place of its sigma.
    pub fn into_region_blur(mut self) -> Result<(Stencil, bool)> {
        let lacks_sigma = self.filter.is_none_or(|name| name == FilterName::Gaussian)
            && self.sigma.is_none()
            && self.kernel.is_none()
            && self.rank.is_none()
            && self.percentile.is_none();
        let is_unsized = lacks_sigma && self.radius.is_none();
        if lacks_sigma {
            let radius = self.radius.clone().unwrap_or(0.into());
            self.sigma = Some(radius.map(|radius| radius as f64 / SIGMAS_PER_RADIUS));
        }
        Ok((self.into_stencil()?, is_unsized))
    }

    pub fn into_stencil(mut self) -> Result<Stencil> {
        let (normalize, edge, cval, nan, steps) =
            (self.normalize, self.edge.take(), self.cval, self.nan, self.steps);
        let (size, footprint, origin, order) =
            (self.size.take(), self.footprint.take(), self.origin.take(), self.order.take());
        require!(
            u8::from(self.radius.is_some())
                + u8::from(size.is_some())
                + u8::from(footprint.is_some())
                < 2,
            "Give only one of the options radius, size and footprint."
        );
        let mut stencil = self.into_filter()?;
        if let Some(size) = size {
            stencil = stencil.with_size(size)?;
        }
        if let Some(footprint) = footprint {
            stencil = stencil.over(Kernel::from_slices(&footprint.0)?)?;
        }
        if let Some(origin) = origin {
            stencil = stencil.with_origin(origin)?;
        }
        if let Some(order) = order {
            stencil = stencil.with_order(order)?;
        }
        if let Some(normalize) = normalize {
            stencil = stencil.with_normalize(normalize)?;
        }
        stencil = match &edge {
            Some(one) if one.for_all => stencil.with_edge(one.sizes[0])?,
            Some(each) => stencil.with_edges(&each.sizes)?,
            None => stencil,
        };
        if let Some(cval) = cval {
            let is_seen = edge.is_some_and(|it| it.sizes.contains(&Edge::Constant));
            require!(is_seen || cval == 0.0, "The option cval needs the edge rule constant.");
            stencil = if is_seen { stencil.with_cval(cval)? } else { stencil };
        }
        if nan == Some(Nan::Ignore) {
            stencil = stencil.ignoring_nan()?;
        }
        stencil.with_steps(steps.unwrap_or(1))
    }

    /// Left out, the filter follows from the other keys.
    fn into_filter(self) -> Result<Stencil> {
        use FilterName::{
            Box, Custom, Disc, Gaussian, Manhattan, Maximum, Median, Minimum, Motion, Rank, Unsharp,
        };
        let Self { filter, radius, sigma, amount, length, angle, kernel, rank, percentile, .. } =
            self;
        let name = filter.unwrap_or(match (&kernel, &sigma) {
            (Some(_), _) => Custom,
            (_, Some(_)) => Gaussian,
            _ if rank.is_some() || percentile.is_some() => Rank,
            _ => Manhattan,
        });
        for (key, is_given, is_taken, needed) in [
            ("sigma", sigma.is_some(), matches!(name, Gaussian | Unsharp), "gaussian or unsharp"),
            ("kernel", kernel.is_some(), name == Custom, "custom"),
            ("rank", rank.is_some(), name == Rank, "rank"),
            (
                "percentile",
                percentile.is_some(),
                name == Rank && rank.is_none(),
                "rank, with no option rank",
            ),
            ("amount", amount.is_some(), name == Unsharp, "unsharp"),
            ("length", length.is_some(), name == Motion, "motion"),
            ("angle", angle.is_some(), name == Motion, "motion"),
        ] {
            require!(is_taken || !is_given, "The option {key} needs the filter {needed}.");
        }
        let label = format!("{name:?}").to_ascii_lowercase();
        require!(
            radius.is_none() || !matches!(name, Custom | Motion),
            "The filter {label} takes no radius: its size is the {}.",
            if name == Custom { "kernel's" } else { "length" }
        );
        let missing = |key| Error::Invalid(format!("The filter {label} needs the option {key}."));
        let size = radius.clone().unwrap_or(Stencil::DEFAULT_RADIUS.into());
        let gaussian = || match (sigma.ok_or(missing("sigma"))?, radius) {
            (sigma, Some(radius)) => Stencil::gaussian_with_radius(sigma, radius),
            (sigma, None) => Stencil::gaussian(sigma),
        };
        match name {
            Manhattan => Stencil::manhattan(size),
            Box => Stencil::mean(size),
            Disc => Stencil::disc(size),
            Median => Stencil::median(size),
            Minimum => Stencil::minimum(size),
            Maximum => Stencil::maximum(size),
            Rank => match percentile {
                Some(percentile) => Stencil::percentile(percentile, size),
                None => Stencil::rank(rank.ok_or(missing("rank or percentile"))?.into(), size),
            },
            Gaussian => gaussian(),
            Unsharp => gaussian()?.sharpening(amount.unwrap_or(1.0)),
            Motion => Stencil::motion(length.ok_or(missing("length"))?, angle.unwrap_or(0.0)),
            Custom => Stencil::of_kernel(Kernel::from_slices(&kernel.ok_or(missing("kernel"))?.0)?),
        }
    }
}
