//! The elements of a Matroska or WebM file.

use std::fs::File;
use std::io;

use super::track::{Crop, Header, Track, bytes_in, children, children_in, unsigned};
use crate::video::matroska_stream::id;

/// An id and a size each have as many bytes as their first has leading zeros, and one more.
fn head(bytes: &[u8]) -> Option<(u32, usize, Option<u64>)> {
    let number =
        |at: usize| bytes.get(at..=at + bytes.get(at)?.checked_ilog2().map(|it| 7 - it)? as usize);
    let id = number(0)?;
    let size = number(id.len())?;
    let unknown = (1 << (7 * size.len())) - 1;
    let length = Some(unsigned(size) & unknown).filter(|&it| it != unknown);
    Some((unsigned(id) as u32, id.len() + size.len(), length))
}

fn find(bytes: &[u8], id: u32) -> Option<&[u8]> {
    children(bytes, head).find(|it| it.0 == id).map(|it| it.1)
}

fn number(bytes: &[u8], id: u32) -> Option<u64> {
    find(bytes, id).map(unsigned)
}

pub fn read(file: &File) -> io::Result<Header> {
    let mut header = Header::default();
    let first = |at, id| children_in(file, at, head).find(|it| it.0 == id).map(|it| it.1);
    let segment = first(0, id::SEGMENT).unwrap_or_default();
    header.is_cut_short = segment.end > file.metadata()?.len();
    header.place = first(segment.start, id::TRACKS).unwrap_or_default();
    for (_, track) in children(&bytes_in(file, header.place.clone())?, head) {
        let list = match number(track, id::TRACK_TYPE) {
            Some(1) => &mut header.pictures,
            Some(2) => &mut header.sounds,
            _ => continue,
        };
        let video = find(track, id::VIDEO).unwrap_or_default();
        let is_disabled = number(track, id::FLAG_ENABLED) == Some(0);
        list.push(Track { is_disabled, crop: crop(video), pose: pose(video), ..Track::default() });
    }
    Ok(header)
}

fn crop(video: &[u8]) -> Option<Crop> {
    let margins = id::PIXEL_CROPS.map(|id| number(video, id).unwrap_or(0).min(1 << 20) as usize);
    let size = |ids: [u32; 2]| Some([number(video, ids[0])? as f64, number(video, ids[1])? as f64]);
    let stored = size(id::PIXEL_SIZE).filter(|_| margins != [0; 4])?;
    let [width, height] =
        [0, 1].map(|axis| stored[axis] - (margins[axis] + margins[axis + 2]) as f64);
    // A tool that adds a crop often leaves the size to display as it was.
    let display = size(id::DISPLAY_SIZE).filter(|&it| it != stored && !it.contains(&0.0));
    Some(Crop {
        margins,
        pixel_aspect: display.map_or(1.0, |[across, down]| across / down * height / width),
    })
}

fn pose(video: &[u8]) -> Option<(f64, [bool; 2])> {
    let flat = find(video, id::PROJECTION)
        .filter(|it| number(it, id::PROJECTION_TYPE).unwrap_or(0) == 0)?;
    let [yaw, pitch, roll] = id::POSE.map(|id| match find(flat, id).unwrap_or_default() {
        float if float.len() == 4 => f32::from_bits(unsigned(float) as u32).into(),
        float => f64::from_bits(unsigned(float)),
    });
    Some((roll, [yaw, pitch].map(|it| it.abs() == 180.0)))
}
