//! JPEG. Section numbers in these files are those of the standard, ITU-T T.81.
//!
//! The encoder is our own because those of `image` and `jpeg-encoder` have no SIMD in wasm, where they
//! take several times as long as a browser's canvas.

mod colour;
mod dct;
mod huffman;
mod read;
mod segments;
mod tables;
mod write;

pub(super) use read::{read, read_components};
pub(super) use tables::standard_coding;
pub(super) use write::write;
