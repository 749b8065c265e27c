//! PNG.

mod indexed;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
pub(super) use write::{QUICK_LEVEL, describe, with_colour_chunks};
