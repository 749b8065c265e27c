//! What a job did, over all frames.

use super::frame::Finds;
use crate::base::timings::Timings;
use crate::base::warning::Warning;
use crate::detect::faces::face::Face;
use crate::detect::text::TextBox;
use crate::detect::tracks::Track;
use crate::engine::{Backend, Report};

/// A warning names its region's place, so a region that moves would have another in every frame.
const MOST_WARNINGS_OF_A_CODE: usize = 3;
const WITH_THE_CPU: &str = ", shared with the CPU";

/// What a [`Job`](super::Job) did.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct JobReport {
    /// What really ran. It is the GPU if that did any of the work.
    pub backend: Backend,
    /// The passes that ran last. If the CPU did a part of the work beside a GPU, this says so.
    pub algorithm: String,
    /// Where the filters' time went, over all frames.
    pub timings: Timings,
    /// Milliseconds that the search for faces and text took.
    pub search_time: f64,
    /// The faces that were hidden, if the job hides faces. For a clip, each track's first ellipse.
    pub faces: Option<Vec<Face>>,
    /// The faces that were followed through a clip.
    pub tracks: Vec<Track>,
    /// The lines that were hidden, if the job hides text. For a clip, each track's first box.
    pub text: Option<Vec<TextBox>>,
    /// The same for secrets.
    pub secrets: Option<Vec<TextBox>>,
    /// Anything that did not go as asked. Show these to whoever shares the result.
    pub warnings: Vec<Warning>,
}

impl JobReport {
    /// Takes the report of a frame or a tile into that of all so far.
    pub(super) fn gather(so_far: &mut Option<Self>, part: Report) -> &mut Self {
        match so_far {
            Some(whole) => {
                whole.add(part);
                whole
            }
            None => so_far.insert(Self::new(part)),
        }
    }

    fn new(Report { backend, algorithm, timings, warnings, .. }: Report) -> Self {
        Self {
            backend,
            algorithm,
            timings,
            warnings,
            search_time: 0.0,
            faces: None,
            text: None,
            secrets: None,
            tracks: Vec::new(),
        }
    }

    pub(super) fn note_hidden(&mut self, hidden: Finds) {
        (self.faces, self.text, self.secrets) = (hidden.faces, hidden.text, hidden.secrets);
    }

    /// Takes in what made the search.
    pub(super) fn note_backend(&mut self, backend: Backend) {
        if backend == Backend::Gpu && self.backend != Backend::Gpu {
            (self.backend, self.algorithm) = (backend, format!("{}{WITH_THE_CPU}", self.algorithm));
        }
    }

    fn add(&mut self, frame: Report) {
        let (all, times) = (&mut self.timings, frame.timings);
        all.compile += times.compile;
        all.upload += times.upload;
        all.kernel += times.kernel;
        all.readback += times.readback;
        all.total += times.total;
        let is_shared = self.backend != frame.backend || self.algorithm.ends_with(WITH_THE_CPU);
        if frame.backend == Backend::Gpu || self.backend != Backend::Gpu {
            (self.backend, self.algorithm) = (frame.backend, frame.algorithm);
        }
        if is_shared && !self.algorithm.ends_with(WITH_THE_CPU) {
            self.algorithm += WITH_THE_CPU;
        }
        merge_frame_warnings(&mut self.warnings, frame.warnings);
    }
}

/// Adds a frame's warnings to those of the frames before it. That nothing is hidden is worth saying
/// only if it holds for every frame.
pub fn merge_frame_warnings(so_far: &mut Vec<Warning>, frame: Vec<Warning>) {
    let is_of_absence = |it: &Warning| it.code.is_of_absence();
    so_far.retain(|it| !is_of_absence(it) || frame.contains(it));
    for warning in frame.into_iter().filter(|it| !is_of_absence(it)) {
        let alike = so_far.iter().filter(|it| it.code == warning.code).count();
        if alike < MOST_WARNINGS_OF_A_CODE && !so_far.contains(&warning) {
            so_far.push(warning);
        }
    }
}
