//! Filtering an image that is on the GPU into another, tile by tile.

use web_time::Instant;

use super::bands::Bands;
use super::buffer::Scratch;
use super::device::Gpu;
use super::job::{Request, Run};
use super::launch::Sequence;
use super::planes::TilePlanes;
use super::shader::Shader;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::timings::since;
use crate::plan;
use crate::plan::planes::Planes;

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
        let began = Instant::now();
        let work = async {
            let started = Instant::now();
            self.pipelines.compile(&[Shader::Unpack, Shader::Pack], request.progress).await?;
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
        };
        if request.runs_on {
            self.check_fault()?;
            work.await?;
            run.timings.kernel = 0.0;
        } else {
            self.guard(work).await?;
            run.timings.kernel = since(began) - run.timings.compile;
        }
        Ok(run)
    }
}
