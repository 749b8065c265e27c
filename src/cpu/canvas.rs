//! A tile while its layers are mixed. The arithmetic must match `shaders/mix.wgsl`.

use super::pixels::{Channel, Floats, Pixels};
use super::real::Real;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::Meter;
use crate::data::image::Image;
use crate::mask::{Cover, Mask};

/// The approximate cost of mixing one pixel, in the planner's unit.
const PIXEL_COST: f64 = 20.0;

/// The paint that is laid over an area. The pixel at (x, y) from the area's corner is the one at
/// `rows[y] + columns[x]` in the floats, so a blur, blocks and a single colour all look alike.
pub struct Painted<T> {
    pub floats: Floats<T>,
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
}

pub struct Canvas<T> {
    block: Block,
    floats: Floats<T>,
    /// For each pixel, whether any layer has covered it at all.
    is_touched: Vec<bool>,
}

impl<T: Real> Canvas<T> {
    /// A box of the original.
    pub async fn new(pixels: &Pixels<'_, T>, block: Block, meter: &Meter<'_>) -> Result<Self> {
        let mut floats = Floats { colours: Vec::new(), alpha: None };
        for colour in 0..pixels.image.colours() {
            floats.colours.push(pixels.plane(block, Channel::Colour(colour), true, meter).await?);
        }
        if pixels.image.has_alpha() {
            floats.alpha = Some(pixels.plane(block, Channel::Alpha, false, meter).await?);
        }
        Ok(Self { block, floats, is_touched: vec![false; block.cells()] })
    }

    pub async fn mix(
        &mut self,
        area: Block,
        mask: &Mask,
        paint: &Painted<T>,
        meter: &Meter<'_>,
    ) -> Result<()> {
        let mut covers = Vec::new();
        for patch in mask.patches(area) {
            let (block, row_cost) = (patch.block, patch.cost / patch.block.size[1] as f64);
            if matches!(patch.cover, Cover::None) {
                meter.spend(patch.cost).await?;
                continue;
            }
            let columns = &paint.columns[block.start[2] - area.start[2]..][..block.size[2]];
            for y in block.range(1) {
                let first = (y - self.block.start[1]) * self.block.size[2] + block.start[2]
                    - self.block.start[2];
                let row = paint.rows[y - area.start[1]];
                if matches!(patch.cover, Cover::Full) && paint.floats.alpha.is_none() {
                    self.replace_row(first, &paint.floats, row, columns);
                } else {
                    covers.clear();
                    covers.extend(block.range(2).map(|x| {
                        let cover = mask.cover_in(&patch, x, y);
                        [T::of(cover), T::of(1.0 - cover)]
                    }));
                    self.mix_row(first, &covers, &paint.floats, row, columns);
                }
                meter.spend(row_cost + PIXEL_COST * columns.len() as f64).await?;
            }
        }
        Ok(())
    }

    /// Does what [`Canvas::mix_row`] does where opaque paint covers wholly, in a fraction of the time.
    #[inline(never)]
    fn replace_row(&mut self, first: usize, paint: &Floats<T>, row: usize, columns: &[usize]) {
        let (run, one) = (first..first + columns.len(), T::of(1.0));
        for (plane, over) in self.floats.colours.iter_mut().zip(&paint.colours) {
            for (value, column) in plane[run.clone()].iter_mut().zip(columns) {
                *value = clamp(over[row + column], one);
            }
        }
        self.floats.alpha.iter_mut().for_each(|alphas| alphas[run.clone()].fill(one));
        self.is_touched[run].fill(true);
    }

    /// `covers` holds the paint's share and the canvas's for each pixel from `first` on.
    #[inline(never)]
    fn mix_row(
        &mut self,
        first: usize,
        covers: &[[T; 2]],
        paint: &Floats<T>,
        row: usize,
        columns: &[usize],
    ) {
        let (zero, one) = (T::zeroed(), T::of(1.0));
        for (at, (&[cover, rest], column)) in (first..).zip(covers.iter().zip(columns)) {
            if cover == zero {
                continue;
            }
            // A kernel with negative weights can give values outside a pixel's range.
            let alpha = paint.alpha.as_ref().map_or(one, |alphas| alphas[row + column]);
            let (alpha, share) =
                if alpha > one { (alpha, cover / alpha) } else { (clamp(alpha, one), cover) };
            for (plane, over) in self.floats.colours.iter_mut().zip(&paint.colours) {
                plane[at] = plane[at] * rest + clamp(over[row + column], alpha) * share;
            }
            if let Some(alphas) = &mut self.floats.alpha {
                alphas[at] = alphas[at] * rest + alpha * share;
            }
            self.is_touched[at] = true;
        }
    }

    pub async fn pack(self, pixels: &Pixels<'_, T>, meter: &Meter<'_>) -> Result<Image> {
        let mut output = pixels.pack(self.floats, true, self.block.size, meter).await?;
        // Floats give back every level but the colour of an invisible pixel, which they lose.
        if !pixels.context.is_opaque && !pixels.context.changes_every_pixel() {
            let originals = pixels.runs(self.block).flat_map(|(first, count)| first..first + count);
            for (at, original) in originals.enumerate().filter(|&(at, _)| !self.is_touched[at]) {
                if let rgba @ [.., 0] = pixels.image.rgba(original) {
                    output.set_rgba(at, rgba);
                }
            }
        }
        Ok(output)
    }
}

#[inline(always)]
fn clamp<T: Real>(value: T, most: T) -> T {
    if value < T::zeroed() {
        T::zeroed()
    } else if value > most {
        most
    } else {
        value
    }
}
