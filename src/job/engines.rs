//! The CPU's cores and the GPUs, shared by the threads of a batch.
//!
//! An engine cannot leave its thread. So a GPU has a thread of its own, to which work is sent, and work for
//! the CPU stays on the thread that brought it.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use pollster::block_on;

use super::definition::Job;
use super::run::Found;
use super::whole_file::EditedFile;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::parallel::{self, locked};
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::transparency::Transparency;
use crate::engine::{Backend, Engine, Estimate, GPU_START, Setup};
use crate::file::Document;
use crate::plan::Edit;
use crate::spec::options::Options;

/// The bytes for the tiles of an array on disk, unless the caller says otherwise.
const USUAL_MEMORY: usize = 350_000_000;

type Work = Box<dyn FnOnce(&mut Engine) + Send>;

/// Runs jobs for any number of threads at once. Unless the set-up names a backend or an adapter, each piece
/// of work goes where it will be done soonest, and the GPU is started only if that pays. Not in wasm.
pub struct Engines {
    setup: Setup,
    pub(super) threads: usize,
    /// How many files the CPU takes at once.
    side_by_side: usize,
    pub(super) memory: usize,
    /// Held while an array on disk has that memory.
    pub(super) turn: Mutex<()>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    files_left: usize,
    /// Set once the GPUs' threads have been started.
    queue: Option<Sender<Work>>,
    gpu_threads: Vec<JoinHandle<()>>,
    /// The estimated seconds of the work that the GPUs have yet to do.
    backlog: f64,
    has_no_gpu: bool,
    /// For engines that serve one call after another: the seconds that those have lost without a GPU.
    lost: Option<f64>,
    warnings: Vec<Warning>,
}

/// One of several like pieces of work.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The pieces that are left, this one included.
    pub left: usize,
    /// The threads that the CPU may give this piece.
    pub threads: usize,
}

impl Engines {
    /// For so many `files`, of which the CPU takes `side_by_side` at once. Several GPUs take turns at the
    /// files, or share the rows of each if there are more GPUs than files.
    pub fn new(setup: &Setup, files: usize, side_by_side: usize) -> Result<Self> {
        let engines = Self {
            setup: setup.clone(),
            threads: setup.threads.unwrap_or(usize::MAX).clamp(1, parallel::cores()),
            side_by_side,
            memory: USUAL_MEMORY,
            turn: Mutex::default(),
            state: Arc::new(Mutex::new(State { files_left: files, ..State::default() })),
        };
        if engines.uses_only_gpus() {
            let outcomes = engines.start_gpus(&mut locked(&engines.state));
            outcomes.into_iter().collect::<Result<()>>()?;
        }
        Ok(engines)
    }

    /// Gives the tiles of an array on disk about this many bytes, in place of 350 million.
    #[must_use]
    pub fn with_memory(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// Why a GPU that was wanted is not used. Each warning is given once.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut locked(&self.state).warnings)
    }

    /// Like [`Job::edit`].
    pub fn edit(&self, job: &Job, document: Document, control: &Control) -> Result<EditedFile> {
        self.run_on_file(job, document, control, |job, engine, document, control| {
            block_on(job.edit(engine, document, control))
        })
    }

    /// Like [`Job::find`].
    pub fn find(&self, job: &Job, document: Document, control: &Control) -> Result<Found> {
        self.run_on_file(job, document, control, |job, engine, document, control| {
            block_on(job.find(engine, document, control))
        })
    }

    fn run_on_file<T: Send + 'static>(
        &self,
        job: &Job,
        document: Document,
        control: &Control,
        work: fn(&Job, &mut Engine, Document, &Control) -> Result<T>,
    ) -> Result<T> {
        let left = self.take_file();
        let threads = self.threads.div_ceil(self.side_by_side.clamp(1, left));
        let (estimate, job) = (self.may_choose().then(|| job.estimate(&document)), job.clone());
        let work =
            move |engine: &mut Engine, control: &Control| work(&job, engine, document, control);
        self.run(estimate, Turn { left, threads }, control, work)
    }

    /// Counts off a file, and gives how many were left.
    pub(super) fn take_file(&self) -> usize {
        let mut state = locked(&self.state);
        let left = state.files_left.max(1);
        state.files_left = left - 1;
        left
    }

    pub(super) fn uses_only_gpus(&self) -> bool {
        self.setup.backend == Some(Backend::Gpu) || !self.setup.adapters.is_empty()
    }

    pub(super) fn may_choose(&self) -> bool {
        self.setup.backend.is_none()
            && self.setup.adapters.is_empty()
            && !locked(&self.state).has_no_gpu
    }

    /// Does `work` on an engine, and waits for it. An `estimate` is needed only if there is a choice.
    pub(super) fn run<T: Send + 'static>(
        &self,
        estimate: Option<Estimate>,
        turn: Turn,
        control: &Control,
        work: impl FnOnce(&mut Engine, &Control) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(queue) = self.queue_for(estimate, turn) else {
            return self.run_here(turn.threads, control, work);
        };
        // Each message is the share done, or the outcome. Once nobody listens, the work is cancelled.
        let ((sender, messages), state) =
            (mpsc::channel::<ControlFlow<Result<T>, f64>>(), self.state.clone());
        _ = queue.send(Box::new(move |engine| {
            let report = |done| {
                sender
                    .send(ControlFlow::Continue(done))
                    .map_or(ControlFlow::Break(()), ControlFlow::Continue)
            };
            let outcome = work(engine, &Control::default().on_progress(report));
            locked(&state).backlog -= estimate.map_or(0.0, |it| it.gpu);
            _ = sender.send(ControlFlow::Break(outcome));
        }));
        for message in messages {
            match message {
                ControlFlow::Continue(done) => block_on(control.progress().report(done))?,
                ControlFlow::Break(outcome) => return outcome,
            }
        }
        Err(Error::Gpu("the engine's thread has ended.".into()))
    }

    fn run_here<T>(
        &self,
        threads: usize,
        control: &Control,
        work: impl FnOnce(&mut Engine, &Control) -> Result<T>,
    ) -> Result<T> {
        let backend = self.setup.backend.filter(|&it| it == Backend::Serial).or(Some(Backend::Cpu));
        let setup = Setup { backend, adapters: Vec::new(), threads: Some(threads) };
        work(&mut block_on(Engine::with_setup(&setup))?, control)
    }

    /// The GPUs' queue, if the work should go there.
    fn queue_for(
        &self,
        estimate: Option<Estimate>,
        Turn { left, threads }: Turn,
    ) -> Option<Sender<Work>> {
        let mut state = locked(&self.state);
        let Some(estimate) = estimate.filter(|_| !state.has_no_gpu) else {
            return state.queue.clone().filter(|_| !state.has_no_gpu);
        };
        let on_cpu = estimate.cpu(threads);
        if state.backlog + estimate.gpu >= on_cpu {
            return None;
        }
        if state.queue.is_none() {
            // A GPU is started if it would be quicker alone, or if the CPU has long enough to go.
            let rounds = left.div_ceil((self.threads / threads).max(1));
            if rounds as f64 * on_cpu
                < GPU_START + (left as f64 * estimate.gpu).min(2.0 * GPU_START)
            {
                state.lost = state.lost.map(|lost| lost + on_cpu - estimate.gpu);
                state.lost.filter(|&lost| lost > GPU_START)?;
            }
            self.start_gpus(&mut state);
        }
        state.backlog += estimate.gpu;
        state.queue.clone()
    }

    /// Starts a thread for each engine. Each then tells whether it opened.
    fn start_gpus(&self, state: &mut State) -> Receiver<Result<()>> {
        let ((sender, queue), (opened, outcomes)) = (mpsc::channel::<Work>(), mpsc::channel());
        let (queue, all) = (Arc::new(Mutex::new(queue)), &self.setup.adapters);
        let groups = if all.is_empty() || state.files_left < all.len() {
            vec![&all[..]]
        } else {
            all.chunks(1).collect()
        };
        for adapters in groups {
            let setup = Setup { adapters: adapters.into(), ..self.setup.clone() };
            let (queue, opened, state_there) = (queue.clone(), opened.clone(), self.state.clone());
            state.gpu_threads.push(thread::spawn(move || {
                let mut engine = match block_on(Engine::with_setup(&setup)) {
                    Ok(engine) => engine,
                    Err(error) => return drop(opened.send(Err(error))),
                };
                engine.devices.prefer_gpu();
                let (warnings, has_gpu) =
                    (engine.warnings().to_vec(), engine.backend() == Backend::Gpu);
                let mut state = locked(&state_there);
                state.warnings.extend(warnings);
                state.has_no_gpu |= !has_gpu;
                drop((state, opened));
                std::iter::from_fn(|| locked(&queue).recv().ok())
                    .for_each(|work| work(&mut engine));
            }));
        }
        state.queue = Some(sender);
        outcomes
    }
}

#[cfg(feature = "python")]
impl Engines {
    /// For calls that come one by one. The GPU is also started once they have together lost as long without it.
    pub(crate) fn lasting(setup: &Setup) -> Result<Self> {
        let engines = Self::new(setup, 1, 1)?;
        locked(&engines.state).lost = Some(0.0);
        Ok(engines)
    }

    /// The backend that was asked for, or the CPU once it is known that there is no GPU.
    pub(crate) fn backend(&self) -> Option<Backend> {
        self.setup.backend.or((!self.may_choose()).then_some(Backend::Cpu))
    }

    /// Whether a GPU may be open. It never waits, so it can be asked after a fork.
    pub(crate) fn may_have_gpu(&self) -> bool {
        self.state.try_lock().map_or(true, |it| it.queue.is_some() && !it.has_no_gpu)
    }

    /// Whether work should go to a GPU, which is started if need be.
    pub(crate) fn chooses_gpu(&self, estimate: Estimate, threads: usize) -> bool {
        if self.queue_for(Some(estimate), Turn { left: 1, threads }).is_none() {
            return false;
        }
        // Once its thread has done something, it is known whether it has a GPU.
        _ = self.run_on(true, threads, &Control::default(), |_, _| Ok(()));
        locked(&self.state).backlog -= estimate.gpu;
        self.may_choose()
    }

    /// Does `work` on the GPUs, which have been chosen, or else on this thread.
    pub(crate) fn run_on<T: Send + 'static>(
        &self,
        on_gpu: bool,
        threads: usize,
        control: &Control,
        work: impl FnOnce(&mut Engine, &Control) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match on_gpu {
            true => self.run(None, Turn { left: 1, threads }, control, work),
            false => self.run_here(threads, control, work),
        }
    }
}

impl Drop for Engines {
    /// A driver may crash if the process ends while its device is open.
    fn drop(&mut self) {
        locked(&self.state).queue = None;
        let threads = std::mem::take(&mut locked(&self.state).gpu_threads);
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl Job {
    /// About how long all frames take. It goes by the first, and never looks at a sample.
    fn estimate(&self, document: &Document) -> Estimate {
        let Some(first) = document.frames.first() else { return Estimate::default() };
        let pixels =
            first.as_image().filter(|_| self.searches_ahead()).map(|it| it.width * it.height);
        let search = pixels.map(Estimate::of_search).unwrap_or_default();
        (search + estimate_for(&self.options, &first.without_samples()))
            .times(document.frames.len())
    }
}

/// About how long the filter takes. Options that do not suit the content are refused later.
pub(super) fn estimate_for(options: &Options, like: &Content) -> Estimate {
    let of_whole = |like: &Content, options| {
        let edit =
            block_on(Edit::new(like, &Transparency::of_unseen(true), options, Default::default()));
        edit.map(|edit| Estimate::of_edit(&edit, like.cell_bytes())).unwrap_or_default()
    };
    match options.slabs_of(like) {
        Ok(Some((array, slabs, options))) => {
            let slab = Array::without_values(&slabs.dims, array.value_bytes());
            of_whole(&slab.into(), &options).times(slabs.count)
        }
        _ => of_whole(like, options),
    }
}
