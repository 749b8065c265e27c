//! Runs [stages](crate::spec::chain) from a caller's array to another, of any size, type and layout.
//!
//! The array is cut into tiles, which threads share. A tile is gathered from the caller's memory, taken
//! through all links, and scattered to the output, so a chain needs no array between its links.
//!
//! | A tile goes to | If |
//! |---|---|
//! | `sums` or `ranks`, which keep it in a core's cache | the CPU is chosen, and the windows are small or need sorting |
//! | `by_engine`, which has the planner's algorithms | a GPU is chosen, or anything else is asked for |

mod by_engine;
mod memory;
mod numbers;
mod ranks;
mod row_pairs;
mod run;
mod sums;
mod workers;

pub use memory::{Layout, Source, Target};
pub use numbers::{NumberType, Overflow};
pub use run::run;
