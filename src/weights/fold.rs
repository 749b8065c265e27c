//! The edge rules along one axis.

use crate::spec::edge::Edge;

/// The distance after which the cells outside repeat, for the rules under which they do.
fn period(edge: Edge, length: usize) -> Option<usize> {
    match edge {
        Edge::Reflect => Some(2 * length),
        Edge::Mirror => Some((2 * length - 2).max(1)),
        Edge::Wrap => Some(length),
        Edge::Renormalize | Edge::Nearest | Edge::Constant => None,
    }
}

/// The radius that is left once the weights are folded onto an axis of this length.
pub fn folded_radius(edge: Edge, radius: usize, length: usize) -> usize {
    radius.min(period(edge, length).map_or(length - 1, |period| period / 2))
}

/// For each folded offset in turn, the true offsets that meet the same cell as it does from every
/// centre. With `symmetric`, the negative folded offsets are left out.
pub fn classes(edge: Edge, radius: usize, length: usize, symmetric: bool) -> Vec<Vec<isize>> {
    let folded = folded_radius(edge, radius, length) as isize;
    let lowest = if symmetric { 0 } else { -folded };
    let mut classes = vec![Vec::new(); (folded - lowest + 1) as usize];
    for offset in -(radius as isize)..=radius as isize {
        let distance = match period(edge, length).map(|period| period as isize) {
            Some(period) if offset.abs() % period > period / 2 => offset.abs() % period - period,
            Some(period) => offset.abs() % period,
            None if edge == Edge::Nearest => offset.abs().min(folded),
            None => offset.abs(),
        };
        let target = distance * offset.signum();
        if (lowest..=folded).contains(&target) {
            classes[(target - lowest) as usize].push(offset);
        }
    }
    classes
}

/// The cell seen at a position however far outside, or `None` for a zero.
pub fn cell_at(edge: Edge, length: usize, position: isize) -> Option<usize> {
    let near = period(edge, length).map_or(position, |it| position.rem_euclid(it as isize));
    EdgeMap::new(edge, length).source(near)
}

/// An edge rule within a folded radius of the array, where it is one straight line on each side.
/// The rule must match `source` in `shaders/shared/grid.wgsl`.
#[derive(Debug, Clone, Copy)]
pub struct EdgeMap {
    pub length: isize,
    pub slope: isize,
    /// Position `p` below 0 shows the cell `below + slope * p`.
    pub below: isize,
    /// Position `p` past the end shows the cell `above + slope * p`.
    pub above: isize,
}

impl EdgeMap {
    pub fn new(edge: Edge, length: usize) -> Self {
        let length = length as isize;
        let (slope, below, above) = match edge {
            Edge::Renormalize | Edge::Constant => (0, -1, -1),
            Edge::Nearest => (0, 0, length - 1),
            Edge::Reflect => (-1, -1, 2 * length - 1),
            Edge::Mirror => (-1, 0, 2 * length - 2),
            Edge::Wrap => (1, length, -length),
        };
        Self { length, slope, below, above }
    }

    /// The cell seen at a position, or `None` for a zero.
    pub fn source(self, position: isize) -> Option<usize> {
        let cell = match position {
            ..0 => self.below + self.slope * position,
            _ if position >= self.length => self.above + self.slope * position,
            _ => position,
        };
        (0..self.length).contains(&cell).then_some(cell as usize)
    }
}
