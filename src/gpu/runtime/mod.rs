//! A device and its plumbing. Ops make [`Recording`]s, and only this module submits or waits.

mod adapter;
#[cfg(target_arch = "wasm32")]
mod browser;
mod buffer;
#[cfg(bindings)]
mod canvas;
mod device;
mod encoder;
mod mapping;
mod pipelines;
mod queue;
mod recording;
pub mod stopwatch;
pub mod transfer;

pub use adapter::{AdapterId, AdapterInfo, adapters};
pub use buffer::{Buffer, Buffers, ORDINARY_BYTES, STORAGE, Scratch};
#[cfg(bindings)]
pub use canvas::Canvas;
pub use device::Device;
pub use mapping::Piece;
pub use queue::{SECONDS_PER_WAIT, SUBMISSION_COST};
pub use recording::{Command, Launch, Recording, Slot};
