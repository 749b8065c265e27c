//! Medians of any values, by [sorting a whole patch](crate::plan::rank::Selection::Sorted).
//! `shaders/rank_sorted.wgsl` uses the same algorithm.

use super::key::Key;
use super::patch::Patch;
use crate::base::grid::{self, Block, Dims};
use crate::plan::rank::padded;

/// Puts each median in `medians`, at the index of its window's first cell. With `skips_nan`, a window
/// may hold an even count, and its median is then the mean of the two in the middle.
pub fn select<K: Key>(patch: &Patch<K>, skips_nan: bool, medians: &mut [K]) {
    let nan = K::ENDS[1];
    let order = Order::new(sorted_cells(patch, skips_nan), patch.padded, patch.size, patch.radius);
    let (taps, mut in_row) = (grid::taps(patch.radius) as u32, Vec::new());
    for (z, y) in Block::whole(patch.size).rows() {
        in_row.clear();
        in_row.extend(order.line(0, z).iter().zip(order.line(1, y)).map(|(a, b)| a & b));
        for x in 0..patch.size[2] {
            let window = [&in_row[..], order.line(2, x)];
            let count = if skips_nan { count(window) } else { taps };
            let nth = |rank: u32| patch.keys[order.cells[find(window, rank)].1 as usize];
            medians[patch.index([z, y, x])] = match count {
                0 => nan,
                _ if count % 2 == 1 => nth(count / 2),
                _ => K::of(nth(count / 2 - 1).value().midpoint(nth(count / 2).value()), nan),
            };
        }
    }
}

/// Like [`select`], for the value at one place among these cells of each window. A step along a row
/// changes the window only at the ends of the footprint's own rows.
pub fn select_listed<K: Key>(patch: &Patch<K>, cells: &[Dims], place: usize, selected: &mut [K]) {
    let pick = &mut |output: usize, cell: usize| selected[output] = patch.keys[cell];
    slide(&sorted_cells(patch, false), [patch.padded, patch.size], cells, place as u32, pick);
}

#[inline(never)]
fn slide(
    sorted: &[(i64, u32)],
    [padded, size]: [Dims; 2],
    cells: &[Dims],
    rank: u32,
    pick: &mut dyn FnMut(usize, usize),
) {
    let mut places = vec![0_u32; grid::volume(padded)];
    (0..).zip(sorted).for_each(|(place, &(_, cell))| places[cell as usize] = place);
    let offsets = Vec::from_iter(cells.iter().map(|[z, y, x]| (z * padded[1] + y) * padded[2] + x));
    let (mut ends, mut window) = (Vec::new(), vec![0_u64; sorted.len().div_ceil(64)]);
    for run in offsets.chunk_by(|a, b| a + 1 == *b) {
        ends.extend([run[0], run[0] + run.len()]);
    }
    for row in grid::row_ranges(padded, Block::whole(size), 1) {
        window.fill(0);
        for output in row.clone() {
            let (changes, from) =
                if output == row.start { (&offsets, output) } else { (&ends, output - 1) };
            for place in changes.iter().map(|offset| places[from + offset] as usize) {
                window[place / 64] ^= 1 << (place % 64);
            }
            pick(output, sorted[find([&window[..]; 2], rank)].1 as usize);
        }
    }
}

/// The key and the index of each cell that a window holds, from the least up.
fn sorted_cells<K: Key>(patch: &Patch<K>, skips_nan: bool) -> Vec<(i64, u32)> {
    let mut cells = Vec::new();
    for row in grid::row_ranges(patch.padded, Block::whole(padded(patch.size, patch.radius)), 1) {
        let numbers = row.filter(|&cell| !(skips_nan && patch.keys[cell] == K::ENDS[1]));
        cells.extend(numbers.map(|cell| (patch.keys[cell].into(), cell as u32)));
    }
    sort(&mut cells);
    cells
}

#[inline(never)]
fn sort(cells: &mut [(i64, u32)]) {
    cells.sort_unstable_by_key(|&(key, _)| key);
}

struct Order {
    /// Each cell's key and index, from the least up.
    cells: Vec<(i64, u32)>,
    /// For each axis and each output along it, a bit for each sorted cell, set if the cell is in
    /// reach.
    lines: [Vec<u64>; 3],
    words: usize,
}

impl Order {
    #[inline(never)]
    fn new(cells: Vec<(i64, u32)>, [_, height, width]: Dims, size: Dims, radius: Dims) -> Self {
        let words = cells.len().div_ceil(64);
        // A bit is flipped where its cell comes into reach, and again where it leaves.
        let mut lines = size.map(|outputs| vec![0; (outputs + 1) * words]);
        for (place, &(_, cell)) in cells.iter().enumerate() {
            let (row, x) = (cell as usize / width, cell as usize % width);
            for (axis, position) in [row / height, row % height, x].into_iter().enumerate() {
                for output in
                    [position.saturating_sub(2 * radius[axis]), size[axis].min(position + 1)]
                {
                    lines[axis][output * words + place / 64] ^= 1 << (place % 64);
                }
            }
        }
        for line in &mut lines {
            (words..line.len()).for_each(|word| line[word] ^= line[word - words]);
        }
        Self { cells, lines, words }
    }

    fn line(&self, axis: usize, output: usize) -> &[u64] {
        &self.lines[axis][output * self.words..][..self.words]
    }
}

/// The number of bits that are set in both masks.
fn count([first, second]: [&[u64]; 2]) -> u32 {
    first.iter().zip(second).map(|(a, b)| (a & b).count_ones()).sum()
}

/// The index of the bit that is set in both masks and has `rank` such bits before it.
#[inline(never)]
fn find([first, second]: [&[u64]; 2], mut rank: u32) -> usize {
    for (word, bits) in first.iter().zip(second).map(|(a, b)| a & b).enumerate() {
        if rank < bits.count_ones() {
            let later = (0..rank).fold(bits, |bits, _| bits & (bits - 1));
            return 64 * word + later.trailing_zeros() as usize;
        }
        rank -= bits.count_ones();
    }
    unreachable!("a window holds its own median")
}
