//! Tells pictures, videos and other files apart, by their first bytes and their extensions.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use file_format::FileFormat;
use gpublur::file::{self, Format};

/// A file with one of these is a video, even if it is too damaged to look like one. `ts` is not among
/// them, since it is TypeScript's too.
const VIDEO_EXTENSIONS: &str = "264 265 3g2 3gp asf avi dav dv flv h264 h265 hevc ivf m2ts m2v m4v mjpeg \
    mjpg mkv mov mp4 mpeg mpg mts mxf nut ogv vob webm wmv y4m";

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A picture or an array, and the formats that it may be saved in by default. With none, it cannot be
    /// read, or not before its turn.
    Picture(Vec<Format>),
    Video,
    /// It was named on the command line, so ffmpeg is asked.
    Unknown,
    /// It is left alone, for this reason.
    Skipped(&'static str),
}

pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The kind of a regular file.
pub fn kind_of(path: &Path) -> Kind {
    let mut head = Vec::new();
    let is_readable = File::open(path).and_then(|it| it.take(1024).read_to_end(&mut head)).is_ok();
    let (formats, extension) = (file::usual_formats(&head), extension_of(path));
    if !formats.is_empty() {
        return Kind::Picture(formats);
    }
    let content = FileFormat::from_file(path).unwrap_or_default().kind();
    if content == file_format::Kind::Video || VIDEO_EXTENSIONS.split(' ').any(|it| it == extension)
    {
        Kind::Video
    } else if content == file_format::Kind::Image
        || file::is_known_extension(&extension)
        || !is_readable
    {
        Kind::Picture(Vec::new())
    } else {
        Kind::Unknown
    }
}
