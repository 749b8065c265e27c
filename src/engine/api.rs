//! The engine as callers see it.

use futures_util::FutureExt;
use futures_util::future::join_all;
use web_time::Instant;

use super::cache::{ResultCache, label};
use super::devices::Devices;
use super::report::{Backend, Filtered, Report};
use super::trip;
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::timings::since;
use crate::base::warning::Warning;
use crate::cpu::Cpu;
use crate::data::content::Content;
use crate::gpu::{AdapterId, AdapterInfo, Ends, HostBytes, Piece, Rankings};
use crate::spec::options::Options;

/// What [`Engine::with_setup`] opens. The default is what [`Engine::auto`] does.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// `None` lets the engine choose.
    pub backend: Option<Backend>,
    /// The adapters to open, one device each. With none, the system's high-performance GPU.
    pub adapters: Vec<AdapterId>,
    /// The most threads for the CPU backend; by default one for each core. Wasm has only one.
    pub threads: Option<usize>,
}

/// Runs stencils. An engine keeps its devices, shaders and buffers, so make one and use it many times.
/// Neither it nor its futures can move between threads.
pub struct Engine {
    pub(crate) devices: Devices,
}

impl Engine {
    /// An engine that gives each one-shot call to the quicker of the CPU and a hardware GPU, if there is
    /// one. A [`Picture`](crate::Picture) stays on that GPU. It is opened when it is first needed, or asked about.
    pub async fn auto() -> Self {
        Self::open(None, &[]).await.expect("an engine that may choose falls back to the CPU")
    }

    /// An engine on this backend. [`Backend::Gpu`] fails where there is no adapter.
    pub async fn new(backend: Backend) -> Result<Self> {
        Self::open(Some(backend), &[]).await
    }

    /// An engine with a device on each of these adapters, which split the rows between them.
    pub async fn with_adapters(adapters: &[AdapterId]) -> Result<Self> {
        require!(!adapters.is_empty(), "The list of adapters is empty.");
        Self::open(Some(Backend::Gpu), adapters).await
    }

    /// An engine with any choice of backend, adapters and threads.
    pub async fn with_setup(setup: &Setup) -> Result<Self> {
        let cpu = Cpu::with_threads(setup.threads.unwrap_or(usize::MAX));
        let devices = Devices::open(setup.backend, &setup.adapters, cpu, Rankings::default());
        Ok(Self { devices: devices.await? })
    }

    async fn open(backend: Option<Backend>, adapters: &[AdapterId]) -> Result<Self> {
        Self::with_setup(&Setup { backend, adapters: adapters.to_vec(), threads: None }).await
    }

    /// The backend that was asked for. An engine that may choose gives the GPU if it has one.
    pub fn backend(&self) -> Backend {
        match (self.devices.backend(), self.devices.opened()) {
            (Backend::Gpu, ([], [_, ..])) => Backend::Cpu,
            (backend, _) => backend,
        }
    }

    /// The adapters in use.
    pub fn adapters(&self) -> Vec<AdapterInfo> {
        self.devices.opened().0.iter().map(|gpu| gpu.info().clone()).collect()
    }

    /// Why an engine that may choose is not on a GPU, if it is not.
    pub fn warnings(&self) -> &[Warning] {
        self.devices.opened().1
    }

    /// Filters an image or an array.
    pub async fn filter(&mut self, content: &Content, options: &Options) -> Result<Filtered> {
        self.filter_with(content, options, &Control::default()).await
    }

    /// Like [`Engine::filter`], with progress and cancelling.
    pub async fn filter_with(
        &mut self,
        content: &Content,
        options: &Options,
        control: &Control<'_>,
    ) -> Result<Filtered> {
        self.filter_in(None, content, options, control).await
    }

    /// Like [`Engine::filter_with`], but puts the result in `output`, which must have the content's
    /// shape and type. That saves getting fresh memory, which for a large array takes longer than
    /// the filter. If the filter fails, `output` holds zeros.
    pub async fn filter_into(
        &mut self,
        content: &Content,
        options: &Options,
        output: &mut Content,
        control: &Control<'_>,
    ) -> Result<Report> {
        require!(output.is_like(content), "The output's shape or type is not the input's.");
        // Natively, zeros cost nothing until they are written to.
        let mut spare_output = std::mem::replace(output, content.blank(content.dims())?);
        match (&mut spare_output, content) {
            (Content::Image(spare), Content::Image(image)) => {
                spare.profile.clone_from(&image.profile)
            }
            (Content::Array(spare), Content::Array(array)) => spare.axes.clone_from(&array.axes),
            _ => {}
        }
        spare_output.origin_mut().clone_from(content.origin());
        let filtered = self.filter_in(Some(spare_output), content, options, control).await?;
        *output = filtered.content;
        Ok(filtered.report)
    }

    async fn filter_in(
        &mut self,
        spare_output: Option<Content>,
        content: &Content,
        options: &Options,
        control: &Control<'_>,
    ) -> Result<Filtered> {
        let (mut cache, control) = (ResultCache::default(), &control.one_shot());
        let (like, mut blank) = (content.without_samples(), Ok(spare_output));
        let output = &mut |at: usize, piece: Piece| {
            if let Ok(None) = blank {
                blank = content.blank(content.dims()).map(Some);
            }
            if let Ok(Some(output)) = &mut blank {
                piece.copy_to(&mut output.bytes_mut()[at..]);
            }
        };
        let ends =
            (Ends { input: HostBytes::Own(content.bytes()), output }, &mut cache.pending_warnings);
        if let Some(report) =
            Box::pin(trip::filter(&mut self.devices, &like, options, ends, control.progress()))
                .await?
        {
            let mut content = blank?.expect("a trip gives a piece");
            label(&mut content, options);
            return Ok(Filtered { content, report });
        }
        cache.storage.spare_output = blank?;
        let mut report = cache.filter(&mut self.devices, content, options.clone(), control).await?;
        if cache.on_host().is_none() {
            let started = Instant::now();
            cache.result(&mut self.devices, content, control).await?;
            report.backend = cache.latest()?.report.backend;
            report.timings.readback = since(started);
            report.timings.total += report.timings.readback;
            report.warnings.append(&mut cache.pending_warnings);
        }
        let (_, content) = cache.storage.on_host.expect("the result was just read back");
        Ok(Filtered { content, report })
    }

    /// Filters an array of which only `window` is wanted. The output is that box, or else all of it.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn filter_window(
        &mut self,
        array: &Content,
        options: &Options,
        window: Option<crate::base::grid::Block>,
        control: &Control<'_>,
    ) -> Result<Filtered> {
        let mut cache = ResultCache::default();
        cache.storage.window = window;
        let report = cache.filter(&mut self.devices, array, options.clone(), control).await?;
        Ok(Filtered {
            content: cache.storage.on_host.expect("an array's result is on the host").1,
            report,
        })
    }

    /// Compiles the small shaders that let a blur start at once, at any radius. In a browser the
    /// engine is free for other calls meanwhile.
    pub fn prepare(&self) -> impl Future<Output = ()> + use<> {
        join_all(self.devices.opened().0.iter().map(|gpu| gpu.prepare())).map(drop)
    }
}
