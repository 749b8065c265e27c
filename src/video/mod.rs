//! Reads and writes video files through the `ffmpeg` and `ffprobe` on `PATH`. Not in wasm.
//!
//! A [`Video`] is what a player shows of a file, and no more. [`Engines`](crate::Engines) runs a job on one.
//! `src/web/js/video` follows the same rules in a browser, and `tests/page/played.spec.js` holds both to them.
//!
//! ffprobe's `probe` and the file's own `header` describe the tracks. The `timeline` says which frames
//! show when, and the `picture` how each is cropped and turned. Frames come from a `decoder` and go to an
//! `encoder` as `planes` of luma and chroma, and that encoder copies the `sound`.

mod codecs;
mod decoder;
mod encoder;
mod format;
mod header;
mod matroska_stream;
mod metadata;
mod open;
mod picture;
mod planes;
mod probe;
mod process;
mod raw_frames;
mod sound;
mod timeline;

pub(crate) use decoder::Decoder;
pub(crate) use encoder::{Encoder, Plan};
pub use format::{VideoFormat, VideoSaving};
pub use open::Video;
pub(crate) use planes::to_planes;
pub(crate) use process::{Supervisor, supervised};
