//! What every job goes through: cutting tiles, readying a plan for each, running it.

use std::rc::Rc;

use web_time::Instant;

use super::device::Gpu;
use super::launch::Sequence;
use super::program::Program;
use super::shader::Shader;
use crate::base::error::{Error, Result};
use crate::base::grid::{Block, Dims, Lattice};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::base::timings::{Samples, Timings, since};
use crate::plan::tiles::{Tile, Tiling};
use crate::plan::{self, Method, Plan, Task};
use crate::spec::stencil::Stencil3;

/// Up to this radius a single step over an image keeps to buffers of the ordinary size.
const ORDINARY_REACH: usize = 256;

/// A job for a device.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub stencil: &'a Stencil3,
    pub avoids_fft: bool,
    /// Prefers shaders that are already compiled.
    pub interactive: bool,
    /// Lets an image job return while the GPU is still at it, untimed. That saves a frame one trip,
    /// and is safe because whatever reads the result finds any fault first.
    pub runs_on: bool,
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
            if self.make_ready(&plan, &mut run.faulty, request.progress).await? {
                break plan;
            }
        };
        run.timings.compile += since(started);
        if run.algorithm.is_empty() {
            run.algorithm = plan.describe();
        }

        let started = Instant::now();
        memory::check(&plan.weight_blocks(request.stencil))?;
        let program =
            Rc::new(Program::new(self, request.stencil, shape, plan, self.program.take()));
        self.program.replace(Some(program.clone()));
        run.timings.kernel += since(started);
        Ok(program)
    }

    /// Compiles a plan's shaders, and checks each method on its first use. Returns whether all are right.
    async fn make_ready(
        &self,
        plan: &Plan,
        faulty: &mut Vec<Method>,
        progress: Progress<'_>,
    ) -> Result<bool> {
        self.pipelines
            .compile(&plan.passes.iter().flat_map(Shader::of).collect::<Vec<_>>(), progress)
            .await?;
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

    /// Submits a tile's sequence, or measures it.
    pub(super) async fn execute(
        &self,
        sequence: &Sequence,
        request: Request<'_>,
        run: &mut Run,
    ) -> Result<()> {
        if request.measures {
            let samples = self.measure(sequence, request.progress).await?;
            run.samples = Some(samples.merged(run.samples.take(), |a, b| a + b));
        } else {
            self.run(sequence, request.progress).await?;
        }
        Ok(())
    }
}
