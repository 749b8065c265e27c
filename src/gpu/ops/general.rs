//! Direct convolution at any radius, by `shaders/general.wgsl`.

use std::rc::Rc;

use super::blocks::Sweep;
use crate::base::grid::Block;
use crate::gpu::runtime::{Buffer, Buffers, Launch, Slot};
use crate::gpu::shader::Shader;
use crate::weights::Weights;

pub struct General {
    weights: Rc<Buffer>,
}

/// The offsets in one line of weights, padded as `shaders/shared/band.wgsl` reads it.
pub fn line_offsets(radius: usize) -> std::ops::Range<isize> {
    let reach = radius.next_multiple_of(4) as isize;
    -reach - 4..reach + 8
}

impl General {
    pub fn new(buffers: &Buffers, mut weights: Weights) -> Self {
        weights.round_to_f32();
        let weights = &weights;
        let [first_z, first_y, _] =
            weights.radius.map(|r| if weights.symmetric { 0 } else { -(r as isize) });
        let line = |(z, y): (usize, usize)| {
            line_offsets(weights.radius[2])
                .map(weights.line(first_z + z as isize, first_y + y as isize))
        };
        Self {
            weights: buffers.table("weights", Block::whole(weights.sides()).rows().flat_map(line)),
        }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let mut launch = sweep.in_blocks(Shader::General, [1, 4]);
        launch.buffers.push((Slot::SecondTable, self.weights.clone()));
        launch
    }
}
