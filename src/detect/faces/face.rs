//! How sure a detection is to be a face, and how much of the picture hides it.
//!
//! A missed face is far worse than a false one, and a small false one costs next to nothing. So small
//! upright detections get the benefit of the doubt, and wide margins. The numbers were tuned on
//! photographs, by the method in docs/hiding.md.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::detections::Detection;
use crate::base::error::{Result, require};
use crate::detect::ellipse::Ellipse;
use crate::detect::tile::direction;
use crate::spec::region::{Effect, Region};
use crate::spec::shape::Shape;

/// The score above which a face is hidden by default, and above which it is at least a near miss.
pub const MIN_SCORE: f64 = 0.3;
pub const NEAR_MISS_SCORE: f64 = 0.18;

/// The network's score is raised to the power of [`TRUST`] plus these: for a detection that is turned, since
/// few faces are; for a large one; for one that had no close looks; and for one that lies on the chest
/// of a sure face and is larger than that, as a print on a shirt or two hands are.
const TRUST: f64 = 0.92;
const TURNED_DOUBT: f64 = 1.5;
const LARGE_DOUBT: f64 = 0.75;
const UNCHECKED_DOUBT: f64 = 0.7;
const CHEST_DOUBT: f64 = 2.0;
/// From this score of the network's on, a face is sure.
pub(super) const SURE_SCORE: f64 = 0.85;
/// A box is fully large once its side is this share of the picture's.
const LARGE_SHARE: f64 = 0.25;

/// The network's box goes from brow to chin. The head's ellipse is this many times as high, more for a
/// doubtful box, and these pixels besides. It grows a little less in width, and is raised for the hair.
const GROWTH: f64 = 1.53;
const DOUBT_GROWTH: f64 = 0.1;
const SPARE_PIXELS: f64 = 5.0;
const LESS_IN_WIDTH: f64 = 0.15;
const RAISE: f64 = 0.11;
/// A face in profile is narrow, but its head is not. The box's width is at least this share of its height.
const LEAST_WIDTH: f64 = 0.75;
/// The width of a blur's soft edge, as a share of the ellipse's shorter side.
const FEATHER_SHARE: f64 = 0.17;

/// A face that was found. It serializes as the ellipse that the options take.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// The box of an ellipse around the whole head: left, top, width and height, in whole pixels. It
    /// may reach past the picture.
    pub head: [f64; 4],
    /// The ellipse's tilt about its centre, in degrees clockwise.
    pub angle: f64,
    /// The width in pixels of the soft edge that suits a blur of it.
    pub feather: f64,
    /// How sure the detector is, from 0 to 1.
    pub score: f64,
}

impl Face {
    pub(crate) fn new(head: [f64; 4], angle: f64, score: f64) -> Self {
        Self { head, angle, feather: (FEATHER_SHARE * head[2].min(head[3])).round(), score }
    }

    /// The ellipse without its tilt, which still hides the face.
    pub fn shape(&self) -> Shape {
        Shape::Ellipse(self.head)
    }

    /// The region that hides it: tilted, and for a blur with a soft edge.
    pub fn region(&self, effect: Effect) -> Result<Region> {
        Region::new(self.shape(), effect).map(|style| self.region_like(&style, None))
    }

    /// `feather` is the caller's own, if there is one.
    pub(crate) fn region_like(&self, style: &Region, feather: Option<f64>) -> Region {
        let usual = if matches!(style.effect, Effect::Blur(_)) { self.feather } else { 0.0 };
        let (angle, feather) = (style.angle + self.angle, feather.unwrap_or(usual));
        Region { shape: self.shape(), angle, feather, ..style.clone() }
    }
}

impl Serialize for Face {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Self { head: [x, y, width, height], angle, feather, .. } = self;
        json!({
            "shape": "ellipse", "x": x, "y": y, "width": width, "height": height,
            "angle": angle, "feather": feather,
        })
        .serialize(serializer)
    }
}

/// The caller's least score, or else the default.
pub fn min_score(wanted: Option<f64>) -> Result<f64> {
    let score = wanted.unwrap_or(MIN_SCORE);
    require!((0.0..=1.0).contains(&score), "The minScore must be from 0 to 1, not {score}.");
    Ok(score)
}

/// A detection's score with all doubts, beside the `sure` faces of a picture of this width and height.
pub(super) fn doubted(
    it: &Detection,
    is_checked: bool,
    sure: &[Detection],
    picture: [usize; 2],
) -> f64 {
    // The whole picture may be turned, as its clearest face is.
    let is_turned = it.turns != 0 && sure.first().is_none_or(|best| best.turns != it.turns);
    let is_above = |face: &Detection| {
        let [across, down] =
            [0, 1].map(|axis| (it.centre[axis] - face.centre[axis]) / face.size[1]);
        face.turns == 0
            && across.abs() < 1.0
            && (0.8..3.5).contains(&down)
            && it.area() > 1.5 * face.area()
    };
    let share = (it.area() / (picture[0] as f64 * picture[1] as f64)).sqrt();
    let doubt = TURNED_DOUBT * f64::from(is_turned)
        + UNCHECKED_DOUBT * f64::from(!is_checked)
        + CHEST_DOUBT * f64::from(sure.iter().any(is_above))
        + LARGE_DOUBT * (share / LARGE_SHARE).min(1.0);
    it.score.powf(TRUST + doubt)
}

/// The ellipse around the head of a face with this tilt.
pub(super) fn head(face: &Detection, tilt: f64) -> Ellipse {
    let [width, height] = [face.size[0].max(LEAST_WIDTH * face.size[1]), face.size[1]];
    let growth = GROWTH + DOUBT_GROWTH * (1.0 - face.score) + SPARE_PIXELS / height;
    let mut radii = [width * (growth - LESS_IN_WIDTH) / 2.0, height * growth / 2.0];
    radii.rotate_left(usize::from(face.turns % 2));
    let [cos, sin] = direction(90.0 * f64::from(face.turns) + tilt);
    let centre = [face.centre[0] + RAISE * height * sin, face.centre[1] - RAISE * height * cos];
    Ellipse { centre, radii, angle: tilt }
}
