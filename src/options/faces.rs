//! The option `faces`, which makes a region for each face.

use serde_json::Value;

use super::fields::{Field, Fields, Record, member, record, refuse};
use super::region::{
    Attachment, BlurEffect, BoxShape, FoundFace, RegionEdge, RegionEffect, RegionOptions,
    RegionShape,
};
use super::stencil::StencilOptions;
use crate::base::error::Result;
use crate::detect::faces::face::Face;
use crate::spec::region::Region;

record!(FaceSettings {
    /// Turns each ellipse about its centre, in degrees clockwise.
    angle: Option<f64>,
    /// The score above which a face is hidden, from 0 to 1, and 0.3 by default. A higher one covers less that is no face, and misses more that are.
    minScore: Option<f64>,
    /// Ellipses from `findFaces`. They are hidden in place of a new search.
    found: Option<Vec<FoundFace>>,
});

/// The value of the option `faces`, which is `None` for `false`.
pub struct Faces(pub Option<FaceOptions>);

pub struct FaceOptions(RegionEffect, RegionEdge, FaceSettings);

impl Record for FaceOptions {
    fn take(fields: &mut Fields) -> Result<Self> {
        Ok(Self(
            RegionEffect::take(fields)?,
            RegionEdge::take(fields)?,
            FaceSettings::take(fields)?,
        ))
    }

    fn members() -> String {
        RegionEdge::members() + &FaceSettings::members()
    }
}

impl Field for Faces {
    fn read(key: &str, value: Value) -> Result<Self> {
        let keys = match value {
            Value::Bool(false) => return Ok(Self(None)),
            Value::Bool(true) => Value::Object(Default::default()),
            Value::Object(_) => value,
            _ => return Err(refuse("option faces", "true or an effect", &value)),
        };
        Fields::read(key, keys).map(Some).map(Self)
    }

    fn typescript() -> String {
        format!("boolean | (RegionEffect & {{\n{}}})", FaceOptions::members())
    }
}

impl FaceOptions {
    /// Makes this stencil the faces' blur. Gives it back if they have another effect or a blur already.
    pub fn offer_blur(&mut self, stencil: StencilOptions) -> Option<StencilOptions> {
        let RegionEffect::Blur(BlurEffect { blur: blur @ None }) = &mut self.0 else {
            return Some(stencil);
        };
        *blur = Some(stencil);
        None
    }

    pub fn feather(&self) -> Option<f64> {
        self.1.feather
    }

    pub fn min_score(&self) -> Option<f64> {
        self.2.minScore
    }

    /// A region that has the faces' effect and any shape, and the faces that are known.
    pub fn into_parts(self, attachment: &Attachment) -> Result<(Region, Option<Vec<Face>>)> {
        let Self(effect, edge, FaceSettings { angle, found, .. }) = self;
        let shape =
            RegionShape::Ellipse(BoxShape { x: 0.0, y: 0.0, width: 1.0, height: 1.0, angle });
        let found = found.map(|faces| faces.into_iter().map(|FoundFace(face)| face).collect());
        Ok((RegionOptions(shape, effect, edge).into_region(attachment)?, found))
    }
}
