//! What a call asks for, as validated plain data.

pub mod along_axes;
#[cfg(feature = "python")]
pub mod chain;
pub mod edge;
pub mod filter;
pub mod kernel;
pub mod options;
pub mod per_axis;
pub mod region;
pub mod shape;
pub mod stencil;
pub mod view;
mod window;
mod with_window;
