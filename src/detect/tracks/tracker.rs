//! Links each frame's detections into chains, and decides how far in time each chain's track reaches.

use super::chain::{self, End, Link};
use super::cuts::Cuts;
use super::ellipse::Ellipse;
use super::thumbnail::thumbnail;
use crate::data::image::Image;
use crate::detect::faces::face::Face;

/// A span of a clip, as frames or as seconds, whichever goes further.
#[derive(Clone, Copy)]
struct Reach {
    frames: usize,
    seconds: f64,
}

/// The longest gap that is bridged.
const GAP: Reach = Reach { frames: 12, seconds: 2.0 };
/// A track starts this long before its first detection, and ends as long after its last.
const MARGIN: Reach = Reach { frames: 5, seconds: 0.5 };
/// A lone detection below this score is most likely false. It is hidden, but with a short margin.
const SURE_SCORE: f64 = 0.5;
const LONE_MARGIN: Reach = Reach { frames: 2, seconds: 0.0 };
const THUMBNAIL_SIDE: usize = 64;

/// A face that was followed through a clip.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The index of its first frame.
    pub first: usize,
    /// The box of an ellipse, as in [`Face::head`], for that frame and each later one until it ends.
    pub heads: Vec<[f64; 4]>,
    /// The highest of its scores.
    pub score: f64,
    /// The face where it was clearest, as 8-bit RGBA.
    pub thumbnail: Image,
}

impl Track {
    /// The face in a frame, if the track lasts through that frame.
    pub fn at(&self, frame: usize) -> Option<Face> {
        let head = *self.heads.get(frame.checked_sub(self.first)?)?;
        Some(Face { head, score: self.score })
    }
}

struct Chain {
    links: Vec<Link>,
    shot: usize,
    best_score: f64,
    thumbnail: Image,
}

pub struct Tracker {
    /// The second at which each frame begins.
    times: Vec<f64>,
    next_frame: usize,
    /// The first frame of each shot.
    shots: Vec<usize>,
    chains: Vec<Chain>,
    /// The indices of the chains that may yet go on.
    open: Vec<usize>,
    cuts: Cuts,
}

impl Tracker {
    pub fn new(times: Vec<f64>) -> Self {
        let (chains, open, cuts) = Default::default();
        Self { times, next_frame: 0, shots: vec![0], chains, open, cuts }
    }

    /// Takes the next frame, with what the detector found in it.
    pub fn add(&mut self, image: &Image, faces: &[Face], near_misses: &[Face]) {
        let frame = self.next_frame;
        self.next_frame += 1;
        let mut open = std::mem::take(&mut self.open);
        if self.cuts.is_before(image) {
            self.shots.push(frame);
            open.clear();
        }
        let end_of = |chain: usize| End::last(&self.chains[chain].links);
        open.retain(|&chain| self.is_within(GAP, end_of(chain).outer.frame, frame));

        let link = |face: &Face, score| Link { frame, head: Ellipse::in_box(face.head), score };
        let sure = faces.iter().map(|face| link(face, Some(face.score)));
        let links: Vec<_> = sure.chain(near_misses.iter().map(|face| link(face, None))).collect();
        let mut pairs = Vec::new();
        for &chain in &open {
            let misfits = links.iter().map(|&link| end_of(chain).misfit(link)).enumerate();
            pairs.extend(
                misfits.filter(|it| it.1 <= 1.0).map(|(link, misfit)| (chain, link, misfit)),
            );
        }
        // Faces choose before near misses, and among them the best fits first.
        let is_near_miss = |link: usize| links[link].score.is_none();
        pairs.sort_by(|a, b| is_near_miss(a.1).cmp(&is_near_miss(b.1)).then(a.2.total_cmp(&b.2)));

        let mut unused: Vec<_> = links.iter().copied().map(Some).collect();
        for (chain, link, _) in pairs {
            let chain = &mut self.chains[chain];
            let is_free = End::last(&chain.links).outer.frame < frame;
            let Some(link) = unused[link].take_if(|_| is_free) else { continue };
            chain.links.push(link);
            if let Some(score) = link.score.filter(|&score| score > chain.best_score) {
                (chain.best_score, chain.thumbnail) = (score, portrait(image, link.head));
            }
        }
        for link in unused.into_iter().flatten() {
            // A near miss can continue a chain, but not start one.
            let Some(best_score) = link.score else { continue };
            let (shot, thumbnail) = (self.shots.len() - 1, portrait(image, link.head));
            open.push(self.chains.len());
            self.chains.push(Chain { links: vec![link], shot, best_score, thumbnail });
        }
        self.open = open;
    }

    /// The tracks, in the order of their first detections.
    pub fn tracks(&self) -> Vec<Track> {
        let track = |Chain { links, shot, best_score, thumbnail }: &Chain| {
            let is_doubtful = links.len() < 2 && *best_score < SURE_SCORE;
            let [shot_start, shot_end] = self.ends_of(*shot);
            let mut heads = self.margin(End::first(links), shot_start, is_doubtful);
            let first = links[0].frame - heads.len();
            heads.reverse();
            heads.extend(chain::bridged(links));
            heads.extend(self.margin(End::last(links), shot_end, is_doubtful));
            let heads = chain::smoothed(&heads).into_iter().map(Ellipse::to_box).collect();
            Track { first, heads, score: *best_score, thumbnail: thumbnail.clone() }
        };
        self.chains.iter().map(track).collect()
    }

    /// The first and last frame of a shot, with any flashes beside it: a few frames between two cuts.
    fn ends_of(&self, shot: usize) -> [usize; 2] {
        let shots = &self.shots;
        let is_flash = |at: usize| {
            at > 0 && shots.get(at + 1).is_some_and(|next| next - shots[at] <= GAP.frames)
        };
        let before = (0..shot).rev().take_while(|&at| is_flash(at)).count();
        let after = (shot + 1..).take_while(|&at| is_flash(at)).count();
        [shots[shot - before], shots.get(shot + after + 1).unwrap_or(&self.times.len()) - 1]
    }

    /// The ellipses beyond one end of a chain, outwards to the frame `edge` where its shot ends. If that
    /// is near they reach it, since a flash or a passing hand may have been taken for the cut.
    fn margin(&self, end: End, edge: usize, is_doubtful: bool) -> Vec<Ellipse> {
        let from = end.outer.frame;
        let reach = match is_doubtful {
            true => LONE_MARGIN,
            false if self.is_within(GAP, from, edge) => GAP,
            false => MARGIN,
        };
        (1..=from.abs_diff(edge))
            .map(|steps| if edge < from { from - steps } else { from + steps })
            .take_while(|&frame| self.is_within(reach, from, frame))
            .map(|frame| end.guess(frame))
            .collect()
    }

    fn is_within(&self, reach: Reach, a: usize, b: usize) -> bool {
        a.abs_diff(b) <= reach.frames || (self.times[a] - self.times[b]).abs() <= reach.seconds
    }
}

/// The square around a head.
fn portrait(frame: &Image, head: Ellipse) -> Image {
    let square = Ellipse { radii: [head.radii[0].max(head.radii[1]); 2], ..head };
    let pixels = thumbnail(frame, square.to_box(), THUMBNAIL_SIDE).into_flattened();
    Image::new(THUMBNAIL_SIDE, THUMBNAIL_SIDE, 4, pixels).expect("the samples fill the square")
}
