//! Options as JSON, under the names that JavaScript and the command use.

// The command declares no types, and draws no views.
#![cfg_attr(not(bindings), allow(dead_code, unused_imports))]

pub mod fields;
pub mod kernel;
mod records;
mod stencil;
mod values;

pub use records::{EngineOptions, ImageOptions, SaveOptions, View};
