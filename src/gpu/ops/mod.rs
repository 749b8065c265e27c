//! Each op turns a part of a graph into launches of the shader with its name.

mod blocks;
mod column;
mod diffuse;
mod direct;
mod factored;
mod fft;
mod fill;
mod general;
mod grid;
mod map;
mod mask;
pub mod mix;
mod packed;
pub mod pixelate;
mod pixels;
pub mod rank;
mod raster;
pub mod repack;
pub mod unpack;
pub mod view;
pub mod wide;

pub use blocks::Sweep;
pub use column::Column;
pub use diffuse::Diffuse;
pub use direct::Direct;
pub use factored::Factored;
pub use fft::Fft;
pub use general::General;
pub use grid::Grid;
pub use map::Map;
pub use packed::Packed;
pub use pixels::{PlaneBuffer, Source};
pub use raster::{Format, Raster};
