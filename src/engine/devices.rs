//! The processors that an engine has, which of them takes an edit, and what follows a GPU's failure.

use std::rc::Rc;

use futures_util::future::try_join_all;

use super::report::Backend;
use crate::base::error::{Error, Result, require};
use crate::base::grid;
use crate::base::warning::{Warning, WarningCode};
use crate::cpu::Cpu;
use crate::gpu::{AdapterId, Gpu, MemoryBudget, Rankings};
use crate::plan::Edit;
use crate::plan::edit::Convolution;
use crate::plan::rank::MOST_SORTED_ON_GPU;
use crate::spec::filter::Rank;

/// Past this many taps, a GPU that may not use its FFT is slower than the CPU's FFT in f64.
const MOST_TAPS_WITHOUT_FFT: f64 = 4096.0;

pub struct Devices {
    /// `None` lets the engine choose.
    wanted: Option<Backend>,
    adapters: Vec<AdapterId>,
    pub gpus: Vec<Rc<Gpu>>,
    /// What is known of the GPUs' speed and memory. It holds for the devices that replace them too.
    pub rankings: Rc<Rankings>,
    memory_budget: MemoryBudget,
    pub cpu: Cpu,
    /// Why an engine that may choose is not on a GPU.
    pub warnings: Vec<Warning>,
    #[cfg(feature = "testing")]
    pub fault: Option<crate::plan::faults::Fault>,
}

impl Devices {
    /// The GPUs take the same constraints on the planner as `cpu` has.
    pub async fn open(
        wanted: Option<Backend>,
        adapters: &[AdapterId],
        cpu: Cpu,
        rankings: Rankings,
    ) -> Result<Self> {
        let mut devices = Self {
            wanted,
            adapters: adapters.to_vec(),
            gpus: Vec::new(),
            rankings: rankings.into(),
            memory_budget: MemoryBudget::UNKNOWN,
            cpu,
            warnings: Vec::new(),
            #[cfg(feature = "testing")]
            fault: None,
        };
        match wanted {
            Some(Backend::Gpu) => devices.open_gpus().await?,
            Some(_) => {
                require!(adapters.is_empty(), "The option adapters needs the backend gpu or auto.")
            }
            None => {
                if let Err(error) = devices.open_gpus().await {
                    devices.warnings.push(
                        WarningCode::CpuUsed.with(format!("{error} The CPU is used instead.")),
                    );
                }
            }
        }
        Ok(devices)
    }

    async fn open_gpus(&mut self) -> Result<()> {
        let is_chosen = !self.adapters.is_empty();
        let ids = if is_chosen { &self.adapters[..] } else { &[AdapterId::HighPerformance] };
        let open = |&id| Gpu::open(id, self.cpu.forced, self.memory_budget, self.rankings.clone());
        let gpus = try_join_all(ids.iter().map(open)).await?;
        let first = gpus[0].info();
        if first.software && self.wanted.is_none() && !is_chosen {
            return Err(Error::NoGpu(format!(
                "the only adapter, {}, is a software one.",
                first.name
            )));
        }
        self.gpus = gpus.into_iter().map(Rc::new).collect();
        Ok(())
    }

    /// The backend that the next call will try.
    pub fn backend(&self) -> Backend {
        self.wanted.unwrap_or(if self.gpus.is_empty() { Backend::Cpu } else { Backend::Gpu })
    }

    /// Bytes on all GPUs: for kept images and their results, and for everything else.
    #[cfg(any(bindings, feature = "testing"))]
    pub fn gpu_memory(&self) -> [u64; 2] {
        self.gpus.iter().for_each(|gpu| gpu.flush());
        [0, 1].map(|kind| self.gpus.iter().map(|gpu| gpu.memory()[kind]).sum())
    }

    /// Warnings about the shaders that have failed since this was last called.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.gpus.iter().flat_map(|gpu| gpu.take_warnings()).collect()
    }

    /// Whether an edit should go to the GPUs, if there are any.
    pub fn suits_gpus(&self, edit: &Edit) -> bool {
        self.wanted.is_some() || edit.convolutions().all(suits_gpu)
    }

    /// Runs a job on the GPUs if it suits them, and again if they fail. `None` leaves it to the CPU.
    pub async fn try_gpus<T>(
        &mut self,
        suits: bool,
        warnings: &mut Vec<Warning>,
        mut job: impl AsyncFnMut(&[Rc<Gpu>]) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut has_retried = false;
        while suits && self.backend() == Backend::Gpu {
            if self.gpus.is_empty() {
                self.open_gpus().await?;
            }
            let outcome = job(&self.gpus).await;
            if outcome.as_ref().err() != Some(&Error::Cancelled) {
                warnings.extend(self.take_warnings());
            }
            match outcome {
                Ok(done) => return Ok(Some(done)),
                Err(Error::TooLarge(reason) | Error::NoGpu(reason)) => {
                    warnings
                        .push(WarningCode::CpuUsed.with(format!("{reason} The CPU did this job.")));
                    break;
                }
                Err(error) => warnings.push(self.recover(error, &mut has_retried).await?),
            }
        }
        Ok(None)
    }

    /// Answers a GPU's failure with new devices: with smaller tiles for as long as it may be short of
    /// memory, and else once in a call. After that the CPU takes over, unless the GPU was asked for.
    /// Returns a warning that says what was done. Any other error is passed on.
    pub async fn recover(&mut self, error: Error, has_retried: &mut bool) -> Result<Warning> {
        if !matches!(error, Error::Gpu(_)) {
            return Err(error);
        }
        let smaller = self.gpus.iter().find_map(|gpu| gpu.smaller_budget());
        self.gpus.clear();
        if let Some(memory_budget) = smaller {
            self.memory_budget = memory_budget;
            if self.open_gpus().await.is_ok() {
                return Ok(WarningCode::Recovered
                    .with("The GPU is short of memory, so it works in smaller tiles."));
            }
        }
        if !std::mem::replace(has_retried, true) && self.open_gpus().await.is_ok() {
            return Ok(WarningCode::Recovered
                .with(format!("{error} The work was done again on a new device.")));
        }
        if self.wanted == Some(Backend::Gpu) {
            return Err(error);
        }
        self.warnings
            .push(WarningCode::CpuUsed.with(format!("{error} The CPU is used from now on.")));
        Ok(self.warnings[self.warnings.len() - 1].clone())
    }
}

/// An engine that may choose leaves to the CPU's f64 what a GPU would get wrong or do slowly.
fn suits_gpu(Convolution { stencil, precision, .. }: &Convolution) -> bool {
    let is_slow = precision.double_fft
        && !precision.no_fft
        && !stencil.is_separable()
        && grid::taps(stencil.radius) > MOST_TAPS_WITHOUT_FFT;
    let is_wide_median = stencil.rank() == Some(Rank::Median)
        && !precision.has_levels
        && grid::taps(stencil.radius) > MOST_SORTED_ON_GPU;
    !(precision.double || is_slow || is_wide_median)
}
