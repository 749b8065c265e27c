//! The loop over frames: one pass to find and follow faces and text, and one to filter.

use web_time::Instant;

use super::definition::Job;
use super::frame::{Finds, FrameEdit, absences};
use super::report::JobReport;
use super::search::ClipSearch;
use super::still::{Findings, StillSearch};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::timings::since;
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::detect::faces::face::Face;
use crate::detect::person::Detail;
use crate::detect::text::TextBox;
use crate::detect::tracks::{TextTrack, TextTracker, Track};
use crate::engine::{Backend, Engine, Filtered};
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

/// The faces and the text that a search of all frames found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// A still picture's faces. For a clip, each track's first ellipse.
    pub faces: Vec<Face>,
    /// The faces that were followed through a clip.
    pub tracks: Vec<Track>,
    /// The lines, if the job hides text. In a still picture each has one key.
    pub text: Option<Vec<TextTrack>>,
    /// The same for secrets.
    pub secrets: Option<Vec<TextTrack>>,
    /// What searched.
    pub backend: Backend,
    /// Milliseconds that the search took.
    pub time: f64,
    /// That nothing was found, or what went wrong with a GPU on the way.
    pub warnings: Vec<Warning>,
    pub(super) frames: usize,
    pub(super) are_pages: bool,
}

impl Found {
    /// What is in one frame.
    pub(super) fn at(&self, index: usize) -> Finds {
        let faces = match &self.tracks[..] {
            [] => self.faces.clone(),
            tracks => tracks.iter().filter_map(|track| track.at(index)).collect(),
        };
        self.with_boxes(faces, |track| track.at(index))
    }

    /// Each face and each box where it first shows.
    fn firsts(&self) -> Finds {
        self.with_boxes(self.faces.clone(), |track| Some(track.keys[0].1))
    }

    fn with_boxes(&self, faces: Vec<Face>, pick: impl Fn(&TextTrack) -> Option<TextBox>) -> Finds {
        let [text, secrets] = [&self.text, &self.secrets]
            .map(|it| Some(it.as_ref()?.iter().filter_map(&pick).collect()));
        Finds { faces: Some(faces), text, secrets, ..Finds::default() }
    }

    /// Completes the report of the frames that a job filtered with these finds.
    pub(super) fn add_to(self, job: &Job, report: &mut JobReport) {
        report.note_hidden(job.own_of(self.firsts()));
        (report.tracks, report.search_time) = (self.tracks, self.time);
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
        let found = match self.searches_ahead() {
            true => Some(self.search(engine, frames, &self.searching(control)).await?),
            false => None,
        };
        let (times, filtering, mut whole) = (frames.times(), self.filtering(control), None);
        let detail = if frames.is_video() { Detail::MOVING } else { Detail::STILL };
        for index in 0..times.len() {
            let frame = frames.read(index)?;
            let control = filtering.part(index, times.len());
            let mut finds = found.as_ref().map(|it| it.at(index)).unwrap_or_default();
            self.add_person(engine, (frame, detail), &mut finds, &control).await?;
            let edit = self.edit_of_frame(finds, (index, &times), frame)?;
            let mut result = engine.filter_with(frame, &edit.options, &control).await?;
            edit.annotate(&mut result.report);
            JobReport::gather(&mut whole, result.report.clone()).note_hidden(edit.hidden);
            frames.write(index, result, edit.options)?;
        }
        let mut whole =
            whole.ok_or_else(|| Error::Invalid("There is no frame to filter.".into()))?;
        found.into_iter().for_each(|found| found.add_to(self, &mut whole));
        Ok(whole)
    }

    /// The first pass.
    pub(super) async fn search(
        &self,
        engine: &mut Engine,
        frames: &mut dyn Frames,
        control: &Control<'_>,
    ) -> Result<Found> {
        let (started, times, models) = (Instant::now(), frames.times(), &self.models);
        if times.len() == 1 {
            let (content, findings) = (frames.read(0)?, &mut Findings::default());
            let (finds, backend) =
                StillSearch { engine, content, resident: None, findings, models }
                    .for_job(self, control)
                    .await?;
            let still = |own| TextTrack { keys: vec![(0, own)] };
            let text =
                [finds.text, finds.secrets].map(|it| it.into_iter().flatten().map(still).collect());
            return Ok(self.found(
                finds.faces.unwrap_or_default(),
                text,
                (backend, finds.warnings),
                started,
            ));
        }
        let mut search =
            ClipSearch::new(self, Some(times.len()), frames.is_video(), frames.are_pages());
        for (index, &time) in times.iter().enumerate() {
            let control = control.part(index, times.len());
            search.add(engine, (time, frames.read(index)?), models, &control).await?;
        }
        Ok(Found { are_pages: frames.are_pages(), ..self.found_by(search, times.len(), started) })
    }

    fn found(
        &self,
        faces: Vec<Face>,
        [text, secrets]: [Vec<TextTrack>; 2],
        (backend, warnings): (Backend, Vec<Warning>),
        started: Instant,
    ) -> Found {
        let mut found = Found {
            faces,
            tracks: Vec::new(),
            text: self.text.as_ref().map(|_| text),
            secrets: self.secrets.as_ref().map(|_| secrets),
            backend,
            time: since(started),
            warnings,
            frames: 1,
            are_pages: false,
        };
        found.warnings.splice(..0, absences(&self.own_of(found.firsts())));
        found
    }

    pub(super) fn found_by(&self, search: ClipSearch, frames: usize, started: Instant) -> Found {
        let (tracks, text) =
            (search.tracks(self.min_score()), search.text.each_ref().map(TextTracker::tracks));
        let faces = tracks.iter().filter_map(|track| track.at(track.first)).collect();
        let how = (search.backend.unwrap_or(Backend::Cpu), search.warnings);
        Found { tracks, frames, ..self.found(faces, text, how, started) }
    }

    /// Adds the person in a frame, if the job looks for one.
    pub(super) async fn add_person(
        &self,
        engine: &mut Engine,
        (content, detail): (&Content, Detail),
        finds: &mut Finds,
        control: &Control<'_>,
    ) -> Result<()> {
        let findings = &mut Findings::default();
        let mut search =
            StillSearch { engine, content, resident: None, findings, models: &self.models };
        search.add_person(self, detail, finds, control).await
    }

    /// The edit of the frame with this index, among frames at these times.
    pub(super) fn edit_of_frame(
        &self,
        finds: Finds,
        (index, times): (usize, &[f64]),
        frame: &Content,
    ) -> Result<FrameEdit> {
        let mut edit = self.edit_with(finds, frame.plane_size())?;
        if let Some((moving, image)) = self.moving.as_ref().zip(frame.as_image()) {
            moving.add_to(&mut edit.options.regions, index, times, image)?;
        }
        Ok(edit)
    }
}
