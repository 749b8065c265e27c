//! A region as a work file holds it, and the engine's region that it gives in each frame.

use serde::{Deserialize, Serialize};

use super::outline::{Figure, Outline, Stroke};
use crate::base::error::{Error, Result, require};
use crate::base::limits;
use crate::data::image::Image;
use crate::file;
use crate::options::{Colour, fields::Field};
use crate::spec::region::{Effect, Region};
use crate::spec::stencil::Stencil;

/// Up to this score, a detection that was switched off is more often an elbow than a face.
const DOUBTFUL_SCORE: f64 = 0.5;
/// A background's blur has this share of the default size, and at least half of Soften's starting radius.
/// That is a share of the picture's longer side, within limits.
const BACKGROUND_SHARE: f64 = 0.15;
const STARTING_SHARE: f64 = 1.0 / 80.0;
const STARTING_RADII: [f64; 2] = [5.0, 500.0];

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkRegion {
    #[serde(skip_serializing_if = "is_default")]
    pub outline: Option<Outline>,
    #[serde(skip_serializing_if = "is_default")]
    pub track: Option<Motion>,
    #[serde(skip_serializing_if = "is_default")]
    pub everything: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub person: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub erase: Vec<Stroke>,
    pub effect: EffectName,
    #[serde(skip_serializing_if = "is_default")]
    pub color: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub strength: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub feather: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub invert: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub filter: FilterName,
    #[serde(skip_serializing_if = "is_default")]
    pub graded: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub linear: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub face: Option<FaceMark>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub kept: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EffectName {
    #[default]
    Blur,
    Pixelate,
    Fill,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FilterName {
    #[default]
    Gaussian,
    Disc,
    Box,
    Manhattan,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FaceMark {
    #[serde(skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub score: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motion {
    pub first: usize,
    pub last: Option<usize>,
    pub keys: Vec<Key>,
    #[serde(default)]
    pub doubts: Vec<[usize; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Key {
    pub frame: usize,
    pub outline: Outline,
}

impl WorkRegion {
    /// Refuses all that would fail in some frame.
    pub fn check(&self) -> Result<()> {
        let Self { outline, track, everything, face, .. } = self;
        let places = [outline.is_some(), track.is_some(), *everything, self.person];
        require!(
            places.iter().filter(|&&it| it).count() == 1,
            "A region needs one of outline, track, everything and person."
        );
        require!(!self.kept || face.is_some() || self.text, "Only a face or text can be kept.");
        require!(self.invert || !self.person, "A person is inverted.");
        if !self.erase.is_empty() {
            require!(self.person, "Only a person has strokes to erase.");
            Outline::Strokes { strokes: self.erase.clone() }.region(Effect::Blur(None))?;
        }
        require!(
            self.strength.is_none_or(|it| (0.1..=10.0).contains(&it)),
            "A strength must be from 0.1 to 10."
        );
        if let Some(Motion { first, last, keys, .. }) = track {
            require!(
                last.is_none_or(|last| *first <= last),
                "A track must not end before it begins."
            );
            require!(
                !keys.is_empty() && keys.is_sorted_by(|a, b| a.frame < b.frame),
                "A track needs keys, whose frames rise."
            );
        }
        require!(
            face.is_none() || !self.invert && !everything,
            "A face is an ellipse that is not inverted."
        );
        let effect = Effect::Fill(self.colour()?);
        for outline in
            outline.iter().chain(track.iter().flat_map(|it| &it.keys).map(|key| &key.outline))
        {
            require!(
                face.is_none() || matches!(outline, Outline::Ellipse(_)),
                "A face is an ellipse."
            );
            outline
                .region(effect.clone())?
                .with_feather(outline.figure().feather)?
                .with_feather(self.feather.unwrap_or(0.0))?;
        }
        Ok(())
    }

    fn colour(&self) -> Result<[u8; 3]> {
        self.color
            .as_deref()
            .map_or(Ok([0; 3]), |it| Colour::read("color", it.into()).map(|Colour(srgb)| srgb))
    }

    /// Whether this is a face that somebody chose to leave visible.
    pub fn is_visible(&self) -> bool {
        self.kept
            && self
                .face
                .as_ref()
                .is_some_and(|it| it.score.is_none_or(|score| score > DOUBTFUL_SCORE))
    }

    /// Where the region is in a frame, if it is there. A sharp part always is, since its background would
    /// end with it.
    pub fn outline_at(
        &self,
        index: usize,
        times: &[f64],
        image: &Image,
    ) -> Result<Option<Outline>> {
        let Some(Motion { first, last, keys, .. }) = &self.track else {
            let whole = Figure {
                width: image.width as f64,
                height: image.height as f64,
                ..Figure::default()
            };
            return Ok(self.outline.clone().or(Some(Outline::Rectangle(whole))));
        };
        let furthest = keys[keys.len() - 1].frame.max(*first);
        if furthest >= times.len() {
            return Err(Error::Invalid(format!(
                "The work has a track in frame {furthest}, but only {} frames can be read here. Its regions could miss their subjects.",
                times.len()
            )));
        }
        if !self.invert && (index < *first || last.is_some_and(|last| index > last)) {
            return Ok(None);
        }
        let next = keys.partition_point(|key| key.frame < index);
        Ok(Some(match (next.checked_sub(1).map(|it| &keys[it]), keys.get(next)) {
            (Some(before), Some(after)) if after.frame != index => {
                let [start, now, end] = [before.frame, index, after.frame].map(|it| times[it]);
                before.outline.towards(
                    &after.outline,
                    if end > start { (now - start) / (end - start) } else { 0.0 },
                )
            }
            (before, after) => after.or(before).expect("a track has a key").outline.clone(),
        }))
    }

    /// The engine's region at an outline. `style` gives the effect: this region, or for a sharp part the first one.
    pub fn region(&self, outline: &Outline, style: &Self, image: &Image) -> Result<Region> {
        let mut region = outline.region(Effect::Blur(None))?;
        region.invert = self.invert;
        let mut suited = region.default_size(image.width, image.height);
        if self.invert {
            let starting = (STARTING_SHARE * image.width.max(image.height) as f64).round();
            suited = (BACKGROUND_SHARE * suited)
                .max(starting.clamp(STARTING_RADII[0], STARTING_RADII[1]) / 2.0);
        }
        let size = (style.strength.unwrap_or(1.0) * suited).min(limits::RADIUS as f64 / 4.0);
        // This radius spreads about as far as a Gaussian of that size.
        let radius = (2.0 * size).round() as usize;
        region.effect = match (style.effect, style.filter) {
            (EffectName::Fill, _) => Effect::Fill(file::stored_colour(image, style.colour()?)),
            (EffectName::Pixelate, _) => Effect::Pixelate(Some((size.round() as usize).max(1))),
            _ if !self.invert => Effect::Blur(Some(Stencil::gaussian(size)?)),
            (_, FilterName::Gaussian) => {
                Effect::Blur(Some(Stencil::gaussian((4.0 * size).round() / 4.0)?))
            }
            (_, FilterName::Disc) => Effect::Blur(Some(Stencil::disc(radius)?)),
            (_, FilterName::Box) => Effect::Blur(Some(Stencil::mean(radius)?)),
            (_, FilterName::Manhattan) => Effect::Blur(Some(Stencil::manhattan(radius)?)),
        };
        let is_blur = style.effect == EffectName::Blur;
        if is_blur && self.invert && style.graded {
            region = region.graded()?;
        }
        region.with_feather(self.feather.unwrap_or(if is_blur {
            outline.figure().feather
        } else {
            0.0
        }))
    }
}
