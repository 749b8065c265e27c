//! Tells pictures, videos and other files apart, by their first bytes and their extensions.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use file_format::FileFormat;
use gpublur::file::{self, Format};

/// A file with one of these is a video, even if it is too damaged to look like one.
const VIDEO_EXTENSIONS: &str = "264 265 266 3g2 3gp asf avc avi dav divx dv f4v flv h263 h264 h265 h266 hevc ivf m1v \
    m2t m2ts m2v m4v mjpeg mjpg mkv mov mp4 mpeg mpg mpv mts mxf nut obu ogv qt rmvb ts vc1 vob webm wmv y4m";

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A picture or an array, and the formats that it may be saved in by default. A pipe has none, and nor
    /// has a picture that cannot be read.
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
    // TypeScript shares two extensions with video.
    if matches!(&extension[..], "ts" | "mts")
        && head.iter().all(|it| !it.is_ascii_control() || it.is_ascii_whitespace())
    {
        return Kind::Unknown;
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
