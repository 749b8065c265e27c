//! The GPU backend: one device, and the operations on images that stay on it.

use std::rc::Rc;

use futures_util::future::join_all;
use web_time::Instant;

use super::bands::Bands;
use super::images::ImageJob;
use super::ops::Source;
use super::ops::view::{self, Scene};
use super::pixel_check;
use super::programs::Programs;
use super::runtime::{
    AdapterId, AdapterInfo, COMPILES_IN_BACKGROUND, Device, MemoryBudget, ORDINARY_BYTES,
};
use super::shader::{EXTRAS, STANDBY, Shader};
use super::tuning::{Policy, Rankings, Tuner};
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::base::warning::Warning;
use crate::data::image::Image;
use crate::plan::executor::{Executor, Run, Task};
use crate::plan::graph::{Graph, TileBudget, TileOps};
use crate::plan::wide::WideLimits;
use crate::plan::{Access, Forced, Problem};

/// Up to this radius a single step over an image keeps to tiles of [`ORDINARY_BYTES`].
const ORDINARY_HALO: usize = 256;

pub struct Gpu {
    #[cfg(bindings)]
    canvas: std::cell::OnceCell<Result<super::runtime::Canvas>>,
    pub(super) programs: Programs,
    pub(super) device: Device,
}

impl Executor<Bands> for Gpu {
    async fn run(&self, task: Task<'_>, source: &Bands, target: &mut Option<Bands>) -> Result<Run> {
        let (device, progress, started) = (&self.device, task.progress, Instant::now());
        let mut run = Run::default();
        self.require_shaders(task, &mut run).await?;
        device.queue.await_frame(progress).await?;
        let target = match target {
            Some(target) => target,
            None => {
                let blank = device.guard(progress, async { Ok(source.blank(device)) }).await?;
                self.programs.trim(device);
                target.insert(blank)
            }
        };
        let tiles = &self.tiles(task, source, false, &mut run).await?;
        let work = self.enqueue(task, [source, target], tiles, &mut run);
        if task.interactive {
            // Skipping the guard saves a frame one round trip. That is safe, since whatever reads
            // the result finds any fault.
            device.check_failure()?;
            work.await?;
        } else {
            device.guard(progress, work).await?;
            run.timings.kernel = since(started) - run.timings.compile;
        }
        Ok(run)
    }
}

impl Gpu {
    pub async fn open(
        id: AdapterId,
        forced: Forced,
        memory_budget: MemoryBudget,
        rankings: Rc<Rankings>,
    ) -> Result<Self> {
        let device = Device::open(id, forced.default_limits, memory_budget).await?;
        let gpu = Self {
            #[cfg(bindings)]
            canvas: std::cell::OnceCell::new(),
            programs: Programs::new(Tuner::new(&device, rankings)),
            device,
        };
        gpu.force(forced);
        if COMPILES_IN_BACKGROUND {
            drop(gpu.start(&STANDBY));
        }
        Ok(gpu)
    }

    pub fn force(&self, forced: Forced) {
        self.programs.tuner.forced.set(forced);
    }

    /// Sentences about the shaders that have failed since this was last called.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.programs.tuner.trust.warnings.take()
    }

    /// The memory budget for another try, if the device may have failed for lack of memory.
    pub fn smaller_budget(&self) -> Option<MemoryBudget> {
        self.device.smaller_budget()
    }

    /// Whether an image and its result can stay on the device.
    pub fn can_hold(&self, image: &Image) -> bool {
        let bytes = image.width * image.height * Bands::pixel_bytes(image.top());
        self.device.buffers.can_hold(2 * bytes as u64)
    }

    pub fn info(&self) -> &AdapterInfo {
        &self.device.info
    }

    /// Submits all queued work, which frees the buffers that only that work still needs.
    pub fn flush(&self) {
        self.device.queue.flush();
    }

    /// Bytes held for images and their results, and for everything else.
    #[cfg(any(bindings, feature = "testing"))]
    pub fn memory(&self) -> [u64; 2] {
        self.device.buffers.memory()
    }

    /// Destroys the device, as a driver's reset would.
    #[cfg(feature = "testing")]
    pub fn destroy(&self) {
        self.device.destroy();
    }

    /// Starts to compile all that a first call may need.
    pub fn prepare(&self) -> impl Future + use<> {
        self.start(&[&STANDBY[..], &EXTRAS].concat())
    }

    /// Starts to compile shaders. A software adapter would compile on the cores that the caller is
    /// waiting for, so it compiles nothing until a shader is needed.
    fn start(&self, shaders: &[Shader]) -> impl Future + use<> {
        let shaders = shaders.iter().filter(|_| !self.info().software);
        join_all(shaders.map(|&shader| self.device.pipelines.start(shader)))
    }

    /// Does one step of tuning while the device is idle, and tells whether more steps remain.
    #[cfg(bindings)]
    pub async fn tune(&self, progress: Progress<'_>) -> Result<bool> {
        let (device, tuner) = (&self.device, &self.programs.tuner);
        self.programs.trim(device);
        if self.info().software {
            return Ok(false);
        }
        if futures_util::FutureExt::now_or_never(self.prepare()).is_none() {
            return Ok(true);
        }
        tuner.speed(device, progress).await?;
        // A caller that draws may have a slider, which can reach any radius with no pause.
        let draws = self.canvas.get().is_some();
        Ok(tuner.step(device, progress).await? || draws && tuner.request_large_fft(device))
    }

    /// Compiles and checks the shaders that an image's edit needs around its convolutions.
    pub(super) async fn require_shaders(&self, task: Task<'_>, run: &mut Run) -> Result<()> {
        let (started, shaders) = (Instant::now(), pixel_check::shaders_for(task.edit));
        pixel_check::require(&self.device, &self.programs, &shaders, task.progress).await?;
        run.timings.compile += since(started);
        Ok(())
    }

    pub fn wide_limits(&self) -> WideLimits {
        let (most_cells, forced) =
            (self.device.buffers.tile_bytes()[1] / 8, self.programs.tuner.forced.get());
        WideLimits { has_float64: self.device.has_float64(), most_cells, forced }
    }

    pub(super) fn tile_budget(&self) -> TileBudget {
        let [ordinary, largest] = self.device.buffers.tile_bytes().map(|bytes| bytes / 4);
        let forced = self.programs.tuner.forced.get().tile_cells;
        TileBudget {
            floats: [forced.unwrap_or(ordinary).min(largest), largest],
            planes_share_buffer: true,
            ordinary_halo: ORDINARY_HALO / (ORDINARY_BYTES / 4 / ordinary).isqrt(),
            concurrency: 1,
        }
    }

    /// The tiles of a task on an image that is on the device. A task that needs no planes is not
    /// cut into tiles.
    pub(super) async fn tiles(
        &self,
        Task { edit, changes, interactive, progress }: Task<'_>,
        source: &Bands,
        waits_for_best: bool,
        run: &mut Run,
    ) -> Result<Vec<TileOps>> {
        let (mut budget, started) = (self.tile_budget(), Instant::now());
        if let (Some(only), [_]) = (edit.only_plain(), &source.bands[..]) {
            let shape = [only.plane_count(), source.height, source.width];
            let (stencil, window) = (&only.stencil, Block::whole(shape));
            let problem = Problem { stencil, shape, window, access: Access::Packed };
            let policy = Policy {
                avoids_fft: only.precision.double_fft,
                compensates: false,
                avoids_planes: false,
                interactive,
                waits_for_best,
            };
            if self.programs.tuner.takes_pixels(&self.device, problem, policy, progress).await? {
                budget.floats = [usize::MAX; 2];
            }
        }
        run.timings.compile += since(started);
        Ok(Graph::new(edit, &changes.areas, budget, progress).await?.tiles)
    }

    /// Queues these tiles of a task on an image that is on the device.
    pub(super) async fn enqueue(
        &self,
        task: Task<'_>,
        [source, target]: [&Bands; 2],
        tiles: &[TileOps],
        run: &mut Run,
    ) -> Result<()> {
        // An earlier job that was never drawn holds buffers that this job could use.
        self.device.queue.flush();
        if task.changes.is_fresh && !task.changes.is_whole(task.edit) {
            self.device.queue.enqueue(source.copy_to(target), task.progress.silent()).await?;
        }
        self.image_job(task, source, [0; 3], target).enqueue(tiles, run).await
    }

    /// A job on bands whose corner is at `origin` in the whole picture.
    pub(super) fn image_job<'a>(
        &'a self,
        task: Task<'a>,
        bands: &'a Bands,
        origin: Dims,
        target: &'a Bands,
    ) -> ImageJob<'a> {
        let Task { edit, interactive, progress, .. } = task;
        let source =
            Source { device: &self.device, bands, origin, context: edit.context, progress };
        ImageJob { programs: &self.programs, source, target, interactive, waits_for_best: false }
    }

    pub async fn upload(&self, image: &Image, progress: Progress<'_>) -> Result<Bands> {
        let forced = self.programs.tuner.forced.get().tile_cells;
        self.upload_in(forced.map_or(ORDINARY_BYTES, |cells| 4 * cells), image, progress).await
    }

    /// Like [`Gpu::upload`], in as few bands as the device allows.
    pub async fn upload_whole(&self, image: &Image, progress: Progress<'_>) -> Result<Bands> {
        self.upload_in(self.device.largest_binding(), image, progress).await
    }

    /// Like [`Gpu::upload_whole`], for 8-bit RGB frames that [can be scanned](Gpu::can_scan), side by side.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn upload_frames(
        &self,
        images: &[&Image],
        progress: Progress<'_>,
    ) -> Result<Vec<Bands>> {
        let device = &self.device;
        let allocate =
            |it: &&Image| Bands::new(device, [it.height, it.width], 255, device.largest_binding());
        let work = async {
            let pictures = images.iter().map(allocate).collect::<Result<Vec<_>>>()?;
            Bands::write_frames(device, &pictures, images);
            Ok(pictures)
        };
        device.guard(progress, work).await
    }

    async fn upload_in(
        &self,
        band_bytes: usize,
        image: &Image,
        progress: Progress<'_>,
    ) -> Result<Bands> {
        let device = &self.device;
        let work = async {
            let bands = Bands::new(device, [image.height, image.width], image.top(), band_bytes)?;
            bands.write(device, image, progress).await.map(|()| bands)
        };
        device.guard(progress, work).await
    }

    /// Allocates an 8-bit frame, in one buffer.
    #[cfg(bindings)]
    pub fn allocate_frame(&self, width: usize, height: usize) -> Result<Bands> {
        let most = self.device.largest_binding();
        if 4 * width * height > most {
            let reason = "The frame is too large for this GPU's largest buffer.";
            return Err(crate::base::error::Error::TooLarge(reason.into()));
        }
        Bands::new(&self.device, [height, width], 255, most)
    }

    /// Queues the copy of a frame into another of its size.
    #[cfg(bindings)]
    pub fn copy_frame(&self, from: &Bands, to: &Bands) {
        self.device.queue.push(from.copy_to(to));
        self.flush();
    }

    /// The browser's own handle on the device.
    #[cfg(bindings)]
    pub fn as_webgpu(&self) -> wasm_bindgen::JsValue {
        self.device.as_webgpu()
    }

    /// From now on, only errors within a job's own scopes count as a failure of the device.
    #[cfg(bindings)]
    pub fn share(&self) {
        self.device.share();
    }

    /// The bands as an image with the channels and profile of `like`.
    pub async fn download(
        &self,
        bands: &Bands,
        like: &Image,
        progress: Progress<'_>,
    ) -> Result<Image> {
        self.programs.trim(&self.device);
        self.device.guard(progress, bands.read(&self.device, like, progress)).await
    }

    /// Hands `sink` the RGBA pixels, which never take wasm memory.
    #[cfg(bindings)]
    pub async fn download_to(
        &self,
        bands: &Bands,
        sink: &dyn Fn(usize, super::runtime::Piece),
        progress: Progress<'_>,
    ) -> Result<()> {
        let take = &mut |offset, piece| sink(offset, piece);
        self.device.guard(progress, bands.read_pieces(&self.device, progress, take)).await
    }

    /// The view as 8-bit RGBA, not premultiplied.
    pub async fn draw_to_bytes(&self, scene: &Scene<'_>) -> Result<Vec<u8>> {
        let (device, progress) = (&self.device, Progress::default());
        pixel_check::require(device, &self.programs, &[Shader::View], progress).await?;
        device.guard(progress, view::draw_to_bytes(device, scene, progress)).await
    }

    /// The view as a bitmap that never leaves the GPU. The drawing goes in one submission with any
    /// work that an interactive job left in the queue.
    #[cfg(bindings)]
    pub async fn draw_to_bitmap(&self, scene: &Scene<'_>) -> Result<web_sys::ImageBitmap> {
        let (device, progress) = (&self.device, Progress::default());
        device.queue.await_frame(progress).await?;
        pixel_check::require(device, &self.programs, &[Shader::View], progress).await?;
        let canvas = self.canvas.get_or_init(|| super::runtime::Canvas::new(device));
        let (width, height) = (scene.view.width, scene.view.height);
        let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4);
        let pixels = view::draw(device, scene, pitch, true);
        let canvas = canvas.as_ref().map_err(Clone::clone)?;
        let bitmap = canvas.show(device, &pixels, [width as u32, height as u32], pitch as u32)?;
        // A frame that took more memory may have been refused it, so such a frame is waited for.
        if device.buffers.has_grown.take() {
            device.queue.wait(progress).await?;
        } else {
            device.queue.end_frame();
        }
        device.check_failure().map(|()| bitmap)
    }
}
