//! A separable stencil straight from 8-bit levels, as banded matrices. `shaders/factored.wgsl`
//! applies the same matrices on a GPU.
//!
//! The picture streams through four rows at a time: down the columns, along the rows, and back up the
//! columns. So only a few rows of sums exist at once, and they stay in the cache.

use std::collections::VecDeque;

use wide::{f32x4, i16x8};

use super::fixed_point::{self, Accumulator, CHUNK, PairBlock, ROWS_AT_ONCE, Taps};
use crate::base::error::Result;
use crate::base::progress::Meter;
use crate::weights::factors::{Factors, GROUP, Group};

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
    take: &mut dyn FnMut(&[Accumulator]),
) -> Result<()> {
    let mut sums: Vec<Accumulator> = bytemuck::zeroed_vec((width * channels).div_ceil(CHUNK));
    let (down, mut output) = (&vertical.down.groups, Vec::new());
    let mut along_rows = AlongRows::new(horizontal, channels);
    let all = down.iter().chain(vertical.up.iter().flat_map(|up| &up.groups));
    let row_cost = cost / all.map(|group| group.weights.len()).sum::<usize>() as f64;
    let mut sample = async |group: &Group, output: &mut Vec<Accumulator>| {
        let taps = Taps::of_levels(group, channels);
        let rows: Vec<&[u8]> = group.inputs().map(|row| &bytes[row * pitch..]).collect();
        for (number, rows) in rows.chunks(ROWS_AT_ONCE).enumerate() {
            taps.sum_levels(number * ROWS_AT_ONCE, rows, &mut sums);
            meter.spend(row_cost * rows.len() as f64).await?;
        }
        along_rows.run(&sums, output);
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
    let (mut held, mut oldest) = (VecDeque::<[Vec<PairBlock>; 2]>::new(), 0);
    for group in &up.groups {
        while GROUP * (oldest + held.len()) < group.inputs().end {
            sample(&down[oldest + held.len()], &mut output).await?;
            let mut line = Default::default();
            if GROUP * (oldest + 1) <= group.first {
                (line, oldest) = (held.pop_front().unwrap_or_default(), oldest + 1);
            }
            fixed_point::pair_up(&output, &mut line);
            held.push_back(line);
        }
        let pairs = group.first / 2..group.inputs().end.div_ceil(2);
        let rows: Vec<_> = pairs.map(|pair| &held[pair / 2 - oldest][pair % 2][..]).collect();
        Taps::of_pairs(group, channels).sum_pairs(&rows, &mut output);
        take(&output);
        meter.spend(row_cost * group.weights.len() as f64).await?;
    }
    Ok(())
}

/// Filters groups along their rows. Meanwhile the samples are in order, with a row in each lane.
struct AlongRows {
    channels: usize,
    /// For each matrix and each of its groups: the first pair of pixels, and the weights.
    matrices: Vec<Vec<(usize, Taps)>>,
    line: Vec<f32x4>,
    pairs: Vec<[i16x8; 3]>,
}

impl AlongRows {
    fn new(factors: &Factors, channels: usize) -> Self {
        let group = |group: &Group| (group.first / 2, Taps::of_pairs(group, channels));
        let matrices = std::iter::once(&factors.down).chain(&factors.up);
        let matrices = matrices.map(|matrix| matrix.groups.iter().map(group).collect()).collect();
        Self { channels, matrices, line: Vec::new(), pairs: Vec::new() }
    }

    #[inline(never)]
    fn run(&mut self, input: &[Accumulator], output: &mut Vec<Accumulator>) {
        let Self { channels, ref matrices, ref mut line, ref mut pairs } = *self;
        // The line only ever grows. With a chunk to spare, its last pixel has a pair.
        let mut chunks = input.len();
        line.resize(line.len().max((chunks + 1) * CHUNK), f32x4::ZERO);
        for (samples, accumulator) in line.as_chunks_mut::<CHUNK>().0.iter_mut().zip(input) {
            for byte in 0..4 {
                let words = f32x4::transpose(std::array::from_fn(|row| accumulator[row][byte]));
                (0..4).for_each(|word| samples[4 * word + byte] = words[word]);
            }
        }
        for groups in matrices {
            fixed_point::pair_pixels(&line[..(chunks + 1) * CHUNK], channels, pairs);
            chunks = (groups.len() * GROUP * channels).div_ceil(CHUNK);
            line.resize(line.len().max((chunks + 1) * CHUNK), f32x4::ZERO);
            for ((first, taps), pixels) in
                groups.iter().zip(line.chunks_exact_mut(GROUP * channels))
            {
                taps.sum_pixels(&pairs[*first..], pixels);
            }
        }
        output.resize(chunks, Accumulator::default());
        for (samples, accumulator) in line.as_chunks::<CHUNK>().0.iter().zip(output) {
            for byte in 0..4 {
                let rows = f32x4::transpose(std::array::from_fn(|word| samples[4 * word + byte]));
                (0..GROUP).for_each(|row| accumulator[row][byte] = rows[row]);
            }
        }
    }
}
