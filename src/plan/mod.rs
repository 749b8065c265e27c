//! From options to the work that a backend does. Nothing here needs a GPU.
//!
//! Options become an [`Edit`], a list of layers. [`Changes`] finds the areas in which it differs
//! from the last edit. The areas are cut into tiles and lowered to a [`Graph`](graph::Graph) of
//! ops, and [`choose`] finds the cheapest passes for each convolution in it.

pub mod blocks;
mod changes;
mod choose;
mod cost;
mod diffusion;
mod direct;
pub mod edit;
pub mod executor;
mod extent;
#[cfg(feature = "testing")]
pub mod faults;
pub mod fft;
mod forced;
pub mod graph;
mod pass;
pub mod planes;
pub mod precision;
mod processor;
pub mod rank;
pub mod selection_network;
#[cfg(test)]
mod tests;
pub mod tiles;
pub mod warnings;
pub mod wide;

pub use changes::Changes;
pub use choose::{Problem, choose};
pub use cost::gpu_work;
pub use diffusion::Diffusion;
pub use direct::{Form, Unrolling, Walk, interior};
pub use edit::Edit;
pub use extent::pitch;
pub use forced::Forced;
pub use pass::{Algorithm, Method, Pass, Plan};
pub use precision::Access;
pub use processor::Processor;
