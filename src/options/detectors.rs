//! The options `text`, `secrets` and `background`, which make regions from what a detector finds.

use serde_json::Value;

use super::fields::{Field, Fields, Record, member, record, refuse};
use super::region::{
    Attachment, BlurEffect, BoxShape, RegionEdge, RegionEffect, RegionOptions, RegionShape, Stroke,
};
use super::stencil::StencilOptions;
use crate::base::error::{Error, Result};
use crate::detect::text::TextBox;
use crate::spec::region::Region;
use crate::spec::shape::{self, Shape};

/// What an option of a detector holds beside an effect.
pub trait Settings: Record {
    /// Whether the effect is a fill, unless another is named.
    const IS_SOLID: bool = false;
}

/// The value of a detector's option, which is `None` for `false`.
pub struct Detector<S>(pub Option<Styled<S>>);

pub struct Styled<S>(pub(super) RegionEffect, pub(super) S);

impl<S: Record> Record for Styled<S> {
    fn take(fields: &mut Fields) -> Result<Self> {
        Ok(Self(RegionEffect::take(fields)?, S::take(fields)?))
    }

    fn members() -> String {
        S::members()
    }
}

impl<S: Settings> Field for Detector<S> {
    fn read(key: &str, value: Value) -> Result<Self> {
        let mut keys = match value {
            Value::Bool(false) => return Ok(Self(None)),
            Value::Bool(true) => Value::Object(Default::default()),
            Value::Object(_) => value,
            _ => return Err(refuse(&format!("option {key}"), "true or an effect", &value)),
        };
        if S::IS_SOLID && keys["effect"].is_null() && keys["blur"].is_null() {
            keys["effect"] = "fill".into();
        }
        Fields::read(key, keys).map(Some).map(Self)
    }

    fn typescript() -> String {
        let effect = if S::IS_SOLID {
            "(RegionEffect | { effect?: undefined; color?: string })"
        } else {
            "RegionEffect"
        };
        format!("boolean | ({effect} & {{\n{}}})", S::members())
    }
}

impl<S> Styled<S> {
    /// Makes this stencil the blur. Gives it back if there is another effect or a blur already.
    pub fn offer_blur(&mut self, stencil: StencilOptions) -> Option<StencilOptions> {
        let RegionEffect::Blur(BlurEffect { blur: blur @ None }) = &mut self.0 else {
            return Some(stencil);
        };
        *blur = Some(stencil);
        None
    }
}

/// A region that has this effect and edge, and any shape.
pub(super) fn style_of(
    effect: RegionEffect,
    edge: RegionEdge,
    angle: Option<f64>,
) -> Result<Region> {
    let shape = RegionShape::Ellipse(BoxShape { x: 0.0, y: 0.0, width: 1.0, height: 1.0, angle });
    RegionOptions(shape, effect, edge).into_region(&|_| unreachable!("an ellipse has no data"))
}

const PLAIN_EDGE: RegionEdge =
    RegionEdge { feather: None, invert: None, graded: None, spare: None };

impl Field for RegionShape {
    fn read(key: &str, value: Value) -> Result<Self> {
        Fields::read(key, value)
    }

    fn typescript() -> String {
        "RegionShape".into()
    }
}

impl Record for RegionShape {
    fn take(fields: &mut Fields) -> Result<Self> {
        Self::take(fields)
    }

    fn members() -> String {
        String::new()
    }
}

record!(TextSettings {
    /// The width in pixels of a soft edge, which lies outside each box.
    feather: Option<f64>,
    /// Rectangles from `findText`. They are hidden in place of a new search.
    found: Option<Vec<RegionShape>>,
});

impl Settings for TextSettings {
    const IS_SOLID: bool = true;
}

impl Styled<TextSettings> {
    /// A region that has the effect, and the boxes that are known.
    pub fn into_parts(self, attachment: &Attachment) -> Result<(Region, Option<Vec<TextBox>>)> {
        let Self(effect, TextSettings { feather, found }) = self;
        let to_box = |shape: RegionShape| match shape.into_shape(attachment)? {
            (Shape::Rectangle(sides), angle) => {
                Ok(TextBox { sides, angle: angle.unwrap_or_default() })
            }
            _ => Err(Error::Invalid("Found text must be a list of rectangles.".into())),
        };
        let found = found.map(|all| all.into_iter().map(to_box).collect()).transpose()?;
        Ok((style_of(effect, RegionEdge { feather, ..PLAIN_EDGE }, None)?, found))
    }
}

record!(BackgroundSettings {
    /// Lets a blur's size, not its opacity, fall to 0 across the person's soft edge.
    graded: Option<bool>,
    /// Strokes over what was wrongly taken for the person. To keep more sharp, add inverted regions.
    erase: Option<Vec<Stroke>>,
    /// The person's shape, in place of a search.
    found: Option<RegionShape>,
});

impl Settings for BackgroundSettings {}

impl Styled<BackgroundSettings> {
    /// An inverted region that has the effect, the strokes to erase, and the person if they are known.
    pub fn into_parts(
        self,
        attachment: &Attachment,
    ) -> Result<(Region, Vec<shape::Stroke>, Option<Shape>)> {
        let Self(effect, BackgroundSettings { graded, erase, found }) = self;
        let erase = Vec::from_iter(erase.into_iter().flatten().map(Stroke::into));
        if !erase.is_empty() {
            Shape::Strokes(erase.clone()).check()?;
        }
        let found = found.map(|it| it.into_shape(attachment).map(|it| it.0)).transpose()?;
        Ok((
            style_of(effect, RegionEdge { graded, ..PLAIN_EDGE }, None)?.for_background(),
            erase,
            found,
        ))
    }
}
