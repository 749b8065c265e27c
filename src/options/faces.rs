//! The option `faces`, which makes a region for each face.

use serde_json::Value;

use super::detectors::{Settings, Styled, style_of};
use super::fields::{Field, Fields, Record, member, record};
use super::region::{FoundFace, RegionEdge};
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
    ..edge: RegionEdge,
});

impl Settings for FaceSettings {}

impl Styled<FaceSettings> {
    pub fn feather(&self) -> Option<f64> {
        self.1.edge.feather
    }

    pub fn min_score(&self) -> Option<f64> {
        self.1.minScore
    }

    /// A region that has the faces' effect, and the faces that are known.
    pub fn into_parts(self) -> Result<(Region, Option<Vec<Face>>)> {
        let Self(effect, FaceSettings { angle, found, edge, .. }) = self;
        let found = found.map(|faces| faces.into_iter().map(|FoundFace(face)| face).collect());
        Ok((style_of(effect, edge, angle)?, found))
    }
}
