//! What a call gives back.

use serde::{Deserialize, Serialize};
use web_time::Instant;

use crate::base::error::Result;
use crate::base::grid::Lattice;
use crate::base::progress::Progress;
use crate::base::timings::{Timings, since};
use crate::base::warning::{Warning, WarningCode};
use crate::data::content::Content;
use crate::plan::executor::Run;
use crate::spec::options::Options;
use crate::verify::{Evidence, Verdict};

/// What computes a stencil.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// One or more GPUs.
    Gpu,
    /// SIMD and FFT code on all cores.
    Cpu,
    /// The plain reference, in f64 on one thread.
    Serial,
}

/// What a call did.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What really ran.
    pub backend: Backend,
    /// The passes that ran, in words for people, such as `direct` or `fft 1024×1024`.
    pub algorithm: String,
    /// Where the time went.
    pub timings: Timings,
    /// Anything that did not go as asked.
    #[serde(flatten, serialize_with = "crate::base::warning::serialize_warnings")]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub(crate) seams: Lattice,
}

impl Report {
    /// The report of a call that began at `started`.
    pub(crate) fn of(backend: Backend, run: Run, started: Instant) -> Self {
        let Run { algorithm, timings, seams, mut warnings, is_imprecise } = run;
        let sentence = "The GPU's float32 is not enough for this stencil, so the result may be past the tolerance. The backend cpu keeps it.";
        warnings.extend(is_imprecise.then(|| WarningCode::LowPrecision.with(sentence)));
        let timings = Timings { total: since(started), ..timings };
        Self { backend, algorithm: describe(algorithm), timings, warnings, seams }
    }

    /// Compares a result with the serial reference. Unless `full`, a long job is sampled.
    pub(crate) async fn verify(
        &self,
        [original, result]: [&Content; 2],
        options: &Options,
        full: bool,
        progress: Progress<'_>,
    ) -> Result<Verdict> {
        Ok(Evidence { original, result, options, seams: self.seams.clone() }
            .verify(full, progress)
            .await?
            .0)
    }
}

/// What ran, for an edit that may have had no convolution.
pub(super) fn describe(algorithm: String) -> String {
    if algorithm.is_empty() { "regions".into() } else { algorithm }
}

/// An output, and how it was made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Filtered {
    /// The output, of the input's kind, shape and type.
    pub content: Content,
    /// What the call did.
    pub report: Report,
}

impl Filtered {
    /// Compares the output with the serial reference's for this input and these options. Where
    /// that would take more than a few seconds it checks a sample: corners, sides, tile seams and
    /// random cells.
    pub async fn verify(&self, original: &Content, options: &Options) -> Result<Verdict> {
        self.report.verify([original, &self.content], options, false, Progress::default()).await
    }

    /// Like [`Filtered::verify`], but checks every cell however long it takes.
    pub async fn verify_all(&self, original: &Content, options: &Options) -> Result<Verdict> {
        self.report.verify([original, &self.content], options, true, Progress::default()).await
    }
}
