//! The engine: it owns the devices, sends each edit to a backend, and recovers when a GPU fails.

mod devices;
mod faces;
mod handle;
mod kept;
mod measure;
mod missing;
mod non_finite;
mod picture;
mod report;
mod results;
mod route;
mod run;
#[cfg(bindings)]
mod stream;

#[cfg(any(bindings, command, feature = "testing"))]
pub(crate) use devices::Devices;
pub use faces::{FaceWeights, FoundFaces};
pub use handle::Engine;
pub use measure::Measurement;
pub use picture::Picture;
pub use report::{Backend, Filtered, Report};
#[cfg(bindings)]
pub(crate) use stream::Stream;
