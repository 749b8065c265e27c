//! What a call asks for, as validated plain data.

pub mod kernel;
pub mod options;
pub mod region;
pub mod stencil;
pub mod view;
