//! A plan made ready to run, with its tables on the GPU.

use std::rc::Rc;

use super::ops::{Column, Direct, Factored, Fft, General, Grid, Packed, Raster, Sweep};
use super::runtime::{Buffer, Device, Recording};
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::plan::fft::Cut;
use crate::plan::{Algorithm, Method, Pass, Plan};
use crate::spec::stencil::Stencil3;

enum Kernel {
    Direct(Direct),
    General(General),
    Column(Column),
    Fft(Fft),
    Factored(Factored),
    Packed(Packed),
}

/// What one pass needs on the GPU.
struct PassTables {
    kernel: Kernel,
    /// The reciprocals of the divisors, and their number along each axis.
    divisors: Option<(Rc<Buffer>, Dims)>,
}

/// All that a plan's tables depend on. The tiles of one job mostly agree in it, and so does a
/// region from one place to the next.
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
            let mut divisors = None;
            let mut weights = async || {
                let weights;
                (weights, divisors) = pass.weights(&key.stencil, key.shape, &meter).await?;
                Result::Ok(weights)
            };
            let kernel = match pass.algorithm {
                Algorithm::Factored(_) => {
                    Kernel::Factored(Factored::new(buffers, pass.factors(&key.stencil)))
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
            let divisors =
                divisors.map(|table| (buffers.table("divisors", table.reciprocals), table.sides));
            passes.push(PassTables { kernel, divisors });
        }
        Ok(Self { key, passes })
    }

    /// Whether they take so little memory that several can be kept.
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
    /// holds the input. Returns the one that holds the output.
    pub fn record<'a>(
        &self,
        device: &Device,
        recording: &mut Recording,
        turns: [&'a Rc<Buffer>; 2],
    ) -> &'a Rc<Buffer> {
        let passes = self.plan.passes.len();
        let (sweeps, mut recorded) =
            (passes * self.tables.key.stencil.steps, vec![[None, None]; passes]);
        for sweep in 0..sweeps {
            let (number, turn) = (sweep % passes, sweep % 2);
            let record = || self.record_sweep(device, number, turns[turn], turns[1 - turn]);
            recording.0.extend_from_slice(&recorded[number][turn].get_or_insert_with(record).0);
        }
        turns[sweeps % 2]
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

    /// A pass's grid, and the reciprocals of its divisors.
    fn grid(&self, number: usize) -> (Grid, Option<&Rc<Buffer>>) {
        let divisors = self.tables.passes[number].divisors.as_ref();
        let (reciprocals, classes) = divisors.map(|(table, sides)| (table, *sides)).unzip();
        (Grid::new(&self.plan.passes[number], &self.tables.key.stencil, classes), reciprocals)
    }

    fn record_sweep(
        &self,
        device: &Device,
        number: usize,
        input: &Rc<Buffer>,
        output: &Rc<Buffer>,
    ) -> Recording {
        let (pass, kernel) = (&self.plan.passes[number], &self.tables.passes[number].kernel);
        let (grid, reciprocals) = self.grid(number);
        let sweep = Sweep { pass, grid, reciprocals, input, output };
        Recording::from_iter(match (kernel, pass.algorithm.cuts()) {
            (Kernel::Direct(direct), _) => vec![direct.launch(&sweep)],
            (Kernel::General(general), _) => vec![general.launch(&sweep)],
            (Kernel::Column(column), _) => vec![column.launch(&sweep)],
            (Kernel::Fft(fft), Some(cuts)) => fft.launches(device, &sweep, cuts),
            _ => unreachable!("the kernel is the pass's own, and takes planes"),
        })
    }
}
