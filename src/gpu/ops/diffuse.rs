//! A step of diffusion, by `shaders/diffuse.wgsl`.

use super::blocks::Sweep;
use crate::base::grid;
use crate::gpu::runtime::{Buffers, Launch, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::{self, Diffusion};
use crate::spec::filter::Stencil3;
use crate::weights::Weights;

pub struct Diffuse {
    diffusion: Diffusion,
    /// Twin: `Params` in the shader, from `weights` to `inflow`.
    numbers: Vec<f32>,
}

impl Diffuse {
    pub fn new(weights: &Weights, stencil: &Stencil3, diffusion: Diffusion) -> Self {
        let lines = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[dz, dy]| weights.line(dz, dy));
        let lines = lines.iter().flat_map(|line| [line(0), line(1), 0.0, 0.0]);
        let sum = weights.sum();
        let [excess, left_out] = [sum - 1.0, stencil.total() - sum];
        let unless_rounding =
            |difference: f64| if difference.abs() > 1e-14 { difference } else { 0.0 };
        let rest =
            [stencil.cval, unless_rounding(excess), stencil.cval * unless_rounding(left_out)];
        Self { diffusion, numbers: lines.chain(rest).map(|number| number as f32).collect() }
    }

    pub fn launch(&self, buffers: &Buffers, sweep: &Sweep, is_first: bool) -> Launch {
        let (radius, shape) = (sweep.pass.radius, sweep.pass.shape);
        let shader = Shader::Diffuse(radius, self.diffusion);
        let mut launch = sweep.in_blocks(shader, Diffusion::block(radius));
        launch.params.extend(bytemuck::cast_slice(&self.numbers));
        launch.params.extend(u32::from(is_first).to_le_bytes());
        if self.diffusion.compensates {
            let bytes = 2 * grid::volume([shape[0], shape[1], plan::pitch(shape)]);
            launch.buffers.push((Slot::SecondOutput, buffers.scratch(Scratch::Carried, bytes)));
        }
        launch
    }
}
