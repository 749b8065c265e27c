//! Decodes and encodes files: pictures and NumPy arrays.
//!
//! [`open`] gives whatever a file holds: a picture, an array, several pages or the frames of an animation.
//!
//! Only pixels, their colour space and their resolution or calibration cross from a decoded file to an
//! encoded one, so nothing private can reach an output. Each format has a module that reads it and, if
//! it is a [`Format`], writes it. The `image` crate does the work wherever it can; a module that goes
//! another way says why.

mod animation;
mod bmp;
mod copies;
mod decode;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod document;
mod encode;
mod encoded;
mod fault;
mod format;
mod geometry;
mod gif;
mod heavy;
mod heif;
mod ifd;
mod jpeg;
mod measurement;
mod notes;
mod npy;
mod numbers;
mod opening;
mod png;
mod pnm;
mod profile;
mod samples;
mod saving;
mod sniff;
mod source;
mod table;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tiff;
mod watch;
mod webp;

pub use animation::frames::{Animation, Frame};
pub use animation::read::{DecodedAnimation, decode_animation};
pub use animation::write::encode_animation;
pub use decode::{Decoded, check_length, decode, decode_with, usual_formats};
#[cfg(not(target_arch = "wasm32"))]
pub use disk::DiskArray;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use disk::DiskWriter;
pub use document::{Document, Timing, decode_stack, open};
pub use encode::{encode, encode_with};
pub use encoded::Encoded;
pub use format::Format;
#[cfg(all(any(bindings, heavy), not(slim)))]
pub(crate) use heavy::libwebp::{Libwebp, set_libwebp};
pub(crate) use measurement::as_array;
pub use opening::Opening;
pub(crate) use profile::{ToSrgb, stored_colour, to_srgb};
pub use saving::Saving;
pub use table::is_known_extension;

/// The most bytes that a file may have.
pub const MOST_BYTES: u64 = crate::base::limits::FILE_BYTES;
