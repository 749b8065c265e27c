//! A narrow separable stencil from 8-bit levels to levels. Each row is summed across once, into a ring of
//! rows that stays in the nearest cache, and the ring is summed down. For so few taps that is quicker
//! than `factored.rs`, which turns its rows into columns and back.

use super::factored::Levels;
use super::sums::{Terms, WIDTH};
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::Meter;
use crate::base::simd;
use crate::plan::Pass;
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::{EdgeMap, Weights};

/// Past this radius, banded matrices are quicker.
pub const LARGEST_RADIUS: usize = 8;
/// The samples across a strip: a whole number of any pixel, and of [`WIDTH`].
const STRIP: usize = 768;
const ROWS_AHEAD: usize = 3;
/// Added to a level, this leaves the nearest integer in the low bits of the float.
const ROUNDER: f32 = 8_388_608.0;

/// One axis of the stencil.
struct Axis {
    /// From the centre outwards.
    weights: Vec<f64>,
    edges: EdgeMap,
    renormalizes: bool,
}

impl Axis {
    /// The factor by which the edge rule multiplies the sum at a position.
    fn factor(&self, at: usize) -> f64 {
        let reach =
            [at, self.edges.length as usize - 1 - at].map(|side| side.min(self.weights.len() - 1));
        let inside =
            || self.weights[..=reach[0]].iter().chain(&self.weights[1..=reach[1]]).sum::<f64>();
        if self.renormalizes && reach[0].min(reach[1]) + 1 < self.weights.len() {
            inside().recip()
        } else {
            1.0
        }
    }

    /// Sets the terms for a window whose taps, from its first on, are at these offsets.
    fn fill(&self, terms: &mut Terms<f32>, factor: f64, offset: impl Fn(usize) -> usize) {
        let radius = self.weights.len() - 1;
        terms.clear();
        for (away, weight) in self.weights.iter().enumerate() {
            terms.add(
                weight * factor,
                &[offset(radius - away), offset(radius + away)][..1 + away.min(1)],
            );
        }
    }
}

/// Fills `output` with the pass's window.
pub async fn run(
    levels: Levels<'_>,
    pass: &Pass,
    stencil: &Stencil3,
    output: &mut [u8],
    meter: &Meter<'_>,
) -> Result<()> {
    let axis = async |axis: usize| {
        let weights =
            Weights::new(stencil, pass.shape, [0, 1, 2].map(|it| it == axis), meter).await?.values;
        let edges = EdgeMap::new(stencil.edge, pass.shape[axis]);
        Result::Ok(Axis { weights, edges, renormalizes: stencil.edge == Edge::Renormalize })
    };
    let (axes, window, pixels) =
        ([axis(1).await?, axis(2).await?], pass.window, STRIP / levels.channels);
    // A strip's rows are far apart, so only a few hundred are gone through before the next strip's.
    for top in window.range(1).step_by(256) {
        for left in window.range(2).step_by(pixels) {
            let strip = Block::of(
                top..window.end(1).min(top + 256),
                left..window.end(2).min(left + pixels),
            );
            let first = (top - window.start[1]) * window.size[2] + left - window.start[2];
            let rows =
                output[first * levels.channels..].chunks_mut(window.size[2] * levels.channels);
            filter_strip(levels, &axes, strip, rows);
            meter.spend(pass.cost * strip.cells() as f64 / window.cells() as f64).await?;
        }
    }
    Ok(())
}

#[inline(never)]
fn filter_strip<'a>(
    levels: Levels,
    [down, across]: &[Axis; 2],
    strip: Block,
    mut output: impl Iterator<Item = &'a mut [u8]>,
) {
    let Levels { bytes, pitch, width, channels } = levels;
    let ([ry, rx], count) =
        ([down, across].map(|axis| axis.weights.len() - 1), strip.size[2] * channels);
    let (mut line, mut ring) =
        (vec![0_f32; STRIP + 2 * rx * channels + WIDTH], vec![0_f32; (2 * ry + 1) * STRIP + WIDTH]);
    // A vector that straddles two cache lines takes twice as long to load.
    let (skipped, mut terms) =
        (ring.as_ptr().align_offset(64), [Terms::default(), Terms::default()]);
    let ring = &mut ring[skipped..];
    across.fill(&mut terms[1], 1.0, |tap| tap * channels);

    // The line's pixels that lie in the row, those that the edge rule gives, and the sums that it scales.
    let inside = rx.saturating_sub(strip.start[2])
        ..(strip.size[2] + 2 * rx).min(width + rx - strip.start[2]);
    let source = |place: usize| {
        Some((place, across.edges.source((strip.start[2] + place) as isize - rx as isize)?))
    };
    let outside = Vec::from_iter(
        (0..inside.start).chain(inside.end..strip.size[2] + 2 * rx).filter_map(source),
    );
    let factors = Vec::from_iter(
        strip.range(2).map(|x| across.factor(x) as f32).enumerate().filter(|it| it.1 != 1.0),
    );
    for number in 0..strip.size[1] + 2 * ry {
        let summed = &mut ring[number % (2 * ry + 1) * STRIP..][..count];
        if let Some(y) = down.edges.source((strip.start[1] + number) as isize - ry as isize) {
            let row = &bytes[y * pitch..];
            let own =
                &row[(strip.start[2] + inside.start - rx) * channels..][..inside.len() * channels];
            simd::convert(own, &mut line[inside.start * channels..], f32::from);
            // No cache foresees a jump to another row.
            let ahead =
                row.get(ROWS_AHEAD * pitch + strip.start[2] * channels..).unwrap_or_default();
            simd::prefetch(&ahead[..ahead.len().min(own.len() + 32)]);
            for &(place, x) in &outside {
                simd::convert(
                    &row[x * channels..][..channels],
                    &mut line[place * channels..],
                    f32::from,
                );
            }
            terms[1].sum_few(&line, summed, |sum| sum);
            for &(x, factor) in &factors {
                summed[x * channels..][..channels].iter_mut().for_each(|sum| *sum *= factor);
            }
        } else {
            summed.fill(0.0);
        }
        if let Some(first) = number.checked_sub(2 * ry) {
            down.fill(&mut terms[0], down.factor(strip.start[1] + first), |tap| {
                (first + tap) % (2 * ry + 1) * STRIP
            });
            // No mean of levels needs clamping.
            let row = &mut output.next().expect("the output has the strip")[..count];
            terms[0].sum_few(ring, row, |sum| (sum + ROUNDER).to_bits() as u8);
        }
    }
}
