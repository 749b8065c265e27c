//! A separable stencil straight from 8-bit levels, as banded matrices. The twin is
//! `shaders/factored.wgsl`.
//!
//! The picture streams through four rows at a time: down the columns, along the rows, and back up the
//! columns. So only a few rows of sums exist at once, and they stay in the cache.

use std::collections::VecDeque;

use wide::f32x4;

use super::stacks::{self, CHUNK, Pair, ROWS_AT_ONCE, Stack, Taps};
use crate::base::error::Result;
use crate::base::progress::Meter;
use crate::weights::factors::{Factors, GROUP, Group, Matrix};

/// Rows of 8-bit pixels.
#[derive(Clone, Copy)]
pub struct Levels<'a> {
    /// From the first pixel of the first row on.
    pub bytes: &'a [u8],
    /// Bytes from one row to the next.
    pub pitch: usize,
    pub width: usize,
    pub channels: usize,
}

/// Filters opaque pixels. `take` gets each group of rows in turn. `cost` is that of the whole job.
pub async fn run(
    Levels { bytes, pitch, width, channels }: Levels<'_>,
    [vertical, horizontal]: &[Factors; 2],
    (meter, cost): (&Meter<'_>, f64),
    take: &mut dyn FnMut(&[Stack]),
) -> Result<()> {
    let mut sums: Vec<Stack> = bytemuck::zeroed_vec((width * channels).div_ceil(CHUNK));
    let (down, mut lines, mut output) = (&vertical.down.groups, Default::default(), Vec::new());
    let row_cost = cost / down.iter().map(|group| group.weights.len()).sum::<usize>() as f64;
    let mut sample = async |group: &Group, output: &mut Vec<Stack>| {
        let taps = Taps::of_levels(&group.weights, channels);
        let rows: Vec<&[u8]> = group.inputs().map(|row| &bytes[row * pitch..]).collect();
        for (number, rows) in rows.chunks(ROWS_AT_ONCE).enumerate() {
            taps.sum_levels(number * ROWS_AT_ONCE, rows, &mut sums);
            meter.spend(row_cost * rows.len() as f64).await?;
        }
        along_rows(&sums, horizontal, channels, &mut lines, output);
        Result::Ok(())
    };
    let Some(up) = &vertical.up else {
        for group in down {
            sample(group, &mut output).await?;
            take(&output);
        }
        return Ok(());
    };
    // The groups of low-rate rows that are still needed, and the number of the first.
    let (mut held, mut oldest) = (VecDeque::<Vec<[Pair; 2]>>::new(), 0);
    for group in &up.groups {
        while GROUP * (oldest + held.len()) < group.inputs().end {
            sample(&down[oldest + held.len()], &mut output).await?;
            let mut line = Vec::new();
            if GROUP * (oldest + 1) <= group.first {
                (line, oldest) = (held.pop_front().unwrap_or_default(), oldest + 1);
            }
            stacks::pair_up(&output, &mut line);
            held.push_back(line);
        }
        let pairs = group.first / 2..group.inputs().end.div_ceil(2);
        let rows: Vec<_> = pairs.map(|pair| (&held[pair / 2 - oldest][..], pair % 2)).collect();
        Taps::of_pairs(&group.weights, group.first % 2 == 1, channels)
            .sum_pairs(&rows, &mut output);
        take(&output);
    }
    Ok(())
}

/// Filters a group along its rows. Meanwhile `lines` hold its samples in order, a row in each lane.
#[inline(never)]
fn along_rows(
    input: &[Stack],
    factors: &Factors,
    channels: usize,
    [line, spare]: &mut [Vec<f32x4>; 2],
    output: &mut Vec<Stack>,
) {
    line.resize(input.len() * CHUNK, f32x4::ZERO);
    for (samples, stack) in line.as_chunks_mut::<CHUNK>().0.iter_mut().zip(input) {
        for byte in 0..4 {
            let words = f32x4::transpose(std::array::from_fn(|row| stack[row][byte]));
            (0..4).for_each(|word| samples[4 * word + byte] = words[word]);
        }
    }
    for matrix in std::iter::once(&factors.down).chain(&factors.up) {
        match channels {
            ..3 => across::<1>(matrix, line, channels, spare),
            _ => across::<3>(matrix, line, channels, spare),
        }
        std::mem::swap(line, spare);
    }
    output.resize(line.len() / CHUNK, Stack::default());
    for (samples, stack) in line.as_chunks::<CHUNK>().0.iter().zip(output) {
        for byte in 0..4 {
            let rows = f32x4::transpose(std::array::from_fn(|word| samples[4 * word + byte]));
            (0..GROUP).for_each(|row| stack[row][byte] = rows[row]);
        }
    }
}

/// Multiplies the colours of a line of pixels by a matrix.
#[inline(never)]
fn across<const COLOURS: usize>(
    matrix: &Matrix,
    line: &[f32x4],
    channels: usize,
    output: &mut Vec<f32x4>,
) {
    output.resize((matrix.groups.len() * GROUP * channels).next_multiple_of(CHUNK), f32x4::ZERO);
    for (group, pixels) in matrix.groups.iter().zip(output.chunks_exact_mut(GROUP * channels)) {
        let inputs = &line[group.first * channels..][..group.weights.len() * channels];
        // The sums of all four outputs would not fit in the registers.
        for first in [0, 2] {
            let (mut sums, mut rest) = ([[f32x4::ZERO; COLOURS]; 2], inputs);
            for weights in &group.weights {
                let Some((pixel, next)) = rest.split_at_checked(channels.max(COLOURS)) else {
                    break;
                };
                for (sums, &weight) in sums.iter_mut().zip(&weights[first..]) {
                    (0..COLOURS).for_each(|colour| sums[colour] += pixel[colour] * weight);
                }
                rest = next;
            }
            for (number, sums) in (first..).zip(&sums) {
                pixels[number * channels..][..COLOURS].copy_from_slice(sums);
            }
        }
    }
}
