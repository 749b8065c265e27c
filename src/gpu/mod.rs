//! The GPU backend.
//!
//! `device`, `buffer`, `mapping`, `transfer`, `launch` and `pipelines` are the plumbing. Each
//! algorithm has a file named like its shader, which turns a planned pass into launches. `program`
//! strings passes together, `choice` picks one, `job` readies it, and `arrays` and `images` feed it
//! tile by tile.

mod adapter;
mod arrays;
mod bands;
mod blocks;
#[cfg(target_arch = "wasm32")]
mod browser;
mod buffer;
mod check;
mod choice;
mod column;
mod device;
mod dft;
mod direct;
mod fft;
mod general;
mod grid;
mod images;
mod job;
mod launch;
mod mapping;
mod measure;
mod pipelines;
mod planes;
mod program;
mod shader;
mod transfer;
mod view;
mod wgsl;

pub use adapter::{AdapterId, AdapterInfo, adapters};
pub use bands::Bands;
pub use device::Gpu;
pub use job::{Request, Run};
pub use view::Scene;
