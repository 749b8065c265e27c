//! Reads options from JSON, under the names that JavaScript and the command use.

// Only the bindings declare types, and read the options of an engine or a view.
#![cfg_attr(any(not(bindings), slim), allow(dead_code, unused_imports))]

mod declarations;
mod detectors;
mod faces;
pub mod fields;
pub mod kernel;
mod records;
mod region;
mod stencil;
mod values;

pub use records::{EditOptions, EngineOptions, FileOptions, JobOptions, SaveOptions, View};
pub use region::{Attachment, RegionOptions};
#[cfg(feature = "python")]
pub use stencil::StencilOptions;
pub use values::{Colour, FrameChoice};
