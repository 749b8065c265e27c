//! The GPU backend.
//!
//! `shader/` has the shaders' text, and `runtime/` a device with its plumbing. Each file of `ops/`
//! turns an op into launches of its shader. `choice` picks the passes of a convolution, `check` tries
//! them, and `program` holds their tables. `images` and `arrays` record a tile's ops, and `backend`,
//! `via_host` and `measure` run the recordings.

mod arrays;
mod backend;
mod bands;
mod check;
mod choice;
mod images;
mod measure;
mod ops;
mod program;
mod programs;
mod runtime;
mod shader;
mod via_host;

pub use backend::Gpu;
pub use bands::Bands;
pub use measure::measure;
pub use ops::view::Scene;
pub use runtime::{AdapterId, AdapterInfo, adapters};
