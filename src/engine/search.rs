//! Gives a detector a backend that holds the picture, and keeps the pixels where they are.

use futures_util::future::LocalBoxFuture;

use super::api::Engine;
use super::devices::Devices;
use super::estimate::Estimate;
use super::report::Backend;
use super::storage::Resident;
use crate::base::IS_WASM;
use crate::base::error::Result;
use crate::base::progress::{Progress, run_now};
use crate::base::warning::Warning;
use crate::cpu::Cpu;
use crate::data::image::Image;
use crate::detect::network::{Network, Outputs, Runner};
use crate::detect::pyramid::Pyramid;
use crate::detect::tile::Tile;
use crate::gpu::{Bands, Gpu};

/// A picture of 8-bit RGB on a backend. On a GPU it has one band.
#[derive(Clone, Copy)]
pub enum Held<'a> {
    Gpu(&'a Gpu, &'a Bands),
    Cpu(&'a Cpu, &'a Pyramid<'a>),
}

impl Runner for Held<'_> {
    fn size(&self) -> [usize; 2] {
        match self {
            Self::Gpu(_, picture) => [picture.width, picture.height],
            Self::Cpu(_, pyramid) => pyramid.size(),
        }
    }

    fn run<'a>(
        &'a self,
        network: &'a Network,
        tiles: &'a [Tile],
        glimpse: Option<Tile>,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Outputs>> {
        let on_cpu = |image: &Image, network: &Network, tiles: &[Tile]| {
            let (pyramid, quietly) =
                (&run_now(Pyramid::new(image, Progress::default()))?, Progress::default());
            run_now(Held::Cpu(&Cpu::default(), pyramid).run(
                network,
                tiles,
                Some(tiles[0]),
                quietly,
            ))
        };
        Box::pin(async move {
            match *self {
                _ if tiles.is_empty() => Ok(Outputs::default()),
                Self::Cpu(cpu, pyramid) => {
                    cpu.infer(pyramid, network, tiles, glimpse, progress).await
                }
                Self::Gpu(gpu, picture) => {
                    gpu.require_network(on_cpu, progress).await?;
                    gpu.infer(picture, network, tiles, glimpse, progress).await
                }
            }
        })
    }
}

/// What a search found, and how it went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Searched<T> {
    /// What was found.
    pub found: T,
    /// What ran the search.
    pub backend: Backend,
    /// What went wrong with a GPU on the way.
    pub warnings: Vec<Warning>,
}

/// An image to search, and where that stays on a GPU if it is kept.
pub struct Subject<'a> {
    pub image: &'a Image,
    pub resident: Option<&'a mut Option<Resident>>,
}

impl<'a> From<&'a Image> for Subject<'a> {
    fn from(image: &'a Image) -> Self {
        Self { image, resident: None }
    }
}

impl Subject<'_> {
    /// The subject as a detector is to see it. A changed copy is not the image that the GPU has.
    pub(super) fn as_seen<'b>(&'b mut self, seen: &'b Image) -> Subject<'b> {
        let resident = self.resident.as_deref_mut().filter(|_| std::ptr::eq(seen, self.image));
        Subject { image: seen, resident }
    }
}

/// A software adapter takes many times as long over a search as the CPU that it runs on.
pub(super) fn has_gpu_for(devices: &Devices, image: &Image) -> bool {
    devices.gpus.first().is_some_and(|gpu| !gpu.info().software && gpu.can_scan(image))
}

impl Engine {
    /// Runs a detector on an image of 8-bit RGB: on a hardware GPU where that is quicker, and else on the CPU.
    pub(super) async fn detect<T>(
        &mut self,
        Subject { image, mut resident }: Subject<'_>,
        estimate: Estimate,
        detector: impl AsyncFn(Held<'_>) -> Result<T>,
        progress: Progress<'_>,
    ) -> Result<Searched<T>> {
        let (devices, mut warnings) = (&mut self.devices, Vec::new());
        // In a browser the GPU has started already, and workers have not.
        let suits_gpu = devices.choose((!IS_WASM).then_some(|_: &Devices| estimate))
            && has_gpu_for(devices, image);
        let on_gpu = devices.try_gpus(suits_gpu, &mut warnings, async |gpus| {
            let (gpu, quietly) = (&gpus[0], progress.silent());
            let (mut kept, uploaded) = (None, &mut None);
            if let Some(slot) = resident.as_deref_mut().filter(|_| gpus.len() == 1) {
                kept = Some(&Resident::ensure(slot, gpu, image, quietly).await?.original);
            }
            let picture = match kept.filter(|bands| bands.is_one_band()) {
                Some(bands) => bands,
                None => uploaded.insert(gpu.upload_whole(image, quietly).await?),
            };
            Box::pin(detector(Held::Gpu(gpu, picture))).await
        });
        if let Some(found) = on_gpu.await? {
            return Ok(Searched { found, backend: Backend::Gpu, warnings });
        }
        let (cpu, backend) = match devices.backend() {
            Backend::Serial => (&Cpu::default(), Backend::Serial),
            _ => (&devices.cpu, Backend::Cpu),
        };
        let pyramid = &Pyramid::new(image, progress).await?;
        Ok(Searched {
            found: Box::pin(detector(Held::Cpu(cpu, pyramid))).await?,
            backend,
            warnings,
        })
    }
}
