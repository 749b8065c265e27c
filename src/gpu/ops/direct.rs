//! Direct convolution unrolled for one small radius, by `shaders/direct.wgsl`,
//! `shaders/direct_strips.wgsl` or `shaders/direct_narrow.wgsl`, as the plan's [`Walk`] says.

use bytemuck::{Pod, Zeroable};

use super::blocks::{Sweep, THREADS};
use super::grid::xyz;
use crate::base::grid;
use crate::gpu::runtime::Launch;
use crate::gpu::shader::{Shader, ahead};
use crate::plan::{self, Form, Pass, Unrolling, Walk};
use crate::weights::Weights;

/// Strips are made tall until there are no more threads than this. A large GPU runs them all at
/// once, and has capacity left for the frame's threads. Past radius 10 each thread takes more
/// registers, so fewer fit.
const STRIP_THREADS: [usize; 2] = [50_000, 33_000];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FrameParams {
    first: [i32; 3],
    frame_groups: u32,
    end: [i32; 3],
    first_frame_group: u32,
}

pub struct Direct {
    unrolling: Unrolling,
    weights: Vec<f32>,
}

impl Direct {
    pub fn new(weights: Weights, unrolling: Unrolling) -> Self {
        Self { unrolling, weights: uniform_weights(weights, unrolling.form) }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let (pass, Unrolling { block, walk, .. }) = (sweep.pass, self.unrolling);
        let shader = Shader::Direct(pass.radius, self.unrolling);
        let mut launch = match walk {
            Walk::Strips => sweep.in_strips(shader, strip_rows(pass)),
            _ => sweep.in_blocks(shader, block),
        };
        if walk != Walk::Narrow {
            let interior = plan::interior(pass.shape, pass.radius, block);
            let quads = grid::volume([pass.shape[0], pass.shape[1], plan::pitch(pass.shape) / 4]);
            let frame_groups = (quads - grid::volume(interior.size)).div_ceil(THREADS);
            // The slower workgroups go first: the frame's workgroups take longer than blocks, and
            // less than strips.
            let first_frame_group = if walk == Walk::Strips { launch.groups } else { 0 };
            let params = FrameParams {
                first: xyz(interior.start),
                frame_groups: frame_groups as u32,
                end: xyz(std::array::from_fn(|axis| interior.end(axis))),
                first_frame_group: first_frame_group as u32,
            };
            launch.params.extend(bytemuck::bytes_of(&params));
            launch.groups += frame_groups;
        }
        launch.params.extend(bytemuck::cast_slice(&self.weights));
        launch
    }
}

fn strip_rows(pass: &Pass) -> usize {
    let threads = STRIP_THREADS[usize::from(pass.radius[1] > 10)];
    grid::volume(pass.shape)
        .div_ceil(4 * threads)
        .clamp(16, 128)
        .next_multiple_of(ahead(pass.radius))
}

/// The weights of an unrolled shader, in whole quads. They are as [`Weights`] stores them, or if
/// separable, one factor for each row and then the row that they scale.
pub fn uniform_weights(weights: Weights, form: Form) -> Vec<f32> {
    let factors = if form == Form::Separable { factorize(&weights).into() } else { vec![weights] };
    let rounded = factors.into_iter().flat_map(|mut factor| {
        factor.round_to_f32();
        factor.values
    });
    let mut weights: Vec<f32> = rounded.map(|weight| weight as f32).collect();
    weights.resize(weights.len().next_multiple_of(4), 0.0);
    weights
}

/// Separable weights as the sum of each row, and one row that sums to 1.
fn factorize(weights: &Weights) -> [Weights; 2] {
    let [rz, ry, rx] = weights.radius;
    let sums: Vec<f64> =
        weights.values.chunks(rx + 1).map(|row| 2.0 * row.iter().sum::<f64>() - row[0]).collect();
    let row = weights.values[..=rx].iter().map(|weight| weight / sums[0]).collect();
    [([rz, ry, 0], sums), ([0, 0, rx], row)].map(|(radius, values)| Weights {
        radius,
        symmetric: true,
        values,
    })
}
