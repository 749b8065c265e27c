//! Animations: GIF, APNG and WebP with all of their frames.

pub(super) mod apng;
pub(super) mod frames;
pub(super) mod gif;
mod palette;
pub(super) mod read;
pub(super) mod write;
