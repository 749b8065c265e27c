//! Who a chain of sightings shows. Wherever that is in doubt, the chain starts a new part, and each
//! part becomes a track of its own. So switching a track off never uncovers somebody else.

use crate::detect::faces::search::Sighting;
use crate::detect::pyramid::Rgb;

/// Appearances that differ by fewer levels than this are alike. From [`UNLIKE`] on, they may be of two
/// people, even in frames that follow each other.
pub const ALIKE: f64 = 20.0;
const UNLIKE: f64 = 32.0;
/// A sighting is surely its chain's if it differs this many times as much from every rival, and by
/// these levels besides.
const RIVAL_RATIO: f64 = 1.5;
const RIVAL_LEAD: f64 = 8.0;
/// The share of a new appearance that is remembered.
const LEARNING: f64 = 0.25;

/// A run of sightings that are all of one person, or else all in doubt.
pub struct Part {
    /// The frames of its first and last sightings.
    pub frames: [usize; 2],
    /// Of its clearest sighting.
    pub thumbnail: Rgb,
    best_score: f64,
}

/// What casts doubt on a sighting.
pub struct Circumstances {
    /// How much it differs from the likest of the other heads that could be at its place, if any could.
    pub rival: Option<f64>,
    /// Whether frames were missed before it.
    pub follows_gap: bool,
    /// Whether it follows a cut, or lies far from where it was expected.
    pub is_leap: bool,
}

pub struct Identity {
    appearance: Vec<f64>,
    /// Whether the last part is one in doubt.
    is_contested: bool,
    pub parts: Vec<Part>,
}

impl Identity {
    pub fn new(frame: usize, first: &Sighting) -> Self {
        let mut identity = Self { appearance: Vec::new(), is_contested: false, parts: Vec::new() };
        identity.start_part(frame, first);
        identity
    }

    /// The mean difference in levels between a sighting's appearance and the remembered one.
    pub fn difference(&self, sighting: &Sighting) -> f64 {
        let pairs = self.appearance.iter().zip(sighting.appearance.as_flattened());
        pairs.map(|(own, &other)| (own - f64::from(other)).abs()).sum::<f64>()
            / self.appearance.len() as f64
    }

    pub fn add(&mut self, frame: usize, sighting: &Sighting, around: Circumstances) {
        let own = self.difference(sighting);
        let is_contested = around.rival.is_some_and(|rival| {
            self.is_contested || own > ALIKE || rival < RIVAL_RATIO * own + RIVAL_LEAD
        });
        let has_changed = around.is_leap || own > if around.follows_gap { ALIKE } else { UNLIKE };
        if is_contested != self.is_contested || has_changed && !is_contested {
            self.is_contested = is_contested;
            return self.start_part(frame, sighting);
        }
        // Beside a rival, the memory could slide from one person to the other.
        if around.rival.is_none() {
            let pairs = self.appearance.iter_mut().zip(sighting.appearance.as_flattened());
            pairs.for_each(|(own, &other)| *own += LEARNING * (f64::from(other) - *own));
        }
        let part = self.parts.last_mut().expect("there is a part");
        part.frames[1] = frame;
        if sighting.score > part.best_score {
            (part.best_score, part.thumbnail) = (sighting.score, sighting.thumbnail.clone());
        }
    }

    fn start_part(&mut self, frame: usize, sighting: &Sighting) {
        if !self.is_contested {
            self.appearance =
                sighting.appearance.as_flattened().iter().map(|&it| it.into()).collect();
        }
        let (thumbnail, best_score) = (sighting.thumbnail.clone(), sighting.score);
        self.parts.push(Part { frames: [frame; 2], thumbnail, best_score });
    }
}
