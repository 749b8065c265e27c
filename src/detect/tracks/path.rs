//! The places where a head was seen, in order, and the ellipses that cover it between and beyond them.
//!
//! When the camera pans, a head may go with the scene, or stay in view as in a selfie. So each guess is
//! made in both of these frames of reference, unless the head's way so far rules one out.

use super::scene::Moment;
use crate::detect::ellipse::Ellipse;
use crate::detect::tile::distance;

/// The share of the scene's motion that a head has, in each frame of reference.
const REFERENCES: [f64; 2] = [0.0, 1.0];
/// In diameters of a head: how much longer a way must be to rule its frame of reference out, and the
/// furthest that a guess goes on. One that is far off would hide half of the picture.
const LONGER_WAY: f64 = 0.5;
const FURTHEST_GUESS: f64 = 1.5;
/// How a guess grows with each frame, and the most that it grows to.
const DOUBT_PER_FRAME: f64 = 0.02;
const MOST_DOUBT: f64 = 1.2;
/// The sightings over which a head's speed is taken.
const SPEED_LINKS: usize = 5;
/// Sightings on each side over which an ellipse is smoothed, and the share of its diameter by which
/// that may move it. It grows by as much, so smoothing uncovers nothing.
const SMOOTHING: usize = 2;
const MOST_SMOOTHED: f64 = 0.015;

/// A head that was seen in one frame.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub at: Moment,
    pub head: Ellipse,
    pub score: f64,
}

impl Link {
    /// Where the head is at another moment, if it has not moved in a frame of reference.
    fn carried(&self, to: &Moment, reference: f64) -> [f64; 2] {
        [0, 1].map(|axis| self.head.centre[axis] + reference * (to.pan[axis] - self.at.pan[axis]))
    }

    /// The frames of reference in which the way to another sighting is about shortest.
    fn references(&self, other: &Self) -> impl Iterator<Item = f64> + use<> {
        let ways = REFERENCES.map(|it| distance(self.carried(&other.at, it), other.head.centre));
        let most = ways[0].min(ways[1]) + LONGER_WAY * self.head.diameter();
        REFERENCES.into_iter().zip(ways).filter(move |it| it.1 <= most).map(|it| it.0)
    }
}

/// One end of a path, and a sighting further in, from which the head's speed follows.
#[derive(Clone, Copy)]
pub struct End {
    pub outer: Link,
    inner: Link,
}

impl End {
    pub fn first(path: &[Link]) -> Self {
        Self { outer: path[0], inner: path[path.len().min(SPEED_LINKS) - 1] }
    }

    pub fn last(path: &[Link]) -> Self {
        Self { outer: path[path.len() - 1], inner: path[path.len().saturating_sub(SPEED_LINKS)] }
    }

    /// Where the head's centre is at a moment if it has stopped, and if it has kept its speed.
    fn places(&self, at: &Moment, reference: f64) -> [[f64; 2]; 2] {
        let [near, far] = [self.outer, self.inner].map(|link| link.carried(at, reference));
        let [from, to, now] = [&self.inner.at, &self.outer.at, at].map(|it| it.frame as f64);
        let share = if from == to { 0.0 } else { (now - to) / (to - from) };
        [near, [0, 1].map(|axis| near[axis] + share * (near[axis] - far[axis]))]
    }

    /// All places where the head may be at a moment.
    pub fn expected(&self, at: &Moment) -> impl Iterator<Item = Ellipse> + use<> {
        let head = self.outer.head;
        REFERENCES.map(|it| self.places(at, it)).into_iter().flatten().map(move |it| head.at(it))
    }

    /// How far a head is from the nearest of those, as [`Ellipse::apart_from`] measures it.
    pub fn apart_from(&self, head: Ellipse, at: &Moment) -> f64 {
        self.expected(at).map(|it| it.apart_from(head)).fold(f64::INFINITY, f64::min)
    }

    /// Covers the head at a moment beyond this end, if it has gone on, and perhaps if it has stopped.
    pub fn guess(&self, at: &Moment, may_have_stopped: bool) -> Ellipse {
        let (head, frames) = (self.outer.head, at.frame.abs_diff(self.outer.at.frame) as f64);
        let growth = (1.0 + DOUBT_PER_FRAME * frames).min(MOST_DOUBT);
        let furthest = FURTHEST_GUESS * head.diameter();
        let mut all: Vec<Ellipse> = Vec::new();
        for reference in self.outer.references(&self.inner) {
            let [stopped, gone_on] = self.places(at, reference);
            let first = all.first().map(|it| it.centre);
            let near = |place| first.map_or(place, |first| towards(first, place, 2.0 * furthest));
            all.push(head.at(near(towards(stopped, gone_on, furthest))).grown(growth));
            all.extend(may_have_stopped.then(|| head.at(near(stopped))));
        }
        Ellipse::around(&all)
    }
}

/// An ellipse for each frame from a path's first to its last. Nobody knows when a head moved during
/// a gap, so its whole way is covered for all of the gap.
pub fn bridged(path: &[Link], moments: &[Moment]) -> Vec<Ellipse> {
    let mut heads = vec![path[0].head];
    for (from, to) in path.iter().zip(&path[1..]) {
        for at in &moments[from.at.frame + 1..to.at.frame] {
            let ends = |reference| [from, to].map(|link| link.head.at(link.carried(at, reference)));
            heads.push(Ellipse::around(&Vec::from_iter(from.references(to).flat_map(ends))));
        }
        heads.push(to.head);
    }
    heads
}

/// The point on the way from one to another that is at most this far from the first.
fn towards(from: [f64; 2], to: [f64; 2], most: f64) -> [f64; 2] {
    let share = (most / distance(from, to)).min(1.0);
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

/// The path without the detector's jitter.
pub fn smoothed(path: &[Link]) -> Vec<Link> {
    let smooth = |(number, link): (usize, &Link)| {
        let near = &path[number.saturating_sub(SMOOTHING)..path.len().min(number + SMOOTHING + 1)];
        let mean = |part: &dyn Fn(Ellipse) -> f64| {
            near.iter().map(|it| part(it.head)).sum::<f64>() / near.len() as f64
        };
        let (own, most) = (link.head, MOST_SMOOTHED * link.head.diameter());
        let middle = [0, 1].map(|axis| mean(&|it| it.centre[axis]));
        let head = Ellipse {
            centre: towards(own.centre, middle, most),
            radii: [0, 1].map(|axis| mean(&|it| it.radii[axis]).max(own.radii[axis]) + most),
            angle: mean(&|it| it.angle).round() + 0.0,
        };
        Link { head, ..*link }
    };
    path.iter().enumerate().map(smooth).collect()
}
