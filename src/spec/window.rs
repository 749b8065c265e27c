//! Windows that are not an odd box around their output: an even size, a footprint, an origin. Also any rank
//! in a window, a Gaussian's derivatives, and an edge rule for each axis.
//!
//! The backends meet few of these as such. A shifted or even box, and a derivative, reach them as kernels.

use super::edge::Edge;
use super::filter::{Filter, Rank};
use super::kernel::Kernel;
use super::per_axis::PerAxis;
use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Dims};
use crate::base::limits;

#[derive(Debug, Clone, PartialEq, Default)]
pub(super) struct Window {
    pub size: Option<PerAxis<usize>>,
    pub footprint: Option<Kernel>,
    /// Whole numbers.
    pub origin: Option<PerAxis<f64>>,
    pub order: Option<PerAxis<usize>>,
    pub place: Option<Place>,
    /// A rule for each axis, or nothing.
    pub edges: Vec<Edge>,
}

/// Which of a window's sorted values is taken.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Place {
    Rank(i64),
    Percentile(f64),
}

impl Window {
    /// What a filter of this radius becomes. All sizes are those of a slab.
    pub fn shaping(
        &self,
        filter: Filter<[f64; 3]>,
        radius: Dims,
    ) -> Result<(Filter<[f64; 3]>, Dims)> {
        let odd = radius.map(|radius| 2 * radius + 1);
        let size = self.size.as_ref().map_or(odd, |size| size.of_slab().map(|it| it.max(1)));
        let origin = self.origin.as_ref().map_or([0.0; 3], PerAxis::of_slab).map(|it| it as isize);
        let is_centred_box = self.footprint.is_none() && size == odd && origin == [0; 3];
        let cells = || {
            match &self.footprint {
                Some(footprint) => footprint.clone(),
                None => Kernel::of_lines(size.map(|side| vec![1.0; side]))?,
            }
            .shifted(origin)
        };
        let filter = match (filter, &self.order) {
            (Filter::Gaussian(sigma), Some(order)) => {
                Filter::Custom(Kernel::derivative(sigma, order.of_slab(), radius)?)
            }
            (Filter::Custom(kernel), _) => Filter::Custom(kernel.shifted(origin)?),
            (Filter::Box, _) if !is_centred_box => Filter::Custom(cells()?),
            (Filter::Rank(rank), _) if !is_centred_box || self.place.is_some() => {
                let count = self.footprint.as_ref().map_or(grid::wide_volume(size), Kernel::sum);
                let place = self.place_among(rank, count)?;
                let named = [Rank::Minimum, Rank::Median, Rank::Maximum]
                    .into_iter()
                    .find(|it| it.place_among(count as usize) == place);
                if named.is_none_or(|it| it == Rank::Median) {
                    check_sorted_cells(count)?;
                }
                match named.filter(|_| is_centred_box) {
                    Some(rank) => Filter::Rank(rank),
                    None => Filter::Ranked(cells()?, place),
                }
            }
            (Filter::Rank(Rank::Median), _) => {
                check_sorted_cells(grid::taps(radius)).map(|()| Filter::Rank(Rank::Median))?
            }
            (other, _) => other,
        };
        let radius = match &filter {
            Filter::Custom(kernel) | Filter::Ranked(kernel, _) => kernel.radius,
            _ => radius,
        };
        Ok((filter, radius))
    }

    fn place_among(&self, rank: Rank, count: f64) -> Result<usize> {
        match self.place {
            None => Ok(rank.place_among(count as usize)),
            Some(Place::Percentile(share)) => {
                let share = if share < 0.0 { share + 100.0 } else { share };
                Ok((count * share / 100.0).min(count - 1.0) as usize)
            }
            Some(Place::Rank(rank)) => {
                let place = rank as f64 + if rank < 0 { count } else { 0.0 };
                require!(
                    (0.0..count).contains(&place),
                    "The rank {rank} is not among the window's {count} cells."
                );
                Ok(place as usize)
            }
        }
    }
}

fn check_sorted_cells(count: f64) -> Result<()> {
    let most = limits::MEDIAN_WINDOW;
    if count > most as f64 {
        return Err(Error::TooLarge(format!(
            "The median's window holds {count} cells; the limit is {most}, which is a radius of \
             127 on two axes and 19 on three."
        )));
    }
    Ok(())
}
