//! Reads and writes a work file, and makes its entries from searches and into jobs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::outline::{Figure, Outline, Stroke};
use super::region::{EffectName, FaceMark, Key, Motion, WorkRegion};
use crate::base::error::{Error, Result, require};
use crate::data::image::Image;
use crate::detect::faces::face::Face;
use crate::detect::tracks::{TextTrack, Track};
use crate::job::definition::{Background, Job, MovingRegions, TextHiding, style_of};
use crate::job::run::Found;
use crate::spec::options::Light;
use crate::spec::region::{Effect, Region};

const VERSION: u64 = 1;

/// The regions of any number of files. The page saves and opens the same text. Not in wasm.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct WorkFile {
    /// The work on each file.
    pub files: Vec<Work>,
}

/// The work on one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The file's name, which only tells copies apart.
    pub name: String,
    /// The file's SHA-256, in hexadecimal.
    pub sha256: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    frames: Option<Pages>,
    #[serde(default, rename = "frameCount", skip_serializing_if = "Option::is_none")]
    frame_count: Option<usize>,
    regions: Vec<WorkRegion>,
}

/// Marks a TIFF stack that was opened as pictures.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pages {
    Pages,
}

impl WorkFile {
    /// The value of a work file's key `format`.
    pub const FORMAT: &str = "gpublur.work";

    /// Reads a work file's text. An error names the place of the fault.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: String,
            v: u64,
        }
        let fault = |error| Error::Invalid(format!("The work file has a fault: {error}."));
        let Head { format, v } = serde_json::from_str(text).map_err(fault)?;
        require!(
            format == Self::FORMAT,
            "This is no work file: its format is not {}.",
            Self::FORMAT
        );
        require!(
            v == VERSION,
            "The work file is of version {v}, and this release reads version {VERSION}."
        );
        let mut whole: Self = serde_json::from_str(text).map_err(fault)?;
        for Work { name, sha256, regions, .. } in &mut whole.files {
            sha256.make_ascii_lowercase();
            for (number, region) in (1..).zip(regions) {
                let fault = |error| {
                    Error::Invalid(format!(
                        "The work file has a fault in region {number} of {name}. {error}"
                    ))
                };
                region.check().map_err(fault)?;
            }
        }
        Ok(whole)
    }

    /// The text, with a line for each file.
    pub fn to_json(&self) -> String {
        let lines = Vec::from_iter(
            self.files.iter().map(|it| serde_json::to_string(it).expect("it is plain data")),
        );
        format!(
            "{{\"format\":\"{}\",\"v\":{VERSION},\"files\":[\n{}\n]}}\n",
            Self::FORMAT,
            lines.join(",\n")
        )
    }
}

impl Work {
    /// Adds the regions of another entry for the same file. A face is then hidden if either hides it.
    #[must_use]
    pub fn joined(mut self, other: &Self) -> Self {
        self.regions.extend_from_slice(&other.regions);
        Self {
            frames: self.frames.or(other.frames),
            frame_count: self.frame_count.or(other.frame_count),
            ..self
        }
    }

    /// How many faces somebody chose to leave visible.
    pub fn visible_faces(&self) -> usize {
        self.regions.iter().filter(|it| it.is_visible()).count()
    }
}

impl MovingRegions for Work {
    fn add_to(
        &self,
        regions: &mut Vec<Region>,
        index: usize,
        times: &[f64],
        frame: &Image,
    ) -> Result<()> {
        if let Some(count) =
            self.frame_count.filter(|_| self.regions.iter().any(|it| it.track.is_some()))
        {
            let own = times.len();
            require!(
                count == own,
                "The work was made on {count} frames, and {own} can be read here, so its tracks could miss their subjects. Export the video again, and search that."
            );
        }
        let mut present = Vec::new();
        for region in &self.regions {
            present
                .extend(region.outline_at(index, times, frame)?.map(|outline| (region, outline)));
        }
        let heads = present.iter().filter(|it| it.0.is_visible()).map(|it| it.1.figure());
        let visible = Vec::from_iter(heads.map(|it| ([it.x, it.y, it.width, it.height], it.angle)));
        let background = self.regions.iter().find(|it| it.invert);
        for (own, outline) in present.iter().filter(|it| !it.0.kept) {
            let region =
                own.region(outline, background.filter(|_| own.invert).unwrap_or(own), frame)?;
            match regions.first_mut().filter(|it| own.person && it.is_background) {
                // The job has found the shape, and the work gives the effect.
                Some(person) => (person.effect, person.graded) = (region.effect, region.graded),
                None if own.face.is_some() => {
                    regions.push(region.sparing(visible.iter().copied())?)
                }
                None => regions.push(region),
            }
        }
        Ok(())
    }
}

/// A detector's effect as a work file holds it.
fn work_style(style: &Region, feather: Option<f64>) -> Result<WorkRegion> {
    let Region { angle, invert, graded, spared, blur_settings, is_background, .. } = style;
    let usual = Job::from_json(r#"{ "faces": true }"#)?.faces.map(|it| it.style.blur_settings);
    let has_usual_blur =
        usual.as_ref() == Some(blur_settings) || *blur_settings == Default::default();
    let is_plain =
        *angle == 0.0 && invert == is_background && !graded && spared.is_empty() && has_usual_blur;
    let (effect, color) = match style.effect {
        Effect::Blur(None) if is_plain => (EffectName::Blur, None),
        Effect::Pixelate(None) if is_plain => (EffectName::Pixelate, None),
        Effect::Fill([red, green, blue]) if is_plain => {
            (EffectName::Fill, Some(format!("#{red:02x}{green:02x}{blue:02x}")))
        }
        _ => {
            let sentence = "A work file gives each region the size that suits it, so it takes only an effect, a color and a feather.";
            return Err(Error::Invalid(sentence.into()));
        }
    };
    Ok(WorkRegion { effect, color, feather, invert: *invert, ..WorkRegion::default() })
}

impl Job {
    /// Hides the regions of this work too. The caller must see to it that the file is the one that the
    /// work was made for. If the work has a person, the job then [needs that model](Job::needed_models).
    #[must_use]
    pub fn with_work(mut self, work: Work) -> Self {
        let background = work.regions.iter().find(|it| it.invert);
        if background.is_some_and(|it| it.linear && it.effect == EffectName::Blur) {
            self.options.light = Light::Linear;
        }
        if let Some(person) = work.regions.iter().find(|it| it.person) {
            let style =
                style_of(Effect::Blur(None)).expect("a blur suits any shape").for_background();
            self.background = Some(Background {
                style,
                erase: person.erase.iter().map(Into::into).collect(),
                found: None,
            });
        }
        self.opening.as_pictures |= work.frames.is_some();
        self.options.only_regions = true;
        Self { moving: Some(Arc::new(work)), ..self }
    }

    /// Refuses a job whose finds a work file cannot hold.
    pub fn check_for_work(&self) -> Result<()> {
        self.work_styles().map(drop)
    }

    /// The regions for faces, text, secrets and the person, with no outlines yet.
    fn work_styles(&self) -> Result<[WorkRegion; 4]> {
        require!(self.searches_ahead(), "A work file needs a search for faces, text or secrets.");
        let mut styles: [WorkRegion; 4] = Default::default();
        if let Some(faces) = &self.faces {
            styles[0] = work_style(&faces.style, faces.feather)?;
        }
        for (own, hiding) in styles[1..].iter_mut().zip([&self.text, &self.secrets]) {
            if let Some(TextHiding { style, .. }) = hiding {
                *own = WorkRegion {
                    text: true,
                    ..work_style(style, Some(style.feather).filter(|&it| it > 0.0))?
                };
            }
        }
        if let Some(Background { style, erase, .. }) = &self.background {
            let erase = erase
                .iter()
                .map(|it| Stroke { points: it.points.clone(), width: it.width })
                .collect();
            styles[3] = WorkRegion { person: true, erase, ..work_style(style, None)? };
        }
        Ok(styles)
    }

    /// The work that hides what this job found, in the file of this name and SHA-256.
    pub fn work_of(&self, found: &Found, name: String, sha256: String) -> Result<Work> {
        let [style, text, secrets, person] = self.work_styles()?;
        let region = |frame: usize, face: &Face| {
            // The page names a detection in the same way, so that its own search knows the face.
            let Figure { x, y, width, height, .. } = Outline::from(face).figure();
            let id = [frame as f64, x, y, width, height].map(|it| (it + 0.0).to_string()).join(",");
            WorkRegion {
                face: Some(FaceMark { id: Some(id), score: Some(face.score) }),
                ..style.clone()
            }
        };
        let followed = |(track, face): (&Track, &Face)| {
            let key = |frame| track.at(frame).map(|face| Key { frame, outline: (&face).into() });
            let (first, keys) = (track.first, Vec::from_iter((track.first..).map_while(key)));
            let doubts = track.doubts.iter().map(|it| [*it.start(), *it.end()]).collect();
            let track = Motion { first, last: Some(first + keys.len() - 1), keys, doubts };
            WorkRegion { track: Some(track), ..region(first, face) }
        };
        let still = |face: &Face| WorkRegion { outline: Some(face.into()), ..region(0, face) };
        let mut regions: Vec<_> = match &found.tracks[..] {
            [] => found.faces.iter().map(still).collect(),
            tracks => tracks.iter().zip(&found.faces).map(followed).collect(),
        };
        for (style, tracks) in [(text, &found.text), (secrets, &found.secrets)] {
            regions.extend(tracks.iter().flatten().map(|TextTrack { keys }| {
                if found.frames == 1 {
                    return WorkRegion { outline: Some(keys[0].1.into()), ..style.clone() };
                }
                let (first, last) = (keys[0].0, keys.last().map(|key| key.0));
                let keys =
                    keys.iter().map(|&(frame, own)| Key { frame, outline: own.into() }).collect();
                WorkRegion {
                    track: Some(Motion { first, last, keys, doubts: Vec::new() }),
                    ..style.clone()
                }
            }));
        }
        regions.extend(person.person.then_some(person));
        // A stack's pages are searched as pictures, and the page would open it as an array.
        let frames = found.are_pages.then_some(Pages::Pages);
        Ok(Work { name, sha256, frames, frame_count: Some(found.frames), regions })
    }
}
