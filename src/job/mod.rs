//! The user's job: open a file, find and follow what should be hidden, filter, warn and save.
//!
//! Every front end runs on this module, so each of these decisions is made once. A browser's loop over
//! frames is in JavaScript, and takes the same steps as `run.rs`.

mod definition;
#[cfg(not(target_arch = "wasm32"))]
mod engines;
mod floats;
mod frame;
mod from_options;
mod guard;
#[cfg(feature = "python")]
mod in_memory;
#[cfg(not(target_arch = "wasm32"))]
mod on_disk;
#[cfg(all(feature = "own-models", not(target_arch = "wasm32")))]
mod own_models;
mod report;
mod run;
mod search;
mod still;
#[cfg(not(target_arch = "wasm32"))]
mod tiles;
#[cfg(not(target_arch = "wasm32"))]
mod video;
mod whole_file;
#[cfg(not(target_arch = "wasm32"))]
mod work;

pub use definition::Job;
#[cfg(all(feature = "own-models", not(target_arch = "wasm32")))]
pub use own_models::ModelPaths;
pub use report::JobReport;
pub use run::{Found, Frames};
#[cfg(feature = "python")]
pub(crate) use tiles::{Tile, Tiles};
pub use whole_file::{EditedFile, SavedFile};
#[cfg(not(target_arch = "wasm32"))]
pub use {engines::Engines, video::SavedVideo, work::Work, work::WorkFile};
#[cfg(bindings)]
pub(crate) use {
    frame::Finds, frame::FrameEdit, guard::check_saved, report::merge_frame_warnings,
    search::ClipSearch, search::image_to_search, still::Findings, still::StillSearch,
};
