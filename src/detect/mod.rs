//! Finds what should be hidden. It produces only shapes, which the rest of the crate hides.
//!
//! Nothing here reads a whole picture. It asks for `tile`s, which a backend samples from the picture's
//! `pyramid`, so the pixels can stay on a GPU.

pub mod ellipse;
pub mod faces;
pub mod pyramid;
pub mod tile;
pub mod tracks;
