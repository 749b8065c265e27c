//! How the whole picture moves from frame to frame, and where it cuts to another shot.

use super::correlation::Grey;
use crate::detect::pyramid::Rgb;
use crate::detect::tile::Tile;

/// A jolt changes the overview by this many levels, and this many times as much as the frames before did.
const LEAST_CHANGE: f64 = 20.0;
const LEAST_JUMP: f64 = 3.0;
/// The share of a change that still counts a frame later. A pan goes on although a frame is repeated.
const MEMORY: f64 = 0.6;
/// Above this correlation, only the light has changed or the camera has moved. That is when the
/// detector is likeliest to miss.
const SAME_SCENE: f64 = 0.8;
/// The camera has moved if a shift leaves at most this share of the mismatch. Above [`STILL`], there is
/// none to speak of.
const EXPLAINED: f64 = 0.6;
const STILL: f64 = 0.99;

/// A frame's place in its clip.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moment {
    pub frame: usize,
    /// In seconds.
    pub time: f64,
    /// How far the scene has moved over the picture since the first frame, in pixels.
    pub pan: [f64; 2],
    /// Whether the picture suddenly became another.
    pub is_jolt: bool,
}

#[derive(Clone, Default)]
pub struct Scene {
    last: Option<(Rgb, Grey)>,
    pan: [f64; 2],
    change: f64,
    recent_change: f64,
    /// The first frame of each shot but the first.
    pub cuts: Vec<usize>,
}

impl Scene {
    /// Takes the overview of the next frame.
    pub fn add(&mut self, frame: usize, time: f64, (tile, rgb): (Tile, Rgb)) -> Moment {
        let (grey, mut is_jolt) = (Grey::new(&rgb, tile.size), false);
        if let Some((old, before)) = self.last.as_ref().filter(|it| it.0.len() == rgb.len()) {
            let levels = rgb.as_flattened().iter().zip(old.as_flattened());
            let sum: f64 = levels.map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
            let (change, mut likeness) =
                (sum / (3 * rgb.len()) as f64, before.correlation(&grey, [0; 2]));
            if likeness < STILL {
                let reach = tile.size.map(|side| side as i32 / 3);
                let (shift, shifted) = before.find_in(&grey, reach, 0.005);
                if shifted > SAME_SCENE && 1.0 - shifted < EXPLAINED * (1.0 - likeness) {
                    self.pan = [0, 1].map(|axis| self.pan[axis] + shift[axis] * tile.step());
                    likeness = shifted;
                }
            }
            // A cut is over at once. A change that goes on is a pan, however quick.
            self.cuts.pop_if(|cut| *cut + 1 == frame && change > self.change / 2.0);
            is_jolt = likeness <= SAME_SCENE
                && change > LEAST_CHANGE.max(LEAST_JUMP * self.recent_change);
            self.cuts.extend(is_jolt.then_some(frame));
            (self.change, self.recent_change) = (change, change.max(MEMORY * self.recent_change));
        }
        self.last = Some((rgb, grey));
        Moment { frame, time, pan: self.pan, is_jolt }
    }
}
