//! The GPU backend.
//!
//! `shader/` has the shaders' text, and `runtime/` a device with its plumbing. Each file of `ops/`
//! turns an op into launches of its shader. `tuning/` picks the passes of a convolution, and
//! `program` holds their tables. `images` and `arrays` record a tile's ops, `pixel_check` and
//! `array_check` test their shaders, and `backend`, `trip`, `via_host` and `measure` run the recordings.
//! `scan` runs the face detector, by `resample` and `neural`, and `network` runs the other detectors.

mod array_check;
mod arrays;
mod backend;
mod bands;
mod images;
mod measure;
mod network;
mod network_check;
mod neural;
mod ops;
mod pixel_check;
mod program;
mod programs;
mod resample;
mod runtime;
mod scan;
mod shader;
mod trip;
mod tuning;
mod via_host;

pub use backend::Gpu;
pub use bands::Bands;
#[cfg(bindings)]
pub use bands::narrow_piece;
pub use measure::measure;
pub use ops::view::Scene;
#[cfg(not(target_arch = "wasm32"))]
pub use runtime::numbered_adapters;
pub use runtime::transfer::HostBytes;
pub use runtime::{AdapterId, AdapterInfo, MemoryBudget, Piece, adapters};
pub use trip::Ends;
pub use tuning::Rankings;
pub use via_host::ViaHost;
