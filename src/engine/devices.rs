//! The processors that an engine has, which of them takes an edit, and what follows a GPU's failure.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use futures_util::future::try_join_all;

use super::estimate::{Estimate, GPU_START};
use super::report::Backend;
use crate::base::IS_WASM;
use crate::base::error::{Error, Result, require};
use crate::base::grid;
use crate::base::progress::run_now;
use crate::base::warning::{Warning, WarningCode};
use crate::cpu::Cpu;
use crate::gpu::{AdapterId, Gpu, MemoryBudget, Rankings};
use crate::plan::Edit;
use crate::plan::edit::Convolution;
use crate::plan::rank::MOST_SORTED_ON_GPU;
use crate::plan::wide::{Split, WideLimits};
use crate::spec::filter::Rank;

/// Past this many taps, a GPU that may not use its FFT is slower than the CPU's FFT in f64.
const MOST_TAPS_WITHOUT_FFT: f64 = 4096.0;

/// The GPUs of an engine that may choose, or why there are none.
type Opened = (Vec<Rc<Gpu>>, Vec<Warning>);

pub struct Devices {
    /// `None` lets the engine choose.
    wanted: Option<Backend>,
    adapters: Vec<AdapterId>,
    pub gpus: Vec<Rc<Gpu>>,
    /// Natively, an engine that may choose opens its GPU only once that is needed. This is set until
    /// then, and is filled if a caller asks about the GPU sooner.
    deferred: Option<OnceCell<Opened>>,
    /// The seconds that the GPU still costs to start, less those that calls have lost without it. `None`
    /// if it takes every call that it can.
    start_cost: Option<f64>,
    last_estimate: RefCell<Option<(Edit, usize, Estimate)>>,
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
            deferred: None,
            last_estimate: RefCell::default(),
            start_cost: (wanted.is_none() && adapters.is_empty()).then_some(GPU_START),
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
            None if adapters.is_empty() && !IS_WASM => devices.deferred = Some(OnceCell::new()),
            None => (devices.gpus, devices.warnings) = devices.open_if_any().await,
        }
        Ok(devices)
    }

    async fn open_if_any(&self) -> Opened {
        match self.new_gpus().await {
            Ok(gpus) => (gpus, Vec::new()),
            Err(error) => (
                Vec::new(),
                vec![WarningCode::CpuUsed.with(format!("{error} The CPU is used instead."))],
            ),
        }
    }

    async fn open_gpus(&mut self) -> Result<()> {
        self.new_gpus().await.map(|gpus| self.gpus = gpus)
    }

    async fn new_gpus(&self) -> Result<Vec<Rc<Gpu>>> {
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
        Ok(gpus.into_iter().map(Rc::new).collect())
    }

    /// The GPUs, and why an engine that may choose has none. It opens them if that was put off.
    pub fn opened(&self) -> (&[Rc<Gpu>], &[Warning]) {
        // Natively, opening never has to wait.
        match self.deferred.as_ref().map(|cell| cell.get_or_init(|| run_now(self.open_if_any()))) {
            Some((gpus, warnings)) => (gpus, warnings),
            None => (&self.gpus, &self.warnings),
        }
    }

    /// Takes the GPU into use, so that its start no longer counts against it.
    pub fn start(&mut self) {
        self.opened();
        if let Some(opened) = self.deferred.take().and_then(OnceCell::into_inner) {
            (self.gpus, self.warnings) = opened;
        }
        self.start_cost = self.start_cost.map(|_| 0.0);
    }

    /// Gives the GPU every call that it can take, for a caller that does the choosing.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn prefer_gpu(&mut self) {
        self.start_cost = None;
    }

    #[cfg(feature = "testing")]
    pub fn let_choose(&mut self) {
        (self.wanted, self.start_cost) = (None, Some(GPU_START));
    }

    /// The best backend that there may be.
    pub fn backend(&self) -> Backend {
        let has_none = self.gpus.is_empty() && self.deferred.is_none();
        self.wanted.unwrap_or(if has_none { Backend::Cpu } else { Backend::Gpu })
    }

    /// The last estimate is kept, since calls come in runs and planning takes as long as a small one.
    pub fn estimate(&self, edit: &Edit, cell_bytes: usize) -> Estimate {
        let mut last = self.last_estimate.borrow_mut();
        last.take_if(|(last, bytes, _)| last != edit || *bytes != cell_bytes);
        match &edit.layers[..] {
            [only] if only.mask.is_none() => {
                last.get_or_insert_with(|| {
                    (edit.clone(), cell_bytes, Estimate::of_edit(edit, cell_bytes))
                })
                .2
            }
            _ => Estimate::of_edit(edit, cell_bytes),
        }
    }

    /// The seconds that a one-shot call would save on a GPU that has started, if there is a choice.
    fn saving(&self, estimate: impl FnOnce(&Self) -> Estimate) -> Option<f64> {
        let estimate =
            self.start_cost.filter(|_| self.backend() == Backend::Gpu).map(|_| estimate(self))?;
        Some(estimate.cpu(self.cpu.concurrency()) - estimate.gpu)
    }

    pub fn is_gpu_quicker(&self, estimate: impl FnOnce(&Self) -> Estimate) -> bool {
        self.saving(estimate).zip(self.start_cost).is_none_or(|(saving, cost)| saving > cost)
    }

    /// Whether a call should try the GPU. Only a one-shot call has an `estimate`. What such calls lose
    /// on the CPU is counted, so that many of them start the GPU where one would not.
    pub fn choose(&mut self, estimate: Option<impl FnOnce(&Self) -> Estimate>) -> bool {
        match estimate.and_then(|it| self.saving(it)).zip(self.start_cost) {
            Some((saving, cost)) if saving <= cost => {
                self.start_cost = Some(cost - saving.max(0.0));
                false
            }
            _ => {
                self.start();
                true
            }
        }
    }

    /// Whether a one-shot call may take its short way. Tests that plant a fault or force tiles need the long one.
    pub fn may_go_straight(&self) -> bool {
        #[cfg(feature = "testing")]
        if self.fault.is_some() {
            return false;
        }
        self.cpu.forced.tile_cells.is_none()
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
        let suits = |it: &Convolution| match self.gpus.first() {
            Some(gpu) if it.planes.is_none() && it.precision.may_be_wide() => {
                let shape = edit.context.shape;
                let most = MOST_TAPS_WITHOUT_FFT / 8.0
                    * grid::wide_volume(shape).max(1e6)
                    * it.stencil.steps as f64;
                // Tiles can be smaller than the array.
                Split::new(it, shape, WideLimits { most_cells: usize::MAX, ..gpu.wide_limits() })
                    .is_some_and(|it| it.cost <= most)
            }
            _ => suits_gpu(it),
        };
        self.wanted.is_some() || edit.convolutions().all(suits)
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
    let is_sorted = stencil.footprint().is_some()
        || stencil.rank() == Some(Rank::Median) && !precision.has_levels;
    let is_wide_median = is_sorted && grid::taps(stencil.radius) > MOST_SORTED_ON_GPU;
    !(precision.double || is_slow || is_wide_median)
}
