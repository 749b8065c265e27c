//! Direct convolution at any radius, by `shaders/general.wgsl`.

use std::rc::Rc;

use super::blocks::Sweep;
use super::buffer::Buffer;
use super::device::Gpu;
use super::launch::Launch;
use super::shader::Shader;
use crate::base::grid::Block;
use crate::weights::Weights;

pub struct General {
    weights: Rc<Buffer>,
}

/// The offsets in one line of weights, padded as `shaders/band.wgsl` reads it.
pub fn line_offsets(radius: usize) -> std::ops::Range<isize> {
    let reach = radius.next_multiple_of(4) as isize;
    -reach - 4..reach + 8
}

impl General {
    pub fn new(gpu: &Gpu, mut weights: Weights) -> Self {
        weights.round_to_f32();
        let weights = &weights;
        let [first_z, first_y, _] =
            weights.radius.map(|r| if weights.symmetric { 0 } else { -(r as isize) });
        let line = |(z, y): (usize, usize)| {
            line_offsets(weights.radius[2])
                .map(weights.line(first_z + z as isize, first_y + y as isize))
        };
        Self { weights: gpu.table("weights", Block::whole(weights.sides()).rows().flat_map(line)) }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let mut launch = sweep.in_blocks(Shader::General, [1, 4]);
        launch.buffers.push((4, self.weights.clone()));
        launch
    }
}
