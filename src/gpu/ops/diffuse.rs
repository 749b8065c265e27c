//! A step of diffusion, by `shaders/diffuse.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::blocks::Sweep;
use crate::base::grid;
use crate::gpu::runtime::{Buffers, Launch, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::{self, Diffusion};
use crate::spec::filter::Stencil3;
use crate::weights::Weights;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DiffuseParams {
    weights: [[f32; 4]; 4],
    cval: f32,
    excess: f32,
    inflow: f32,
    is_first: u32,
}

pub struct Diffuse {
    diffusion: Diffusion,
    params: DiffuseParams,
}

impl Diffuse {
    pub fn new(weights: &Weights, stencil: &Stencil3, diffusion: Diffusion) -> Self {
        let lines = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[dz, dy]| weights.line(dz, dy));
        let sum = weights.sum();
        let [excess, left_out] = [sum - 1.0, stencil.total() - sum];
        let unless_rounding =
            |difference: f64| if difference.abs() > 1e-14 { difference } else { 0.0 };
        let params = DiffuseParams {
            weights: lines.map(|line| [line(0) as f32, line(1) as f32, 0.0, 0.0]),
            cval: stencil.cval as f32,
            excess: unless_rounding(excess) as f32,
            inflow: (stencil.cval * unless_rounding(left_out)) as f32,
            is_first: 0,
        };
        Self { diffusion, params }
    }

    pub fn launch(&self, buffers: &Buffers, sweep: &Sweep, is_first: bool) -> Launch {
        let (radius, shape) = (sweep.pass.radius, sweep.pass.shape);
        let shader = Shader::Diffuse(radius, self.diffusion);
        let mut launch = sweep.in_blocks(shader, Diffusion::block(radius));
        let params = DiffuseParams { is_first: is_first.into(), ..self.params };
        launch.params.extend(bytemuck::bytes_of(&params));
        if self.diffusion.compensates {
            let bytes = 2 * grid::volume([shape[0], shape[1], plan::pitch(shape)]);
            launch.buffers.push((Slot::SecondOutput, buffers.scratch(Scratch::Carried, bytes)));
        }
        launch
    }
}
