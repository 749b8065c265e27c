//! The CPU backend. Each tile of a graph is a job, which runs here or on a pool of workers.

mod backend;
mod canvas;
mod curve;
mod direct;
mod factored;
mod fft;
mod image;
mod job;
mod levels;
pub mod network;
mod padded;
mod passes;
mod pixels;
mod pool;
mod rank;
mod real;
#[cfg(any(bindings, test))]
mod remote;
mod stacks;
#[cfg(not(target_arch = "wasm32"))]
mod threads;
mod transform;
pub mod view;

pub use backend::Cpu;
#[cfg(bindings)]
pub use {job::Job, pool::Batch, pool::Pool, remote::take_turns};
