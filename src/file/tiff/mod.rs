//! TIFF and BigTIFF.
//!
//! `series` groups the pages by the descriptions that ImageJ, OME and tifffile give. Reading then goes
//! strip by strip, or tile by tile: `layout` finds the blocks, `compression` expands them, and `picture`
//! turns their samples into pixels, or `array` into numbers. The `tiff` crate only writes here, since its
//! decoder refuses palettes and two-dimensional Group 3 fax, ignores reversed bit order, and lets a cut
//! JPEG strip pass.

mod array;
mod colour;
mod compression;
mod description;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
mod encoding;
mod layout;
mod ome;
mod packer;
mod picture;
mod read;
mod series;
mod stored;
mod tags;
mod write;

pub(super) use read::{read_all, read_first};
pub(super) use write::write;
#[cfg(not(target_arch = "wasm32"))]
pub(super) use {
    disk::{DiskPages, locate},
    encoding::Encoding,
    write::header,
};
