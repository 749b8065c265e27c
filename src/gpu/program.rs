//! A plan made ready to run: chosen, compiled, checked, and with its tables on the GPU.

use std::collections::HashMap;
use std::rc::Rc;

use web_time::Instant;

use super::blocks::Sweep;
use super::buffer::Buffer;
use super::column::Column;
use super::device::Gpu;
use super::direct::Direct;
use super::fft::Fft;
use super::general::General;
use super::grid::Grid;
use super::launch::{Dispatch, Sequence};
use super::shader::Shader;
use crate::error::{Error, Result};
use crate::grid::{Block, Dims, Lattice};
use crate::plan::tiles::{Tile, Tiling};
use crate::plan::{self, Algorithm, Method, Pass, Plan, Processor, Task};
use crate::progress::Progress;
use crate::stencil::Stencil3;
use crate::timings::{Samples, Timings, since};

/// An interactive job compiles a better plan in the background only if it is this much better.
const WORTH_COMPILING: f64 = 1.3;
/// Up to this radius a single step over an image keeps to buffers of the ordinary size.
const ORDINARY_REACH: usize = 256;

/// A job for a device.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub stencil: &'a Stencil3,
    pub avoids_fft: bool,
    /// Prefers shaders that are already compiled.
    pub interactive: bool,
    /// Times warmed repeats, and yields no output.
    pub measures: bool,
    pub progress: Progress<'a>,
}

/// What a job did.
#[derive(Default)]
pub struct Run {
    pub algorithm: String,
    pub timings: Timings,
    pub seams: Lattice,
    /// Set if the job was measured.
    pub samples: Option<Samples>,
    /// The methods that this job found the device to get wrong.
    pub faulty: Vec<Method>,
}

enum Kernel {
    Direct(Direct),
    General(General),
    Column(Column),
    Fft(Fft),
}

pub struct Program {
    stencil: Stencil3,
    shape: Dims,
    pub plan: Plan,
    passes: Vec<(Kernel, Grid, Option<Rc<Buffer>>)>,
}

impl Program {
    pub fn new(gpu: &Gpu, stencil: &Stencil3, shape: Dims, plan: Plan) -> Self {
        let prepare = |pass: &Pass| {
            let (weights, divisors) = pass.weights(stencil, shape);
            let grid = Grid::new(pass, stencil.edge, weights.symmetric, divisors.as_ref());
            let kernel = match pass.algorithm {
                Algorithm::Direct { form, block } => {
                    Kernel::Direct(Direct::new(weights, form, block))
                }
                Algorithm::General => Kernel::General(General::new(gpu, weights)),
                Algorithm::Column => Kernel::Column(Column::new(gpu, weights)),
                Algorithm::Fft(cuts) => Kernel::Fft(Fft::new(gpu, pass, &weights, cuts)),
            };
            (kernel, grid, divisors.map(|divisors| gpu.table("divisors", divisors.reciprocals)))
        };
        Self {
            stencil: stencil.clone(),
            shape,
            passes: plan.passes.iter().map(prepare).collect(),
            plan,
        }
    }

    /// The sweeps over the array in all steps.
    pub fn sweeps(&self) -> usize {
        self.passes.len() * self.stencil.steps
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
            let (number, output) = (sweep % self.passes.len(), turns[sweep % 2]);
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
        let (kernel, grid, reciprocals) = &self.passes[number];
        let sweep = Sweep {
            pass: &self.plan.passes[number],
            grid: *grid,
            reciprocals: reciprocals.as_ref(),
            input,
            output,
        };
        let launches = match kernel {
            Kernel::Direct(direct) => vec![direct.launch(&sweep)],
            Kernel::General(general) => vec![general.launch(&sweep)],
            Kernel::Column(column) => vec![column.launch(&sweep)],
            Kernel::Fft(fft) => fft.launches(&sweep),
        };
        launches.into_iter().flat_map(|launch| launch.record(gpu)).collect()
    }
}

impl Gpu {
    /// Cuts a grid whose cells take `planes` floats each into tiles that fit this device.
    pub(super) fn tiles(
        &self,
        stencil: &Stencil3,
        shape: Dims,
        planes: usize,
    ) -> Result<Vec<Tile>> {
        let [ordinary, largest] = self.buffer_cells().map(|cells| cells / planes);
        let tiling = Tiling::new(stencil, shape);
        let is_ordinary =
            matches!(plan::reach(stencil, shape), [0, ..=ORDINARY_REACH, ..=ORDINARY_REACH]);
        is_ordinary
            .then(|| tiling.fit(ordinary, 1))
            .flatten()
            .or_else(|| tiling.fit_or_grow(ordinary, largest, 1))
            .ok_or_else(|| {
                Error::TooLarge("The stencil reaches too far for this GPU's largest buffer.".into())
            })
    }

    /// The program for one tile.
    pub(super) async fn program(
        &self,
        request: Request<'_>,
        shape: Dims,
        window: Block,
        run: &mut Run,
    ) -> Result<Rc<Program>> {
        let started = Instant::now();
        let task = Task { stencil: request.stencil, shape, window };
        let plan = loop {
            let plan = self.choose(task, request)?;
            if self.make_ready(&plan, &mut run.faulty).await? {
                break plan;
            }
        };
        run.timings.compile += since(started);
        if run.algorithm.is_empty() {
            run.algorithm = plan.describe();
        }

        let started = Instant::now();
        let kept = self.program.take().filter(|old| {
            old.plan == plan && old.shape == shape && old.stencil == *request.stencil
        });
        let program =
            kept.unwrap_or_else(|| Rc::new(Program::new(self, request.stencil, shape, plan)));
        self.program.replace(Some(program.clone()));
        run.timings.kernel += since(started);
        Ok(program)
    }

    fn choose(&self, task: Task, request: Request) -> Result<Plan> {
        let [_, largest] = self.buffer_cells();
        let is_usable = |pass: &Pass| {
            let method = pass.algorithm.method();
            let divisors_fit =
                crate::grid::wide_volume(pass.radius.map(|radius| radius + 1)) <= largest as f64;
            self.forced.get().allows(pass)
                && divisors_fit
                && !(request.avoids_fft && method == Method::Fft)
                && self.checked.borrow().get(&method) != Some(&false)
        };
        let best = plan::choose(task, Processor::Gpu, &is_usable).ok_or_else(|| {
            Error::TooLarge("No GPU algorithm can run this stencil at this size.".into())
        })?;
        let is_ready = |pass: &Pass| {
            is_usable(pass)
                && Shader::of(pass).iter().all(|&shader| self.pipelines.is_ready(shader))
        };
        // A plan so slow that it needs several submissions is worse than the wait for a compile.
        let is_quick =
            |ready: &Plan| ready.cost() < (8.0 * best.cost()).max(super::launch::SUBMISSION_COST);
        match request
            .interactive
            .then(|| plan::choose(task, Processor::Gpu, &is_ready))
            .flatten()
            .filter(is_quick)
        {
            Some(ready) => {
                if ready.cost() > WORTH_COMPILING * best.cost() && !self.pipelines.is_compiling() {
                    best.passes
                        .iter()
                        .flat_map(Shader::of)
                        .for_each(|shader| drop(self.pipelines.start(shader)));
                }
                Ok(ready)
            }
            None => Ok(best),
        }
    }

    /// Compiles a plan's shaders, and checks each method on its first use. Returns whether all are right.
    pub(super) async fn make_ready(&self, plan: &Plan, faulty: &mut Vec<Method>) -> Result<bool> {
        self.pipelines.compile(&plan.passes.iter().flat_map(Shader::of).collect::<Vec<_>>()).await;
        for pass in &plan.passes {
            let method = pass.algorithm.method();
            if !self.checked.borrow().contains_key(&method) {
                let is_right = self.check(pass).await?;
                self.checked.borrow_mut().insert(method, is_right);
                if !is_right {
                    faulty.push(method);
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Runs a tile's sequence, or measures it.
    pub(super) async fn execute(
        &self,
        sequence: &Sequence,
        request: Request<'_>,
        run: &mut Run,
    ) -> Result<()> {
        let started = Instant::now();
        if request.measures {
            let samples = self.measure(sequence, request.progress).await?;
            run.samples = Some(samples.merged(run.samples.take(), |a, b| a + b));
        } else {
            self.run(sequence, request.progress).await?;
        }
        run.timings.kernel += since(started);
        Ok(())
    }
}
