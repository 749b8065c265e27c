//! One GPU, and what it does with images that stay on it.

use futures_util::future::join_all;
use web_time::Instant;

use super::bands::Bands;
use super::images::ImageJob;
use super::ops::Source;
use super::ops::view::{self, Scene};
use super::programs::Programs;
use super::runtime::{AdapterId, AdapterInfo, Device, ORDINARY_BYTES, transfer};
use super::shader::{STANDBY, Shader};
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::data::image::Image;
use crate::plan::Forced;
use crate::plan::executor::{Executor, Run, Task};
use crate::plan::graph::{Budget, Graph};

/// Up to this radius a single step over an image keeps to buffers of the ordinary size.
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
        let graph = Graph::new(task.edit, &task.changes.areas, self.budget(), progress).await?;
        device.queue.await_frame(progress).await?;
        let target = match target {
            Some(target) => target,
            None => target.insert(device.guard(progress, async { source.blank(device) }).await?),
        };
        let mut run = Run::default();
        let work = async {
            // An earlier job that was never drawn holds buffers that this one could use.
            device.queue.flush();
            if task.changes.is_fresh && !task.changes.is_whole(task.edit) {
                device.queue.enqueue(source.copy_to(target), progress.silent()).await?;
            }
            self.image_job(task, source, [0; 3], target).enqueue(&graph.tiles, &mut run).await
        };
        if task.interactive {
            // This saves a frame one trip. It is safe, since whatever reads the result finds any fault.
            device.check_fault()?;
            work.await?;
        } else {
            device.guard(progress, work).await?;
            run.timings.kernel = since(started) - run.timings.compile;
        }
        Ok(run)
    }
}

impl Gpu {
    pub async fn open(id: AdapterId, forced: Forced) -> Result<Self> {
        let gpu = Self {
            #[cfg(bindings)]
            canvas: std::cell::OnceCell::new(),
            programs: Programs::default(),
            device: Device::open(id, forced.default_limits).await?,
        };
        gpu.force(forced);
        Ok(gpu)
    }

    pub fn force(&self, forced: Forced) {
        self.programs.forced.set(forced);
    }

    pub fn info(&self) -> &AdapterInfo {
        &self.device.info
    }

    /// Submits all that is queued, which frees the buffers that only it still needs.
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

    /// Starts to compile the shaders that interactive jobs fall back on.
    pub fn prepare(&self) -> impl Future + use<> {
        join_all(STANDBY.map(|shader| self.device.pipelines.start(shader)))
    }

    pub(super) fn budget(&self) -> Budget {
        let largest = self.device.largest_binding() / 4;
        let ordinary = self.programs.forced.get().tile_cells.unwrap_or(ORDINARY_BYTES / 4);
        Budget {
            floats: [ordinary.min(largest), largest],
            stacks_planes: true,
            ordinary_halo: ORDINARY_HALO,
            lanes: 1,
        }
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
        ImageJob { programs: &self.programs, source, target, interactive }
    }

    pub async fn upload(&self, image: &Image, progress: Progress<'_>) -> Result<Bands> {
        let (device, band_bytes) = (&self.device, 4 * self.budget().floats[0]);
        let work = async {
            let bands = Bands::new(device, [image.height, image.width], image.top(), band_bytes)?;
            bands.write(device, image, progress).await.map(|()| bands)
        };
        device.guard(progress, work).await
    }

    /// The bands as an image with the channels and profile of `like`.
    pub async fn download(
        &self,
        bands: &Bands,
        like: &Image,
        progress: Progress<'_>,
    ) -> Result<Image> {
        self.device.guard(progress, bands.read(&self.device, like, progress)).await
    }

    /// The RGBA pixels as a JavaScript array. They never take wasm memory.
    #[cfg(bindings)]
    pub async fn download_to_js(
        &self,
        bands: &Bands,
        progress: Progress<'_>,
    ) -> Result<js_sys::Uint8Array> {
        let bytes = js_sys::Uint8Array::new_with_length(bands.bytes() as u32);
        let take = &mut |offset, piece: super::runtime::Piece| {
            bytes.set(piece.0.as_uint8array(), offset as u32)
        };
        self.device.guard(progress, bands.read_pieces(&self.device, progress, take)).await?;
        Ok(bytes)
    }

    /// The view as 8-bit RGBA, not premultiplied.
    pub async fn draw_to_bytes(&self, scene: &Scene<'_>) -> Result<Vec<u8>> {
        let (device, progress) = (&self.device, Progress::default());
        let work = async {
            device.pipelines.compile(&[Shader::View], progress).await?;
            let bitmap = view::draw(device, scene, scene.view.width, false);
            let mut bytes = vec![0; 4 * scene.view.width * scene.view.height];
            transfer::read_into(device, &bitmap, &mut bytes, progress).await.map(|()| bytes)
        };
        device.guard(progress, work).await
    }

    /// The view as a bitmap that never leaves the GPU. It goes in one submission with any work that
    /// an interactive job left in the queue.
    #[cfg(bindings)]
    pub async fn draw_to_bitmap(&self, scene: &Scene<'_>) -> Result<web_sys::ImageBitmap> {
        let (device, progress) = (&self.device, Progress::default());
        device.queue.await_frame(progress).await?;
        device.pipelines.compile(&[Shader::View], progress).await?;
        device.check_fault()?;
        let canvas = self.canvas.get_or_init(|| super::runtime::Canvas::new(device));
        let (width, height) = (scene.view.width, scene.view.height);
        let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4);
        let pixels = view::draw(device, scene, pitch, true);
        let canvas = canvas.as_ref().map_err(Clone::clone)?;
        let bitmap = canvas.show(device, &pixels, [width as u32, height as u32], pitch as u32)?;
        // A frame that took more memory may have been refused it, so that one is waited for.
        if device.buffers.has_grown.take() {
            device.queue.wait(progress).await?;
        } else {
            device.queue.end_frame();
        }
        device.check_fault().map(|()| bitmap)
    }
}
