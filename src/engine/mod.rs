//! The engine: it owns the devices, sends each job to a backend, and recovers when a GPU fails.

mod measure;
mod on_gpu;
mod picture;
mod route;
mod unusual;

use std::rc::Rc;

use futures_util::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, require};
use crate::base::grid::Lattice;
use crate::base::progress::Progress;
use crate::base::timings::Timings;
use crate::cpu::Cpu;
use crate::data::content::Content;
use crate::gpu::{AdapterId, AdapterInfo, Gpu};
use crate::plan::Forced;
use crate::spec::options::Options;
use crate::verify::{Evidence, Verdict};
pub(crate) use picture::{Drawing, Picture};
use route::Call;

/// What computes a stencil.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// One or more GPUs, in f32.
    Gpu,
    /// SIMD and FFT code on all cores.
    Cpu,
    /// The plain reference, in f64 on one thread.
    Serial,
}

/// What a call did.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What really ran.
    pub backend: Backend,
    /// The passes that ran, in words for people, such as `direct` or `fft 1024×1024`.
    pub algorithm: String,
    /// Where the time went.
    pub timings: Timings,
    /// Sentences about anything that did not go as asked.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) seams: Lattice,
}

/// An output, and how it was made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Filtered {
    /// The output, of the input's kind, shape and type.
    pub content: Content,
    /// What the call did.
    pub report: Report,
}

impl Filtered {
    /// Compares the output with the serial reference's for this input and these options. Where
    /// that would take more than a few seconds it checks a sample: corners, sides, tile seams and
    /// random cells.
    pub async fn verify(&self, original: &Content, options: &Options) -> Result<Verdict> {
        self.compare(original, options, false).await
    }

    /// Like [`Filtered::verify`], but checks every cell however long it takes.
    pub async fn verify_all(&self, original: &Content, options: &Options) -> Result<Verdict> {
        self.compare(original, options, true).await
    }

    async fn compare(&self, original: &Content, options: &Options, full: bool) -> Result<Verdict> {
        let (is_from_gpu, seams) = (self.report.backend == Backend::Gpu, self.report.seams.clone());
        let evidence = Evidence { original, result: &self.content, options, is_from_gpu, seams };
        Ok(evidence.verify(full, Progress::default()).await?.0)
    }
}

/// Runs stencils. It keeps its devices, shaders and buffers, so make one and use it many times.
/// Neither it nor its futures can move between threads.
pub struct Engine {
    /// `None` lets the engine choose.
    wanted: Option<Backend>,
    adapters: Vec<AdapterId>,
    gpus: Vec<Rc<Gpu>>,
    cpu: Cpu,
    forced: Forced,
    warnings: Vec<String>,
}

impl Engine {
    /// An engine on a hardware GPU if there is one, and else on the CPU.
    pub async fn auto() -> Self {
        let engine = Self::create(None, &[], Cpu::local(), Forced::default()).await;
        engine.expect("an engine that may choose falls back to the CPU")
    }

    /// An engine on this backend. [`Backend::Gpu`] fails where there is no adapter.
    pub async fn new(backend: Backend) -> Result<Self> {
        Self::create(Some(backend), &[], Cpu::local(), Forced::default()).await
    }

    /// An engine with a device on each of these adapters, which split the rows between them.
    pub async fn with_adapters(adapters: &[AdapterId]) -> Result<Self> {
        require!(!adapters.is_empty(), "The list of adapters is empty.");
        Self::create(Some(Backend::Gpu), adapters, Cpu::local(), Forced::default()).await
    }

    pub(crate) async fn create(
        wanted: Option<Backend>,
        adapters: &[AdapterId],
        cpu: Cpu,
        forced: Forced,
    ) -> Result<Self> {
        let mut engine = Self {
            wanted,
            adapters: adapters.to_vec(),
            gpus: Vec::new(),
            cpu,
            forced,
            warnings: Vec::new(),
        };
        match wanted {
            Some(Backend::Gpu) => engine.open_gpus().await?,
            Some(_) => {
                require!(adapters.is_empty(), "The option adapters needs the backend gpu or auto.")
            }
            None => {
                if let Err(error) = engine.open_gpus().await {
                    engine.warnings.push(format!("{error} The CPU is used instead."));
                }
            }
        }
        Ok(engine)
    }

    async fn open_gpus(&mut self) -> Result<()> {
        let is_chosen = !self.adapters.is_empty();
        let ids = if is_chosen { &self.adapters[..] } else { &[AdapterId::HighPerformance] };
        let gpus = try_join_all(ids.iter().map(|&id| Gpu::open(id, self.forced))).await?;
        if gpus[0].info.software && self.wanted.is_none() && !is_chosen {
            return Err(Error::NoGpu(format!(
                "the only adapter, {}, is a software one.",
                gpus[0].info.name
            )));
        }
        self.gpus = gpus.into_iter().map(Rc::new).collect();
        Ok(())
    }

    /// Answers a GPU's failure: once in a call with new devices, and after that with the CPU, unless the
    /// GPU was asked for. Returns a sentence that says what was done. Any other error is passed on.
    async fn recover(&mut self, error: Error, has_retried: &mut bool) -> Result<String> {
        if !matches!(error, Error::Gpu(_)) {
            return Err(error);
        }
        self.gpus.clear();
        if !std::mem::replace(has_retried, true) && self.open_gpus().await.is_ok() {
            return Ok(format!("{error} The work was done again on a new device."));
        }
        if self.wanted == Some(Backend::Gpu) {
            return Err(error);
        }
        self.warnings.push(format!("{error} The CPU is used from now on."));
        Ok(self.warnings[self.warnings.len() - 1].clone())
    }

    /// The backend that the next call will try.
    pub fn backend(&self) -> Backend {
        self.wanted.unwrap_or(if self.gpus.is_empty() { Backend::Cpu } else { Backend::Gpu })
    }

    /// The adapters in use.
    pub fn adapters(&self) -> Vec<AdapterInfo> {
        self.gpus.iter().map(|gpu| gpu.info.clone()).collect()
    }

    /// Why an engine that may choose is not on a GPU, if it is not.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Filters an image or an array.
    pub async fn filter(&mut self, content: &Content, options: &Options) -> Result<Filtered> {
        self.filter_watched(content, options, Progress::default()).await
    }

    pub(crate) async fn filter_watched(
        &mut self,
        content: &Content,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Filtered> {
        let done = self.run(content, options, Call { progress, ..Call::default() }).await?;
        Ok(Filtered {
            content: done.content.expect("only a kept picture's output stays on the GPU"),
            report: done.report,
        })
    }

    /// Compiles the shaders that let an interactive call at any radius start at once. The engine
    /// is free for other calls meanwhile.
    pub(crate) fn prepare(&self) -> impl Future + use<> {
        // A software adapter would compile them on the cores that the page is waiting for.
        join_all(self.gpus.iter().filter(|gpu| !gpu.info.software).map(|gpu| gpu.prepare()))
    }

    /// Bytes on all devices: for kept images and their results, and for everything else.
    pub(crate) fn gpu_memory(&self) -> [u64; 2] {
        [0, 1].map(|kind| self.gpus.iter().map(|gpu| gpu.memory()[kind]).sum())
    }

    #[cfg(feature = "testing")]
    pub(crate) fn force(&mut self, forced: Forced) {
        self.forced = forced;
        self.gpus.iter().for_each(|gpu| gpu.forced.set(forced));
    }

    pub(crate) fn gpus(&self) -> &[Rc<Gpu>] {
        &self.gpus
    }
}
