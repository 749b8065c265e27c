//! Links a frame's sightings to the chains before them, by place, by motion and by appearance.

use super::identity::{ALIKE, Circumstances, Identity};
use super::path::{End, Link};
use super::scene::Moment;
use crate::base::order::sort_by_number;
use crate::detect::faces::face::MIN_SCORE;
use crate::detect::faces::search::Sighting;

/// A span of a clip, as frames or as seconds, whichever goes further.
#[derive(Clone, Copy)]
pub struct Reach {
    pub frames: usize,
    pub seconds: f64,
}

impl Reach {
    pub fn spans(self, a: &Moment, b: &Moment) -> bool {
        a.frame.abs_diff(b.frame) <= self.frames || (a.time - b.time).abs() <= self.seconds
    }
}

/// The longest gap that is bridged: in the open, behind another head, and over a cut or in a chain that
/// may be of nobody.
pub const GAP: Reach = Reach { frames: 12, seconds: 2.0 };
const GAP_BEHIND: Reach = Reach { frames: 60, seconds: 10.0 };
const SHORT_GAP: Reach = Reach { frames: 12, seconds: 0.0 };
/// A chain's score is its best mean over this span, in which a missed frame counts as 0.
const RECURRENCE: Reach = Reach { frames: 5, seconds: 0.34 };
/// From this score on, a chain is surely of a person.
pub const SURE_CHAIN: f64 = 0.5;

/// In diameters of a head: how far it may be from where it was expected, how that grows with each
/// missed frame, and the most that it grows to. One that looks alike may be twice as far.
const LEAST_STRAY: f64 = 0.5;
const STRAY_PER_FRAME: f64 = 0.1;
const MOST_STRAY: f64 = 1.5;
/// Heads that are nearer than this may be mistaken for each other, and nearer than this hide each other.
pub const CONFUSABLE: f64 = 0.6;
pub const TOUCHING: f64 = 1.0;
/// The most that a head's size may change between two sightings, and if either is a near miss.
const MOST_GROWTH: [f64; 2] = [1.8, 1.3];

/// The sightings of one head, as far as can be told.
pub struct Chain {
    pub links: Vec<Link>,
    pub identity: Identity,
    pub score: f64,
    /// The last moment at which it was seen, or may have been behind another head.
    pub present: Moment,
    follows_cut: bool,
}

impl Chain {
    pub fn end(&self) -> End {
        End::last(&self.links)
    }

    /// Whether it may yet go on.
    pub fn is_open(&self, now: &Moment) -> bool {
        let seen = &self.end().outer.at;
        GAP.spans(&self.present, now)
            && if self.follows_cut || self.score < SURE_CHAIN { SHORT_GAP } else { GAP_BEHIND }
                .spans(seen, now)
    }

    /// How far a sighting is from where it was expected, as a share of how far it may be.
    fn stray(&self, sighting: &Sighting, now: &Moment) -> f64 {
        let end = self.end();
        let growth = sighting.head.diameter() / end.outer.head.diameter();
        let is_faint = sighting.score.min(end.outer.score) <= MIN_SCORE;
        if growth.max(1.0 / growth) > MOST_GROWTH[usize::from(is_faint)] {
            return f64::INFINITY;
        }
        // A near miss is most often no face, so it must not lead a chain astray.
        let missed =
            if sighting.score > MIN_SCORE { now.frame - end.outer.at.frame - 1 } else { 0 };
        let allowed = (LEAST_STRAY + STRAY_PER_FRAME * missed as f64).min(MOST_STRAY);
        end.apart_from(sighting.head, now) / allowed
    }

    fn push(&mut self, sighting: &Sighting, now: &Moment, window: usize) {
        self.links.push(Link { at: *now, head: sighting.head, score: sighting.score });
        (self.present, self.follows_cut) = (*now, false);
        let recent = self.links.iter().rev().take_while(|it| now.frame - it.at.frame < window);
        let mean = recent.map(|it| it.score).sum::<f64>() / window as f64;
        // The best of many spans flatters a false face.
        let flattery = if window < RECURRENCE.frames { 1.0 } else { 1.15 };
        // A clear face counts even if it shows in one frame only.
        self.score = self.score.max(mean.powf(flattery)).max(sighting.score.powi(4));
    }
}

/// The frames over which a chain's score is taken, at this many seconds a frame, in a clip of this length.
pub fn window(period: f64, frames: usize) -> usize {
    ((RECURRENCE.seconds / period).min(30.0) as usize).max(RECURRENCE.frames).min(frames)
}

/// Adds each sighting to the chain that it continues, or to a new one.
pub fn link(chains: &mut Vec<Chain>, sightings: &[Sighting], now: &Moment, window: usize) {
    chains.iter_mut().for_each(|chain| chain.follows_cut |= now.is_jolt);
    let mut pairs = Vec::new();
    for (number, chain) in chains.iter().enumerate() {
        for (other, sighting) in sightings.iter().enumerate() {
            let stray = chain.stray(sighting, now);
            if stray > 2.0 {
                continue;
            }
            let unlikeness = chain.identity.difference(sighting) / ALIKE;
            if stray <= 1.0 || unlikeness < 1.0 && sighting.score > MIN_SCORE {
                // Faces choose before near misses, and sure chains before others.
                let rank = 20.0 * f64::from(sighting.score <= MIN_SCORE)
                    + f64::from(chain.score < SURE_CHAIN);
                pairs.push((rank + stray + unlikeness / 2.0, number, other, stray));
            }
        }
    }
    sort_by_number(&mut pairs, |pair| pair.0);

    let (mut owners, mut links) = (vec![None; sightings.len()], Vec::new());
    let mut is_linked = vec![false; chains.len()];
    for (_, number, other, stray) in pairs {
        if owners[other].is_some() || std::mem::replace(&mut is_linked[number], true) {
            continue;
        }
        owners[other] = Some(number);
        let (chain, sighting) = (&chains[number], &sightings[other]);
        let is_rival = |&(at, it): &(usize, &Chain)| {
            at != number
                && it.score >= SURE_CHAIN.min(chain.score)
                && it.score > MIN_SCORE
                && it.end().apart_from(sighting.head, now) < CONFUSABLE
        };
        let rivals = chains.iter().enumerate().filter(is_rival);
        let around = Circumstances {
            rival: rivals.map(|(_, it)| it.identity.difference(sighting)).reduce(f64::min),
            follows_gap: now.frame - chain.end().outer.at.frame > 3,
            is_leap: chain.follows_cut || stray > 1.0,
        };
        links.push((number, sighting, around));
    }
    for (number, sighting, around) in links {
        chains[number].identity.add(now.frame, sighting, around);
        chains[number].push(sighting, now, window);
    }
    keep_those_behind(chains, now);
    for (sighting, _) in sightings.iter().zip(owners).filter(|it| it.1.is_none()) {
        let identity = Identity::new(now.frame, sighting);
        let mut chain =
            Chain { links: Vec::new(), identity, score: 0.0, present: *now, follows_cut: false };
        chain.push(sighting, now, window);
        chains.push(chain);
    }
}

/// A person who was missed just where somebody else is may be behind them, for much longer than a gap.
fn keep_those_behind(chains: &mut [Chain], now: &Moment) {
    let is_seen = |it: &&Chain| it.score >= SURE_CHAIN && it.present.frame == now.frame;
    let in_front: Vec<_> = chains
        .iter()
        .filter(is_seen)
        .map(|it| (it.links[0].at.frame, it.end().outer.head))
        .collect();
    for chain in chains.iter_mut().filter(|it| it.score >= SURE_CHAIN) {
        let end = chain.end();
        // One who came later may be the same person.
        let hides = |&(since, head): &(usize, _)| {
            since <= end.outer.at.frame && end.apart_from(head, now) < TOUCHING
        };
        if in_front.iter().any(hides) {
            chain.present = *now;
        }
    }
}
