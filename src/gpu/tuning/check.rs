//! Tries a pass's shaders against the reference, since drivers do miscompile compute shaders.

use super::specimen::Specimen;
use crate::base::error::Result;
use crate::base::grid;
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::gpu::runtime::{Device, STORAGE, transfer};
use crate::gpu::shader::Shader;
use crate::plan::fft::{Cut, LARGEST_AREA};
use crate::plan::{Algorithm, Forced, Form, Pass, Unrolling, Walk};
use crate::reference::{Reference, TOLERANCE, noise};
use crate::spec::edge::Edge;
use crate::spec::options::Tone;

/// The shaders that took part in the first trial that went wrong; none if all went right.
pub async fn suspects(
    device: &Device,
    pass: &Pass,
    forced: Forced,
    progress: Progress<'_>,
) -> Result<Vec<Shader>> {
    for trial in trials(pass) {
        let (shape, count) = (trial.pass.shape, grid::volume(trial.pass.shape));
        let values: Vec<f32> = noise().take(count).map(|value| value as f32).collect();
        let input = device.buffers.table_of("check input", &values);
        let output = device.buffers.working("check output", 4 * count, STORAGE);
        let recording = trial.record(device, [&input, &output], progress).await?;
        let launched = recording.shaders();
        device.queue.enqueue(recording, progress).await?;
        let mut got = vec![0.0_f32; count];
        transfer::read_into(device, &output, bytemuck::cast_slice_mut(&mut got), progress).await?;
        if forced.broken == Some(pass.algorithm.method()) {
            got[count / 2] += 1.0;
        }

        let content = Content::from(Array::new(&shape, values)?);
        let mut reference =
            Reference::new(&content, &trial.stencil, Tone::default(), progress).await?;
        let expected = reference.filter(progress).await?;
        if !(0..count).all(|cell| (f64::from(got[cell]) - expected.get(cell)).abs() <= TOLERANCE) {
            return Ok(launched);
        }
    }
    Ok(Vec::new())
}

/// Small jobs that between them take every path through the shaders of a pass.
fn trials(pass: &Pass) -> [Specimen; 2] {
    let mut pass = pass.clone();
    if let Algorithm::LoopedFft(_) = pass.algorithm {
        // Any sizes serve, but only an odd power of two has a step of radix 2.
        pass.algorithm = pass.algorithm.recut(|axis, cut| Cut { size: 32 << axis, ..cut });
    }
    let (shapes, form) = match (pass.algorithm, pass.algorithm.cuts()) {
        (Algorithm::Direct(Unrolling { form, block, walk }), _) => {
            // Just large enough for some threads to be clear of every side, and for two strips.
            let block = if walk == Walk::Strips { [1, 10] } else { block };
            let [depth, height] = [0, 1].map(|axis| {
                pass.radius[axis].next_multiple_of(block[axis]) + block[axis] + pass.radius[axis]
            });
            ([[depth, height, 28]; 2], form)
        }
        // A full row of a pair of tiles, then a full column of one.
        (_, Some([rows, columns])) => {
            let has_complex = rows.size * columns.size <= LARGEST_AREA / 2;
            let form = if has_complex { Form::Any } else { Form::Symmetric };
            ([[1, 2, 2 * columns.size - 4], [1, rows.size - 2, 4]], form)
        }
        _ => ([[1, 21, 28]; 2], Form::Any),
    };
    [
        Specimen::new(&pass, shapes[0], Edge::Reflect, form),
        Specimen::new(&pass, shapes[1], Edge::Renormalize, Form::Symmetric),
    ]
}
