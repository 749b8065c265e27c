//! The face detector.
//!
//! A `search` has two rounds, each a `scan` in which a backend runs the `model`, a small convolutional
//! network, on some tiles. The `sweep` goes over the whole picture at several sizes, and proposes
//! `detections`. Each of those then gets a few close `looks`, which settle whether it is a `face`.

pub mod detections;
pub mod face;
mod looks;
pub mod model;
pub mod scan;
pub mod search;
mod sweep;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
