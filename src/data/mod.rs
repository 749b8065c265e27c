//! The data that is filtered: images and arrays.

pub mod array;
pub mod content;
pub mod image;
pub mod origin;
pub mod transparency;
