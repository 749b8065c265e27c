//! What an MP4's or a Matroska file's header tells a player, and ffprobe leaves out.

mod matroska;
mod mp4;
mod track;

use std::fs::File;
use std::io;

use super::probe::Source;
pub use track::{Header, Track};

/// Any other container has an empty header.
pub fn read(source: &Source) -> io::Result<Header> {
    let file = &File::open(&source.path)?;
    match &source.demuxer[..] {
        "mov" => mp4::read(file),
        "matroska" => matroska::read(file),
        _ => Ok(Header::default()),
    }
}
