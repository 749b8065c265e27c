//! Follows any box through a clip, in position and size, by how its pixels correlate.

use super::correlation::Grey;
use super::path::{self, End, Link};
use super::scene::{Moment, Scene};
use super::track::Track;
use crate::detect::ellipse::Ellipse;
use crate::detect::faces::search::{overview, thumbnail};
use crate::detect::pyramid::{Pyramid, Rgb};
use crate::detect::tile::Tile;

/// The template shows this many times the box's width and height, since a plate's outline is easier to
/// find than its letters. It has about this many samples a side.
const CONTEXT: f64 = 1.5;
const TEMPLATE_SIDE: f64 = 32.0;
/// A match is looked for this many coarse samples from where it is expected, and this many once it is lost.
const REACH: [i32; 2] = [20, 48];
/// Under this likeness the match is lost. It takes more to find it again, and more still to learn
/// from it, so that the template does not become whatever passes in front.
const LOST: f64 = 0.6;
const FOUND_AGAIN: f64 = 0.7;
const LEARNED_FROM: f64 = 0.8;
/// The share of a match that each template takes on. The slow one stops the quick one from drifting.
const LEARNING: [f32; 2] = [0.4, 0.05];
/// The likeness that a match must gain for a change of its size, as a logarithm.
const SIZE_RELUCTANCE: f64 = 0.03;
/// The cover is larger than the match by this share of its sides, on each side.
const MARGIN: f64 = 0.12;

/// Takes the frame in which the box was drawn, then all later ones, and then the earlier ones backwards.
pub struct Follower {
    start: usize,
    drawn: Ellipse,
    moments: Vec<Moment>,
    thumbnail: Rgb,
    /// The way forwards and the way back.
    ways: Vec<Way>,
}

#[derive(Clone)]
struct Way {
    scene: Scene,
    /// In the order in which they were found.
    matches: Vec<Link>,
    /// The samples across and down in each template.
    size: [usize; 2],
    templates: [Grey; 2],
    /// Of half the size, for the first, wide search.
    coarse: Grey,
}

impl Follower {
    /// `sides` is the box's left, top, width and height in the frame `start`.
    pub fn new(sides: [f64; 4], start: usize, frames: usize) -> Self {
        let (drawn, moments) = (Ellipse::in_box(sides), vec![Moment::default(); frames]);
        Self { start, drawn, moments, thumbnail: Vec::new(), ways: Vec::new() }
    }

    pub fn add(&mut self, frame: usize, picture: [usize; 2], pyramid: &Pyramid) {
        let whole = overview(picture);
        let whole = (whole, pyramid.sample(&whole));
        if frame == self.start {
            let mut scene = Scene::default();
            let at = scene.add(frame, 0.0, whole);
            let aspect = (self.drawn.radii[0] / self.drawn.radii[1]).sqrt().clamp(0.3, 3.0);
            let size =
                [aspect, 1.0 / aspect].map(|it| 4 * (TEMPLATE_SIDE * it / 4.0).round() as usize);
            let [template, coarse] =
                [1, 2].map(|by| patch(pyramid, self.drawn, size.map(|it| it / by), 0));
            let matches = vec![Link { at, head: self.drawn, score: 1.0 }];
            let way = Way { scene, matches, size, templates: [template.clone(), template], coarse };
            (self.moments[frame], self.thumbnail) = (at, pyramid.sample(&thumbnail(self.drawn)));
            self.ways = vec![way.clone(), way];
        } else {
            let way = &mut self.ways[usize::from(frame < self.start)];
            self.moments[frame] = way.scene.add(frame, 0.0, whole);
            way.search(self.moments[frame], pyramid);
        }
    }

    /// A box for every frame. Its `doubts` are the frames in which the match was lost.
    pub fn track(&self) -> Track {
        let all = self.ways[1].matches[1..].iter().rev().chain(&self.ways[0].matches);
        let links =
            Vec::from_iter(all.map(|it| Link { head: it.head.grown(1.0 + 2.0 * MARGIN), ..*it }));
        let [first, last] = [End::first(&links), End::last(&links)];
        let before = self.moments[..first.outer.at.frame].iter().map(|at| first.guess(at, true));
        let after = self.moments[last.outer.at.frame + 1..].iter().map(|at| last.guess(at, true));
        let boxes = Vec::from_iter(before.chain(path::bridged(&links, &self.moments)).chain(after));

        let (mut doubts, mut next) = (Vec::new(), 0);
        for frame in links.iter().map(|it| it.at.frame).chain([self.moments.len()]) {
            doubts.extend((next < frame).then(|| next..=frame - 1));
            next = frame + 1;
        }
        let score = links.iter().map(|it| it.score).sum::<f64>() / self.moments.len() as f64;
        Track { doubts, ..Track::new(0, &boxes, score, &self.thumbnail) }
    }
}

impl Way {
    fn search(&mut self, at: Moment, pyramid: &Pyramid) {
        let end = End::last(&self.matches);
        let is_lost = end.outer.at.frame.abs_diff(at.frame) > 1;
        let (reach, half) = (REACH[usize::from(is_lost)], self.size.map(|side| side / 2));
        // What has been coming nearer most likely goes on to, if a little less.
        let earlier = self.matches[self.matches.len().saturating_sub(4)].head;
        let growth = (end.outer.head.diameter() / earlier.diameter()).sqrt().sqrt();
        let mut places: Vec<Ellipse> = Vec::new();
        for place in end.expected(&at).map(|it| it.grown(growth)) {
            if places.iter().all(|it| it.apart_from(place) > 0.5) {
                places.push(place);
            }
        }
        let best_near = |place: Ellipse| {
            let area = patch(pyramid, place, half, reach as usize);
            let (shift, _) = self.coarse.find_in(&area, [reach; 2], 0.1 / f64::from(reach));
            let step = steps(place, half);
            self.refined(
                pyramid,
                place.at([0, 1].map(|axis| place.centre[axis] + shift[axis] * step[axis])),
            )
        };
        let all = places.into_iter().map(best_near);
        let (_, head) = all.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a place");
        let found = patch(pyramid, head, self.size, 0);
        let [quick, slow] = self.templates.each_ref().map(|it| it.likeness(&found));
        let score = quick.max(slow);
        if score > if is_lost { FOUND_AGAIN } else { LOST } {
            self.matches.push(Link { at, head, score });
        }
        if score > LEARNED_FROM {
            self.templates.iter_mut().zip(LEARNING).for_each(|(it, share)| it.learn(&found, share));
            self.coarse.learn(&patch(pyramid, head, half, 0), LEARNING[0]);
        }
    }

    /// Climbs from a box to the best one near it, in ever smaller steps. It gives that after its worth.
    fn refined(&self, pyramid: &Pyramid, from: Ellipse) -> (f64, Ellipse) {
        let worth = |place: Ellipse| {
            let found = patch(pyramid, place, self.size, 0);
            let [x, y] = [0, 1].map(|axis| (place.radii[axis] / from.radii[axis]).ln());
            let sum: f64 = self.templates.iter().map(|it| it.likeness(&found)).sum();
            sum / 2.0 - SIZE_RELUCTANCE * (x.abs() + y.abs() + 2.0 * (x - y).abs())
        };
        let (mut best, step) = ((worth(from), from), steps(from, self.size));
        // Across, down, wider and higher.
        const MOVES: [[f64; 4]; 5] = [
            [1.0, 0.0, 0.0, 0.0],
            [0.0, 1.0, 0.0, 0.0],
            [0.0, 0.0, 1.0, 1.0],
            [0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ];
        for stride in [1.0, 1.0, 1.0, 0.5, 0.5, 0.25, 0.25] {
            for way in
                MOVES.into_iter().flat_map(|way| [stride, -stride].map(|by| way.map(|it| it * by)))
            {
                let Ellipse { centre, radii, .. } = best.1;
                let place = Ellipse {
                    centre: [0, 1].map(|axis| centre[axis] + way[axis] * step[axis]),
                    radii: [0, 1]
                        .map(|axis| (radii[axis] * (1.0 + 0.04 * way[axis + 2])).clamp(1.0, 1e5)),
                    angle: 0.0,
                };
                let worth = worth(place);
                if worth > best.0 {
                    best = (worth, place);
                }
            }
        }
        best
    }
}

/// The pixels between two samples, across and down, of a template of this size.
fn steps(place: Ellipse, size: [usize; 2]) -> [f64; 2] {
    [0, 1].map(|axis| 2.0 * CONTEXT * place.radii[axis] / size[axis] as f64)
}

/// A box and its context in this many samples, with `border` more on every side.
fn patch(pyramid: &Pyramid, place: Ellipse, size: [usize; 2], border: usize) -> Grey {
    let ([across, down], size) = (steps(place, size), size.map(|side| side + 2 * border));
    let tile = Tile::new(place.centre, across, 0.0, size).stretched(down / across);
    Grey::new(&pyramid.sample(&tile), size)
}
