//! Tries a pass's own shaders on a small array, since drivers do miscompile compute shaders.

use std::rc::Rc;

use super::program::{Program, TableKey, Tables};
use super::runtime::{Device, Recording, STORAGE, transfer};
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::plan::fft::Cut;
use crate::plan::{Algorithm, Forced, Form, Pass, Plan, Unrolling, Walk};
use crate::reference::{Reference, TOLERANCE, noise};
use crate::spec::edge::Edge;
use crate::spec::kernel::Kernel;
use crate::spec::options::Tone;
use crate::spec::stencil::{Filter, Stencil3};

/// Whether the shaders of `pass` agree with the reference.
pub async fn is_right(
    device: &Device,
    pass: &Pass,
    forced: Forced,
    progress: Progress<'_>,
) -> Result<bool> {
    let (stencil, trial) = trial_of(pass);
    let (shape, count, progress) = (trial.shape, grid::volume(trial.shape), progress.silent());
    let values: Vec<f32> = noise().take(count).map(|value| value as f32).collect();

    let plan = Plan { passes: vec![trial] };
    let tables =
        Rc::new(Tables::new(device, TableKey::new(&stencil, shape, &plan), &plan, progress).await?);
    let input = device.buffers.table_of("check input", &values);
    let output = device.buffers.working("check output", 4 * count, STORAGE);
    let mut recording = Recording::default();
    Program { plan, tables }.record(device, &mut recording, [&input, &output]);
    device.queue.push(recording);
    let mut got = vec![0.0_f32; count];
    transfer::read_into(device, &output, bytemuck::cast_slice_mut(&mut got), progress).await?;
    if forced.broken == Some(pass.algorithm.method()) {
        got[count / 2] += 1.0;
    }

    let content = Content::from(Array::new(&shape, values)?);
    let mut reference = Reference::new(&content, &stencil, Tone::default(), progress).await?;
    let expected = reference.filter(progress).await?;
    Ok((0..count).all(|index| (f64::from(got[index]) - expected.get(index)).abs() <= TOLERANCE))
}

/// A small job for the same shaders as `pass`. Its rows need no padding.
fn trial_of(pass: &Pass) -> (Stencil3, Pass) {
    let small = [1, 21, 28];
    let (filter, radius, shape, algorithm): (_, Dims, Dims, _) = match pass.algorithm {
        Algorithm::Direct(Unrolling { form, block, walk }) => {
            let [rz, ry, rx] = pass.radius;
            let filter = match form {
                Form::Separable => Filter::Gaussian([3.0; 3]),
                Form::Symmetric => Filter::Manhattan,
                Form::Any => {
                    let weights: Vec<f64> =
                        noise().take((2 * ry + 1) * (2 * rx + 1)).map(|w| w + 0.5).collect();
                    Filter::Custom(Kernel(weights.chunks(2 * rx + 1).map(Vec::from).collect()))
                }
            };
            // Just large enough for some threads to be clear of every side, and for two strips.
            let block = if walk == Walk::Strips { [1, 10] } else { block };
            let side =
                |radius: usize, block: usize| radius.next_multiple_of(block) + block + radius;
            (filter, pass.radius, [side(rz, block[0]), side(ry, block[1]), 28], pass.algorithm)
        }
        Algorithm::General => (Filter::Manhattan, [0, 2, 5], small, pass.algorithm),
        Algorithm::Column => (Filter::Manhattan, [0, 5, 0], small, pass.algorithm),
        Algorithm::Fft([rows, columns]) => {
            let cut = |size, tiles, valid| Cut { size, pieces: 1, radius: 3, tiles, valid };
            let cuts = [cut(rows.size, 1, small[1]), cut(columns.size, 2, small[2] / 2)];
            (Filter::Manhattan, [0, 3, 3], small, Algorithm::Fft(cuts))
        }
    };
    let stencil = Stencil3 { filter, radius, edge: Edge::Renormalize, steps: 1 };
    (
        stencil,
        Pass { axes: [true; 3], shape, radius, window: Block::whole(shape), algorithm, cost: 1.0 },
    )
}
