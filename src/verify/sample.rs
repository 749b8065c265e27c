//! Which cells to check when all of them would take too long.

use std::collections::BTreeSet;

use crate::base::grid::{Block, Lattice};
use crate::data::content::Content;
use crate::reference;
use crate::spec::stencil::Stencil3;

/// The reference does about a billion taps a second. A job of more taps than the first figure is
/// sampled, with a sample of about the second.
const FULL_TAPS: f64 = 3e9;
const SAMPLE_TAPS: f64 = 1e9;
/// Beside its taps, a cell costs about this many to convert and compare.
const TAPS_PER_CELL: f64 = 40.0;

/// All of `block` if `full` or if that is quick. Otherwise a lattice whose lines are the two sides,
/// both sides of the seams, and random ones, so that it holds the corners and the seams' crossings.
pub fn lattice(
    content: &Content,
    stencil: &Stencil3,
    block: Block,
    seams: &Lattice,
    full: bool,
) -> Lattice {
    let taps = |lines: usize| -> f64 {
        let along = |axis: usize| {
            let (length, radius) = (content.dims()[axis] as f64, stencil.radius[axis] as f64);
            let window = if stencil.edge.is_empty_outside() {
                length.min(2.0 * radius + 1.0)
            } else {
                2.0 * radius + 1.0
            };
            // In the middle step, each line depends on this many.
            let spread = 1.0 + radius * (stencil.steps - 1) as f64;
            ((lines.min(block.size[axis]) as f64 * spread).min(length), window)
        };
        let (cells, window) =
            (0..3).map(along).fold((1.0, 1.0), |all, one| (all.0 * one.0, all.1 * one.1));
        cells * (window * stencil.steps as f64 + TAPS_PER_CELL) * content.channels() as f64
    };
    let mut lines = 3;
    while taps(usize::MAX) > FULL_TAPS && taps(lines + 1 + lines / 8) <= SAMPLE_TAPS {
        lines += 1 + lines / 8;
    }
    if full || taps(usize::MAX) <= FULL_TAPS.max(2.0 * taps(lines)) {
        return reference::lattice_of(block);
    }

    let mut noise = reference::noise();
    std::array::from_fn(|axis| {
        let range = block.start[axis]..block.end(axis);
        if lines >= range.len() {
            return range.collect();
        }
        let mut chosen = BTreeSet::from([range.start, range.end - 1]);
        let at_seams = seams[axis].iter().flat_map(|&seam| [seam, seam.saturating_sub(1)]);
        let at_seams: Vec<usize> = at_seams.filter(|line| range.contains(line)).collect();
        // Up to half of the lines go to seams, spread evenly over them in pairs.
        let step = at_seams.len().div_ceil(lines / 2).max(1);
        chosen.extend(at_seams.chunks(2).step_by(step).flatten());
        for value in noise.by_ref().take(lines.saturating_sub(chosen.len())) {
            chosen.insert(range.start + (value * range.len() as f64) as usize);
        }
        chosen.into_iter().collect()
    })
}
