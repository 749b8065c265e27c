//! An edge rule for each axis. The backends know one rule at a time, so the axes that have another are
//! first lengthened by what their own rule shows.

use std::borrow::Cow;

use super::missing;
use super::report::Backend;
use super::runner::Runner;
use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Block, Dims};
use crate::base::limits;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::plan::Edit;
use crate::plan::edit::Convolution;
use crate::plan::executor::Run;
use crate::spec::filter::Stencil3;
use crate::weights::cell_at;

/// The edit's convolution, if it needs this module.
pub fn convolution_of(edit: &Edit) -> Option<&Convolution> {
    let is_whole = matches!(&edit.layers[..], [only] if only.mask.is_none());
    edit.convolutions().find(|it| is_whole && it.stencil.edges.is_some())
}

pub async fn filter(
    runner: &mut Runner<'_>,
    content: &Content,
    edit: &Edit,
    convolution: &Convolution,
    progress: Progress<'_>,
) -> Result<(Backend, Run, Content)> {
    let (stencil, shape) = (&convolution.stencil, content.dims());
    require!(
        stencil.steps == 1 || content.as_array().is_some(),
        "With an edge rule for each axis, a picture takes one step. An array takes any number."
    );
    let margin: Dims = std::array::from_fn(|axis| match stencil.edge_on(axis) == stencil.edge {
        true => 0,
        false => stencil.radius[axis],
    });
    let size: Dims = std::array::from_fn(|axis| shape[axis] + 2 * margin[axis]);
    if grid::wide_volume(size) * content.cell_bytes() as f64 > 2.0 * limits::DATA_BYTES as f64 {
        return Err(Error::TooLarge(
            "The window reaches too far for an edge rule for each axis.".into(),
        ));
    }
    let one_step = Stencil3 { steps: 1, edges: None, ..stencil.clone() };
    let edit = edit.resized(size, Convolution { stencil: one_step, ..convolution.clone() });
    let (mut values, mut backend, mut all) = (Cow::Borrowed(content), Backend::Cpu, Run::default());
    for step in 0..stencil.steps {
        let (input, progress) =
            (&padded(&values, stencil, margin, size)?, progress.part(step, stencil.steps));
        let (run, output);
        (backend, run, output) = match missing::convolution_of(&edit) {
            Some(it) => Box::pin(missing::filter(runner, input, &edit, it, progress)).await?,
            None => runner.run_to_host(input, edit.clone(), progress).await?,
        };
        all = all.then(Run { seams: Default::default(), ..run });
        let mut cropped = content.blank(shape)?;
        cropped.paste(Block::whole(shape), &output, Block { start: margin, size: shape });
        values = Cow::Owned(cropped);
    }
    Ok((backend, all, values.into_owned()))
}

fn padded(content: &Content, stencil: &Stencil3, margin: Dims, size: Dims) -> Result<Content> {
    let (shape, unit, mut padded) = (content.dims(), content.cell_bytes(), content.blank(size)?);
    let source = |axis: usize, place: usize| {
        cell_at(stencil.edge_on(axis), shape[axis], place as isize - margin[axis] as isize)
            .expect("only a rule that shows cells gets a margin")
    };
    let rows = padded.bytes_mut().chunks_mut(size[2] * unit).zip(Block::whole(size).rows());
    for (line, (z, y)) in rows {
        let first = (source(0, z) * shape[1] + source(1, y)) * shape[2];
        let row = &content.bytes()[first * unit..][..shape[2] * unit];
        line[margin[2] * unit..][..row.len()].copy_from_slice(row);
        for x in (0..margin[2]).chain(margin[2] + shape[2]..size[2]) {
            line[x * unit..][..unit].copy_from_slice(&row[source(2, x) * unit..][..unit]);
        }
    }
    Ok(padded)
}
