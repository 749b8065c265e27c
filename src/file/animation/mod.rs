//! Animations: GIF, APNG and WebP with all of their frames.

mod apng;
pub(super) mod frames;
pub(super) mod gif;
pub(super) mod read;
pub(super) mod write;
