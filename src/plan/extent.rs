//! How far a stencil reaches in an array, and how much memory it and the array take.

use crate::base::error::{Error, Result};
use crate::base::grid::Dims;
use crate::base::limits;
use crate::spec::filter::Stencil3;
use crate::weights::{Weights, folded_radius};

/// The distance over which a stencil's output depends on its input, after all steps.
pub fn reach(stencil: &Stencil3, shape: Dims) -> Dims {
    radius_on(stencil, shape).map(|radius| radius * stencil.steps)
}

/// The radius that is left once the weights are folded onto the array.
pub fn radius_on(stencil: &Stencil3, shape: Dims) -> Dims {
    std::array::from_fn(|axis| folded_radius(stencil.edge, stencil.radius[axis], shape[axis]))
}

/// Refuses a stencil whose weights would not fit in memory.
pub fn check_size(stencil: &Stencil3, shape: Dims) -> Result<()> {
    let count = Weights::count_for(radius_on(stencil, shape), stencil.is_symmetric());
    if count > limits::WEIGHTS as f64 && !stencil.is_separable() {
        return Err(Error::TooLarge(format!(
            "At this radius the stencil holds {count} weights; the limit is {}.",
            limits::WEIGHTS
        )));
    }
    Ok(())
}

/// Floats from one row to the next on a GPU, where rows are read four at a time.
pub fn pitch(shape: Dims) -> usize {
    shape[2].next_multiple_of(4)
}
