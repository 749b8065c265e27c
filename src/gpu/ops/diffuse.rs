//! Many steps of a stencil of radius 1 without a growing error, by `shaders/diffuse.wgsl`.

use super::blocks::Sweep;
use crate::base::grid;
use crate::gpu::runtime::{Buffers, Launch, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan;
use crate::spec::filter::Stencil3;
use crate::weights::Weights;

/// Twin: `Params` in the shader, from `weights` to `inflow`.
pub struct Diffuse(Vec<f32>);

impl Diffuse {
    pub fn new(weights: &Weights, stencil: &Stencil3) -> Self {
        let lines = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[dz, dy]| weights.line(dz, dy));
        let lines = lines.iter().flat_map(|line| [line(0), line(1), 0.0, 0.0]);
        let sum = weights.sum();
        let [excess, left_out] = [sum - 1.0, stencil.total() - sum];
        let unless_rounding =
            |difference: f64| if difference.abs() > 1e-14 { difference } else { 0.0 };
        let rest =
            [stencil.cval, unless_rounding(excess), stencil.cval * unless_rounding(left_out)];
        Self(lines.chain(rest).map(|number| number as f32).collect())
    }

    pub fn launch(&self, buffers: &Buffers, sweep: &Sweep, is_first: bool) -> Launch {
        let (mut launch, shape) = (sweep.in_blocks(Shader::Diffuse, [1, 1]), sweep.pass.shape);
        launch.params.extend(bytemuck::cast_slice(&self.0));
        launch.params.extend(u32::from(is_first).to_le_bytes());
        let bytes = 4 * grid::volume([shape[0], shape[1], plan::pitch(shape)]);
        launch.buffers.push((Slot::SecondOutput, buffers.scratch(Scratch::Carried, bytes)));
        launch
    }
}
