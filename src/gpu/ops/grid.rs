//! The uniform that describes an array and its edge rule.

use bytemuck::{Pod, Zeroable};

use crate::base::grid::Dims;
use crate::plan::{self, Pass};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::EdgeMap;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Grid {
    pub size: [i32; 3],
    pub pitch: i32,
    pub below: [i32; 3],
    pub slope: i32,
    pub above: [i32; 3],
    renormalizes: u32,
    radius: [i32; 3],
    symmetric: u32,
    classes: [i32; 3],
    _padding: u32,
}

/// A size or a position in the order that shaders use.
pub fn xyz(dims: Dims) -> [i32; 3] {
    [dims[2], dims[1], dims[0]].map(|side| side as i32)
}

impl Grid {
    /// `classes` is the size of the edge rule's table, if there is one.
    pub fn new(pass: &Pass, stencil: &Stencil3, classes: Option<Dims>) -> Self {
        let size = xyz(pass.shape);
        let edges = size.map(|length| EdgeMap::new(stencil.edge, length as usize));
        Self {
            size,
            pitch: plan::pitch(pass.shape) as i32,
            below: edges.map(|edge| edge.below as i32),
            slope: edges[0].slope as i32,
            above: edges.map(|edge| edge.above as i32),
            renormalizes: (classes.is_some() && stencil.edge == Edge::Renormalize).into(),
            radius: xyz(pass.radius),
            symmetric: stencil.is_symmetric().into(),
            classes: xyz(classes.unwrap_or([1; 3])),
            _padding: 0,
        }
    }
}
