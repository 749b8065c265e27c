//! The basics that every other module builds on.

pub mod box_index;
#[cfg(not(target_arch = "wasm32"))]
pub mod boxes;
pub mod control;
pub mod error;
pub mod grid;
pub mod limits;
pub mod memory;
pub mod order;
pub mod parallel;
pub mod progress;
pub mod simd;
pub mod timings;
pub mod warning;

/// Whether this is the build for JavaScript, and not a native one.
pub const IS_WASM: bool = cfg!(target_arch = "wasm32");
