//! A plan made ready to run, with its tables on the GPU.

use std::f64::consts::SQRT_2;
use std::rc::Rc;

use super::ops::{
    Column, Diffuse, Direct, Factored, Fft, General, Grid, Map, Packed, Raster, Sweep, rank,
};
use super::runtime::{Buffer, Device, Launch, Recording, Scratch};
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::plan::fft::Cut;
use crate::plan::{self, Algorithm, Method, Pass, Plan};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;

/// Sums that [drift](Pass::drifts) are rescaled this often.
const STEPS_PER_SCALE: usize = 4;

enum Kernel {
    Direct(Direct),
    General(General),
    Column(Column),
    Diffuse(Diffuse),
    Fft(Fft),
    Factored(Factored),
    Packed(Packed),
    /// A rank filter has a table only for a footprint.
    Rank(Option<Rc<Buffer>>),
}

/// A pass's resources on the GPU.
struct PassTables {
    kernel: Kernel,
    /// The edge rule's table, and its classes along each axis.
    edges: Option<(Rc<Buffer>, Dims)>,
}

/// All that a plan's tables depend on. The tiles of one job mostly share a key, and a region keeps
/// its key as it moves.
#[derive(PartialEq)]
pub struct TableKey {
    stencil: Stencil3,
    shape: Dims,
    /// Each pass's axes, radius and algorithm.
    passes: Vec<([bool; 3], Dims, Algorithm)>,
    /// The array and its window, where the tables have a part for each output.
    place: Option<(Dims, Block)>,
}

impl TableKey {
    pub fn new(stencil: &Stencil3, shape: Dims, plan: &Plan) -> Self {
        // An axis longer than the window changes neither the weights nor the divisors.
        let shape = std::array::from_fn(|axis| shape[axis].min(2 * stencil.radius[axis] + 2));
        let pass = |pass: &Pass| {
            let algorithm = pass.algorithm.recut(|_, cut| Cut { tiles: 0, valid: 0, ..cut });
            (pass.axes, pass.radius, algorithm)
        };
        let factored = plan.passes.iter().find(|it| it.algorithm.method() == Method::Factored);
        let place = factored.map(|pass| (pass.shape, pass.window));
        let passes = plan.passes.iter().map(pass).collect();
        Self { stencil: stencil.clone(), shape, passes, place }
    }
}

/// The weights, divisors and spectra of a plan.
pub struct Tables {
    pub key: TableKey,
    passes: Vec<PassTables>,
}

impl Tables {
    pub async fn new(
        device: &Device,
        key: TableKey,
        plan: &Plan,
        progress: Progress<'_>,
    ) -> Result<Self> {
        memory::check(&plan.weight_blocks(&key.stencil))?;
        let (buffers, meter, mut passes) = (&device.buffers, progress.silent_meter(), Vec::new());
        for pass in &plan.passes {
            let mut edges = None;
            let mut weights = async || {
                let weights;
                (weights, edges) = pass.weights(&key.stencil, key.shape, &meter).await?;
                Result::Ok(weights)
            };
            let kernel = match pass.algorithm {
                Algorithm::Factored(_) => {
                    Kernel::Factored(Factored::new(buffers, pass.factors(&key.stencil)))
                }
                Algorithm::Rank(..) => {
                    Kernel::Rank(key.stencil.footprint().map(|it| rank::list(buffers, it)))
                }
                Algorithm::Diffuse(it) => {
                    Kernel::Diffuse(Diffuse::new(&weights().await?, &key.stencil, it))
                }
                Algorithm::Packed(form) => Kernel::Packed(Packed::new(weights().await?, form)),
                Algorithm::Direct(it) => Kernel::Direct(Direct::new(weights().await?, it)),
                Algorithm::General => Kernel::General(General::new(buffers, weights().await?)),
                Algorithm::Column => Kernel::Column(Column::new(buffers, weights().await?)),
                Algorithm::Fft(cuts) | Algorithm::LoopedFft(cuts) | Algorithm::PackedFft(cuts) => {
                    Kernel::Fft(Fft::new(device, pass, &weights().await?, cuts, &meter).await?)
                }
            };
            progress.check().await?;
            let edges = edges.map(|table| (buffers.table("edges", table.values), table.sides));
            passes.push(PassTables { kernel, edges });
        }
        Ok(Self { key, passes })
    }

    /// Whether the tables take so little memory that several sets can be cached.
    pub fn are_small(&self) -> bool {
        self.key.passes.iter().all(|(_, radius, algorithm)| match algorithm.cuts() {
            Some([rows, columns]) => {
                rows.size * columns.size <= 2048 * 2048 && rows.pieces * columns.pieces == 1
            }
            None => self.key.place.is_some() || crate::base::grid::taps(*radius) <= 1e6,
        })
    }
}

pub struct Program {
    pub plan: Plan,
    pub tables: Rc<Tables>,
}

impl Program {
    /// Records all steps. The sweeps go back and forth between two buffers, of which the first
    /// holds the input. Returns the buffer that holds the output. `outside` is each plane's `cval`.
    pub fn record<'a>(
        &self,
        device: &Device,
        recording: &mut Recording,
        turns: [&'a Rc<Buffer>; 2],
        outside: [f64; 4],
    ) -> &'a Rc<Buffer> {
        let (passes, steps) = (self.plan.passes.len(), self.tables.key.stencil.steps);
        let rescales = self.plan.passes.iter().any(|pass| pass.drifts(steps));
        let (mut recorded, mut scale) = ([None, None], 1.0);
        for step in 0..steps {
            let turn = step * passes % 2;
            let (ends, outside) = ([turns[turn], turns[1 - turn]], outside.map(|it| it * scale));
            let record = || self.record_step(device, ends, outside, step == 0);
            recording.0.extend_from_slice(&recorded[turn].get_or_insert_with(record).0);
            if rescales && (step % STEPS_PER_SCALE == 0 || step + 1 == steps) {
                let next = if step + 1 == steps {
                    1.0
                } else {
                    1.0 + ((step + 1) as f64 * SQRT_2).fract()
                };
                let (factor, grid) = ((next / scale) as f32, self.grid(passes - 1).0);
                recording.add([Map::Scale(factor).launch(grid, turns[(step + 1) * passes % 2])]);
                (recorded, scale) = ([None, None], scale * f64::from(factor));
            } else if step == 0 {
                recorded = [None, None];
            }
        }
        turns[steps * passes % 2]
    }

    fn record_step(
        &self,
        device: &Device,
        turns: [&Rc<Buffer>; 2],
        outside: [f64; 4],
        is_first: bool,
    ) -> Recording {
        let (mut recording, passes) = (Recording::default(), self.plan.passes.len());
        let (shape, grid) = (self.plan.passes[passes - 1].shape, self.grid(passes - 1).0);
        let bytes = 4 * shape[0] * shape[1] * plan::pitch(shape);
        let sharpening = (self.tables.key.stencil.amount)
            .map(|amount| (amount, device.buffers.scratch(Scratch::Carried, bytes)));
        recording
            .add(sharpening.iter().map(|(_, before)| Map::Copy(turns[0]).launch(grid, before)));
        for number in 0..passes {
            let ends = [turns[number % 2], turns[1 - number % 2]];
            recording.add(self.sweep(device, number, ends, outside, is_first));
        }
        let sharpen = |(amount, before): &(_, _)| {
            Map::Sharpen(*amount, before).launch(grid, turns[passes % 2])
        };
        recording.add(sharpening.iter().map(sharpen));
        recording
    }

    /// Records a plan that [takes pixels](Plan::takes_pixels), from the first raster to the second.
    pub fn record_pixels(&self, device: &Device, recording: &mut Recording, ends: [Raster; 2]) {
        let (pass, (grid, reciprocals)) = (&self.plan.passes[0], self.grid(0));
        match &self.tables.passes[0].kernel {
            Kernel::Factored(it) => recording.add(it.launches(&device.buffers, pass, ends)),
            Kernel::Packed(it) => recording.add([it.launch(pass, grid, reciprocals, ends)]),
            Kernel::Fft(it) => {
                recording.add(it.launches_on_pixels(device, pass, (grid, reciprocals), ends))
            }
            _ => unreachable!("the other kernels take planes"),
        }
    }

    /// A pass's grid, and its edge rule's table.
    fn grid(&self, number: usize) -> (Grid, Option<&Rc<Buffer>>) {
        let edges = self.tables.passes[number].edges.as_ref();
        let (table, classes) = edges.map(|(table, sides)| (table, *sides)).unzip();
        (Grid::new(&self.plan.passes[number], &self.tables.key.stencil, classes), table)
    }

    fn sweep(
        &self,
        device: &Device,
        number: usize,
        [input, output]: [&Rc<Buffer>; 2],
        outside: [f64; 4],
        is_first: bool,
    ) -> Vec<Launch> {
        let (pass, kernel) = (&self.plan.passes[number], &self.tables.passes[number].kernel);
        let (stencil, (grid, table)) = (&self.tables.key.stencil, self.grid(number));
        let reciprocals = table.filter(|_| stencil.edge == Edge::Renormalize);
        let sweep = Sweep { pass, grid, reciprocals, input, output };
        let mut launches = match (kernel, pass.algorithm, pass.algorithm.cuts()) {
            (Kernel::Direct(direct), ..) => vec![direct.launch(&sweep)],
            (Kernel::General(general), ..) => vec![general.launch(&sweep)],
            (Kernel::Column(column), ..) => vec![column.launch(&sweep)],
            (Kernel::Diffuse(it), ..) => vec![it.launch(&device.buffers, &sweep, is_first)],
            (Kernel::Fft(fft), _, Some(cuts)) => fft.launches(device, &sweep, cuts),
            (Kernel::Rank(cells), Algorithm::Rank(selection, tile), _) => {
                vec![rank::launch(&sweep, stencil, (selection, tile), outside, cells.as_ref())]
            }
            _ => unreachable!("the kernel is the pass's own, and takes planes"),
        };
        if let Some(weights) = table.filter(|_| pass.maps && reciprocals.is_none()) {
            launches.push(Map::AddOutside(outside, weights).launch(grid, output));
        }
        launches
    }
}
