//! The settings that `shaders/diffuse.wgsl` is compiled for, beside a radius.

use serde::{Deserialize, Serialize};

use super::precision::MOST_DIRECT_STEPS;
use crate::base::grid::Dims;
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::spec::kernel::Kernel;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diffusion {
    /// All weights lie on the axes, as the seven of the heat equation do.
    pub is_star: bool,
    /// The edge rule gives no cell of the array for the cells outside.
    pub is_cut: bool,
    /// Each step's rounding error is carried into the next.
    pub compensates: bool,
}

impl Diffusion {
    /// The settings, if the shader suits the stencil. It serves runs too long for direct sums, and
    /// stars of three axes, where it is the quicker.
    pub fn of(stencil: &Stencil3, radius: Dims) -> Option<Self> {
        if !stencil.is_diffusion() {
            return None;
        }
        let is_star = stencil.kernel().is_some_and(Kernel::is_star);
        let is_cut = matches!(stencil.edge, Edge::Constant | Edge::Renormalize);
        let compensates = stencil.steps > MOST_DIRECT_STEPS;
        (compensates || is_star && radius == [1; 3]).then_some(Self {
            is_star,
            is_cut,
            compensates,
        })
    }

    /// The slices and rows of a thread's outputs. Four adjacent outputs read half as many cells as
    /// four separate ones.
    pub fn block(radius: Dims) -> [usize; 2] {
        match radius {
            [0, 0, _] => [1, 1],
            [0, ..] => [1, 4],
            _ => [4, 1],
        }
    }
}
