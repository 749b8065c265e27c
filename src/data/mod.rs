//! The data that is filtered: images and arrays.

pub mod array;
pub mod axes;
pub mod content;
pub mod image;
pub mod origin;
pub mod slabs;
pub mod transparency;
