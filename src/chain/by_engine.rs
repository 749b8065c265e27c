//! Stages on large tiles, each of which an engine takes as an array of its own.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use pollster::block_on;

use super::memory::{self, Source, Span, Target};
use super::{sums, workers};
use crate::base::boxes::{self, Ranges};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::parallel::{self, locked};
use crate::cpu::Real;
use crate::data::array::{Array, Values};
use crate::engine::{ChainReport, Engine};
use crate::job::{Engines, Tile, Tiles};
use crate::spec::chain::{self, Link, Stage};
use crate::spec::edge::Edge;

/// The cells in a tile on the CPU, unless its halo calls for more.
const TILE_CELLS: usize = 1 << 20;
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
        // On a GPU, each link of each tile takes a wait. Small tiles let the copying overlap more.
        let scale = match stages.iter().flat_map(Stage::links).count() {
            _ if !self.on_gpu => 1,
            ..=3 => 2,
            _ => 4,
        };
        let cells = [scale * TILE_CELLS, most / value_bytes];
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
        let (stages, all) = (joined(stages), Mutex::<ChainReport>::default());
        let share = Self { threads: self.threads / at_once, ..*self };
        let work = |(): &mut (), number, control: &Control| {
            let tile = tiles.get(number);
            let values = match self.is_double {
                true => share.gathered::<f64>(source, &tile.input)?.into(),
                false => share.gathered::<f32>(source, &tile.input)?.into(),
            };
            let mut array =
                Array { values, ..Array::without_values(&boxes::sizes(&tile.input), 4) };
            for stage in &stages {
                array = share.stage(array, stage, &all, control)?;
            }
            match array.values {
                Values::F32(all) => share.scatter(all, &tile, target),
                Values::F64(all) => share.scatter(all, &tile, target),
            }
            Ok(())
        };
        workers::share((tiles.count(), at_once), control, || Ok(()), work)?;
        Ok(std::mem::take(&mut locked(&all)))
    }

    /// The slices of a tile that each thread copies.
    fn slices(&self, size: &[usize]) -> usize {
        let most_threads = size.iter().product::<usize>().div_ceil(TILE_CELLS);
        size[0].div_ceil(self.threads.min(most_threads))
    }

    fn gathered<T: Real + Send>(&self, source: &Source, input: &Ranges) -> Result<Vec<T>> {
        let size = boxes::sizes(input);
        let (strides, slices) = (&row_major(&size), self.slices(&size));
        let mut values = crate::base::memory::zeroed(size.iter().product())?;
        let parts = values.chunks_mut(slices * strides[0]).zip(input[0].clone().step_by(slices));
        parallel::for_each(parts, |(part, start): (&mut [T], _)| {
            let span = |it: &Range<usize>| Span {
                start: it.start as isize,
                count: it.len(),
                edge: Edge::Wrap,
            };
            let mut spans = Vec::from_iter(input.iter().map(span));
            spans[0] = span(&(start..start + part.len() / strides[0]));
            let read = &mut |first, stride, line: &mut [T]| source.read_reals(first, stride, line);
            source.gather(&spans, T::zeroed(), (part, strides), read);
        });
        Ok(values)
    }

    fn scatter<T: Real + Send>(&self, mut values: Vec<T>, tile: &Tile, target: &Target) {
        let (strides, output) = (&row_major(&boxes::sizes(&tile.input)), &tile.output);
        let corner =
            memory::offset(&Vec::from_iter(tile.window.iter().map(|it| it.start)), strides);
        let slices = self.slices(&boxes::sizes(output));
        let parts =
            values[corner..].chunks_mut(slices * strides[0]).zip(output[0].clone().step_by(slices));
        parallel::for_each(parts, |(part, start)| {
            let mut ranges = output.clone();
            ranges[0] = start..output[0].end.min(start + slices);
            target.scatter_reals(&ranges, (part, strides));
        });
    }

    /// A GPU has one thread for all tiles, so whatever else takes time is done on this one.
    fn stage(
        &self,
        array: Array,
        stage: &Stage,
        all: &Mutex<ChainReport>,
        control: &Control,
    ) -> Result<Array> {
        let array = Arc::new(array);
        let term = |links: &[Link]| {
            // Fresh memory takes longer to write than a trip does, unless many threads share that.
            let spare = (self.on_gpu && self.threads < 8).then(|| Array::clone(&array));
            let (array, links) = (array.clone(), links.to_vec());
            let filter = move |engine: &mut Engine, control: &Control| {
                block_on(engine.filter_links(&array, &links, spare, control))
            };
            let (output, report) =
                self.engines.run_on(self.on_gpu, self.threads, control, filter)?;
            locked(all).add(report);
            Ok(output)
        };
        if let Some(links) = stage.only_term() {
            return term(links);
        }
        let mut total = array.blank(array.dims())?;
        for (number, links) in stage.terms.iter().enumerate() {
            match (&mut total.values, &term(links)?.values) {
                (Values::F32(all), Values::F32(it)) => {
                    sums::join(all, it, number, stage.is_magnitude)
                }
                (Values::F64(all), Values::F64(it)) => {
                    sums::join(all, it, number, stage.is_magnitude)
                }
                _ => unreachable!("a result has its input's type"),
            }
        }
        Ok(total)
    }
}

fn row_major(size: &[usize]) -> Vec<usize> {
    memory::strides(size, &Vec::from_iter(0..size.len()))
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
