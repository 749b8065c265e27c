//! A stencil's weights as the fast paths use them: over their divisor, and folded to the array.
//!
//! A window wider than the array meets the same cells again and again, or nothing at all. Adding
//! up the weights of offsets that always meet the same cell leaves a radius of at most the array's
//! length, so no backend needs more than one reflection or wrap, and the cost stops growing.

mod edge_table;
pub mod factors;
mod filters;
mod fold;
mod table;

pub use edge_table::EdgeTable;
pub use filters::{faintest_share, footprints};
pub use fold::{EdgeMap, cell_at, folded_radius};
pub use table::Weights;
