//! Finds what should be hidden. It produces only shapes, which the rest of the crate hides.

pub mod faces;
pub mod tracks;
