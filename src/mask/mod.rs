//! How much of each pixel a layer covers, as the fast backends work it out.
//!
//! A [`Mask`] is the union of [`Part`]s. [`Mask::patches`] cuts a box into patches that are wholly
//! covered, not covered, or near a few parts. So a pixel is measured only against the parts that
//! matter to it, and most pixels against none.

mod bitmap;
mod outline;
mod part;
mod patches;
mod union;

pub use bitmap::Bitmap;
pub use outline::{Outline, length};
pub use part::Part;
pub use patches::{Cover, PATCH_SIDE, Patch};
pub use union::Mask;
