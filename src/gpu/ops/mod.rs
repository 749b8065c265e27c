//! Each op turns a part of a graph into launches of the shader with its name.

mod blocks;
mod column;
mod direct;
mod fft;
mod fill;
mod general;
mod grid;
mod mask;
pub mod mix;
pub mod pixelate;
mod pixels;
pub mod unpack;
pub mod view;

pub use blocks::Sweep;
pub use column::Column;
pub use direct::Direct;
pub use fft::Fft;
pub use general::General;
pub use grid::Grid;
pub use pixels::{PlaneBuffer, Source};
