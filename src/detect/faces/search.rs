//! The two rounds of a search, and the faces that they leave.

use std::ops::Range;

use super::detections::{Detection, groups};
use super::face::{self, Face, NEAR_MISS_SCORE, SURE_SCORE};
use super::scan::{Answer, Scan};
pub use super::sweep::Effort;
use super::sweep::Proposal;
use super::{looks, sweep};
use crate::base::error::Result;
use crate::base::order::sort_by_number;
use crate::base::progress::Progress;
use crate::detect::ellipse::Ellipse;
use crate::detect::pyramid::Rgb;
use crate::detect::tile::Tile;

/// This many proposals get early looks, which serve a proposal that overlaps theirs by this share. One
/// that they do not serve waits for the next frame, if its score with all doubts is under this.
const MOST_EARLY: usize = 24;
const EARLY_OVERLAP: f64 = 0.55;
const LEAST_URGENT: f64 = 0.45;
pub const THUMBNAIL_SIDE: usize = 64;
/// The samples along the longer side of a frame's overview.
const OVERVIEW_SIDE: f64 = 48.0;

/// What a search is to do.
pub struct Brief {
    pub effort: Effort,
    /// For a frame of a clip: the faces of the frame before, which get close looks whatever the sweep shows.
    pub expected: Option<Vec<Detection>>,
    /// For a live frame: the proposals of the frame before. They get their looks early, with the sweep,
    /// so that most frames need no second round.
    pub recent: Option<Vec<Detection>>,
}

impl Brief {
    pub const STILL: Self = Self { effort: Effort::Thorough, expected: None, recent: None };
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
    /// For the next [`Brief::recent`].
    pub recent: Vec<Detection>,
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
    let (mut searches, sweeps): (Vec<_>, Vec<_>) =
        briefs.iter().map(|brief| Search::start(picture, brief)).unzip();
    let swept = scan(&sweeps, progress.within(0.0, 0.9)).await?;
    let numbers = 0..briefs.len();
    let closer = Vec::from_iter(numbers.map(|at| searches[at].propose(&sweeps[at], &swept[at])));
    let seen = match closer.iter().all(|it| it.tiles.is_empty() && it.glimpses.is_empty()) {
        true => closer.iter().map(|_| Answer::default()).collect(),
        false => scan(&closer, progress.within(0.9, 1.0)).await?,
    };
    let finish = |(at, search): (usize, Search)| {
        search.finish([(&sweeps[at], &swept[at]), (&closer[at], &seen[at])])
    };
    Ok(searches.into_iter().enumerate().map(finish).collect())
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

/// Where the close looks at a detection are: in which round, on which tiles, and from which glimpse on.
#[derive(Clone)]
struct Asked {
    round: usize,
    tiles: Range<usize>,
    glimpse: usize,
}

/// The search of one picture.
struct Search<'a> {
    picture: [usize; 2],
    brief: &'a Brief,
    /// The quarter turns of each of the sweep's tiles.
    turns: Vec<u8>,
    /// The looks that went with the sweep.
    early: Vec<(Detection, Asked)>,
    proposals: Vec<(Proposal, Asked)>,
    /// What is worth an early look in the next frame.
    recent: Vec<Detection>,
}

impl<'a> Search<'a> {
    /// Gives the first round's scan too.
    fn start(picture: [usize; 2], brief: &'a Brief) -> (Self, Scan) {
        let (tiles, turns) = sweep::tiles(picture, brief.effort);
        let glimpses = Vec::from_iter(brief.expected.as_ref().map(|_| overview(picture)));
        let recent = brief.recent.as_deref().unwrap_or_default();
        let least = if recent.is_empty() { sweep::LEAST_SCORE } else { looks::LEAST_SCORE };
        let mut scan = Scan { tiles, least, glimpses };
        let early = recent.iter().map(|&it| (it, ask(&mut scan, 0, it, true, brief))).collect();
        (Self { picture, brief, turns, early, proposals: Vec::new(), recent: Vec::new() }, scan)
    }

    /// Takes the sweep, and gives the second round's scan.
    fn propose(&mut self, sweep: &Scan, swept: &Answer) -> Scan {
        let (hits, expected) = (swept.hits_in(0..self.turns.len()), self.brief.expected.as_deref());
        let mut all =
            sweep::proposals(hits, &sweep.tiles, &self.turns, expected.unwrap_or_default());
        // A large false face does most harm, and a hint is nothing without looks.
        let need =
            |it: &Proposal| it.detection.longer_side() * if it.hint.is_some() { 2.0 } else { 1.0 };
        sort_by_number(&mut all, |it| -need(it));
        let mut scan = Scan { least: looks::LEAST_SCORE, ..Scan::default() };
        for (number, proposal @ Proposal { detection, hint }) in all.into_iter().enumerate() {
            let has_looks = looks::are_due(&proposal, number, self.brief.effort);
            if !has_looks
                && (hint.is_some() || detection.turns != 0 && detection.score < SURE_SCORE)
            {
                continue;
            }
            self.recent.extend((has_looks && number < MOST_EARLY).then_some(detection));
            let is_same = |(it, _): &&(Detection, _)| {
                it.turns == detection.turns && it.overlap(&detection) > EARLY_OVERLAP
            };
            // A face carried over from the last frame has no score yet, and never waits.
            let can_wait = self.brief.recent.is_some()
                && number < MOST_EARLY
                && detection.score > 0.0
                && face::doubted(&detection, true, &[], self.picture) < LEAST_URGENT;
            let asked = match self.early.iter().find(is_same) {
                Some((_, asked)) => asked.clone(),
                None if can_wait => continue,
                None => ask(&mut scan, 1, detection, has_looks, self.brief),
            };
            self.proposals.push((proposal, asked));
        }
        scan
    }

    fn finish(self, rounds: [(&Scan, &Answer); 2]) -> Sight {
        let verdict = |(proposal, Asked { round, tiles, .. }): &(Proposal, Asked)| {
            let (scan, answer) = rounds[*round];
            let own = tiles.clone().map(|at| (&scan.tiles[at], answer.hits_in(at..at + 1)));
            if tiles.is_empty() {
                (proposal.detection, 0.0)
            } else {
                looks::verdict(*proposal, own)
            }
        };
        let verdicts = Vec::from_iter(self.proposals.iter().map(verdict));
        let mut sure =
            Vec::from_iter(verdicts.iter().map(|it| it.0).filter(|it| it.score > SURE_SCORE));
        sort_by_number(&mut sure, |it| -it.score);
        let mut all = Vec::new();
        for ((detection, tilt), (_, asked)) in verdicts.into_iter().zip(&self.proposals) {
            let score = face::doubted(&detection, !asked.tiles.is_empty(), &sure, self.picture);
            if score > NEAR_MISS_SCORE {
                let glimpse = |at| rounds[asked.round].1.glimpses.get(asked.glimpse + at).cloned();
                let [thumbnail, appearance] = [0, 1].map(|at| glimpse(at).unwrap_or_default());
                let head = face::head(&detection, tilt);
                all.push(Sighting { detection, head, score, thumbnail, appearance });
            }
        }
        let overview =
            rounds[0].1.glimpses.first().map(|rgb| (overview(self.picture), rgb.clone()));
        Sight { sightings: merged(all), overview, recent: self.recent }
    }
}

/// Adds to a round's scan what a detection needs.
fn ask(
    scan: &mut Scan,
    round: usize,
    detection: Detection,
    has_looks: bool,
    brief: &Brief,
) -> Asked {
    let (first, glimpse) = (scan.tiles.len(), scan.glimpses.len());
    scan.tiles.extend(looks::tiles(detection, brief.effort).filter(|_| has_looks));
    if brief.expected.is_some() {
        scan.glimpses.extend([thumbnail(face::head(&detection, 0.0)), appearance(&detection)]);
    }
    Asked { round, tiles: first..scan.tiles.len(), glimpse }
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
