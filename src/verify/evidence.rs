//! A result with all that is needed to check it, and the verdict.

use serde::Serialize;

use super::difference::Difference;
use super::sample::{self, Extent};
use super::tally::Tally;
use crate::base::error::{Result, require};
use crate::base::grid::{self, Lattice};
use crate::base::progress::Progress;
use crate::data::content::{Content, SampleType};
use crate::reference::{DOUBLE_TOLERANCE, Reference, Regions, TOLERANCE};
use crate::spec::filter::Rank;
use crate::spec::options::Options;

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

impl Verdict {
    pub(crate) fn worst(all: Vec<Self>) -> Option<Self> {
        all.into_iter()
            .max_by(|a, b| b.passed.cmp(&a.passed).then(a.max_error.total_cmp(&b.max_error)))
    }
}

/// A result and how it came about.
pub struct Evidence<'a> {
    pub original: &'a Content,
    pub result: &'a Content,
    pub options: &'a Options,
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
        require!(result.is_like(original), "The result's shape or type is not the original's.");
        let (slabs, tolerance) = (options.slabs_of(original)?, self.tolerance()?);
        let mut tally = Tally::new(slabs.as_ref().map_or(result.dims(), |it| it.1.dims), tolerance);
        let mut serial = 0.0;
        if let Some(((array, slabs, options), result)) = slabs.zip(result.as_array()) {
            for number in 0..slabs.count {
                let original = &slabs.gather(array, number)?.into();
                let result = &slabs.gather(result, number)?.into();
                let slab =
                    Evidence { original, result, options: &options, seams: self.seams.clone() };
                let progress = progress.part(number, slabs.count);
                serial +=
                    slab.compare(&mut tally, Extent { full, parts: slabs.count }, progress).await?;
            }
        } else {
            serial = self.compare(&mut tally, Extent { full, parts: 1 }, progress).await?;
        }
        let verdict = Verdict {
            passed: tally.largest <= tally.tolerance,
            max_error: tally.largest,
            rms_error: (tally.squares / tally.count as f64).sqrt(),
            tolerance: tally.tolerance,
            checked: tally.count / result.channels(),
            total: grid::volume(result.dims()),
            serial,
        };
        Ok((verdict, tally.difference))
    }

    /// Adds the errors to a tally, and returns the reference's milliseconds.
    async fn compare(
        &self,
        tally: &mut Tally,
        extent: Extent,
        progress: Progress<'_>,
    ) -> Result<f64> {
        let Self { original, result, options, .. } = *self;
        let add = &mut |index, expected| tally.add(result, index, expected);
        if let Some(regions) = Regions::new(original, options)? {
            let visit =
                sample::visit_regions(original, &regions, &self.seams, extent.full, progress, add);
            return Ok(visit.await?.0);
        }
        let stencil = options.stencil_for(original)?;
        let mut reference = Reference::new(original, &stencil, options.tone(), progress).await?;
        let lattice = sample::lattice(original, &stencil, &self.seams, extent);
        reference.visit(&lattice, progress, add).await?;
        Ok(reference.estimate_ms())
    }

    fn tolerance(&self) -> Result<f64> {
        if self.options.image_with_regions(self.original)?.is_some() {
            return Ok(1.0);
        }
        // A rank filter picks one of its inputs, unless it takes luma or the mean of two middles.
        let stencil = self.options.stencil_for(self.original)?;
        let may_average = stencil.ignores_nan && stencil.rank() == Some(Rank::Median);
        if stencil.rank().is_some() && !self.options.grey && !may_average {
            return Ok(0.0);
        }
        let Content::Array(array) = self.original else { return Ok(1.0) };
        let is_double = self.original.sample_type() == SampleType::Float64;
        let largest = array.largest().max(stencil.cval.abs());
        Ok(largest * if is_double { DOUBLE_TOLERANCE } else { TOLERANCE })
    }
}
