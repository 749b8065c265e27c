//! A job from the bytes of one file to those of another, in one call or in three steps.

use super::definition::Job;
use super::floats;
use super::report::JobReport;
use super::run::{Found, Frames};
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::warning::add_new;
use crate::data::content::Content;
use crate::engine::{Engine, Filtered, Report};
use crate::file::{self, Document, Format, Saving};
use crate::spec::options::Options;
use crate::verify::Verdict;

/// A file whose frames have all been filtered. Only such a file can be saved by a job, so an original
/// is never saved by mistake.
#[derive(Debug)]
pub struct EditedFile {
    document: Document,
    /// Each frame's original and how its result was made, if the job is verifiable.
    evidence: Vec<(Content, Options, Report)>,
    saving: Saving,
    /// What was done, with the warnings from reading and filtering.
    pub report: JobReport,
}

/// A job's output.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SavedFile {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// The file's format.
    pub format: Format,
    /// Such as `image/png`.
    pub media_type: &'static str,
    /// Without the dot, such as `jpg` or `pgm`.
    pub extension: &'static str,
    /// The kinds of metadata that were found and dropped, such as `GPS location`.
    pub removed: Vec<&'static str>,
    /// What was done, with every warning.
    pub report: JobReport,
}

/// Puts each result in its original's place, so that memory holds an animation only once.
struct InPlace {
    document: Document,
    evidence: Option<Vec<(Content, Options, Report)>>,
}

impl Frames for InPlace {
    fn times(&self) -> Vec<f64> {
        let Some(timing) = &self.document.timing else {
            return (0..self.document.frames.len()).map(|page| page as f64).collect();
        };
        let mut times = timing.times().0;
        // The frames decide the count, so that none can be saved unfiltered.
        times.resize(self.document.frames.len(), times.last().copied().unwrap_or(0.0));
        times
    }

    fn are_pages(&self) -> bool {
        self.document.timing.is_none()
    }

    fn read(&mut self, index: usize) -> Result<&Content> {
        Ok(&self.document.frames[index])
    }

    fn write(&mut self, index: usize, result: Filtered, options: Options) -> Result<()> {
        let original = std::mem::replace(&mut self.document.frames[index], result.content);
        if let Some(evidence) = &mut self.evidence {
            evidence.push((original, options, result.report));
        }
        Ok(())
    }
}

impl Job {
    /// Opens a file, edits it and saves it. To read and write on other threads than the engine's, call
    /// [`Job::open`], [`Job::edit`] and [`EditedFile::save`] yourself.
    pub async fn filter_file(
        &self,
        engine: &mut Engine,
        bytes: &[u8],
        control: &Control<'_>,
    ) -> Result<SavedFile> {
        let part = |third: f64| control.within(third / 3.0, (third + 1.0) / 3.0);
        let document = self.open(bytes, &part(0.0))?;
        self.edit(engine, document, &part(1.0)).await?.save(&part(2.0))
    }

    /// Decodes as much of a file as the job will save.
    pub fn open(&self, bytes: &[u8], control: &Control<'_>) -> Result<Document> {
        file::open(bytes, &self.opening(), control)
    }

    /// Searches an open file for the job's faces and text, and filters nothing.
    pub async fn find(
        &self,
        engine: &mut Engine,
        document: Document,
        control: &Control<'_>,
    ) -> Result<Found> {
        self.search(engine, &mut InPlace { document, evidence: None }, control).await
    }

    /// Filters every frame of an open file.
    pub async fn edit(
        &self,
        engine: &mut Engine,
        mut document: Document,
        control: &Control<'_>,
    ) -> Result<EditedFile> {
        let mut saving = self.saving.clone();
        saving.format = self.format().unwrap_or(document.format);
        for frame in &mut document.frames {
            if let Some(array) = floats::widened(frame, &self.options, &saving)? {
                *frame = array;
            }
        }
        let mut frames = InPlace { document, evidence: self.is_verifiable.then(Vec::new) };
        let mut report = self.run(engine, &mut frames, control).await?;
        let InPlace { mut document, evidence } = frames;
        report.warnings.splice(..0, document.warnings.drain(..));
        report
            .warnings
            .extend(document.frames.iter().find_map(|it| floats::clipping_in(it, &self.options)));
        Ok(EditedFile { document, evidence: evidence.unwrap_or_default(), saving, report })
    }
}

impl EditedFile {
    /// Compares every frame with the serial reference, as [`Filtered::verify`] does, and gives the worst
    /// verdict. The job must be [verifiable](Job::verifiable).
    pub async fn verify(&self, control: &Control<'_>) -> Result<Verdict> {
        let (count, mut verdicts) = (self.evidence.len(), Vec::new());
        require!(count > 0, "The job was not verifiable, so its originals are gone.");
        for (index, (original, options, report)) in self.evidence.iter().enumerate() {
            let (result, progress) = (&self.document.frames[index], control.progress());
            let progress = progress.part(index, count);
            verdicts.push(report.verify([original, result], options, false, progress).await?);
        }
        Ok(Verdict::worst(verdicts).expect("there is a frame"))
    }

    #[cfg(feature = "python")]
    pub(crate) fn frames(&self) -> &[Content] {
        &self.document.frames
    }

    /// Encodes the result.
    pub fn save(self, control: &Control<'_>) -> Result<SavedFile> {
        let Self { document, evidence, saving, mut report } = self;
        drop(evidence);
        let removed = document.removed.clone();
        let file = document.save(&saving, control)?;
        add_new(&mut report.warnings, file.warnings);
        let (format, media_type, extension) = (saving.format, file.media_type, file.extension);
        Ok(SavedFile { bytes: file.bytes, format, media_type, extension, removed, report })
    }
}
