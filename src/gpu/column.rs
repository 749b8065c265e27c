//! Convolution down the columns at any radius, by `shaders/column.wgsl`.

use std::rc::Rc;

use super::blocks::Sweep;
use super::buffer::Buffer;
use super::device::Gpu;
use super::general::line_offsets;
use super::launch::Launch;
use super::shader::Shader;
use crate::weights::Weights;

pub struct Column {
    weights: Rc<Buffer>,
}

impl Column {
    pub fn new(gpu: &Gpu, mut weights: Weights) -> Self {
        weights.round_to_f32();
        Self {
            weights: gpu
                .table("weights", line_offsets(weights.radius[1]).map(|dy| weights.line(0, dy)(0))),
        }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let mut launch = sweep.in_blocks(Shader::Column, [1, 8]);
        launch.buffers.push((4, self.weights.clone()));
        launch
    }
}
