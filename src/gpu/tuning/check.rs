//! Tests a pass's shaders against the reference, since drivers do miscompile compute shaders.

use super::synthetic::SyntheticJob;
use crate::base::error::Result;
use crate::base::grid;
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::gpu::runtime::{Device, STORAGE, transfer};
use crate::gpu::shader::Shader;
use crate::plan::fft::{Cut, LARGEST_AREA};
use crate::plan::rank::Selection;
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
        let content: Content = if trial.is_packed {
            let level = |(index, value)| if index % 4 == 3 { 255 } else { (256.0 * value) as u8 };
            let levels: Vec<u8> = noise().take(4 * count).enumerate().map(level).collect();
            Image::new(shape[2], shape[1], 4, levels)?.into()
        } else {
            let value = |noise: f64| match pass.algorithm {
                Algorithm::Rank(Selection::Histogram, _) => (255.0 * noise).round() / 255.0,
                Algorithm::Rank(..) => noise - 0.5,
                _ => noise,
            } as f32;
            Array::new(&shape, noise().take(count).map(value).collect::<Vec<_>>())?.into()
        };
        let input = device.buffers.table_of("check input", content.bytes());
        let output = device.buffers.working("check output", 4 * count, STORAGE);
        let recording = trial.record(device, [&input, &output], progress).await?;
        let launched = recording.shaders();
        device.queue.enqueue(recording, progress).await?;
        let mut got = content.blank(shape)?;
        transfer::read_into(device, &output, got.bytes_mut(), progress).await?;
        if forced.broken == Some(pass.algorithm.method()) {
            got.set(count / 2, got.get(count / 2) + 2.0);
        }

        let mut reference =
            Reference::new(&content, &trial.stencil, Tone::default(), progress).await?;
        let expected = reference.filter(progress).await?;
        let tolerance = match pass.algorithm {
            _ if trial.is_packed => 1.0,
            Algorithm::Factored(_) => 0.1 / 255.0,
            _ => TOLERANCE,
        };
        let is_close = |index| (got.get(index) - expected.get(index)).abs() <= tolerance;
        if !(0..count * content.channels()).all(is_close) {
            return Ok(launched);
        }
    }
    Ok(Vec::new())
}

/// Small jobs that between them take every path through the shaders of a pass.
fn trials(pass: &Pass) -> Vec<SyntheticJob> {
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
        (Algorithm::Diffuse(_), _) => ([[6, 6, 12]; 2], Form::Symmetric),
        (Algorithm::Rank(..), _) => ([[1 + pass.radius[0].min(2), 13, 36]; 2], Form::Any),
        (Algorithm::Factored(_), _) => ([[1, 140, 8]; 2], Form::Separable),
        // Two workgroups side by side, then three strips, of which one is clear of every side.
        (Algorithm::Packed(form), _) => {
            let [_, ry, rx] = pass.radius;
            ([[1, ry + 2, 132], [1, 22 * ry + 68, 2 * rx + 2]], form)
        }
        // A full row of a pair of tiles, then a full column of one.
        (_, Some([rows, columns])) => {
            let has_complex = rows.size * columns.size <= LARGEST_AREA / 2;
            let form = if has_complex { Form::Any } else { Form::Symmetric };
            ([[1, 2, 2 * columns.size - 4], [1, rows.size - 2, 4]], form)
        }
        _ => ([[1, 21, 28]; 2], Form::Any),
    };
    // The rule `constant` is for the shaders that see a value outside.
    let edges = match pass.algorithm {
        Algorithm::Rank(..) => [Edge::Reflect, Edge::Constant],
        Algorithm::Diffuse(it) if it.is_cut => [Edge::Constant, Edge::Renormalize],
        Algorithm::Diffuse(_) => [Edge::Reflect, Edge::Wrap],
        _ => [Edge::Reflect, Edge::Renormalize],
    };
    let mut trials = vec![
        SyntheticJob::new(&pass, shapes[0], edges[0], form),
        SyntheticJob::new(&pass, shapes[1], edges[1], Form::Symmetric),
    ];
    trials.extend(pass.maps.then(|| SyntheticJob::new(&pass, shapes[1], Edge::Constant, form)));
    trials
}
