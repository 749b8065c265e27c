//! Finding faces. It only produces regions, and the rest of the crate hides them.
//!
//! The picture is halved again and again, and each size is cut into `tiles`. A backend runs the
//! `model`, a small convolutional network, on each tile. Its outputs become `sightings`, some of which
//! get a `closer` look. Those of one face, from any tile, are merged into a `face`.

pub mod closer;
pub mod face;
pub mod model;
pub mod pyramid;
pub mod sightings;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
pub mod tiles;
