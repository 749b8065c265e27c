//! Convolution down the columns at any radius, by `shaders/column.wgsl`.

use std::rc::Rc;

use super::blocks::Sweep;
use super::general::line_offsets;
use crate::gpu::runtime::{Buffer, Buffers, Launch, Slot};
use crate::gpu::shader::Shader;
use crate::weights::Weights;

pub struct Column {
    weights: Rc<Buffer>,
}

impl Column {
    pub fn new(buffers: &Buffers, mut weights: Weights) -> Self {
        weights.round_to_f32();
        Self {
            weights: buffers
                .table("weights", line_offsets(weights.radius[1]).map(|dy| weights.line(0, dy)(0))),
        }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let mut launch = sweep.in_blocks(Shader::Column, [1, 8]);
        launch.buffers.push((Slot::SecondTable, self.weights.clone()));
        launch
    }
}
