//! The definition of every option, as plain serial loops in f64.
//!
//! The reference shares no arithmetic with the fast paths. It reads the caller's options, never a
//! plan, and has its own weights, edge rules, colour conversion, shapes, pixelation, order of
//! layers and mixing.

mod axis;
mod blur;
mod colour;
mod lattice;
mod output;
mod pixelation;
mod regions;
mod shapes;
mod stencil;
mod window;

pub use lattice::{lattice_of, lattice_within, noise};
pub use output::tap_cost;
pub use regions::Regions;
pub use stencil::{DOUBLE_TOLERANCE, Reference, TOLERANCE};
#[cfg(bindings)]
pub use window::weight;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::spec::options::Options;

/// The whole output for any options.
pub async fn filter(
    content: &Content,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Content> {
    if let Some(regions) = Regions::new(content, options)? {
        return regions.filter(progress).await;
    }
    let stencil = options.stencil_for(content)?;
    Reference::new(content, &stencil, options.tone(), progress).await?.filter(progress).await
}
