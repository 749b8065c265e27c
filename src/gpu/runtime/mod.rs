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
mod memory_budget;
mod pipelines;
mod queue;
mod recording;
mod scopes;
pub mod stopwatch;
pub mod transfer;

#[cfg(not(target_arch = "wasm32"))]
pub use adapter::numbered_adapters;
pub use adapter::{AdapterId, AdapterInfo, adapters};
pub use buffer::{Buffer, Buffers, STORAGE, Scratch};
#[cfg(bindings)]
pub use canvas::Canvas;
pub use device::Device;
pub use mapping::{Mapping, Piece};
pub use memory_budget::{MemoryBudget, ORDINARY_BYTES};
pub use pipelines::COMPILES_IN_BACKGROUND;
pub use recording::{Command, Launch, Recording, Slot};
