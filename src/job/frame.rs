//! A job's edit of one picture or frame: it turns the faces into regions, and completes the warnings.

use super::definition::Job;
use crate::base::control::Control;
use crate::base::error::{Error, Result, require};
use crate::base::warning::{Warning, WarningCode, add_new};
use crate::detect::faces::face::Face;
use crate::engine::{FaceWeights, Report};
use crate::spec::options::Options;

/// A search's share of the progress of a job that makes one.
const SEARCH_SHARE: f64 = 0.9;

pub struct FrameEdit {
    pub options: Options,
    /// The faces among the regions, if the job hides faces.
    pub faces: Option<Vec<Face>>,
    warnings: Vec<Warning>,
}

pub(super) fn no_face() -> Warning {
    WarningCode::NoFace.with("No face was found, so none is hidden.")
}

impl FrameEdit {
    /// Completes the report of the filter that ran with this edit's options.
    pub fn annotate(&self, report: &mut Report) {
        let mut warnings = self.warnings.clone();
        // That no face was found says as much.
        let is_said = |it: &Warning| self.faces.is_some() && it.code == WarningCode::NothingHidden;
        add_new(&mut warnings, report.warnings.drain(..).filter(|it| !is_said(it)));
        report.warnings = warnings;
    }
}

impl Job {
    /// The edit of a frame in which these faces are to be hidden.
    pub(super) fn edit_with(&self, faces: Vec<Face>) -> FrameEdit {
        let (mut options, mut warnings) = (self.options.clone(), self.warnings.clone());
        let faces = self.faces.as_ref().map(|hiding| {
            let region = |face: &Face| face.region_like(&hiding.style, hiding.feather);
            options.regions.extend(faces.iter().map(region));
            if faces.is_empty() {
                warnings.insert(0, no_face());
            }
            faces
        });
        FrameEdit { options, faces, warnings }
    }

    /// The edit for a call that cannot search.
    pub(crate) fn edit_without_search(&self) -> Result<FrameEdit> {
        require!(!self.searches_for_faces(), "This call cannot search for faces.");
        Ok(self.edit_with(self.faces.as_ref().and_then(|it| it.found.clone()).unwrap_or_default()))
    }

    /// The edit of a still picture, which `find` searches if need be.
    #[cfg(bindings)]
    pub(crate) async fn edit_of_still(
        &self,
        find: impl AsyncFnOnce(&FaceWeights, &Control) -> Result<crate::engine::FoundFaces>,
        control: &Control<'_>,
    ) -> Result<FrameEdit> {
        if !self.searches_for_faces() {
            return self.edit_without_search();
        }
        let found = find(self.weights()?, &self.searching(control)).await?;
        let found = found.with_min_score(self.min_score())?;
        let mut edit = self.edit_with(found.faces);
        add_new(&mut edit.warnings, found.warnings);
        Ok(edit)
    }

    pub(super) fn weights(&self) -> Result<&FaceWeights> {
        let missing = || Error::Invalid("A search for faces needs the detector's weights.".into());
        self.weights.as_ref().ok_or_else(missing)
    }

    /// The part of a call's progress in which it searches.
    pub(super) fn searching<'a>(&self, control: &'a Control) -> Control<'a> {
        control.within(0.0, SEARCH_SHARE)
    }

    /// The part of a call's progress in which it filters.
    pub(crate) fn filtering<'a>(&self, control: &'a Control) -> Control<'a> {
        control.within(if self.searches_for_faces() { SEARCH_SHARE } else { 0.0 }, 1.0)
    }
}
