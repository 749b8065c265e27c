//! Reading an array through its edge rule.

use super::real::Real;
use crate::base::grid::Dims;
use crate::spec::edge::Edge;
use crate::weights::EdgeMap;

/// An array, and what is seen past its sides.
pub struct Padded<'a, T> {
    values: &'a [T],
    edges: [EdgeMap; 3],
}

impl<'a, T: Real> Padded<'a, T> {
    pub fn new(values: &'a [T], shape: Dims, edge: Edge) -> Self {
        Self { values, edges: shape.map(|length| EdgeMap::new(edge, length)) }
    }

    /// Fills `line` with what is seen from a position onwards along its row. Returns whether
    /// there is such a row; if not, the line is zeros.
    pub fn read(&self, [z, y, x]: [isize; 3], line: &mut [T]) -> bool {
        let [depths, heights, widths] = self.edges;
        let Some((z, y)) = depths.source(z).zip(heights.source(y)) else {
            line.fill(T::zeroed());
            return false;
        };
        let width = widths.length as usize;
        let row = &self.values[(z * heights.length as usize + y) * width..][..width];
        let [first, end] =
            [-x, widths.length - x].map(|at| at.clamp(0, line.len() as isize) as usize);
        if first < end {
            line[first..end].copy_from_slice(&row[(x + first as isize) as usize..][..end - first]);
        }
        for index in (0..first).chain(end..line.len()) {
            line[index] = widths.source(x + index as isize).map_or(T::zeroed(), |x| row[x]);
        }
        true
    }
}
