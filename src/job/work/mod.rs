//! The work file, which holds each input's regions and tracks. docs/formats.md defines it.
//!
//! The page edits the same regions live, so `www/app` has these rules too. `tests/page/review.spec.js`
//! holds both to the same pixels.

mod file;
mod outline;
mod region;

pub use file::{Work, WorkFile};
