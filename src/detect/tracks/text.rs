//! Follows lines, or the words of secrets, through a clip.
//!
//! Every word is followed, and all of its way is hidden if it is ever part of a secret. So a key is covered
//! from its first letter while it is typed, and in the frames in which it is misread.

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::detect::text::{Line, TextBox};
use crate::detect::tile::distance;

/// In frames: the longest gap that is bridged, and how long text is covered before and after it is seen.
const GAP: usize = 12;
const MARGIN: usize = 5;
/// The share of the smaller of two boxes that must overlap for them to be of the same text.
const LEAST_OVERLAP: f64 = 0.5;
/// A word of this many letters is known again when it has scrolled by up to so many times its height.
const DISTINCT_LENGTH: usize = 4;
const FURTHEST_SCROLL: f64 = 12.0;

/// A box that was followed through a clip. It serializes as the `track` of a work file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TextTrack {
    /// Frames, which rise from the track's first to its last, and the box in each. It stays put between them.
    pub keys: Vec<(usize, TextBox)>,
}

impl TextTrack {
    /// The box in a frame, if the track lasts through that frame.
    pub fn at(&self, frame: usize) -> Option<TextBox> {
        let next = self.keys.partition_point(|key| key.0 < frame);
        self.keys.get(next).filter(|key| next > 0 || key.0 == frame).map(|key| key.1)
    }

    fn last(&self) -> (usize, TextBox) {
        self.keys[self.keys.len() - 1]
    }

    /// Adds the next frame. Text that stays put needs only two keys.
    fn push(&mut self, frame: usize, own: TextBox) {
        match &mut self.keys[..] {
            [.., before, last] if before.1 == own && last.1 == own => last.0 = frame,
            _ => self.keys.push((frame, own)),
        }
    }
}

impl Serialize for TextTrack {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys =
            self.keys.iter().map(|(frame, outline)| json!({ "frame": frame, "outline": outline }));
        json!({ "first": self.keys[0].0, "last": self.last().0, "keys": Vec::from_iter(keys) })
            .serialize(serializer)
    }
}

/// A line with no text, or a word.
struct Mark<'a> {
    region: TextBox,
    text: &'a str,
    is_hidden: bool,
}

struct Chain {
    seen: TextTrack,
    text: String,
    is_hidden: bool,
    /// In pixels a frame: at its start, and at its end.
    speeds: [Option<[f64; 2]>; 2],
}

impl Chain {
    /// Covers the way of the text from one end to a frame beyond that end.
    fn guess(&self, end: usize, frame: usize) -> TextBox {
        let (seen, own) = [self.seen.keys[0], self.seen.last()][end];
        let speed = self.speeds[end].unwrap_or_default();
        own.around(&own.moved(speed.map(|it| it * (frame as f64 - seen as f64))))
    }

    /// How badly a mark fits, if it can be this text at all.
    fn misfit(&self, mark: &Mark) -> Option<f64> {
        let (last, shared) = (self.seen.last().1, self.text.len().min(mark.text.len()).min(3));
        if self.text.as_bytes()[..shared] != mark.text.as_bytes()[..shared]
            && self.text.len().abs_diff(mark.text.len()) > 1
        {
            return None;
        }
        let away = distance(last.centre(), mark.region.centre()) / last.sides[3];
        if self.text == mark.text && mark.text.len() >= DISTINCT_LENGTH && away < FURTHEST_SCROLL {
            return Some(away / FURTHEST_SCROLL - 1.0);
        }
        let is_alike =
            self.text.as_bytes()[..shared] == mark.text.as_bytes()[..shared] || away < 0.25;
        (is_alike && last.overlap(&mark.region) >= LEAST_OVERLAP).then_some(away)
    }

    fn push(&mut self, frame: usize, mark: &Mark) {
        let (seen, last) = self.seen.last();
        // The detector's boxes jitter by less than their margins.
        let is_still = last.angle == mark.region.angle
            && (0..4).all(|at| (last.sides[at] - mark.region.sides[at]).abs() <= 1.0);
        let own = if is_still { last } else { mark.region };
        let speed =
            [0, 1].map(|axis| (own.centre()[axis] - last.centre()[axis]) / (frame - seen) as f64);
        self.speeds = [self.speeds[0].or(Some(speed)), Some(speed)];
        (seen + 1..frame).for_each(|between| self.seen.push(between, last.around(&own)));
        self.seen.push(frame, own);
        (self.text, self.is_hidden) = (mark.text.into(), self.is_hidden || mark.is_hidden);
    }
}

#[derive(Default)]
pub struct TextTracker {
    /// Whether it follows secrets, or else lines.
    is_of_secrets: bool,
    /// Whether the frames are pages, between which nothing is followed.
    is_of_pages: bool,
    frames: usize,
    open: Vec<Chain>,
    closed: Vec<Chain>,
}

impl TextTracker {
    pub fn new(is_of_secrets: bool, is_of_pages: bool) -> Self {
        Self { is_of_secrets, is_of_pages, ..Self::default() }
    }

    /// Takes the next frame's lines.
    pub fn add(&mut self, lines: &[Line]) {
        let (frame, gap) = (self.frames, if self.is_of_pages { 0 } else { GAP });
        self.frames += 1;
        let ended = self.open.extract_if(.., |chain| frame - chain.seen.last().0 > gap);
        self.closed
            .extend(ended.filter(|it| it.is_hidden).map(|it| Chain { text: String::new(), ..it }));
        let words = lines.iter().flat_map(|line| &line.words);
        let marks: Vec<_> = match self.is_of_secrets {
            true => words
                .map(|it| Mark { region: it.region, text: &it.text, is_hidden: it.is_secret })
                .collect(),
            false => lines
                .iter()
                .map(|it| Mark { region: it.region, text: "", is_hidden: true })
                .collect(),
        };
        for mark in &marks {
            let free = self.open.iter_mut().filter(|chain| chain.seen.last().0 < frame);
            match free
                .filter_map(|it| Some((it.misfit(mark)?, it)))
                .min_by(|a, b| a.0.total_cmp(&b.0))
            {
                Some((_, chain)) => chain.push(frame, mark),
                None => self.open.push(Chain {
                    seen: TextTrack { keys: vec![(frame, mark.region)] },
                    text: mark.text.into(),
                    is_hidden: mark.is_hidden,
                    speeds: [None; 2],
                }),
            }
        }
    }

    /// The boxes to hide in the latest frame of a live clip. This forgets the past, which would only grow.
    #[cfg_attr(not(bindings), allow(dead_code))]
    pub fn live(&mut self) -> Vec<TextBox> {
        self.closed.clear();
        self.open.iter_mut().for_each(|it| it.seen.keys = vec![it.seen.last()]);
        self.open.iter().filter(|it| it.is_hidden).map(|it| it.guess(1, self.frames - 1)).collect()
    }

    pub fn tracks(&self) -> Vec<TextTrack> {
        let margin = if self.is_of_pages { 0 } else { MARGIN };
        let track = |chain: &Chain| {
            let (first, last) = (chain.seen.keys[0].0, chain.seen.last().0);
            let mut track = TextTrack { keys: Vec::new() };
            (first.saturating_sub(margin)..first).for_each(|at| track.push(at, chain.guess(0, at)));
            chain.seen.keys.iter().for_each(|&(at, own)| track.push(at, own));
            (last + 1..self.frames.min(last + 1 + margin))
                .for_each(|at| track.push(at, chain.guess(1, at)));
            track
        };
        self.closed.iter().chain(&self.open).filter(|it| it.is_hidden).map(track).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(y: f64) -> TextBox {
        TextBox { sides: [10.0, y, 100.0, 20.0], angle: 0.0 }
    }

    /// The tracks of a line that is at these heights, where it is seen.
    fn tracks(are_pages: bool, heights: impl Iterator<Item = Option<f64>>) -> Vec<TextTrack> {
        let mut tracker = TextTracker::new(false, are_pages);
        heights.for_each(|y| {
            tracker.add(y.map(|y| Line { region: at(y), words: Vec::new() }).as_slice())
        });
        tracker.tracks()
    }

    #[test]
    fn a_line_that_scrolls_is_covered_where_it_is_missed_and_a_little_beyond() {
        let is_seen = |frame| (10..15).contains(&frame) || (17..25).contains(&frame);
        let [track] = &tracks(false, (0..40).map(|it| is_seen(it).then_some(3.0 * it as f64)))[..]
        else {
            panic!()
        };
        for frame in 0..40 {
            let overlap = track.at(frame).map(|it| it.overlap(&at(3.0 * frame as f64)));
            assert_eq!(overlap, (5..30).contains(&frame).then_some(1.0), "in frame {frame}");
        }
    }

    #[test]
    fn a_line_that_jitters_has_two_keys_but_pages_have_a_track_each() {
        let heights = (0..100).map(|frame| Some(50.0 + f64::from(frame % 2)));
        assert_eq!(
            tracks(false, heights.clone()),
            [TextTrack { keys: vec![(0, at(50.0)), (99, at(50.0))] }]
        );
        assert!(
            tracks(true, heights)
                .iter()
                .zip(0..)
                .all(|(it, page)| it.keys.len() == 1 && it.keys[0].0 == page)
        );
    }
}
