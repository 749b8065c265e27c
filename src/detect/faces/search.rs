//! The two rounds of a search, and the faces that they leave.

use super::detections::{Detection, groups};
use super::face::{self, Face, NEAR_MISS_SCORE, SURE_SCORE};
use super::scan::{Answer, Hit, Scan};
pub use super::sweep::Effort;
use super::sweep::Proposal;
use super::{looks, sweep};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::detect::ellipse::Ellipse;
use crate::detect::pyramid::Rgb;
use crate::detect::tile::Tile;

/// In a crowd, only this many proposals get close looks: the largest, since a false one of those does
/// most harm, and hints, which are nothing without.
const MOST_CHECKED: usize = 300;
pub const THUMBNAIL_SIDE: usize = 64;
/// The samples along the longer side of a frame's overview.
const OVERVIEW_SIDE: f64 = 48.0;

/// What a search is to do.
pub struct Brief {
    pub effort: Effort,
    /// For a frame of a clip: the faces of the frame before, which get close looks whatever the sweep shows.
    pub expected: Option<Vec<Detection>>,
}

impl Brief {
    pub const STILL: Self = Self { effort: Effort::Thorough, expected: None };
}

/// A face or a near miss.
#[derive(Clone)]
pub struct Sighting {
    /// With the network's own score.
    pub detection: Detection,
    pub head: Ellipse,
    /// With all doubts.
    pub score: f64,
    /// In a clip: a square around the head, and a few coarse samples from the hair down to the chest.
    pub thumbnail: Rgb,
    pub appearance: Rgb,
}

impl Sighting {
    pub fn face(&self) -> Face {
        Face::new(self.head.to_box(), self.head.angle, self.score)
    }
}

/// What a search saw.
pub struct Sight {
    /// The surest first.
    pub sightings: Vec<Sighting>,
    /// In a clip: the whole frame, made very small.
    pub overview: Option<(Tile, Rgb)>,
}

impl Sight {
    /// Adds what was seen in another version of the same picture.
    pub fn join(&mut self, other: Self) {
        self.sightings = merged([std::mem::take(&mut self.sightings), other.sightings].concat());
    }
}

/// Searches some pictures of one width and height, each by its brief. Only `scan` needs their pixels. It
/// answers a round for all of them at once, since a GPU's answer takes long to come, however small it is.
pub async fn search(
    picture: [usize; 2],
    briefs: &[Brief],
    scan: impl AsyncFn(&[Scan], Progress) -> Result<Vec<Answer>>,
    progress: Progress<'_>,
) -> Result<Vec<Sight>> {
    let sweep_for = |brief: &Brief| {
        let (tiles, turns) = sweep::tiles(picture, brief.effort);
        let glimpses = Vec::from_iter(brief.expected.as_ref().map(|_| overview(picture)));
        (Scan { tiles, least: sweep::LEAST_SCORE, glimpses }, turns)
    };
    let (sweeps, turns): (Vec<_>, Vec<_>) = briefs.iter().map(sweep_for).unzip();
    let swept = scan(&sweeps, progress.within(0.0, 0.9)).await?;

    let close_round = |number: usize| {
        let expected = briefs[number].expected.as_deref().unwrap_or_default();
        let (hits, tiles) = (&swept[number].hits, &sweeps[number].tiles);
        CloseRound::new(sweep::proposals(hits, tiles, &turns[number], expected), &briefs[number])
    };
    let (rounds, scans): (Vec<_>, Vec<_>) = (0..briefs.len()).map(close_round).unzip();
    let mut answers = Vec::new();
    if scans.iter().any(|it| it.tiles.len() + it.glimpses.len() > 0) {
        answers = scan(&scans, progress.within(0.9, 1.0)).await?;
    }
    let mut answers = answers.into_iter();
    let sight = |((round, scan), mut swept): ((CloseRound, Scan), Answer)| Sight {
        sightings: round.sightings(&scan.tiles, answers.next().unwrap_or_default(), picture),
        overview: swept.glimpses.pop().map(|rgb| (overview(picture), rgb)),
    };
    Ok(rounds.into_iter().zip(scans).zip(swept).map(sight).collect())
}

/// The tile that shows a whole frame.
pub fn overview(picture: [usize; 2]) -> Tile {
    let step = picture[0].max(picture[1]) as f64 / OVERVIEW_SIDE;
    let size = picture.map(|side| ((side as f64 / step).round() as usize).max(1));
    Tile::new(picture.map(|side| side as f64 / 2.0), step, 0.0, size)
}

/// The tile that shows the square around an ellipse.
pub fn thumbnail(Ellipse { centre, radii, .. }: Ellipse) -> Tile {
    let step = 2.0 * radii[0].max(radii[1]) / THUMBNAIL_SIDE as f64;
    Tile::new(centre, step, 0.0, [THUMBNAIL_SIDE; 2])
}

/// The tile for [`Sighting::appearance`].
fn appearance(face: &Detection) -> Tile {
    let (step, degrees) = (face.size[1] / 4.0, 90.0 * f64::from(face.turns));
    let chin = Tile::new(face.centre, step, degrees, [0; 2]).place([0.0, 1.5]);
    Tile::new(chin, step, degrees, [3, 9])
}

struct CloseRound {
    /// Each with the tiles of its looks, if it gets any.
    proposals: Vec<(Proposal, std::ops::Range<usize>)>,
}

impl CloseRound {
    fn new(mut all: Vec<Proposal>, brief: &Brief) -> (Self, Scan) {
        let need =
            |it: &Proposal| it.detection.longer_side() * if it.hint.is_some() { 2.0 } else { 1.0 };
        all.sort_by(|a, b| need(b).total_cmp(&need(a)));
        let (mut proposals, mut scan) = (Vec::new(), Scan::default());
        for (number, proposal @ Proposal { detection, hint }) in all.into_iter().enumerate() {
            let (first, is_hint) = (scan.tiles.len(), hint.is_some());
            if number < MOST_CHECKED && (is_hint || detection.longer_side() >= looks::LEAST_SIDE) {
                scan.tiles.extend(looks::tiles(detection, brief.effort));
            } else if is_hint || detection.turns != 0 && detection.score < SURE_SCORE {
                continue;
            }
            proposals.push((proposal, first..scan.tiles.len()));
            if brief.expected.is_some() {
                scan.glimpses
                    .extend([thumbnail(face::head(&detection, 0.0)), appearance(&detection)]);
            }
        }
        (Self { proposals }, Scan { least: looks::LEAST_SCORE, ..scan })
    }

    fn sightings(self, tiles: &[Tile], answer: Answer, picture: [usize; 2]) -> Vec<Sighting> {
        let mut by_tile = vec![&[][..]; tiles.len()];
        for hits in answer.hits.chunk_by(|a: &Hit, b| a.tile == b.tile) {
            by_tile[hits[0].tile as usize] = hits;
        }
        let verdicts =
            Vec::from_iter(self.proposals.iter().map(|(proposal, own)| match own.is_empty() {
                true => (proposal.detection, 0.0),
                false => looks::verdict(*proposal, &tiles[own.clone()], &by_tile[own.clone()]),
            }));
        let mut sure =
            Vec::from_iter(verdicts.iter().map(|it| it.0).filter(|it| it.score > SURE_SCORE));
        sure.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (mut glimpses, mut all) = (answer.glimpses.into_iter(), Vec::new());
        for ((detection, tilt), (_, looks)) in verdicts.into_iter().zip(&self.proposals) {
            let score = face::doubted(&detection, !looks.is_empty(), &sure, picture);
            let [thumbnail, appearance] = [(); 2].map(|()| glimpses.next().unwrap_or_default());
            if score > NEAR_MISS_SCORE {
                let head = face::head(&detection, tilt);
                all.push(Sighting { detection, head, score, thumbnail, appearance });
            }
        }
        merged(all)
    }
}

/// One sighting for each face. The network also sees a face that lies on its side, but only a part of
/// it, and after all doubts that detection may be the surest. So the clearest one gives the head.
fn merged(all: Vec<Sighting>) -> Vec<Sighting> {
    let doubted =
        Vec::from_iter(all.iter().map(|it| Detection { score: it.score, ..it.detection }));
    let whole = |group: &Vec<usize>| {
        let surest = &all[group[0]];
        let is_clearer = |it: &&Sighting| {
            it.detection.turns != surest.detection.turns
                && it.detection.score > surest.detection.score
        };
        let clearer = group.iter().map(|&number| &all[number]).filter(is_clearer);
        let clearest = clearer.max_by(|a, b| a.detection.score.total_cmp(&b.detection.score));
        Sighting { score: surest.score, ..clearest.unwrap_or(surest).clone() }
    };
    groups(&doubted, &|surer, other| surer.repeats_in(other, 0.4)).iter().map(whole).collect()
}
