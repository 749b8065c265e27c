//! Tests the shaders that repack and sum wide numbers, before their output is trusted. They have no
//! fallbacks, so the CPU takes any job that needs a failed one.

use super::ops::repack::{self, Survey};
use super::ops::wide::Wide;
use super::runtime::{Device, Recording, STORAGE, transfer};
use super::shader::Shader;
use super::tuning::Trust;
use crate::base::error::Result;
use crate::base::grid::{self, Block};
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::{Content, SampleType};
use crate::plan::fft::Cut;
use crate::plan::wide::Column;
use crate::plan::{Algorithm, Pass, Plan};
use crate::reference::{DOUBLE_TOLERANCE, Reference, TOLERANCE, noise};
use crate::spec::edge::Edge;
use crate::spec::filter::{Filter, Stencil3};
use crate::spec::kernel::Kernel;
use crate::spec::options::Tone;

/// Rows of a multiple of four floats need no padding.
const SHAPE: grid::Dims = [3, 13, 36];

/// Compiles and checks the shaders not seen before, and fails unless all are sound.
pub async fn require(
    device: &Device,
    trust: &Trust,
    shaders: &[Shader],
    progress: Progress<'_>,
) -> Result<()> {
    let is_right = async |shader| match shader {
        Shader::Repack => repacks(device, progress.silent()).await,
        _ => Ok(sums(device, shader, true, progress.silent()).await?
            && sums(device, shader, false, progress.silent()).await?),
    };
    trust.require(device, shaders, progress, is_right).await
}

async fn repacks(device: &Device, progress: Progress<'_>) -> Result<bool> {
    let floats = Vec::from_iter(noise().take(grid::volume(SHAPE)).map(|it| it as f32 - 0.75));
    let input = &device.buffers.table_of("check input", &floats);
    let (block, mut got) = (Block { start: [1, 2, 3], size: [1, 2, 3] }, [1_f32; 8]);
    let output = &device.buffers.working("check output", size_of_val(&got), STORAGE);
    device.queue.push(Recording::from_iter([repack::move_rows(input, (SHAPE, block), output, 4)]));
    let survey = Survey::start(device, input, 4 * floats.len(), SampleType::Float32);
    transfer::read_into(device, output, bytemuck::cast_slice_mut(&mut got), progress).await?;
    let mut rows = grid::row_ranges(SHAPE, block, 1).zip(got.chunks(4));
    let largest = floats.iter().fold(0_f32, |most, it| most.max(it.abs()));
    Ok(survey.answer(device, progress).await? == f64::from(largest)
        && rows.all(|(range, row)| floats[range] == row[..3] && row[3] == 0.0))
}

/// Each of the two kinds of float meets another edge rule.
async fn sums(
    device: &Device,
    shader: Shader,
    is_double: bool,
    progress: Progress<'_>,
) -> Result<bool> {
    let mut stencil = Stencil3::new(Filter::Manhattan, [0, 2, 1], Edge::Renormalize);
    if is_double {
        (stencil.edge, stencil.cval, stencil.amount) = (Edge::Constant, 0.1, Some(1.5));
    }
    if let Shader::WideColumn(_, column) = shader {
        stencil = Stencil3 { steps: 1 + usize::from(is_double), ..stencil_for(column, stencil) };
    }
    let (radius, window) = (stencil.radius, Block::whole(SHAPE));
    let cut = |axis: usize, tiles| Cut {
        size: 32,
        pieces: 1,
        radius: radius[axis],
        tiles,
        valid: SHAPE[axis] / tiles,
    };
    let algorithm = match shader {
        Shader::WideFft(_) => Algorithm::LoopedFft([cut(1, 1), cut(2, 2)]),
        Shader::WideColumn(..) => Algorithm::Column,
        _ => Algorithm::General,
    };
    let pass =
        Pass { axes: [true; 3], shape: SHAPE, radius, window, algorithm, maps: false, cost: 1.0 };
    let array =
        Array::new(&SHAPE, Vec::from_iter(noise().take(window.cells()).map(|it| it / 3.0 - 0.2)))?;
    let content = Content::from(if is_double { array } else { array.in_other_precision()? });

    let (plan, mut recording) = (&Plan { passes: vec![pass] }, Recording::default());
    let input = &device.buffers.table_of("check input", content.bytes());
    let wide = Wide { device, stencil: &stencil, plan, is_double, largest: 0.2 };
    let output = wide.record(&mut recording, input, window, &progress.silent_meter()).await?;
    device.queue.push(recording);
    let mut got = content.blank(SHAPE)?;
    transfer::read_into(device, &output, got.bytes_mut(), progress).await?;
    let expected = Reference::new(&content, &stencil, Tone::default(), progress)
        .await?
        .filter(progress)
        .await?;
    let tolerance = 0.1 * if is_double { DOUBLE_TOLERANCE } else { TOLERANCE };
    Ok((0..window.cells()).all(|cell| (got.get(cell) - expected.get(cell)).abs() <= tolerance))
}

/// A stencil that gets this shader, with as much of `like` as can be.
fn stencil_for(column: Column, like: Stencil3) -> Stencil3 {
    let radius = [usize::from(column.is_along_depth), 1, 1];
    let cells = Block::whole(radius.map(|it| 2 * it + 1))
        .rows()
        .flat_map(|(z, y)| (0..3).map(move |x| [z, y, x]));
    let weight = |cell: grid::Dims| {
        let [z, y, x] = std::array::from_fn(|axis| cell[axis].abs_diff(radius[axis]));
        let class = if column.is_along_depth { 4 * z + 2 * y + x } else { 4 * y + x };
        column.classes[class].map_or(0.0, |number| f64::from(1 + number) / 27.0)
    };
    // Divided by their sum, a lone weight would be 1, which no plain shader takes.
    let filter = Filter::Custom(Kernel {
        normalize: Some(false),
        ..Kernel::around(radius, cells.map(weight).collect())
    });
    match column.is_plain {
        true => Stencil3::new(filter, radius, Edge::Reflect),
        false => Stencil3 { filter, radius, edge: Edge::Constant, ..like },
    }
}
