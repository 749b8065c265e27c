//! JPEG. Section numbers in these files are those of the standard, ITU-T T.81.
//!
//! The encoder is our own because `jpeg-encoder` has no SIMD in wasm, where it takes several times
//! as long as a browser's canvas.

mod colour;
mod dct;
mod huffman;
mod read;
mod tables;
mod write;

pub(super) use read::{read, read_components};
pub(super) use write::write;
