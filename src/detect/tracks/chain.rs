//! The detections of one head, in order, and the ellipses that cover it between and beyond them.

use super::ellipse::Ellipse;

/// In diameters of a head: how far it may be from where it was expected, how that grows with each
/// missed frame, and the most that it grows to.
const LEAST_STRAY: f64 = 0.5;
const STRAY_PER_FRAME: f64 = 0.1;
const MOST_STRAY: f64 = 1.5;
/// How a guess at where a head has gone grows with each frame, and the most that it grows to.
const DOUBT_PER_FRAME: f64 = 0.02;
const MOST_DOUBT: f64 = 1.2;
/// The most that a head's size may change between two detections.
const MOST_GROWTH: f64 = 1.8;
/// The detections over which a head's speed is taken.
const SPEED_DETECTIONS: usize = 5;
/// Frames on each side over which an ellipse is smoothed.
const SMOOTHING: usize = 2;

/// A head that was seen in one frame.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    pub frame: usize,
    pub head: Ellipse,
    /// `None` for a near miss.
    pub score: Option<f64>,
}

/// One end of a chain, and a detection further in, from which the head's speed follows.
#[derive(Clone, Copy)]
pub struct End {
    pub outer: Link,
    inner: Link,
}

impl End {
    pub fn first(chain: &[Link]) -> Self {
        Self { outer: chain[0], inner: chain[chain.len().min(SPEED_DETECTIONS) - 1] }
    }

    pub fn last(chain: &[Link]) -> Self {
        let inner = chain[chain.len().saturating_sub(SPEED_DETECTIONS)];
        Self { outer: chain[chain.len() - 1], inner }
    }

    /// Where the head's centre would be at a frame if it kept its speed.
    fn expected(self, frame: usize) -> [f64; 2] {
        let Self { outer, inner } = self;
        let span = outer.frame as f64 - inner.frame as f64;
        let share = if span == 0.0 { 0.0 } else { (frame as f64 - outer.frame as f64) / span };
        let [near, far] = [outer.head.centre, inner.head.centre];
        [0, 1].map(|axis| near[axis] + share * (near[axis] - far[axis]))
    }

    /// How badly a later detection continues the chain. Above 1, it does not.
    pub fn misfit(self, next: Link) -> f64 {
        let (new, old) = (next.head.diameter(), self.outer.head.diameter());
        if (new / old).max(old / new) > MOST_GROWTH {
            return f64::INFINITY;
        }
        // A near miss is most often no face, so it must not lead a chain astray.
        let missed = if next.score.is_some() { next.frame - self.outer.frame - 1 } else { 0 };
        let stray = (LEAST_STRAY + STRAY_PER_FRAME * missed as f64).min(MOST_STRAY);
        let away = |centre| next.head.distance_to(centre) / old;
        away(self.outer.head.centre).min(away(self.expected(next.frame))) / stray
    }

    /// Covers the head in a frame beyond this end, whether it has stopped or gone on.
    pub fn guess(self, frame: usize) -> Ellipse {
        let (head, expected) = (self.outer.head, self.expected(frame));
        // A guess that is far off would hide half of the picture.
        let share = (MOST_STRAY * head.diameter() / head.distance_to(expected)).min(1.0);
        let frames = frame.abs_diff(self.outer.frame) as f64;
        let growth = (1.0 + DOUBT_PER_FRAME * frames).min(MOST_DOUBT);
        let centre =
            [0, 1].map(|axis| head.centre[axis] + share * (expected[axis] - head.centre[axis]));
        Ellipse::around(&[head, Ellipse { centre, radii: head.radii.map(|it| growth * it) }])
    }
}

/// An ellipse for each frame from a chain's first to its last. Nobody knows when a head moved during
/// a gap, so its whole way is covered for all of the gap.
pub fn bridged(chain: &[Link]) -> impl Iterator<Item = Ellipse> {
    let later = chain.windows(2).flat_map(|pair| {
        let way = Ellipse::around(&[pair[0].head, pair[1].head]);
        std::iter::repeat_n(way, pair[1].frame - pair[0].frame - 1).chain([pair[1].head])
    });
    std::iter::once(chain[0].head).chain(later)
}

/// Each ellipse grows to hold its neighbours before the mean is taken, so smoothing uncovers nothing.
pub fn smoothed(heads: &[Ellipse]) -> Vec<Ellipse> {
    let near = |at: usize| at.saturating_sub(SMOOTHING)..heads.len().min(at + SMOOTHING + 1);
    let grown: Vec<_> = (0..heads.len()).map(|at| Ellipse::around(&heads[near(at)])).collect();
    (0..heads.len()).map(|at| Ellipse::mean(&grown[near(at)]).holding(&[heads[at]])).collect()
}
