//! Compares a result with the serial reference.

mod difference;
mod evidence;
mod sample;
mod tally;

pub use evidence::{Evidence, Verdict};
pub use sample::visit_regions;
