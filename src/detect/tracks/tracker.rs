//! Takes a clip's frames in order, and decides how far in time each chain's tracks reach.

use super::linking::{self, CONFUSABLE, Chain, GAP, Reach, SURE_CHAIN, TOUCHING};
use super::path::{self, End};
use super::scene::{Moment, Scene};
use super::track::Track;
use crate::base::order::sort_by_number;
use crate::detect::ellipse::Ellipse;
use crate::detect::faces::detections::Detection;
use crate::detect::faces::face::{Face, MIN_SCORE, NEAR_MISS_SCORE};
use crate::detect::faces::search::Sight;

/// A chain is covered this long before its first sighting and after its last. One that is not surely of
/// a person gets less.
const MARGIN: Reach = Reach { frames: 5, seconds: 0.5 };
const SHORT_MARGIN: Reach = Reach { frames: 3, seconds: 0.1 };

pub struct Tracker {
    /// The clip's length in frames, if it is not live.
    length: Option<usize>,
    /// One for each frame so far, or if it is live for the last.
    moments: Vec<Moment>,
    scene: Scene,
    /// The frames since the last jolt.
    pub frames_in_shot: usize,
    /// The chains that may yet go on, and those that have ended.
    open: Vec<Chain>,
    closed: Vec<Chain>,
    /// The faces of the last frame.
    pub expected: Vec<Detection>,
    /// The proposals of the last frame, if the clip is live and has had one.
    pub recent: Option<Vec<Detection>>,
}

impl Tracker {
    pub fn new(length: Option<usize>) -> Self {
        let (moments, scene, open, closed, expected) = Default::default();
        Self { length, moments, scene, frames_in_shot: 0, open, closed, expected, recent: None }
    }

    /// How many frames are yet to come, unless the clip is live.
    pub fn frames_left(&self) -> Option<usize> {
        self.length.map(|length| length - self.next_frame())
    }

    fn next_frame(&self) -> usize {
        self.moments.last().map_or(0, |last| last.frame + 1)
    }

    /// Takes the next frame's second, and what the detector saw in it.
    pub fn add(&mut self, time: f64, Sight { sightings, overview, recent }: Sight) {
        let overview = overview.expect("a clip's search gives an overview");
        let now = self.scene.add(self.next_frame(), time, overview);
        self.frames_in_shot = if now.is_jolt { 0 } else { self.frames_in_shot + 1 };
        let period = self.moments.last().map_or(f64::INFINITY, |last| (time - last.time).abs());
        let window = linking::window(period, self.length.unwrap_or(usize::MAX));
        let ended = self.open.extract_if(.., |chain| !chain.is_open(&now));
        self.closed.extend(ended.filter(|chain| chain.score > NEAR_MISS_SCORE));
        linking::link(&mut self.open, &sightings, &now, window);
        self.expected =
            sightings.iter().filter(|it| it.score > MIN_SCORE).map(|it| it.detection).collect();
        if self.length.is_none() {
            self.recent = Some(recent);
            self.forget();
        }
        self.moments.push(now);
    }

    /// Drops what only a finished clip needs, so that a live one takes no more and more memory.
    fn forget(&mut self) {
        self.moments.clear();
        self.closed.clear();
        self.scene.cuts.clear();
        for Chain { links, identity, .. } in &mut self.open {
            links.drain(..links.len().saturating_sub(32));
            identity.parts.drain(..identity.parts.len() - 1);
        }
    }

    /// The heads to hide in the last frame, by what is known so far. A new one cannot wait to recur.
    #[cfg_attr(not(bindings), allow(dead_code))]
    pub fn live(&self, min_score: f64) -> Vec<Face> {
        let cover = |chain: &Chain| {
            let (end, now) = (chain.end(), self.moments.last()?);
            let (head, score) = match end.outer.at.frame == now.frame {
                true => {
                    (path::smoothed(&chain.links).pop()?.head, chain.score.max(end.outer.score))
                }
                // Nobody can look ahead to see whether a sure face comes back.
                false if chain.score >= SURE_CHAIN || MARGIN.spans(&end.outer.at, now) => {
                    (end.guess(now, true), chain.score)
                }
                false => return None,
            };
            let face = Face::new(head.to_box(), head.angle, score);
            (score > min_score).then_some(face)
        };
        self.open.iter().filter_map(cover).collect()
    }

    /// The tracks above a score, in the order of their first sightings.
    pub fn tracks(&self, min_score: f64) -> Vec<Track> {
        let chains = Vec::from_iter(self.closed.iter().chain(&self.open));
        let mut in_view = vec![Vec::new(); self.moments.len()];
        for chain in chains.iter().filter(|chain| chain.score >= SURE_CHAIN) {
            chain.links.iter().for_each(|link| in_view[link.at.frame].push(link.head));
        }
        let mut tracks = Vec::new();
        for chain in chains.into_iter().filter(|chain| chain.score > min_score.max(NEAR_MISS_SCORE))
        {
            let links = path::smoothed(&chain.links);
            let [start, end] = [End::first(&links), End::last(&links)];
            let mut heads = self.margin(chain, start, false, &in_view);
            let first = links[0].at.frame - heads.len();
            heads.reverse();
            heads.extend(path::bridged(&links, &self.moments));
            heads.extend(self.margin(chain, end, true, &in_view));

            // Either person may be in the gap between two parts, so both cover it.
            let parts = &chain.identity.parts;
            for (number, part) in parts.iter().enumerate() {
                let from = number.checked_sub(1).map_or(first, |last| parts[last].frames[1] + 1);
                let next = parts.get(number + 1).map(|next| next.frames[0]);
                let own = &heads[from - first..next.map_or(heads.len(), |next| next - first)];
                let doubts = Vec::from_iter(next.map(|next| part.frames[1] + 1..=next));
                let track = Track { doubts, ..Track::new(from, own, chain.score, &part.thumbnail) };
                tracks.push((part.frames[0], track));
            }
        }
        // Those of one frame go from left to right.
        sort_by_number(&mut tracks, |(frame, track)| 1e9 * *frame as f64 + track.heads[0][0]);
        tracks.into_iter().map(|(_, track)| track).collect()
    }

    /// The frame at which the shot of this one ends, in one direction. A few frames beyond a cut may be
    /// only a flash, so they count too.
    fn edge_of_shot(&self, frame: usize, is_forwards: bool) -> usize {
        let starts = [&[0], &self.scene.cuts[..], &[self.moments.len()]].concat();
        let shot = starts.partition_point(|&start| start <= frame) - 1;
        let is_flash = |&at: &usize| starts[at + 1] - starts[at] <= GAP.frames;
        match is_forwards {
            true => {
                starts[shot + 1 + (shot + 1..starts.len() - 1).take_while(is_flash).count()] - 1
            }
            false => starts[shot - (0..shot).rev().take_while(is_flash).count()],
        }
    }

    /// The ellipses beyond one end of a chain, outwards. If its shot ends soon they reach that end, since
    /// a passing hand may have been taken for the cut. But they do not lie on others who are in view.
    fn margin(
        &self,
        chain: &Chain,
        end: End,
        is_forwards: bool,
        in_view: &[Vec<Ellipse>],
    ) -> Vec<Ellipse> {
        let (seen, is_sure) = (end.outer.at, chain.score >= SURE_CHAIN);
        let (present, edge) = (
            if is_forwards { chain.present } else { seen },
            self.edge_of_shot(seen.frame, is_forwards),
        );
        let reaches_edge = is_sure && GAP.spans(&seen, &self.moments[edge]);
        let is_beside =
            |it: &Ellipse| (0.1..1.2 * TOUCHING).contains(&it.apart_from(end.outer.head));
        let had_neighbour = in_view[seen.frame].iter().any(is_beside);
        let nearest = if had_neighbour { CONFUSABLE } else { TOUCHING };
        let (mut heads, mut may_have_stopped) = (Vec::new(), true);
        for steps in 1..=seen.frame.abs_diff(edge) {
            let at =
                &self.moments[if is_forwards { seen.frame + steps } else { seen.frame - steps }];
            let is_near_other = |head: Ellipse, apart: f64| {
                in_view[at.frame].iter().any(|it| it.apart_from(head) < apart)
            };
            // A head that vanished beside another may well have stopped there.
            may_have_stopped &= had_neighbour || !is_near_other(end.outer.head, TOUCHING);
            let head = end.guess(at, may_have_stopped);
            let is_near = is_forwards && at.frame <= present.frame
                || if is_sure { MARGIN } else { SHORT_MARGIN }.spans(&present, at);
            if !is_near && (!reaches_edge || is_near_other(head, nearest)) {
                break;
            }
            heads.push(head);
        }
        heads
    }
}
