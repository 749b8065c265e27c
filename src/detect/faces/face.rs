//! Decides which detections are faces, and how much of the picture hides each.
//!
//! A missed face is far worse than a false one, and a small false one costs next to nothing. So small
//! upright detections get the benefit of the doubt, and wide margins. The numbers were tuned on
//! photographs, by the method in docs/faces.md.

use super::detections::Detection;
use crate::base::box_index::BoxIndex;
use crate::base::grid::Block;
use crate::spec::shape::Shape;

/// The score above which a detection is a face, and above which it is at least a near miss.
pub const FACE_SCORE: f64 = 0.32;
pub const NEAR_MISS_SCORE: f64 = 0.2;

/// The network's score is raised to the power of 1 plus these: for a detection that is turned, since
/// few faces are; for a large one; and for one under [`TINY_PIXELS`].
const TURNED_DOUBT: f64 = 2.5;
const LARGE_DOUBT: f64 = 0.75;
const TINY_DOUBT: f64 = 0.7;
const TINY_PIXELS: f64 = 14.0;
/// A box is fully large once its side is this share of the picture's.
const LARGE_SHARE: f64 = 0.25;
/// If the best detection is turned and above this, the whole picture may be turned that way.
const SURE_SCORE: f64 = 0.85;
/// A detection under this score inside a better face is taken for a part of it, such as an eye.
const WEAK_SCORE: f64 = 0.6;
/// A face's box is that of its clearest detection, joined with the detections that have this share of its score.
const RIVAL_SHARE: f64 = 0.97;

/// The network's box goes from brow to chin. The head's ellipse is this many times as high, for the
/// smallest and for a large face. It grows a little less in width, and is raised for the hair.
const GROWTH: [f64; 2] = [1.6, 1.44];
const LESS_IN_WIDTH: f64 = 0.08;
const RAISE: f64 = 0.11;

/// A face that was found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// The box of an ellipse around the whole head: left, top, width and height, in whole pixels. It
    /// may reach past the picture.
    pub head: [f64; 4],
    /// How sure the detector is, from 0 to 1.
    pub score: f64,
}

impl Face {
    /// The ellipse that hides it.
    pub fn shape(&self) -> Shape {
        Shape::Ellipse(self.head)
    }
}

/// The faces and near misses in a picture of this width and height, the surest first.
pub fn faces(detections: Vec<Detection>, picture: [usize; 2]) -> Vec<Face> {
    let ranked = ranked(detections, picture);
    let index = BoxIndex::new(ranked.iter().map(|(_, detection)| pixels_of(detection)));
    let (mut is_taken, mut faces) = (vec![false; ranked.len()], Vec::new());
    for (number, &(score, surest)) in ranked.iter().enumerate() {
        if is_taken[number] {
            continue;
        }
        // A tile's side may have cut the surest one, so the whole box gets a second look.
        let (mut face, mut others) = (surest, Vec::new());
        for _ in 0..2 {
            for number in index.meeting([pixels_of(&face)]) {
                let (score, other) = ranked[number];
                if !is_taken[number] && is_same_face(&face, &other, score) {
                    is_taken[number] = true;
                    others.push(other);
                }
            }
            face = whole(surest, &others);
        }
        faces.push(Face { head: head(&face, picture), score });
    }
    faces
}

/// The detections that may be faces, each after its score with all doubts. The surest come first.
fn ranked(detections: Vec<Detection>, picture: [usize; 2]) -> Vec<(f64, Detection)> {
    let best = clearest(&detections).filter(|best| best.score > SURE_SCORE);
    let usual_turns = best.map_or(0, |best| best.turns);
    let with_score = |it: Detection| {
        let [width, height] = it.size();
        let doubt = TURNED_DOUBT * f64::from(it.turns != 0 && it.turns != usual_turns)
            + TINY_DOUBT * f64::from(width.max(height) < TINY_PIXELS)
            + LARGE_DOUBT * largeness(&it, picture);
        let score = it.score.powf(1.0 + doubt);
        // Weights other than the makers' could give a box of any size.
        let is_sane = (1.0..1e8).contains(&width) && (1.0..1e8).contains(&height);
        (score > NEAR_MISS_SCORE && is_sane).then_some((score, it))
    };
    let mut scored: Vec<_> = detections.into_iter().filter_map(with_score).collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    scored
}

/// The detection with the network's highest score.
fn clearest(detections: &[Detection]) -> Option<&Detection> {
    detections.iter().max_by(|a, b| a.score.total_cmp(&b.score))
}

/// One box for a face. The network also sees a face that lies on its side, but only a part of it, and
/// that detection may be the surest. So the clearest one says which way is up.
fn whole(surest: Detection, others: &[Detection]) -> Detection {
    let clearest = clearest(others).unwrap_or(&surest);
    let is_rival =
        |it: &&Detection| it.turns == clearest.turns && it.score >= RIVAL_SHARE * clearest.score;
    others.iter().filter(is_rival).fold(Detection { turns: clearest.turns, ..surest }, |all, it| {
        Detection { sides: all.joined(it, f64::min, f64::max), ..all }
    })
}

/// From 0 for a speck to 1.
fn largeness(detection: &Detection, [width, height]: [usize; 2]) -> f64 {
    ((detection.area() / (width as f64 * height as f64)).sqrt() / LARGE_SHARE).min(1.0)
}

fn pixels_of(detection: &Detection) -> Block {
    let [left, top, right, bottom] = detection.sides.map(|side| side as usize);
    Block::of(top..bottom + 1, left..right + 1)
}

fn is_same_face(best: &Detection, other: &Detection, other_score: f64) -> bool {
    let shared = Detection { sides: best.joined(other, f64::max, f64::min), ..*best }.area();
    let overlap = shared / (best.area() + other.area() - shared);
    let is_nested = shared > 0.7 * best.area().min(other.area());
    let is_part = other_score < WEAK_SCORE && other.area() < best.area();
    overlap > 0.3 || is_nested && (overlap > 0.11 || is_part)
}

fn head(face: &Detection, picture: [usize; 2]) -> [f64; 4] {
    let growth = GROWTH[0] + (GROWTH[1] - GROWTH[0]) * largeness(face, picture);
    let up = [[0.0, -1.0], [-1.0, 0.0], [0.0, 1.0], [1.0, 0.0]][usize::from(face.turns)];
    let [[x, width], [y, height]] = [0, 1].map(|axis| {
        let length = face.size()[axis];
        let growth = if up[axis] == 0.0 { growth - LESS_IN_WIDTH } else { growth };
        let centre = face.sides[axis] + (0.5 + RAISE * up[axis]) * length;
        let start = (centre - growth * length / 2.0).floor();
        [start, (centre + growth * length / 2.0).ceil() - start]
    });
    [x, y, width, height]
}
