//! The CPU backend. Each tile of a graph is a job, which runs here or on a pool of workers.

mod backend;
mod canvas;
mod curve;
mod detectors;
mod direct;
pub mod errand;
mod factored;
mod fft;
mod fixed_point;
mod image;
mod job;
mod levels;
mod narrow;
mod network;
mod neural;
#[cfg(target_arch = "x86_64")]
mod neural_avx;
mod padded;
mod passes;
mod pixels;
mod pool;
mod rank;
mod real;
#[cfg(any(bindings, test))]
mod remote;
mod sums;
#[cfg(not(target_arch = "wasm32"))]
mod threads;
mod transform;
pub mod view;

pub use backend::Cpu;
pub use job::plan;
#[cfg(bindings)]
pub use {job::Job, pool::Batch, pool::Pool, remote::run_on_workers};
#[cfg(feature = "python")]
pub use {rank::Key, rank::Patch, rank::Selector, real::Real, sums::Terms, sums::WIDTH};
