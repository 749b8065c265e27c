//! The boxes of an MP4 or a MOV.

use std::fs::File;
use std::io;

use super::track::{Crop, Header, Track, bytes_in, children, children_in, unsigned};
use crate::video::timeline::Edit;

/// The fields of a picture's sample description, which its boxes follow.
const DESCRIPTION_BYTES: usize = 78;

fn head(bytes: &[u8]) -> Option<(u32, usize, Option<u64>)> {
    let kind = unsigned(bytes.get(4..8)?) as u32;
    Some(match unsigned(&bytes[..4]) {
        0 => (kind, 8, None),
        1 => (kind, 16, Some(unsigned(bytes.get(8..16)?).checked_sub(16)?)),
        size => (kind, 8, Some(size.checked_sub(8)?)),
    })
}

fn is(kind: u32, name: &str) -> bool {
    kind.to_be_bytes() == name.as_bytes()
}

/// The body of the first box at a path such as `mdia/hdlr`.
fn find<'a>(bytes: &'a [u8], path: &str) -> Option<&'a [u8]> {
    let child = |bytes, name| children(bytes, head).find(|it| is(it.0, name)).map(|it| it.1);
    path.split('/').try_fold(bytes, child)
}

fn signed(bytes: &[u8], at: usize, width: usize) -> Option<f64> {
    let unused = 64 - 8 * width;
    Some(((unsigned(bytes.get(at..at + width)?) << unused) as i64 >> unused) as f64)
}

fn field(bytes: &[u8], at: usize, width: usize) -> Option<f64> {
    bytes.get(at..at + width).map(|it| unsigned(it) as f64)
}

/// The bytes of a time or a duration, which depend on the box's version.
fn time_width(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The ticks in a second, from `mvhd` or `mdhd`.
fn timescale(body: &[u8]) -> Option<f64> {
    field(body, 4 + 2 * time_width(body), 4).filter(|&it| it > 0.0)
}

pub fn read(file: &File) -> io::Result<Header> {
    let (mut header, length) = (Header::default(), file.metadata()?.len());
    for (kind, body) in children_in(file, 0, head) {
        header.is_cut_short |= body.end > length && (is(kind, "mdat") || is(kind, "moof"));
        if is(kind, "moov") && header.place.is_empty() {
            header.place = body;
        }
    }
    let movie = &bytes_in(file, header.place.clone())?;
    let is_all_muted =
        find(movie, "mvhd").and_then(|it| field(it, 12 + 3 * time_width(it), 2)) == Some(0.0);
    for (_, track) in children(movie, head).filter(|it| is(it.0, "trak")) {
        let list = match find(track, "mdia/hdlr").and_then(|it| it.get(8..12)) {
            Some(b"vide") => &mut header.pictures,
            Some(b"soun") => &mut header.sounds,
            _ => continue,
        };
        let flags = find(track, "tkhd").unwrap_or_default();
        let after_times = |at: usize| field(flags, at + 3 * time_width(flags), 2);
        let is_off = flags.get(3).is_some_and(|it| it & 1 == 0);
        let is_in_group = after_times(22).is_some_and(|group| group != 0.0);
        list.push(Track {
            is_disabled: is_off,
            is_alternative: is_off && is_in_group,
            is_muted: after_times(24) == Some(0.0) || is_all_muted,
            edits: edits(movie, track),
            crop: crop(track),
            pose: None,
        });
    }
    Ok(header)
}

fn edits(movie: &[u8], track: &[u8]) -> Option<Vec<Edit>> {
    let list = find(track, "edts/elst")?;
    let (movie_ticks, ticks) =
        (timescale(find(movie, "mvhd")?)?, timescale(find(track, "mdia/mdhd")?)?);
    let (width, mut start, mut edits) = (time_width(list), 0.0, Vec::new());
    let entries = list.get(8..)?.chunks_exact(2 * width + 4).take(field(list, 4, 4)? as usize);
    for entry in entries {
        let (length, from) = (field(entry, 0, width)? / movie_ticks, signed(entry, width, width)?);
        // An entry from −1 is a pause.
        if from != -1.0 {
            let rate = signed(entry, 2 * width, 4)? / 65_536.0;
            edits.push(Edit { start, length, from: from / ticks, rate });
        }
        start += length;
    }
    // The list may have been written before the length was known, as in a fragmented file.
    let (is_fragmented, is_alone) = (find(movie, "mvex").is_some(), edits.len() == 1);
    match edits.last_mut() {
        Some(last) if last.rate > 0.0 && (is_fragmented || is_alone && last.length == 0.0) => {
            last.length = f64::INFINITY
        }
        None if is_fragmented || start == 0.0 => edits.push(Edit { start, ..Edit::WHOLE }),
        _ => {}
    }
    Some(edits)
}

/// The clean aperture: a size, and its centre's offset from the picture's.
fn crop(track: &[u8]) -> Option<Crop> {
    let (_, description) = children(find(track, "mdia/minf/stbl/stsd")?.get(8..)?, head).next()?;
    let boxes = description.get(DESCRIPTION_BYTES..)?;
    let fraction =
        |body, at| Some(signed(body, at, 4)? / field(body, at + 4, 4)?).filter(|it| it.is_finite());
    let (aperture, mut margins) = (find(boxes, "clap")?, [0; 4]);
    for axis in 0..2 {
        let size = fraction(aperture, 8 * axis).filter(|&it| it >= 1.0)?;
        let spare = (field(description, 24 + 2 * axis, 2)? - size) / 2.0;
        let offset = fraction(aperture, 16 + 8 * axis)?;
        [margins[axis], margins[axis + 2]] =
            [spare + offset, spare - offset].map(|it| it.ceil() as usize);
    }
    let pixel_aspect = find(boxes, "pasp").and_then(|it| fraction(it, 0)).filter(|&it| it > 0.0);
    (margins != [0; 4]).then_some(Crop { margins, pixel_aspect: pixel_aspect.unwrap_or(1.0) })
}
