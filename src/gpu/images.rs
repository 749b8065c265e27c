//! Filtering an image that is on the GPU into another, tile by tile.

use web_time::Instant;

use super::bands::Bands;
use super::buffer::Scratch;
use super::device::Gpu;
use super::job::{Request, Run};
use super::launch::Sequence;
use super::planes::TilePlanes;
use super::shader::Shader;
use crate::error::Result;
use crate::grid::Block;
use crate::plan::planes::Planes;
use crate::plan::{self, Method, Pass, Processor, Task};
use crate::stencil::{Edge, Filter, Stencil3};
use crate::timings::since;

/// The plans that [`Gpu::prepare`] compiles: between them they serve any radius at a fair price.
const STANDBY: [(Method, usize); 4] =
    [(Method::General, 2), (Method::Column, 2), (Method::Fft, 24), (Method::Fft, 500)];

impl Gpu {
    pub async fn filter_image(
        &self,
        original: &Bands,
        result: &Bands,
        planes: Planes,
        request: Request<'_>,
    ) -> Result<Run> {
        let tiles =
            self.tiles(request.stencil, [1, original.height, original.width], planes.count())?;
        let mut run = Run::default();
        self.guard(async {
            let started = Instant::now();
            self.pipelines.compile(&[Shader::Unpack, Shader::Pack]).await;
            run.timings.compile += since(started);
            let cells =
                tiles.iter().map(|tile| tile.input.size[1] * plan::pitch(tile.input.size)).max();
            let bytes = 4 * planes.count() * cells.unwrap_or(0);
            let (input, output) =
                (self.scratch(Scratch::Input, bytes), self.scratch(Scratch::Output, bytes));

            for (number, tile) in tiles.iter().enumerate() {
                let request =
                    Request { progress: request.progress.part(number, tiles.len()), ..request };
                // The planes are stacked along the depth, which an image's stencil leaves alone.
                let stacked = |[_, height, width]: [usize; 3]| [planes.count(), height, width];
                let window = Block { size: stacked(tile.window.size), ..tile.window };
                let program =
                    self.program(request, stacked(tile.input.size), window, &mut run).await?;
                program.plan.add_seams(tile, &mut run.seams);

                let tile = TilePlanes { original, tile, planes };
                let mut sequence = Sequence::default();
                sequence.launch(self, tile.unpack(&input));
                let filtered = program.append(self, &mut sequence, &input, [&output, &input]);
                sequence.launch(self, tile.pack(filtered, result));
                self.execute(&sequence, request, &mut run).await?;
            }
            Ok(())
        })
        .await?;
        Ok(run)
    }

    /// Compiles and checks the shaders that interactive jobs on an image of this size fall back on.
    /// Returns the methods that the device was found to get wrong.
    pub async fn prepare(&self, height: usize, width: usize) -> Result<Vec<Method>> {
        let mut plans = Vec::new();
        for (method, radius) in STANDBY {
            let radius = [0, radius, if method == Method::Column { 0 } else { radius }];
            let stencil =
                Stencil3 { filter: Filter::Manhattan, radius, edge: Edge::Nearest, steps: 1 };
            let tile = self.tiles(&stencil, [1, height, width], 4)?[0];
            let shape = [4, tile.input.size[1], tile.input.size[2]];
            let task = Task { stencil: &stencil, shape, window: Block::whole(shape) };
            plans.extend(plan::choose(task, Processor::Gpu, &|pass: &Pass| {
                pass.algorithm.method() == method
            }));
        }
        let shaders: Vec<Shader> =
            plans.iter().flat_map(|plan| &plan.passes).flat_map(Shader::of).collect();
        let mut faulty = Vec::new();
        self.guard(async {
            self.pipelines.compile(&shaders).await;
            for plan in &plans {
                self.make_ready(plan, &mut faulty).await?;
            }
            Ok(())
        })
        .await?;
        Ok(faulty)
    }
}
