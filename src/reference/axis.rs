//! Which cells a window reaches along one axis.

use std::ops::RangeInclusive;

use crate::spec::edge::Edge;

#[derive(Clone, Copy)]
pub struct Axis {
    length: isize,
    radius: isize,
    edge: Edge,
}

impl Axis {
    pub fn new(length: usize, radius: usize, edge: Edge) -> Self {
        Self { length: length as isize, radius: radius as isize, edge }
    }

    /// The positions in the window around `centre`, without those that hold nothing.
    fn span(self, centre: usize) -> RangeInclusive<isize> {
        let (first, last) = (centre as isize - self.radius, centre as isize + self.radius);
        if self.edge.is_empty_outside() {
            first.max(0)..=last.min(self.length - 1)
        } else {
            first..=last
        }
    }

    /// The cell that is seen at a position of a span.
    fn cell_at(self, mut position: isize) -> usize {
        let last = self.length - 1;
        while position < 0 || position > last {
            position = match self.edge {
                Edge::Wrap => position.rem_euclid(self.length),
                Edge::Reflect if position < 0 => -position - 1,
                Edge::Reflect => 2 * last + 1 - position,
                Edge::Mirror if last > 0 && position < 0 => -position,
                Edge::Mirror if last > 0 => 2 * last - position,
                _ => position.clamp(0, last),
            };
        }
        position as usize
    }

    /// Each position in a window around any of the ascending `centres`, once.
    fn positions(self, centres: &[usize]) -> impl Iterator<Item = isize> {
        let mut next = isize::MIN;
        centres.iter().flat_map(move |&centre| {
            let (first, last) = self.span(centre).into_inner();
            let fresh = first.max(next)..=last;
            next = last + 1;
            fresh
        })
    }

    /// The ascending cells that the outputs at `centres` depend on.
    pub fn sources(self, centres: &[usize]) -> Vec<usize> {
        let mut cells: Vec<usize> = self.positions(centres).map(|at| self.cell_at(at)).collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    fn taps_at(self, centre: usize) -> f64 {
        let span = self.span(centre);
        (span.end() - span.start() + 1) as f64
    }

    pub fn taps(self, centres: &[usize]) -> f64 {
        centres.iter().map(|&centre| self.taps_at(centre)).sum()
    }

    pub fn all_taps(self, length: usize) -> f64 {
        (0..length).map(|centre| self.taps_at(centre)).sum()
    }

    /// Finds the windows around `centres` among the `known` cells.
    pub fn lookup(self, known: &[usize], centres: &[usize]) -> Lookup {
        let first = *self.span(centres[0]).start();
        let mut places = Vec::new();
        for position in self.positions(centres) {
            let cell = self.cell_at(position);
            places.resize((position - first) as usize, 0);
            places.push(known.partition_point(|&other| other < cell));
        }
        Lookup { axis: self, first, places }
    }
}

/// For each position from `first` on, the place of its cell in a list of known cells.
pub struct Lookup {
    axis: Axis,
    first: isize,
    places: Vec<usize>,
}

impl Lookup {
    /// The offset at which the window around `centre` starts, and the places of its cells.
    pub fn around(&self, centre: usize) -> (isize, &[usize]) {
        let (start, end) = self.axis.span(centre).into_inner();
        let places = &self.places[(start - self.first) as usize..=(end - self.first) as usize];
        (start - centre as isize, places)
    }
}
