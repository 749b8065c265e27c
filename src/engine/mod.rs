//! The engine: it owns the devices, sends each edit to a backend, and recovers when a GPU fails.
//!
//! A call passes, in order: `api` or `picture`, which callers see; the `cache` of a content's latest
//! result; `dispatch`, which plans the edit; and the `runner`, which picks the processor and leaves the
//! pixels in `storage`. A one-shot call may take a shorter `trip`.

mod api;
mod cache;
#[cfg(feature = "python")]
mod chain;
mod devices;
mod dispatch;
mod estimate;
mod faces;
mod measure;
mod missing;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod network_tests;
mod non_finite;
mod padding;
mod picture;
mod report;
mod runner;
mod search;
mod storage;
#[cfg(bindings)]
mod stream;
mod text_and_person;
pub(crate) mod trip;

pub use api::{Engine, Setup};
#[cfg(feature = "python")]
pub(crate) use chain::ChainReport;
#[cfg(any(bindings, feature = "testing"))]
pub(crate) use devices::Devices;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use estimate::{Estimate, GPU_START};
pub use faces::{FaceWeights, FoundFaces};
pub use measure::Measurement;
pub(crate) use picture::FilterCount;
pub use picture::Picture;
pub use report::{Backend, Filtered, Report};
pub use search::Searched;
pub(crate) use search::Subject;
pub(crate) use storage::Resident;
#[cfg(bindings)]
pub(crate) use {search::Held, stream::HeldFrames, stream::Stream};
