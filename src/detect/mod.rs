//! Finds what should be hidden. It produces only shapes, which the rest of the crate hides.
//!
//! Nothing here reads a whole picture. It asks for `tile`s, which a backend samples from the picture's
//! `pyramid`, so the pixels can stay on a GPU. `text` and `person` run a `network` that is data, from one of
//! the `models`. `faces` has a network of its own, whose layers each backend fuses.

pub mod ellipse;
pub mod faces;
mod model_file;
pub mod models;
pub mod network;
pub mod person;
pub mod pyramid;
pub mod text;
pub mod tile;
pub mod tracks;
