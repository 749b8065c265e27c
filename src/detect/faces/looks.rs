//! The second round of a search: a few close looks at each proposal.
//!
//! A true face is still one when it is mirrored, tilted or shown at another size, and a hand or a fold
//! of cloth mostly is not. The looks also give a better box, and the head's tilt.

use super::detections::Detection;
use super::scan::Hit;
use super::sweep::{Effort, Proposal};
use crate::detect::tile::{Tile, distance};

struct Look {
    /// In samples: the proposal's longer side, and the tile's.
    face: f64,
    side: usize,
    degrees: f64,
    is_mirrored: bool,
}

/// A video's frames get all but the last.
const LOOKS: [Look; 4] = [
    Look { face: 52.0, side: 96, degrees: 0.0, is_mirrored: true },
    Look { face: 40.0, side: 96, degrees: -30.0, is_mirrored: false },
    Look { face: 40.0, side: 96, degrees: 30.0, is_mirrored: true },
    Look { face: 64.0, side: 128, degrees: 0.0, is_mirrored: false },
];

/// A look's hits count from this score on.
pub const LEAST_SCORE: f64 = 0.1;
/// A proposal of fewer pixels shows nothing more from close by.
const LEAST_SIDE: f64 = 15.0;
/// In a crowd, only this many proposals get looks: in a still picture, and in a video's frame.
const MOST_CHECKED: [usize; 2] = [300, 48];
/// In a video, a face above this score needs none, unless it has enough pixels for its tilt to show.
const CLEAR_SCORE: f64 = 0.8;
const TILTED_SIDE: f64 = 48.0;
/// A look's hit is of the proposed face if it is this near, and of such a size, both as shares of the
/// proposal's longer side.
const MOST_OFFSET: f64 = 0.4;
const SIZES: std::ops::Range<f64> = 0.55..1.8;
/// The sweep's share of a face's score. The rest is the mean of the looks.
const SWEEP_SHARE: f64 = 0.5;
/// A tilt is known only to about this many degrees.
const TILT_STEP: f64 = 10.0;

fn looks(effort: Effort) -> &'static [Look] {
    &LOOKS[..LOOKS.len() - usize::from(effort != Effort::Thorough)]
}

/// Whether a proposal gets looks, if this many others need them more.
pub fn are_due(Proposal { detection, hint }: &Proposal, rank: usize, effort: Effort) -> bool {
    let (is_video, side) = (effort != Effort::Thorough, detection.longer_side());
    let is_clear =
        is_video && detection.turns == 0 && detection.score > CLEAR_SCORE && side < TILTED_SIDE;
    rank < MOST_CHECKED[usize::from(is_video)]
        && (hint.is_some() || side >= LEAST_SIDE && !is_clear)
}

pub fn tiles(seen: Detection, effort: Effort) -> impl Iterator<Item = Tile> {
    looks(effort).iter().map(move |look| {
        let degrees = 90.0 * f64::from(seen.turns) + look.degrees;
        let tile = Tile::new(seen.centre, seen.longer_side() / look.face, degrees, [look.side; 2]);
        if look.is_mirrored { tile.mirrored() } else { tile }
    })
}

/// A proposal as its looks show it, and its tilt in degrees clockwise. Each look comes with its hits.
pub fn verdict<'a>(
    proposal: Proposal,
    looks: impl Iterator<Item = (&'a Tile, &'a [Hit])>,
) -> (Detection, f64) {
    let (seen, side) = (proposal.detection, proposal.detection.longer_side());
    let best_in = |(tile, hits): (&Tile, &[Hit])| {
        let is_same = |it: &Detection| {
            it.score > LEAST_SCORE
                && distance(it.centre, seen.centre) < MOST_OFFSET * side
                && SIZES.contains(&(it.longer_side() / side))
        };
        let all = hits.iter().filter_map(|hit| Detection::new(hit, tile, seen.turns));
        let best = all.filter(is_same).max_by(|a, b| a.score.total_cmp(&b.score));
        best.unwrap_or(Detection { score: 0.0, ..seen })
    };
    let mut all = Vec::from_iter(looks.map(best_in));
    let of_looks = all.iter().map(|it| it.score).sum::<f64>() / all.len() as f64;
    let with_sweep = SWEEP_SHARE * seen.score + (1.0 - SWEEP_SHARE) * of_looks;

    // The network is surest of an upright face. An unsure one is taken to be upright.
    let odds = all.iter().map(|it| (it.score / (1.02 - it.score)).powi(2));
    let tilts = odds.zip(&LOOKS[..3]).map(|(odds, look)| (odds, look.degrees));
    let tilt = weighted_mean(tilts.chain([(4.0, 0.0)]));

    all.push(seen);
    let mean = |part: &dyn Fn(&Detection) -> f64| {
        weighted_mean(all.iter().map(|it| (it.score.powi(4) + 1e-9, part(it))))
    };
    let face = Detection {
        centre: [0, 1].map(|axis| mean(&|it| it.centre[axis])),
        size: [0, 1].map(|axis| mean(&|it| it.size[axis])),
        score: proposal.hint.map_or(with_sweep, |most| of_looks.min(most)),
        ..seen
    };
    // Adding zero turns −0 into 0.
    (face, (tilt / TILT_STEP).round() * TILT_STEP + 0.0)
}

/// Takes each value after its weight.
fn weighted_mean(all: impl Iterator<Item = (f64, f64)>) -> f64 {
    let [sum, total] =
        all.fold([0.0; 2], |[sum, total], (weight, it)| [sum + weight * it, total + weight]);
    sum / total
}
