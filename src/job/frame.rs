//! A job's edit of one picture or frame: it turns what was found into regions, and completes the warnings.

use super::definition::Job;
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::warning::{Warning, WarningCode, add_new};
use crate::detect::faces::face::Face;
use crate::detect::person;
use crate::detect::text::{Line, TextBox};
use crate::engine::Report;
use crate::spec::options::Options;
use crate::spec::region::Region;
use crate::spec::shape::Shape;

/// A search's share of the progress of a job that makes one.
const SEARCH_SHARE: f64 = 0.9;

/// What is to be hidden in one frame. A list is `None` if nobody has looked for its kind.
#[derive(Debug, Clone, Default)]
pub struct Finds {
    pub faces: Option<Vec<Face>>,
    pub text: Option<Vec<TextBox>>,
    pub secrets: Option<Vec<TextBox>>,
    pub person: Option<Shape>,
    /// What went wrong with a GPU on the way.
    pub warnings: Vec<Warning>,
}

impl Finds {
    pub fn add_lines(&mut self, lines: &[Line]) {
        self.text = Some(lines.iter().map(|line| line.region).collect());
        self.secrets = Some(lines.iter().flat_map(Line::secrets).collect());
    }
}

pub struct FrameEdit {
    pub options: Options,
    /// The faces, lines and secrets among the regions, each if the job hides that kind.
    pub hidden: Finds,
}

impl FrameEdit {
    /// Completes the report of the filter that ran with this edit's options.
    pub fn annotate(&self, report: &mut Report) {
        let mut warnings = self.hidden.warnings.clone();
        // That nothing was found says as much.
        let is_said = warnings.iter().any(|it| it.code.is_of_absence());
        add_new(
            &mut warnings,
            report
                .warnings
                .drain(..)
                .filter(|it| !is_said || it.code != WarningCode::NothingHidden),
        );
        report.warnings = warnings;
    }
}

/// The warnings for the kinds that were looked for, of which there is none.
pub(super) fn absences(Finds { faces, text, secrets, .. }: &Finds) -> Vec<Warning> {
    let counts =
        [faces.as_ref().map(Vec::len), text.as_ref().map(Vec::len), secrets.as_ref().map(Vec::len)];
    let kinds = [
        (WarningCode::NoFace, "No face was found, so none is hidden."),
        (WarningCode::NoText, "No text was found, so none is hidden."),
        (
            WarningCode::NoSecret,
            "No secret was found, so none is hidden. Names are not looked for.",
        ),
    ];
    kinds
        .iter()
        .zip(counts)
        .filter(|it| it.1 == Some(0))
        .map(|((code, text), _)| code.with(*text))
        .collect()
}

impl Job {
    /// Of these finds, the kinds that the job hides. What its options name as found comes first.
    pub(super) fn own_of(&self, finds: Finds) -> Finds {
        let [text, secrets] =
            [(&self.text, finds.text), (&self.secrets, finds.secrets)].map(|(hiding, found)| {
                Some(hiding.as_ref()?.found.clone().or(found).unwrap_or_default())
            });
        let faces =
            self.faces.as_ref().map(|it| it.found.clone().or(finds.faces).unwrap_or_default());
        let person = self.background.as_ref().and_then(|it| it.found.clone().or(finds.person));
        Finds { faces, text, secrets, person, warnings: finds.warnings }
    }

    /// The edit of a frame of this width and height.
    pub(crate) fn edit_with(&self, finds: Finds, picture: [usize; 2]) -> Result<FrameEdit> {
        let (mut options, mut hidden) = (self.options.clone(), self.own_of(finds));
        let mut warnings = absences(&hidden);
        if let Some((hiding, faces)) = self.faces.as_ref().zip(hidden.faces.as_ref()) {
            options
                .regions
                .extend(faces.iter().map(|face| face.region_like(&hiding.style, hiding.feather)));
        }
        for (hiding, boxes) in [(&self.text, &hidden.text), (&self.secrets, &hidden.secrets)] {
            for (hiding, own) in
                hiding.iter().flat_map(|it| boxes.iter().flatten().map(move |own| (it, own)))
            {
                options.regions.push(own.region_like(&hiding.style)?);
            }
        }
        if let Some((background, mut shape)) = self.background.as_ref().zip(hidden.person.take()) {
            shape.check()?;
            if person::is_nobody(&shape) {
                warnings.push(
                    WarningCode::NoPerson
                        .with("No person was found, so the whole picture is background."),
                );
            }
            person::erase(&mut shape, &background.erase, picture);
            // The first inverted region gives the effect.
            options.regions.insert(0, Region { shape, ..background.style.clone() });
        }
        add_new(&mut warnings, self.warnings.iter().cloned().chain(hidden.warnings));
        Ok(FrameEdit { options, hidden: Finds { warnings, ..hidden } })
    }

    /// The edit for a call that cannot search.
    #[cfg_attr(not(bindings), allow(dead_code))]
    pub(crate) fn edit_without_search(&self, picture: [usize; 2]) -> Result<FrameEdit> {
        require!(!self.searches_for_faces(), "This call cannot search for faces.");
        require!(self.needed_models().is_empty(), "This call cannot search for text or a person.");
        self.edit_with(Finds::default(), picture)
    }

    /// The part of a call's progress in which it searches.
    pub(super) fn searching<'a>(&self, control: &'a Control) -> Control<'a> {
        control.within(0.0, SEARCH_SHARE)
    }

    /// The part of a call's progress in which it filters.
    pub(crate) fn filtering<'a>(&self, control: &'a Control) -> Control<'a> {
        control.within(if self.searches_ahead() { SEARCH_SHARE } else { 0.0 }, 1.0)
    }
}
