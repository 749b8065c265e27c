//! Which shaders a device runs.
//!
//! A job starts on the standby shaders, which loop and so serve any radius. The unrolled shaders
//! are quicker, but take seconds to compile, and on some GPUs they are slow or wrong. So `tuner`
//! has each compiled in the background, timed by `benchmark` and checked by `check` before a job
//! gets it. `ranking` and `trust` keep the outcomes.

mod benchmark;
mod check;
mod ranking;
mod synthetic;
mod trust;
mod tuner;

pub use ranking::Rankings;
pub use trust::Trust;
pub use tuner::{Policy, Tuner};
