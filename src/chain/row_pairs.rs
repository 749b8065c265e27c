//! Weighted sums for two rows at a time. Their windows hold nearly the same cells, so each is read once.
//! That suits a kernel that has no mirrored weights to share a multiplication.

use crate::base::grid::{Block, Dims};
use crate::base::simd;
use crate::cpu::Real;
use crate::weights::Weights;

/// The most weights. Longer sums lose less to rounding in the runs that [`Terms`](crate::cpu::Terms) has.
const MOST_WEIGHTS: usize = 128;

pub struct RowPairs<T> {
    /// Each tap's offset and weight, for the upper output. Both outputs add them in this order.
    taps: Vec<(usize, T)>,
    /// The taps in one of the window's rows, and the offset from there to the next.
    per_row: usize,
    stride: usize,
}

impl<T: Real> RowPairs<T> {
    /// `down` is the window's axis along which the two rows are neighbours. `None` if that gains nothing.
    pub fn new(weights: &Weights, strides: Dims, down: usize) -> Option<Self> {
        let (sides, values) = (weights.sides(), &weights.values);
        // A weight of 0 must not meet a NaN.
        if weights.symmetric
            || sides[down] == 1
            || values.len() > MOST_WEIGHTS
            || values.contains(&0.0)
        {
            return None;
        }
        let cells =
            Block::whole(sides).rows().flat_map(|(z, y)| (0..sides[2]).map(move |x| [z, y, x]));
        let mut cells = Vec::from_iter(cells.zip(values));
        cells.sort_by_key(|(cell, _)| cell[down]);
        let tap = |([z, y, x], &weight): (Dims, _)| {
            (z * strides[0] + y * strides[1] + x * strides[2], T::of(weight))
        };
        let taps = cells.into_iter().map(tap).collect();
        Some(Self { taps, per_row: values.len() / sides[down], stride: strides[down] })
    }

    /// Fills `count` outputs at the start of `sums`, and in the row below. There must be room for a multiple of 32.
    pub fn sum(&self, input: &[T], count: usize, sums: &mut [T]) {
        let fuses = simd::can_fuse();
        simd::vectorized(
            #[inline(always)]
            || match (fuses, T::IS_SINGLE) {
                (true, true) => self.sum_by::<true, 32>(input, count, sums),
                (true, false) => self.sum_by::<true, 16>(input, count, sums),
                (false, _) => self.sum_by::<false, 8>(input, count, sums),
            },
        );
    }

    #[inline(always)]
    fn sum_by<const FUSED: bool, const N: usize>(&self, input: &[T], count: usize, sums: &mut [T]) {
        let (top, below) = self.taps.split_at(self.per_row);
        let (above, bottom) = self.taps.split_at(below.len());
        for x in (0..count).step_by(N) {
            let (input, mut upper, mut lower) = (&input[x..], [T::zeroed(); N], [T::zeroed(); N]);
            for &(offset, weight) in top {
                add::<T, FUSED, N>(&mut upper, &input[offset..][..N], weight);
            }
            for (&(offset, high), &(_, low)) in below.iter().zip(above) {
                let cells = &input[offset..][..N];
                add::<T, FUSED, N>(&mut upper, cells, high);
                add::<T, FUSED, N>(&mut lower, cells, low);
            }
            for &(offset, weight) in bottom {
                add::<T, FUSED, N>(&mut lower, &input[offset + self.stride..][..N], weight);
            }
            sums[x..][..N].copy_from_slice(&upper);
            sums[x + self.stride..][..N].copy_from_slice(&lower);
        }
    }
}

#[inline(always)]
fn add<T: Real, const FUSED: bool, const N: usize>(sums: &mut [T; N], cells: &[T], weight: T) {
    for index in 0..N {
        sums[index] = sums[index].plus_product::<FUSED>(cells[index], weight);
    }
}
