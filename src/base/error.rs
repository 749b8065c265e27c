//! The crate's one error type.

/// Why a call failed. Each message names the cause in words that a visitor can act on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option, a kernel or a shape is not valid.
    #[error("{0}")]
    Invalid(String),
    /// The input is valid but past one of the stated limits.
    #[error("{0}")]
    TooLarge(String),
    /// Wasm has no room for this many more bytes, beside what it holds.
    #[error(
        "There is not enough memory: this needs another {} MB, and wasm has 4 GB in all. \
         Close other pictures, or try a smaller picture, a smaller radius or another format.",
        .0.div_ceil(1_000_000)
    )]
    OutOfMemory(u64),
    /// The file is damaged, or of a kind that cannot be read or written.
    #[error("{0}")]
    File(String),
    /// The file is a picture in a format, named here, that only a browser may be able to decode.
    #[error(
        "This is an {0} picture, which cannot be decoded here. Convert it to JPEG or PNG first."
    )]
    ForeignFormat(&'static str),
    /// A codec's wasm instance lacks a part that JavaScript loads on demand. Callers never see this.
    #[cfg(any(bindings, heavy))]
    #[error("A codec is not loaded yet.")]
    NeedsCodec(LazyCodec),
    /// ffmpeg or ffprobe, which a video needs, is missing or has failed.
    #[cfg(not(target_arch = "wasm32"))]
    #[error("{0}")]
    Program(String),
    /// No GPU could be opened.
    #[error("No GPU is available: {0}")]
    NoGpu(String),
    /// The GPU was lost, ran out of memory or refused a command.
    #[error("The GPU failed: {0}")]
    Gpu(String),
    /// The caller cancelled the job.
    #[error("The job was cancelled.")]
    Cancelled,
}

/// The codecs that JavaScript loads on demand.
#[cfg(any(bindings, heavy))]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LazyCodec {
    /// The reader of TIFF, WebP, HEIC, or a rare kind of JPEG. A browser may be able to stand in.
    RareReader,
    /// The readers and writers of animations, and the writers of GIF and TIFF.
    Animation,
    /// The writer of lossy WebP.
    Libwebp,
}

/// A result whose error is this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns early with an [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::Error::Invalid(format!($($message)+)));
        }
    }};
}
pub(crate) use require;
