//! The face detector.
//!
//! The picture is halved again and again, and each size is cut into `tiles`. A backend runs the
//! `model`, a small convolutional network, on each tile. Its outputs become `detections`, some of which
//! get a `closer` look. The detections of one face, from any tile, are merged into a `face`.

pub mod closer;
pub mod detections;
pub mod face;
pub mod model;
pub mod pyramid;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
pub mod tiles;
