//! Names the metadata that a saved video lacks, and erases the kind that ffmpeg would copy.

use std::fs::File;
use std::io;

use positioned_io::{ReadAt, WriteAt};

use super::header;
use super::probe::{Probe, Source, Stream};

/// The kind of metadata that a tag is, by parts of its name.
const KINDS: [(&str, &[&str]); 5] = [
    ("GPS location", &["location", "gps", "xyz"]),
    ("camera details", &["make", "model"]),
    ("date", &["date", "time"]),
    ("title and comments", &["title", "name", "comment", "desc", "artist", "author"]),
    ("other metadata", &[""]),
];
/// ffprobe lists these among the tags, though they are parts of the format.
const FORMAT_FIELDS: &str = "major_brand minor_version compatible_brands handler_name vendor_id \
    language duration alpha_mode stereo_mode";

/// The kinds that are dropped, if only the picture of this stream is saved, and any sound.
pub fn removed(probe: &Probe, picture: &Stream) -> Vec<&'static str> {
    let tags = probe.streams.iter().flat_map(|it| it.tags.keys()).chain(probe.format.tags.keys());
    let kind_of = |tag: &String| {
        let tag = tag.to_ascii_lowercase();
        let kind = KINDS.iter().find(|(_, parts)| parts.iter().any(|part| tag.contains(part)));
        kind.filter(|_| !FORMAT_FIELDS.split(' ').any(|it| it == tag)).map(|it| it.0)
    };
    let mut found = Vec::from_iter(tags.filter_map(kind_of));
    found.extend(probe.chapters.first().map(|_| "other metadata"));
    for stream in probe.streams.iter().filter(|it| it.index != picture.index) {
        found.extend(match &stream.codec_type[..] {
            "audio" => None,
            "subtitle" => Some("subtitles"),
            _ if stream.is("attached_pic") => Some("embedded thumbnail"),
            _ => Some("other tracks"),
        });
    }
    let all =
        KINDS.map(|it| it.0).into_iter().chain(["embedded thumbnail", "subtitles", "other tracks"]);
    all.filter(|it| found.contains(it)).collect()
}

/// Blanks the comments in a written file's Vorbis headers, which can name an artist and a place. A
/// decoder needs that header, so it keeps its length, and becomes a vendor's name of spaces.
pub fn erase_vorbis_comments(saved: &Source) -> io::Result<()> {
    let place = header::read(saved)?.place;
    let mut file = File::options().read(true).write(true).open(&saved.path)?;
    let mut bytes = vec![0; (place.end - place.start) as usize];
    file.read_exact_at(place.start, &mut bytes)?;
    let mut rest = &mut bytes[..];
    while let Some(start) = rest.windows(7).position(|it| it == b"\x03vorbis") {
        rest = &mut rest[start + 7..];
        // The setup header follows. The count of comments and a framing bit end this one.
        let length = rest.windows(7).position(|it| it == b"\x05vorbis");
        let name = length.and_then(|it| it.checked_sub(9)).ok_or(io::ErrorKind::InvalidData)?;
        let blank =
            [&(name as u32).to_le_bytes()[..], &vec![b' '; name], &[0, 0, 0, 0, 1]].concat();
        rest[..blank.len()].copy_from_slice(&blank);
    }
    file.write_all_at(place.start, &bytes)
}
