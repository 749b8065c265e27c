//! Follows faces through a clip. docs/video.md has the rules in words.
//!
//! The `tracker` links each frame's detections to those before them, and `cuts` end every such `chain`.
//! A chain then becomes a track, with an `ellipse` for every frame, also where the detector missed it.

mod chain;
mod cuts;
mod ellipse;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod thumbnail;
mod tracker;

pub use tracker::{Track, Tracker};
