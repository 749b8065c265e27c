//! Follows faces, or any box, through a clip. docs/video.md has the rules in words.
//!
//! The `scene` tells how the whole picture moves, and where it cuts. The `tracker` links each frame's
//! sightings into chains, whose `path` covers a head also where it was missed. Where its `identity` is
//! in doubt, a chain is split into several tracks. `follow` makes a path by `correlation` instead.
//! Lines and words have their own, simpler rules in `text`.

mod correlation;
#[cfg(any(bindings, test))]
mod follow;
mod identity;
mod linking;
mod path;
mod scene;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod text;
mod track;
mod tracker;

#[cfg(bindings)]
pub use follow::Follower;
pub use text::{TextTrack, TextTracker};
pub use track::Track;
pub use tracker::Tracker;
