//! Computes an output from the cells of its window.

use super::window::Window;
use crate::base::grid;
use crate::spec::edge::Edge;
use crate::spec::filter::{Rank, Stencil3};

/// How many times as long as a weighted sum the reference takes over each cell of a window.
pub fn tap_cost(stencil: &Stencil3) -> f64 {
    if stencil.rank().is_some() { 10.0 } else { 1.0 }
}

/// Gathers a window row by row.
pub struct Reducer<'a> {
    stencil: &'a Stencil3,
    window: &'a Window<'a>,
    /// The value of the cells that are not gathered, since they lie outside under `constant`.
    outside: f64,
    found: Found,
    /// For a median, all values that are not NaN. For a minimum or a maximum, the best of each row.
    values: Vec<f64>,
}

#[derive(Default)]
struct Found {
    cells: usize,
    has_nan: bool,
    sum: f64,
    /// The weights in that sum, and the weights of NaNs that were left out of it.
    weight: f64,
    ignored: f64,
}

impl<'a> Reducer<'a> {
    pub fn new(stencil: &'a Stencil3, window: &'a Window<'a>, outside: f64) -> Self {
        Self { stencil, window, outside, found: Found::default(), values: Vec::new() }
    }

    /// Takes in a row's values at these places, the first of which is at an offset from the centre.
    #[inline(never)]
    pub fn add_row(&mut self, [dz, dy, dx]: [isize; 3], row: &[f64], places: &[usize]) {
        if self.stencil.footprint().is_some() {
            for (&weight, &place) in self.window.row(dz, dy, dx, places.len()).iter().zip(places) {
                self.found.has_nan |= weight != 0.0 && row[place].is_nan();
                self.values.extend((weight != 0.0).then_some(row[place]));
            }
            return;
        }
        self.found.cells += places.len();
        if let Some(rank) = self.stencil.rank() {
            let values = places.iter().map(|&place| row[place]);
            self.found.has_nan |= values.clone().any(f64::is_nan);
            let numbers = values.filter(|value| !value.is_nan());
            return match rank {
                Rank::Minimum => self.values.extend(numbers.reduce(f64::min)),
                Rank::Median | Rank::Nth(_) => self.values.extend(numbers),
                Rank::Maximum => self.values.extend(numbers.reduce(f64::max)),
            };
        }
        // Summing by rows keeps a window of millions of taps within 1e-12.
        let (mut sum, mut weight_sum, mut ignored) = (0.0, 0.0, 0.0);
        for (&weight, &place) in self.window.row(dz, dy, dx, places.len()).iter().zip(places) {
            // A cell of weight 0 is outside the window, even if it holds a NaN.
            if self.stencil.ignores_nan && row[place].is_nan() {
                ignored += weight;
            } else if weight != 0.0 {
                sum += weight * row[place];
                weight_sum += weight;
            }
        }
        self.found.sum += sum;
        self.found.weight += weight_sum;
        self.found.ignored += ignored;
    }

    /// The output for the window, whose own cell holds `centre`. The next window can then begin.
    pub fn finish(&mut self, centre: impl Fn() -> f64) -> f64 {
        let found = std::mem::take(&mut self.found);
        let filtered = match self.stencil.rank() {
            Some(rank) => self.ranked(rank, found),
            None => self.weighted(found),
        };
        self.values.clear();
        if self.stencil.keeps_nan && centre().is_nan() {
            return f64::NAN;
        }
        let Some(amount) = self.stencil.amount else { return filtered };
        match centre() {
            centre if centre.is_nan() && self.stencil.ignores_nan => filtered,
            centre => centre + amount * (centre - filtered),
        }
    }

    fn weighted(&self, Found { mut sum, mut weight, ignored, .. }: Found) -> f64 {
        let Window { sum: whole, divisor, .. } = *self.window;
        let of_outside = whole - weight - ignored;
        // Where nothing lies outside, this difference is only rounding.
        if self.stencil.edge == Edge::Constant && of_outside.abs() > 1e-13 * whole.abs() {
            sum += of_outside * self.outside;
            weight += of_outside;
        }
        match (self.stencil.edge, self.stencil.ignores_nan) {
            (_, true) if weight == 0.0 => f64::NAN,
            (Edge::Renormalize, _) if weight == 0.0 => 0.0,
            (Edge::Renormalize, _) => sum / weight,
            (_, true) => sum / weight * (whole / divisor),
            (_, false) => sum / divisor,
        }
    }

    fn ranked(&mut self, rank: Rank, Found { cells, has_nan, .. }: Found) -> f64 {
        // For a minimum or a maximum, one cell outside does what all of them do.
        let outside = grid::taps(self.stencil.radius) - cells as f64;
        let copies = match rank {
            Rank::Median => outside,
            Rank::Nth(_) => self.window.sum - self.values.len() as f64,
            Rank::Minimum | Rank::Maximum => outside.min(1.0),
        };
        self.values.extend(std::iter::repeat_n(self.outside, copies as usize));
        let count = self.values.len();
        if count == 0 || has_nan && !self.stencil.ignores_nan {
            return f64::NAN;
        }
        let mut nth = |place: usize| *self.values.select_nth_unstable_by(place, f64::total_cmp).1;
        match rank {
            Rank::Minimum => nth(0),
            Rank::Nth(place) => nth(place),
            Rank::Maximum => nth(count - 1),
            Rank::Median if count % 2 == 1 => nth(count / 2),
            Rank::Median => nth(count / 2 - 1).midpoint(nth(count / 2)),
        }
    }
}
