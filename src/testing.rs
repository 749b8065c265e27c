//! Ways in for this repository's own tests. Nothing here is promised to stay.

use crate::base::progress::Progress;
use crate::cpu::Cpu;
use crate::engine::{self, Drawing};
pub use crate::plan::{Forced, Method};
use crate::spec::view::View;
use crate::{AdapterId, Backend, Content, Engine, Filtered, Options, Report, Result};

/// An engine whose planner is constrained.
pub async fn engine(
    backend: Option<Backend>,
    adapters: &[AdapterId],
    forced: Forced,
) -> Result<Engine> {
    Engine::create(backend, adapters, Cpu::local(), forced).await
}

/// Changes the constraints of an engine, which keeps its compiled shaders.
pub fn force(engine: &mut Engine, forced: Forced) {
    engine.force(forced);
}

/// Destroys the engine's devices, as a driver's reset would.
pub fn destroy_devices(engine: &Engine) -> impl Fn() + use<> {
    let gpus: Vec<_> = engine.gpus().iter().map(std::rc::Rc::downgrade).collect();
    move || gpus.iter().filter_map(std::rc::Weak::upgrade).for_each(|gpu| gpu.destroy())
}

/// Bytes on the engine's devices: for inputs and outputs, and for everything else.
pub fn gpu_memory(engine: &Engine) -> [u64; 2] {
    engine.gpu_memory()
}

/// Filters, and calls `watch` with each report of progress. An error from it ends the job.
pub async fn filter_watched(
    engine: &mut Engine,
    content: &Content,
    options: &Options,
    watch: impl Fn(f64) -> Result<()>,
) -> Result<Filtered> {
    let watcher = |done| futures_util::FutureExt::boxed_local(std::future::ready(watch(done)));
    engine.filter_watched(content, options, Progress::new(&watcher)).await
}

/// A content that stays with an engine between calls.
pub struct Picture(engine::Picture);

impl Picture {
    pub fn new(content: Content) -> Self {
        Self(engine::Picture::new(content))
    }

    pub async fn filter(&mut self, engine: &mut Engine, options: &Options) -> Result<Report> {
        self.0.filter(engine, options.clone(), true, Progress::default()).await
    }

    pub async fn result(&mut self, engine: &mut Engine) -> Result<Content> {
        self.0.result(engine, Progress::default()).await.cloned()
    }

    /// The RGBA bytes of a view, which is given as the JavaScript API's JSON.
    pub async fn draw(&mut self, engine: &mut Engine, view: &str) -> Result<Vec<u8>> {
        let view: View = serde_json::from_str(view).expect("a test's view is valid");
        match self.0.draw(engine, view).await? {
            Drawing::Bytes(bytes) => Ok(bytes),
            #[cfg(target_arch = "wasm32")]
            Drawing::Bitmap(_) => unreachable!("tests draw on a software adapter"),
        }
    }
}
