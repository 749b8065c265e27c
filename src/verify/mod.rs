//! Compares a result with the serial reference.

mod difference;
mod sample;
mod tally;

use serde::Serialize;

use crate::base::error::{Result, require};
use crate::base::grid::{self, Block, Lattice};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
use crate::plan::tiles::Tile;
use crate::reference::{self, DOUBLE_TOLERANCE, Reference, TOLERANCE};
use crate::regions;
use crate::spec::options::Options;
use crate::spec::stencil::Stencil3;
pub(crate) use difference::Difference;
use tally::Tally;

/// How far a result is from the serial reference.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    /// Whether every error is within the tolerance.
    pub passed: bool,
    /// The largest error, in levels for an image. Infinite if a NaN or an infinity is out of place.
    pub max_error: f64,
    /// The root of the mean squared error.
    pub rms_error: f64,
    /// The largest error allowed.
    pub tolerance: f64,
    /// Pixels or elements compared. Fewer than `total` means that a sample was checked.
    pub checked: usize,
    /// Pixels or elements in all.
    pub total: usize,
    /// Milliseconds that the reference takes for the whole job; an estimate after a sample.
    pub serial: f64,
}

/// A result and how it came about.
pub(crate) struct Evidence<'a> {
    pub original: &'a Content,
    pub result: &'a Content,
    pub options: &'a Options,
    /// Whether a GPU computed it, in f32 whatever its type.
    pub is_from_gpu: bool,
    /// Where tiles met.
    pub seams: Lattice,
}

impl Evidence<'_> {
    /// Unless `full`, a long job is checked on a sample.
    pub async fn verify(
        &self,
        full: bool,
        progress: Progress<'_>,
    ) -> Result<(Verdict, Difference)> {
        let Self { original, result, options, .. } = *self;
        let describe =
            |content: &Content| (content.shape(), content.channels(), content.sample_type());
        require!(
            describe(original) == describe(result),
            "The result's shape or type is not the original's."
        );
        let mut tally = Tally::new(result, self.tolerance());
        let (checked, serial) = if options.has_regions_on(original) {
            self.compare_regions(&mut tally, full, progress).await?
        } else {
            self.compare_whole(&mut tally, full, progress).await?
        };
        let verdict = Verdict {
            passed: tally.largest <= tally.tolerance,
            max_error: tally.largest,
            rms_error: (tally.squares / (checked * result.channels()) as f64).sqrt(),
            tolerance: tally.tolerance,
            checked,
            total: grid::volume(result.dims()),
            serial,
        };
        Ok((verdict, tally.difference))
    }

    fn tolerance(&self) -> f64 {
        let Content::Array(array) = self.original else { return 1.0 };
        let is_double = self.original.sample_type() == SampleType::Float64 && !self.is_from_gpu;
        array.largest() * if is_double { DOUBLE_TOLERANCE } else { TOLERANCE }
    }

    /// Returns the cells compared, and the reference's time.
    async fn compare_whole(
        &self,
        tally: &mut Tally<'_>,
        full: bool,
        progress: Progress<'_>,
    ) -> Result<(usize, f64)> {
        let stencil = self.options.stencil_for(self.original)?;
        let mut reference = Reference::new(self.original, &stencil, self.options.tone())?;
        let whole = Block::whole(self.original.dims());
        let lattice = sample::lattice(self.original, &stencil, whole, &self.seams, full);
        reference.visit(&lattice, progress, |index, expected| tally.add(index, expected)).await?;
        Ok((lattice.iter().map(Vec::len).product(), reference.estimate_ms()))
    }

    /// Lays the regions out again with the reference as their filter. A blur is known only on its
    /// own sample, so the rest of its box goes unchecked.
    async fn compare_regions(
        &self,
        tally: &mut Tally<'_>,
        full: bool,
        progress: Progress<'_>,
    ) -> Result<(usize, f64)> {
        let (shape, count) = (self.original.dims(), grid::volume(self.original.dims()));
        let (mut is_known, mut serial) =
            (memory::collect(count, std::iter::repeat_n(true, count))?, 0.0);
        let filter = async |input: Content,
                            stencil: &Stencil3,
                            tile: Tile,
                            progress: Progress<'_>| {
            let lattice = sample::lattice(&input, stencil, tile.window, &Lattice::default(), full);
            let mut reference = Reference::new(&input, stencil, self.options.region_tone())?;
            let mut output = input.blank(input.dims())?;
            reference.visit(&lattice, progress, |index, value| output.set(index, value)).await?;
            serial += reference.estimate_ms() * grid::wide_volume(tile.window.size)
                / grid::wide_volume(input.dims());

            let is_sampled = |axis: usize, at: usize| {
                lattice[axis]
                    .binary_search(&(at - tile.output.start[axis] + tile.window.start[axis]))
                    .is_ok()
            };
            let columns: Vec<bool> =
                (tile.output.start[2]..tile.output.end(2)).map(|x| is_sampled(2, x)).collect();
            for (_, y) in tile.output.rows() {
                let has_row = is_sampled(1, y);
                for (is_known, has_column) in
                    is_known[y * shape[2] + tile.output.start[2]..].iter_mut().zip(&columns)
                {
                    *is_known &= has_row && *has_column;
                }
            }
            output.crop(tile.window)
        };
        let expected = regions::apply(self.original, self.options, progress, filter).await?;
        let (channels, all) = (expected.channels(), reference::lattice_of(Block::whole(shape)));
        let mut checked = 0;
        for cell in reference::cells(&all, shape).filter(|&cell| is_known[cell]) {
            (cell * channels..(cell + 1) * channels)
                .for_each(|index| tally.add(index, expected.get(index)));
            checked += 1;
        }
        Ok((checked, serial))
    }
}
