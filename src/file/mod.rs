//! Decodes and encodes files: pictures and NumPy arrays.
//!
//! Only pixels, their colour space and their resolution or calibration cross from a decoded file to an
//! encoded one, so nothing private can reach an output. Each format has a module that reads it and, if
//! it is a [`Format`], writes it. The `image` crate does the work wherever it can; a module that goes
//! another way says why.

#[cfg(not(bindings))]
mod animation;
mod bmp;
mod decode;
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
mod notes;
mod npy;
mod numbers;
mod png;
mod pnm;
mod profile;
mod samples;
mod saving;
mod sniff;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tiff;
mod watch;
mod webp;

#[cfg(not(bindings))]
pub use animation::{Animation, DecodedAnimation, Frame, decode_animation, encode_animation};
#[cfg(any(bindings, command))]
pub(crate) use decode::check_length;
#[cfg(all(any(bindings, heavy), not(slim)))]
pub(crate) use decode::decode_first;
#[cfg(command)]
pub(crate) use decode::decode_slices;
pub use decode::{Decoded, decode, decode_stack, decode_with};
pub use encode::{encode, encode_with};
pub use encoded::Encoded;
pub use format::Format;
pub(crate) use geometry::resized_rgb;
#[cfg(command)]
pub(crate) use pnm::maxval;
pub(crate) use profile::{ToSrgb, to_srgb};
pub use saving::Saving;
