//! WebP.

mod quality;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
pub(super) use {
    read::chunks,
    write::{chunk, extended},
};
