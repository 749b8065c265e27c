//! Stages on large tiles, each of which an engine takes as an array of its own.

use std::sync::{Arc, Mutex};

use pollster::block_on;

use super::memory::{self, Source, Span, Target};
use super::{sums, workers};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::parallel::locked;
use crate::base::{boxes, limits};
use crate::cpu::Real;
use crate::data::array::{Array, Values};
use crate::engine::{ChainReport, Engine};
use crate::job::{Engines, Tiles};
use crate::spec::chain::{self, Stage};
use crate::spec::edge::Edge;

/// The cells in a tile, unless its halo calls for more: on the CPU, and on a GPU.
const TILE_CELLS: [usize; 2] = [1 << 20, 1 << 22];
/// The bytes that tiles may take together, and the copies of each that exist at once.
const MEMORY: usize = 2 << 30;
const COPIES: usize = 5;

pub struct ByEngine<'a> {
    pub engines: &'a Engines,
    pub on_gpu: bool,
    pub is_double: bool,
    pub threads: usize,
}

impl ByEngine<'_> {
    pub fn run(
        &self,
        stages: &[Stage],
        (source, target): (&Source, &Target),
        control: &Control,
    ) -> Result<ChainReport> {
        let (shape, value_bytes) = (&source.layout.shape, if self.is_double { 8 } else { 4 });
        let (order, most) = (&Vec::from_iter(0..shape.len()), limits::DATA_BYTES as usize);
        let cells = [TILE_CELLS[usize::from(self.on_gpu)], most / value_bytes];
        let tiles = Tiles::in_memory(shape, &chain::reach(stages, shape), order, cells);
        let tiles = tiles.ok_or_else(|| {
            let most = most >> 20;
            Error::TooLarge(format!(
                "The filters reach so far that a tile would take more than {most} MiB. Take fewer at a time."
            ))
        })?;
        let middle: usize = boxes::sizes(&tiles.get(tiles.count() / 2).input).iter().product();
        let at_once =
            (MEMORY / (COPIES * value_bytes * middle)).clamp(1, self.threads.min(tiles.count()));
        let (stages, all) = (Arc::new(joined(stages)), Mutex::<ChainReport>::default());

        let work = |(): &mut (), number, control: &Control| {
            let tile = tiles.get(number);
            let size = boxes::sizes(&tile.input);
            let strides = &memory::strides(&size, order);
            let span = |it: &std::ops::Range<usize>| Span {
                start: it.start as isize,
                count: it.len(),
                edge: Edge::Wrap,
            };
            let spans = &Vec::from_iter(tile.input.iter().map(span));
            let values = match self.is_double {
                true => gathered::<f64>(source, spans, strides)?.into(),
                false => gathered::<f32>(source, spans, strides)?.into(),
            };
            let (input, stages) =
                (Array { values, ..Array::without_values(&size, 4) }, stages.clone());
            let filter = move |engine: &mut Engine, control: &Control| {
                block_on(filter(engine, input, &stages, control))
            };
            let (output, report) =
                self.engines.run_on(self.on_gpu, self.threads / at_once, control, filter)?;
            let first =
                memory::offset(&Vec::from_iter(tile.window.iter().map(|it| it.start)), strides);
            match output.values {
                Values::F32(mut all) => {
                    target.scatter_reals(&tile.output, (&mut all[first..], strides))
                }
                Values::F64(mut all) => {
                    target.scatter_reals(&tile.output, (&mut all[first..], strides))
                }
            }
            locked(&all).add(report);
            Ok(())
        };
        workers::share((tiles.count(), at_once), control, || Ok(()), work)?;
        Ok(std::mem::take(&mut locked(&all)))
    }
}

fn gathered<T: Real>(source: &Source, spans: &[Span], strides: &[usize]) -> Result<Vec<T>> {
    let mut values = crate::base::memory::zeroed(spans.iter().map(|it| it.count).product())?;
    let read = &mut |first, stride, line: &mut [T]| source.read_reals(first, stride, line);
    source.gather(spans, T::zeroed(), (&mut values, strides), read);
    Ok(values)
}

/// The same work, in which no stage of one term follows another. Each term is one trip to a GPU.
pub fn joined(stages: &[Stage]) -> Vec<Stage> {
    let mut joined: Vec<Stage> = Vec::new();
    for stage in stages {
        match (joined.last_mut().filter(|it| it.only_term().is_some()), stage.only_term()) {
            (Some(last), Some(links)) => last.terms[0].extend_from_slice(links),
            _ => joined.push(stage.clone()),
        }
    }
    joined
}

async fn filter(
    engine: &mut Engine,
    mut array: Array,
    stages: &[Stage],
    control: &Control<'_>,
) -> Result<(Array, ChainReport)> {
    let mut report = ChainReport::default();
    for stage in stages {
        if let Some(links) = stage.only_term() {
            array = engine.filter_links(&array, links, &mut report, control).await?;
            continue;
        }
        let mut total = array.blank(array.dims())?;
        for (number, term) in stage.terms.iter().enumerate() {
            let term = engine.filter_links(&array, term, &mut report, control).await?;
            match (&mut total.values, &term.values) {
                (Values::F32(all), Values::F32(it)) => {
                    sums::join(all, it, number, stage.is_magnitude)
                }
                (Values::F64(all), Values::F64(it)) => {
                    sums::join(all, it, number, stage.is_magnitude)
                }
                _ => unreachable!("a result has its input's type"),
            }
        }
        array = total;
    }
    Ok((array, report))
}
