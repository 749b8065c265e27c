//! A plan made ready to run, with its tables on the GPU.

use std::collections::HashMap;
use std::rc::Rc;

use super::blocks::Sweep;
use super::buffer::Buffer;
use super::column::Column;
use super::device::Gpu;
use super::direct::Direct;
use super::fft::Fft;
use super::general::General;
use super::grid::Grid;
use super::launch::{Dispatch, Sequence};
use crate::base::grid::Dims;
use crate::plan::fft::Cut;
use crate::plan::{Algorithm, Pass, Plan};
use crate::spec::stencil::Stencil3;

enum Kernel {
    Direct(Direct),
    General(General),
    Column(Column),
    Fft(Fft),
}

/// What a pass needs on the GPU.
struct Tables {
    kernel: Kernel,
    /// The reciprocals of the divisors, and their number along each axis.
    divisors: Option<(Rc<Buffer>, Dims)>,
}

pub struct Program {
    stencil: Stencil3,
    shape: Dims,
    pub plan: Plan,
    tables: Rc<[Tables]>,
}

/// All of a pass that its tables depend on. The tiles of one job mostly agree in it.
fn essence(pass: &Pass) -> impl PartialEq + use<> {
    let algorithm = match pass.algorithm {
        Algorithm::Fft(cuts) => Algorithm::Fft(cuts.map(|cut| Cut { tiles: 0, valid: 0, ..cut })),
        other => other,
    };
    (pass.axes, pass.radius, algorithm)
}

impl Program {
    /// For an array of `shape`. It takes over the tables of the `previous` program if they serve.
    pub fn new(
        gpu: &Gpu,
        stencil: &Stencil3,
        shape: Dims,
        plan: Plan,
        previous: Option<Rc<Self>>,
    ) -> Self {
        // An axis longer than the window changes neither the weights nor the divisors.
        let shape: Dims = std::array::from_fn(|axis| shape[axis].min(2 * stencil.radius[axis] + 2));
        let serves = |old: &Rc<Self>| {
            (&old.stencil, old.shape) == (stencil, shape)
                && old.plan.passes.iter().map(essence).eq(plan.passes.iter().map(essence))
        };
        let make = |pass: &Pass| {
            let (weights, divisors) = pass.weights(stencil, shape);
            let kernel = match pass.algorithm {
                Algorithm::Direct(unrolling) => Kernel::Direct(Direct::new(weights, unrolling)),
                Algorithm::General => Kernel::General(General::new(gpu, weights)),
                Algorithm::Column => Kernel::Column(Column::new(gpu, weights)),
                Algorithm::Fft(cuts) => Kernel::Fft(Fft::new(gpu, pass, &weights, cuts)),
            };
            Tables {
                kernel,
                divisors: divisors
                    .map(|table| (gpu.table("divisors", table.reciprocals), table.sides)),
            }
        };
        let tables = previous
            .filter(serves)
            .map_or_else(|| plan.passes.iter().map(make).collect(), |old| old.tables.clone());
        Self { stencil: stencil.clone(), shape, plan, tables }
    }

    /// The sweeps over the array in all steps.
    pub fn sweeps(&self) -> usize {
        self.tables.len() * self.stencil.steps
    }

    /// Appends all steps. The first sweep reads `input`, and the sweeps write `turns` in turn,
    /// starting with the first. Returns the buffer that holds the output.
    pub fn append<'a>(
        &self,
        gpu: &Gpu,
        sequence: &mut Sequence,
        input: &'a Rc<Buffer>,
        turns: [&'a Rc<Buffer>; 2],
    ) -> &'a Rc<Buffer> {
        let mut recorded: HashMap<_, Rc<Vec<Dispatch>>> = HashMap::new();
        let mut input = input;
        for sweep in 0..self.sweeps() {
            let (number, output) = (sweep % self.tables.len(), turns[sweep % 2]);
            let record = || Rc::new(self.record(gpu, number, input, output));
            sequence
                .push(recorded.entry((number, Rc::as_ptr(input))).or_insert_with(record).clone());
            input = output;
        }
        input
    }

    fn record(
        &self,
        gpu: &Gpu,
        number: usize,
        input: &Rc<Buffer>,
        output: &Rc<Buffer>,
    ) -> Vec<Dispatch> {
        let (pass, Tables { kernel, divisors }) = (&self.plan.passes[number], &self.tables[number]);
        let (reciprocals, classes) =
            divisors.as_ref().map(|(table, sides)| (table, *sides)).unzip();
        let sweep = Sweep {
            pass,
            grid: Grid::new(pass, &self.stencil, classes),
            reciprocals,
            input,
            output,
        };
        let launches = match (kernel, pass.algorithm) {
            (Kernel::Direct(direct), _) => vec![direct.launch(&sweep)],
            (Kernel::General(general), _) => vec![general.launch(&sweep)],
            (Kernel::Column(column), _) => vec![column.launch(&sweep)],
            (Kernel::Fft(fft), Algorithm::Fft(cuts)) => fft.launches(gpu, &sweep, cuts),
            (Kernel::Fft(_), _) => unreachable!("tables are kept only for the same algorithm"),
        };
        launches.into_iter().flat_map(|launch| launch.record(gpu)).collect()
    }
}
