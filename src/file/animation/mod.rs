//! Animations: GIF, APNG and WebP with all of their frames.

mod apng;
mod frames;
mod gif;
mod read;
mod write;

pub use frames::{Animation, Frame};
pub(super) use gif::write_still as write_still_gif;
pub use read::{DecodedAnimation, decode_animation};
pub use write::encode_animation;
