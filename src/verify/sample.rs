//! Which cells to check when all of them would take too long.

use std::ops::Range;

use web_time::Instant;

use crate::base::error::Result;
use crate::base::grid::{Block, Dims, Lattice};
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::data::content::Content;
use crate::reference::{self, Regions};
use crate::spec::filter::Stencil3;

/// The reference does about a billion taps a second. A job of more taps than the first figure is
/// sampled, with a sample of about the second.
const FULL_TAPS: f64 = 3e9;
const SAMPLE_TAPS: f64 = 1e9;
/// Beside its taps, a cell costs about this many taps to convert and compare.
const TAPS_PER_CELL: f64 = 40.0;

/// How much of a job is checked.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Whether all cells are, however long that takes.
    pub full: bool,
    /// The equal parts of the job, which share the time for a sample.
    pub parts: usize,
}

/// The lines to take along each axis, or `None` if all cells can be checked. `taps` gives the cost
/// of a number of lines.
fn lines_to_take(full: bool, taps: impl Fn(usize) -> f64) -> Option<usize> {
    let (mut lines, all) = (3, taps(usize::MAX));
    if full || all <= FULL_TAPS {
        return None;
    }
    while taps(lines + 1 + lines / 8) <= SAMPLE_TAPS {
        lines += 1 + lines / 8;
    }
    (all > 2.0 * taps(lines)).then_some(lines)
}

/// The taps in all steps and channels, for this many outputs along each axis of a box.
fn taps_of(content: &Content, stencil: &Stencil3, block: Block, outputs: Dims) -> f64 {
    let along = |axis: usize| {
        let (length, radius) = (content.dims()[axis] as f64, stencil.radius[axis] as f64);
        let window = 2.0 * radius + 1.0;
        // In the middle step, each line depends on this many lines.
        let spread = 1.0 + radius * (stencil.steps - 1) as f64;
        let cells =
            (outputs[axis] as f64 * spread).min(block.size[axis] as f64 + spread).min(length);
        (cells, if stencil.edge_on(axis).is_empty_outside() { window.min(length) } else { window })
    };
    let (cells, window) =
        (0..3).map(along).fold((1.0, 1.0), |all, one| (all.0 * one.0, all.1 * one.1));
    let window = window * reference::tap_cost(stencil);
    cells * (window * stencil.steps as f64 + TAPS_PER_CELL) * content.channels() as f64
}

/// For a stencil over the whole content: all cells if `full` or if that is quick. Otherwise a
/// lattice that holds the corners, the sides, the seams' crossings and random cells.
pub fn lattice(
    content: &Content,
    stencil: &Stencil3,
    seams: &Lattice,
    Extent { full, parts }: Extent,
) -> Lattice {
    let whole = Block::whole(content.dims());
    let taps = |lines: usize| {
        parts as f64 * taps_of(content, stencil, whole, whole.size.map(|side| side.min(lines)))
    };
    through(&[whole], lines_to_take(full, taps).unwrap_or(usize::MAX), seams)
}

/// Gives `take` the reference's levels for an image with regions. Unless `full`, long blurs are
/// worked out on a lattice with lines through each of them. Returns the milliseconds that all
/// pixels take or would take, and whether that is an estimate.
pub async fn visit_regions(
    content: &Content,
    regions: &Regions<'_>,
    seams: &Lattice,
    full: bool,
    progress: Progress<'_>,
    take: &mut dyn FnMut(usize, f64),
) -> Result<(f64, bool)> {
    let boxes: Vec<Block> = regions.blurs().map(|(_, block)| block).collect();
    let taps = |lines: usize| {
        let lattice = through(&boxes, lines, seams);
        let blur_taps = |(stencil, block): (&Stencil3, Block)| {
            let outputs = reference::lattice_within(&lattice, block).map(|lines| lines.len());
            if !stencil.is_separable_throughout() {
                return taps_of(content, stencil, block, outputs);
            }
            // The pass along the rows must make every row that the pass down the columns reads.
            let [_, down, across] = stencil.radius;
            let window = (2 * down * stencil.steps + 1) as f64;
            let rows = (outputs[1] as f64 * window).min(block.size[1] as f64 + window);
            let rows = (rows as usize).min(content.dims()[1]);
            let pass = |radius| Stencil3 { radius, ..stencil.clone() };
            let taller = Block { size: [1, rows, block.size[2]], ..block };
            taps_of(content, &pass([0, 0, across]), taller, [1, rows, outputs[2]])
                + taps_of(content, &pass([0, down, 0]), block, outputs)
        };
        regions.blurs().map(blur_taps).sum::<f64>()
    };
    let lines = lines_to_take(full, taps);
    let started = Instant::now();
    regions.visit(&through(&boxes, lines.unwrap_or(usize::MAX), seams), progress, take).await?;
    // A tap takes about a nanosecond. The rest of the time is the same for any sample.
    let skipped_ms = lines.map_or(0.0, |lines| (taps(usize::MAX) - taps(lines)) * 1e-6);
    Ok((since(started) + skipped_ms, lines.is_some()))
}

/// A lattice with about `lines` lines along each axis through each box.
fn through(boxes: &[Block], lines: usize, seams: &Lattice) -> Lattice {
    let mut noise = reference::noise();
    std::array::from_fn(|axis| {
        let each = |block: &Block| lines_in(block.range(axis), lines, &seams[axis], &mut noise);
        let mut all: Vec<usize> = boxes.iter().flat_map(each).collect();
        all.sort_unstable();
        all.dedup();
        all
    })
}

/// The two ends of a range, both sides of the seams in it, and random lines.
fn lines_in(
    range: Range<usize>,
    lines: usize,
    seams: &[usize],
    noise: &mut impl Iterator<Item = f64>,
) -> Vec<usize> {
    if lines >= range.len() {
        return range.collect();
    }
    let mut chosen = vec![range.start, range.end - 1];
    let at_seams = seams.iter().flat_map(|&seam| [seam, seam.saturating_sub(1)]);
    let at_seams: Vec<usize> = at_seams.filter(|line| range.contains(line)).collect();
    // Up to half of the lines go to seams, spread evenly over them in pairs.
    let step = at_seams.len().div_ceil(lines / 2).max(1);
    chosen.extend(at_seams.chunks(2).step_by(step).flatten());
    let tidy = |lines: &mut Vec<usize>| {
        lines.sort_unstable();
        lines.dedup();
    };
    tidy(&mut chosen);
    // At least one line is random, since the ends of a region's box lie outside its shape.
    for value in noise.take(lines.saturating_sub(chosen.len()).max(1)) {
        chosen.push(range.start + (value * range.len() as f64) as usize);
    }
    tidy(&mut chosen);
    chosen
}
