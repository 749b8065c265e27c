//! The choices in writing a video.

/// A container that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum VideoFormat {
    /// MP4.
    Mp4,
    /// QuickTime.
    Mov,
    /// WebM.
    Webm,
    /// Matroska.
    Mkv,
}

impl VideoFormat {
    /// The format that is written to a file with this extension, which has no dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let all = [Self::Mp4, Self::Mov, Self::Webm, Self::Mkv];
        let usual = all.into_iter().find(|it| it.extension().eq_ignore_ascii_case(extension));
        usual.or(extension.eq_ignore_ascii_case("m4v").then_some(Self::Mp4))
    }

    /// The usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Mov => "mov",
            Self::Webm => "webm",
            Self::Mkv => "mkv",
        }
    }

    pub(super) fn is_matroska(self) -> bool {
        matches!(self, Self::Webm | Self::Mkv)
    }

    /// ffmpeg's name for the format.
    pub(super) fn muxer(self) -> &'static str {
        if self == Self::Mkv { "matroska" } else { self.extension() }
    }
}

/// How a video is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct VideoSaving {
    /// The container.
    pub format: VideoFormat,
    /// Whether the sound is kept.
    pub sound: bool,
}

impl VideoSaving {
    /// In this format, with the sound.
    pub fn new(format: VideoFormat) -> Self {
        Self { format, sound: true }
    }
}
