//! The loop over frames: one pass to find and follow faces, and one to filter.

use web_time::Instant;

use super::definition::Job;
use super::frame::{FrameEdit, no_face};
use super::report::JobReport;
use super::search::{ClipSearch, image_to_search};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::timings::since;
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::detect::faces::face::Face;
use crate::detect::tracks::Track;
use crate::engine::{Backend, Engine, Filtered, FoundFaces};
use crate::spec::options::Options;

/// A source of frames, and a sink for their results. Implement it to run a [`Job`] on any frames
/// that are not in a file.
pub trait Frames {
    /// The second at which each frame begins. A still picture or an array has one frame.
    fn times(&self) -> Vec<f64>;

    /// Whether the frames are a video's. They then get a quicker search, which misses more small faces.
    fn is_video(&self) -> bool {
        false
    }

    /// Whether the frames are pages, or any pictures that do not follow from each other. Each is then
    /// searched alone, and they may differ in size.
    fn are_pages(&self) -> bool {
        false
    }

    /// Gives a frame. Frames are read in order: once if the job makes no search, and else twice.
    fn read(&mut self, index: usize) -> Result<&Content>;

    /// Takes the result of the frame that was read last, and the options that made it.
    fn write(&mut self, index: usize, result: Filtered, options: Options) -> Result<()>;
}

/// The faces that a search of all frames found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// A still picture's faces. For a clip, each track's first ellipse.
    pub faces: Vec<Face>,
    /// The faces that were followed through a clip.
    pub tracks: Vec<Track>,
    /// What searched.
    pub backend: Backend,
    /// Milliseconds that the search took.
    pub time: f64,
    /// That no face was found, or what went wrong with a GPU on the way.
    pub warnings: Vec<Warning>,
    pub(super) frames: usize,
    pub(super) are_pages: bool,
}

impl Found {
    fn new(
        faces: Vec<Face>,
        backend: Backend,
        mut warnings: Vec<Warning>,
        started: Instant,
    ) -> Self {
        warnings.splice(..0, faces.is_empty().then(no_face));
        Self {
            faces,
            tracks: Vec::new(),
            backend,
            time: since(started),
            warnings,
            frames: 1,
            are_pages: false,
        }
    }

    /// The faces in one frame.
    fn at(&self, index: usize) -> Vec<Face> {
        match &self.tracks[..] {
            [] => self.faces.clone(),
            tracks => tracks.iter().filter_map(|track| track.at(index)).collect(),
        }
    }

    /// Completes the report of the frames that were filtered with these faces.
    pub(super) fn add_to(self, report: &mut JobReport) {
        (report.faces, report.tracks, report.search_time) =
            (Some(self.faces), self.tracks, self.time);
        report.note_backend(self.backend);
        add_new(&mut report.warnings, self.warnings);
    }
}

impl Job {
    /// Filters every frame. After an error some frames have not been written, so discard them all.
    pub async fn run(
        &self,
        engine: &mut Engine,
        frames: &mut dyn Frames,
        control: &Control<'_>,
    ) -> Result<JobReport> {
        let found = match self.searches_for_faces() {
            true => Some(self.search(engine, frames, &self.searching(control)).await?),
            false => None,
        };
        let (times, filtering, mut whole) = (frames.times(), self.filtering(control), None);
        for index in 0..times.len() {
            let frame = frames.read(index)?;
            let edit = self.edit_of_frame(found.as_ref(), (index, &times), frame)?;
            let control = filtering.part(index, times.len());
            let mut result = engine.filter_with(frame, &edit.options, &control).await?;
            edit.annotate(&mut result.report);
            JobReport::gather(&mut whole, result.report.clone()).faces = edit.faces;
            frames.write(index, result, edit.options)?;
        }
        let mut whole =
            whole.ok_or_else(|| Error::Invalid("There is no frame to filter.".into()))?;
        found.into_iter().for_each(|found| found.add_to(&mut whole));
        Ok(whole)
    }

    /// The first pass.
    pub(super) async fn search(
        &self,
        engine: &mut Engine,
        frames: &mut dyn Frames,
        control: &Control<'_>,
    ) -> Result<Found> {
        let (started, times, weights) = (Instant::now(), frames.times(), self.weights()?);
        if times.len() == 1 {
            let all =
                engine.find_faces(image_to_search(frames.read(0)?)?, weights, control).await?;
            let FoundFaces { faces, backend, warnings, .. } =
                all.with_min_score(self.min_score())?;
            return Ok(Found::new(faces, backend, warnings, started));
        }
        let mut search = ClipSearch::new(Some(times.len()), frames.is_video(), frames.are_pages());
        for (index, &time) in times.iter().enumerate() {
            let control = control.part(index, times.len());
            search.add(engine, (time, frames.read(index)?), weights, &control).await?;
        }
        Ok(Found { are_pages: frames.are_pages(), ..self.found_by(search, times.len(), started) })
    }

    pub(super) fn found_by(&self, search: ClipSearch, frames: usize, started: Instant) -> Found {
        let (tracks, backend) =
            (search.tracks(self.min_score()), search.backend.unwrap_or(Backend::Cpu));
        let faces = tracks.iter().filter_map(|track| track.at(track.first)).collect();
        Found { tracks, frames, ..Found::new(faces, backend, search.warnings, started) }
    }

    /// The edit of the frame with this index, among frames at these times.
    pub(super) fn edit_of_frame(
        &self,
        found: Option<&Found>,
        (index, times): (usize, &[f64]),
        frame: &Content,
    ) -> Result<FrameEdit> {
        let mut edit = match found {
            Some(found) => self.edit_with(found.at(index)),
            None => self.edit_without_search()?,
        };
        if let Some((moving, image)) = self.moving.as_ref().zip(frame.as_image()) {
            edit.options.regions.extend(moving.at(index, times, image)?);
        }
        Ok(edit)
    }
}
