//! The calls that give a stencil a [`Window`].

use super::edge::Edge;
use super::filter::Filter;
use super::kernel::Kernel;
use super::per_axis::PerAxis;
use super::stencil::Stencil;
use super::window::{Place, Window};
use crate::base::error::{Result, require};
use crate::base::grid;

/// Past this order, a derivative is mostly the rounding of its weights.
const HIGHEST_ORDER: usize = 16;

impl Stencil {
    /// Like [`Stencil::median`], for the value that has `rank` others below it. -1 is the greatest.
    pub fn rank(rank: i64, radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        Self::median(radius)?.changing(|it| it.place = Some(Place::Rank(rank)))
    }

    /// Like [`Stencil::rank`], with the rank as a share of the window's cells, rounded down. A negative
    /// share counts back from 100.
    pub fn percentile(percentile: f64, radius: impl Into<PerAxis<usize>>) -> Result<Self> {
        require!(
            percentile.abs() <= 100.0,
            "The percentile must be from -100 to 100, not {percentile}."
        );
        Self::median(radius)?.changing(|it| it.place = Some(Place::Percentile(percentile)))
    }

    /// Gives a box or a rank filter this many cells along each axis, in place of its radius. An even size
    /// reaches one cell further back than ahead, and its median is the upper of the two in the middle.
    pub fn with_size(mut self, size: impl Into<PerAxis<usize>>) -> Result<Self> {
        require!(self.has_plain_cells(), "The option size needs the filter box or a rank filter.");
        let size = size.into();
        require!(!size.sizes.contains(&0), "The size must be 1 or more, not 0.");
        self.radius = Self::mean(size.map(|size| size / 2))?.radius;
        self.changing(|it| (it.size, it.footprint) = (Some(size), None))
    }

    /// Gives a box or a rank filter only the cells that are not 0. They lie as [a kernel's](Stencil::kernel) do.
    pub fn with_footprint(self, shape: &[usize], cells: &[f64]) -> Result<Self> {
        let axes = shape.len();
        require!((1..=3).contains(&axes), "A footprint needs 1, 2 or 3 axes, but has {axes}.");
        self.over(Kernel::new(grid::pad_axes(shape, 1), cells)?)
    }

    pub(crate) fn over(self, mut footprint: Kernel) -> Result<Self> {
        require!(
            self.has_plain_cells(),
            "The option footprint needs the filter box or a rank filter."
        );
        require!(footprint.magnitude() > 0.0, "The footprint holds no cell.");
        footprint.weights.iter_mut().for_each(|cell| *cell = f64::from(*cell != 0.0));
        self.changing(|it| (it.size, it.footprint) = (None, Some(footprint)))
    }

    /// Moves the window of a box, a kernel or a rank filter back by this many cells along each axis, as
    /// in SciPy. With an origin of 1, a box of radius 1 ends at its output.
    pub fn with_origin(self, origin: impl Into<PerAxis<i32>>) -> Result<Self> {
        require!(
            self.has_plain_cells() || matches!(self.filter, Filter::Custom(_)),
            "The option origin needs the filter box or custom, or a rank filter."
        );
        self.changing(|it| it.origin = Some(origin.into().map(f64::from)))
    }

    /// Takes a Gaussian's derivative of this order along each axis. [`Edge::Renormalize`] becomes [`Edge::Nearest`].
    pub fn with_order(self, order: impl Into<PerAxis<usize>>) -> Result<Self> {
        let order = order.into();
        require!(self.is_gaussian(), "The option order needs the filter gaussian.");
        require!(
            order.sizes.iter().all(|&it| it <= HIGHEST_ORDER),
            "The order must be at most {HIGHEST_ORDER}."
        );
        if order.sizes.iter().all(|&it| it == 0) {
            return self.changing(|it| it.order = None);
        }
        self.without_renormalize().changing(|it| it.order = Some(order))
    }

    /// Sets an edge rule for each axis. A picture then takes one step, and no regions.
    pub fn with_edges(self, edges: &[Edge]) -> Result<Self> {
        require!(!edges.is_empty(), "The list of edge rules is empty.");
        require!(
            !(edges.contains(&Edge::Renormalize) && edges.contains(&Edge::Constant)),
            "The edge rules renormalize and constant cannot be mixed."
        );
        self.with_edge(Edge::chief(edges))?.changing(|it| it.edges = edges.into())
    }

    fn changing(mut self, change: impl FnOnce(&mut Window)) -> Result<Self> {
        change(&mut self.window);
        Ok(self)
    }

    fn has_plain_cells(&self) -> bool {
        matches!(self.filter, Filter::Box | Filter::Rank(_))
    }
}
