//! The basics that every other module builds on.

pub mod box_index;
pub mod control;
pub mod error;
pub mod grid;
pub mod limits;
pub mod memory;
pub mod progress;
pub mod timings;
pub mod warning;
