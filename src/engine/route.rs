//! Takes a job to the backend that should run it.

use web_time::Instant;

use super::on_gpu::Resident;
use super::unusual::Unusual;
use super::{Backend, Engine, Report};
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Lattice};
use crate::base::progress::Progress;
use crate::base::timings::{Samples, Timings, since};
use crate::cpu::Recipe;
use crate::data::content::{Content, SampleType};
use crate::plan::planes::Planes;
use crate::plan::precision::Needs;
use crate::plan::{self, tiles::Tile};
use crate::reference::Reference;
use crate::regions;
use crate::spec::options::{Options, Tone};
use crate::spec::stencil::Stencil3;

/// Past this many taps, a GPU that may not use its FFT is slower than the CPU's FFT in f64.
const MOST_TAPS_WITHOUT_FFT: f64 = 4096.0;

/// How a job is to be run.
#[derive(Default)]
pub struct Call<'a> {
    /// Where a kept image lives on the GPU. With it, the output stays there too.
    pub resident: Option<&'a mut Option<Resident>>,
    /// Whether an image is opaque, if that is known without a look at every pixel.
    pub is_opaque: Option<bool>,
    /// Overrides the engine's backend.
    pub backend: Option<Backend>,
    pub interactive: bool,
    /// Makes a GPU time repeats, and yield no output.
    pub measures: bool,
    pub progress: Progress<'a>,
}

pub struct Done {
    /// `None` if the output stayed on the GPU.
    pub content: Option<Content>,
    pub samples: Option<Samples>,
    pub report: Report,
}

impl Report {
    pub(super) fn new(backend: Backend, algorithm: String) -> Self {
        Self {
            backend,
            algorithm,
            timings: Timings::default(),
            warnings: Vec::new(),
            seams: Lattice::default(),
        }
    }
}

impl Engine {
    pub(super) async fn run(
        &mut self,
        content: &Content,
        options: &Options,
        call: Call<'_>,
    ) -> Result<Done> {
        let started = Instant::now();
        let mut done = if options.has_regions_on(content) {
            self.run_regions(content, options, call).await?
        } else {
            self.run_stencil(content, &options.stencil_for(content)?, options.tone(), call).await?
        };
        done.report.timings.total = since(started);
        Ok(done)
    }

    async fn run_regions(
        &mut self,
        content: &Content,
        options: &Options,
        call: Call<'_>,
    ) -> Result<Done> {
        let started = Instant::now();
        let mut report = Report::new(
            if self.backend() == Backend::Serial { Backend::Serial } else { Backend::Cpu },
            "regions".into(),
        );
        let filter = async |input: Content,
                            stencil: &Stencil3,
                            tile: Tile,
                            progress: Progress<'_>| {
            let call = Call { progress, interactive: call.interactive, ..Call::default() };
            let done = self.run_stencil(&input, stencil, options.region_tone(), call).await?;
            (report.backend, report.algorithm) = (done.report.backend, done.report.algorithm);
            report.timings.merge(done.report.timings, |a, b| a + b);
            report.warnings.extend(done.report.warnings);
            let output = done.content.expect("only a kept picture's output stays on the GPU");
            if tile.window.size == output.dims() { Ok(output) } else { output.crop(tile.window) }
        };
        let content = regions::apply(content, options, call.progress, filter).await?;
        let Timings { compile, upload, readback, .. } = report.timings;
        report.timings.kernel = since(started) - compile - upload - readback;
        report.warnings.dedup();
        report.warnings.extend(regions::warnings(&content, options));
        Ok(Done { content: Some(content), samples: None, report })
    }

    pub(super) async fn run_stencil(
        &mut self,
        content: &Content,
        stencil: &Stencil3,
        tone: Tone,
        call: Call<'_>,
    ) -> Result<Done> {
        let progress = call.progress;
        if call.backend.unwrap_or(self.backend()) == Backend::Serial {
            let started = Instant::now();
            let output = Reference::new(content, stencil, tone)?.filter(progress).await?;
            let mut report = Report::new(Backend::Serial, "reference".into());
            report.timings.kernel = since(started);
            return Ok(Done { content: Some(output), samples: None, report });
        }

        plan::check_size(stencil, content.dims())?;
        let planes = content.as_image().map(|image| {
            Planes::new(image, stencil, tone, call.is_opaque.unwrap_or_else(|| image.is_opaque()))
        });
        let needs = Needs::of(content, stencil, planes);
        let recipe = Recipe { stencil: stencil.clone(), planes, needs, forced: self.forced };
        let Some(unusual) = Unusual::find(content) else {
            return self.run_fast(content, &recipe, call).await;
        };
        let mut done = self.run_fast(&unusual.tamed()?, &recipe, call).await?;
        if let Some(output) = &mut done.content {
            unusual.restore(output, &recipe, &self.cpu, progress.standing()).await?;
        }
        Ok(done)
    }

    /// Runs a job on the GPUs if they can, and else on the CPU.
    async fn run_fast(
        &mut self,
        content: &Content,
        recipe: &Recipe,
        mut call: Call<'_>,
    ) -> Result<Done> {
        let (mut warnings, mut has_retried) = (Vec::new(), false);
        while call.backend != Some(Backend::Cpu) && self.takes_gpu(recipe) {
            if self.gpus.is_empty() {
                self.open_gpus().await?;
            }
            match self.run_on_gpus(content, recipe, &mut call).await {
                Ok(mut done) => {
                    warnings.extend(precision_warning(content, recipe));
                    done.report.warnings.splice(..0, warnings);
                    return Ok(done);
                }
                Err(Error::TooLarge(reason)) => {
                    warnings.push(format!("{reason} The CPU did this job."));
                    break;
                }
                Err(error) => warnings.push(self.recover(error, &mut has_retried).await?),
            }
        }

        let started = Instant::now();
        let outcome = self.cpu.filter(content, recipe, call.progress).await?;
        if outcome.lost_worker {
            warnings
                .push("A worker failed, so its share was done on the engine's own thread.".into());
        }
        let mut report = Report {
            warnings,
            seams: outcome.seams,
            ..Report::new(Backend::Cpu, outcome.algorithm)
        };
        report.timings.kernel = since(started);
        Ok(Done { content: Some(outcome.content), samples: None, report })
    }

    /// An engine that may choose leaves to the CPU's f64 what a GPU would get wrong or do slowly.
    fn takes_gpu(&self, recipe: &Recipe) -> bool {
        let (stencil, needs) = (&recipe.stencil, recipe.needs);
        let is_slow = needs.double_fft
            && !needs.no_fft
            && !stencil.is_separable()
            && grid::taps(stencil.radius) > MOST_TAPS_WITHOUT_FFT;
        self.backend() == Backend::Gpu && (self.wanted.is_some() || !(needs.double || is_slow))
    }
}

fn precision_warning(content: &Content, recipe: &Recipe) -> Option<String> {
    if content.sample_type() == SampleType::Float64 {
        return Some(
            "The GPU has only float32, so this float64 result is good to 1e-5, not 1e-12.".into(),
        );
    }
    recipe.needs.double.then(|| {
        "The GPU has only float32, and this stencil magnifies its rounding, so the result may be \
         past the tolerance. The backend cpu keeps it."
            .into()
    })
}
