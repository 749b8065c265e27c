//! Medians of 8-bit levels in constant time, after Perreault and Hébert.
//!
//! Each column has a histogram of the window's rows, and a window's is the sum of its columns'. A
//! histogram has two tiers of 16 counts. Of the fine tier, only the part that holds the median is
//! brought up to date.

use bytemuck::cast;
use wide::i16x8;

use super::patch::Patch;
use crate::base::grid;

/// Sixteen counts, each with all before it added in. They wrap, and are read as unsigned.
#[derive(Clone, Copy, Default)]
struct Totals([i16x8; 2]);

impl Totals {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1]])
    }

    /// The bin that holds the value of this rank, and the values in the bins before it.
    #[inline(always)]
    fn find(self, rank: u16) -> (usize, u16) {
        let totals: [u16; 16] = cast(self.0);
        let signed = i16x8::splat(i16::MIN);
        let rank = i16x8::splat(rank.cast_signed()) ^ signed;
        let [low, high] = self.0.map(|half| (half ^ signed).simd_gt(rank).to_bitmask());
        let bin = (low | high << 8).trailing_zeros() as usize & 15;
        (bin, if bin == 0 { 0 } else { totals[bin - 1] })
    }
}

/// Puts each median in `medians`, at the index of its window's first cell. The patch is one slice.
pub fn select(patch: &Patch<u8>, medians: &mut [u8]) {
    let ([_, height, width], side) = (patch.padded, 2 * patch.radius[1] + 1);
    // The totals that one value in each bin adds.
    let ones: [Totals; 16] = std::array::from_fn(|bin| {
        Totals(cast(std::array::from_fn::<u16, 16, _>(|other| u16::from(other >= bin))))
    });
    let mut coarse = vec![Totals::default(); width];
    let mut fine = vec![Totals::default(); 16 * width];
    let count = |y: usize, change: fn(Totals, Totals) -> Totals, tiers: (&mut [_], &mut [_])| {
        for (x, &level) in patch.keys[y * width..][..width].iter().enumerate() {
            let (high, low) = (usize::from(level >> 4), usize::from(level & 15));
            tiers.0[x] = change(tiers.0[x], ones[high]);
            tiers.1[high * width + x] = change(tiers.1[high * width + x], ones[low]);
        }
    };
    for y in 0..height {
        count(y, Totals::plus, (&mut coarse, &mut fine));
        if let Some(top) = (y + 1).checked_sub(side) {
            select_row(patch, &coarse, &fine, &mut medians[top * width..][..patch.size[2]]);
            count(top, Totals::minus, (&mut coarse, &mut fine));
        }
    }
}

#[inline(never)]
fn select_row(patch: &Patch<u8>, coarse: &[Totals], fine: &[Totals], medians: &mut [u8]) {
    let (side, rank) = (2 * patch.radius[2] + 1, (grid::taps(patch.radius) / 2.0) as u16);
    let sum = |columns: &[Totals]| columns.iter().copied().fold(Totals::default(), Totals::plus);
    let mut window = sum(&coarse[..side - 1]);
    // For each coarse bin: its fine counts, and the column after the last one in them.
    let mut within = [(Totals::default(), 0); 16];
    for (x, median) in medians.iter_mut().enumerate() {
        window = window.plus(coarse[x + side - 1]);
        let (high, below) = window.find(rank);
        window = window.minus(coarse[x]);

        let (columns, (totals, end)) = (&fine[high * coarse.len()..], &mut within[high]);
        if 2 * (x + side - *end) > side {
            *totals = sum(&columns[x..x + side]);
        } else {
            for column in *end..x + side {
                *totals = totals.plus(columns[column]).minus(columns[column - side]);
            }
        }
        *end = x + side;
        *median = (16 * high + totals.find(rank - below).0) as u8;
    }
}
