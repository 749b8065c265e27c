//! Rank filters on the CPU. Each tile is copied out as keys with its padding, so no window meets an edge.

mod histogram;
mod key;
mod network;
mod patch;
mod selector;
mod sorted;
#[cfg(not(target_arch = "wasm32"))]
mod square;

use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Meter;
use crate::base::{memory, simd};
use crate::plan::Pass;
use crate::plan::rank::Selection;
use crate::spec::filter::{Rank, Stencil3};
use crate::weights::cell_at;
pub use key::Key;
pub use patch::Patch;
pub use selector::Selector;

pub struct RankFilter<'a> {
    stencil: &'a Stencil3,
    pass: &'a Pass,
    selector: Selector,
    tile: Dims,
    has_levels: bool,
}

impl<'a> RankFilter<'a> {
    pub fn new(
        stencil: &'a Stencil3,
        pass: &'a Pass,
        (selection, tile): (Selection, Dims),
        has_levels: bool,
    ) -> Self {
        let selector = Selector::new(stencil, pass.radius, selection);
        Self { stencil, pass, selector, tile, has_levels }
    }

    pub async fn run<T: Real>(
        &mut self,
        input: &[T],
        outside: f64,
        output: &mut [T],
        meter: &Meter<'_>,
    ) -> Result<()> {
        match (T::IS_SINGLE, self.has_levels) {
            (true, true) => self.run_as::<T, u8>(input, outside, output, meter).await,
            (true, false) => self.run_as::<T, i32>(input, outside, output, meter).await,
            (false, _) => self.run_as::<T, i64>(input, outside, output, meter).await,
        }
    }

    async fn run_as<T: Real, K: Key>(
        &mut self,
        input: &[T],
        outside: f64,
        output: &mut [T],
        meter: &Meter<'_>,
    ) -> Result<()> {
        let (&Pass { window, radius, cost, shape, .. }, tile) = (self.pass, self.tile);
        let mut patch = Patch::<K>::new(tile, radius)?;
        let mut selected = memory::zeroed(patch.keys.len())?;
        let counts: Dims = std::array::from_fn(|axis| window.size[axis].div_ceil(tile[axis]));
        let numbers = Block::whole(counts).rows();
        for number in numbers.flat_map(|(z, y)| (0..counts[2]).map(move |x| [z, y, x])) {
            let start: Dims =
                std::array::from_fn(|axis| window.start[axis] + number[axis] * tile[axis]);
            patch.size = std::array::from_fn(|axis| tile[axis].min(window.end(axis) - start[axis]));
            self.read(input, outside, start, &mut patch);
            self.selector.select(&mut patch, &mut selected);
            let rows = grid::row_ranges(shape, Block { start, size: patch.size }, 1);
            for (row, (z, y)) in rows.zip(Block::whole(patch.size).rows()) {
                simd::convert(&selected[patch.index([z, y, 0])..], &mut output[row], |key: K| {
                    T::of(key.value())
                });
            }
            meter.spend(cost / grid::wide_volume(counts)).await?;
        }
        Ok(())
    }

    /// Fills the patch for the tile that begins at `start`.
    #[inline(never)]
    fn read<T: Real, K: Key>(&self, input: &[T], outside: f64, start: Dims, patch: &mut Patch<K>) {
        let Pass { shape, radius, .. } = *self.pass;
        // A NaN sorts where it is picked last.
        let nan = K::ENDS[usize::from(self.stencil.rank() != Some(Rank::Maximum))];
        let (key, outside) = (move |value: T| K::of(value.wide(), nan), K::of(outside, nan));
        let source = |axis: usize, place: usize| {
            let position = (start[axis] + place) as isize - radius[axis] as isize;
            cell_at(self.stencil.edge, shape[axis], position)
        };
        let width = patch.padded[2];
        let inside = radius[2].saturating_sub(start[2])..width.min(shape[2] + radius[2] - start[2]);
        let others: Vec<_> =
            (0..inside.start).chain(inside.end..width).map(|x| (x, source(2, x))).collect();
        for (line, (z, y)) in patch.keys.chunks_mut(width).zip(Block::whole(patch.padded).rows()) {
            let Some((z, y)) = source(0, z).zip(source(1, y)) else {
                line.fill(outside);
                continue;
            };
            let row = &input[(z * shape[1] + y) * shape[2]..];
            let values = &row[start[2] + inside.start - radius[2]..];
            simd::convert(values, &mut line[inside.clone()], key);
            for &(place, column) in &others {
                line[place] = column.map_or(outside, |x| key(row[x]));
            }
        }
    }
}
