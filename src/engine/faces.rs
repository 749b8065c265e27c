//! A search for faces: it gives the rounds to a backend, and keeps the pixels where they are.

use std::borrow::Cow;

use super::api::Engine;
use super::devices::Devices;
use super::estimate::Estimate;
use super::report::Backend;
use super::storage::Resident;
use crate::base::IS_WASM;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::{Progress, run_now};
use crate::base::warning::Warning;
use crate::cpu::Cpu;
use crate::cpu::neural::Scanning;
use crate::data::image::Image;
use crate::detect::faces::face::{self, Face, MIN_SCORE};
use crate::detect::faces::model::Model;
use crate::detect::faces::scan::Scan;
use crate::detect::faces::search::{Brief, Sight, search};
use crate::detect::pyramid::{self, Pyramid};
use crate::gpu::{Bands, Gpu};

/// The face detector's weights. They are not a part of the crate: `scripts/face-weights` gets them.
#[derive(Debug, Clone)]
pub struct FaceWeights(pub(crate) Model);

impl FaceWeights {
    /// Reads the bytes of `faces.bin`.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        Model::from_file(file).map(Self)
    }
}

/// What a search found. It can miss faces, so somebody should look at the result.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FoundFaces {
    /// The surest first.
    pub faces: Vec<Face>,
    /// What looks a little like a face. Most of these are none.
    pub near_misses: Vec<Face>,
    /// What ran the search.
    pub backend: Backend,
    /// What went wrong with a GPU on the way.
    pub warnings: Vec<Warning>,
}

impl FoundFaces {
    /// Draws the line between faces and near misses at another score, from 0 to 1. It is 0.3 by default.
    /// A higher one covers less that is no face, and misses more that are.
    pub fn with_min_score(mut self, min_score: f64) -> Result<Self> {
        let least = face::min_score(Some(min_score))?;
        self.faces.append(&mut self.near_misses);
        self.near_misses = self.faces.split_off(self.faces.partition_point(|it| it.score > least));
        Ok(self)
    }
}

/// What a search saw, and how it went.
pub struct Searched {
    pub sight: Sight,
    pub backend: Backend,
    pub warnings: Vec<Warning>,
}

impl Searched {
    pub fn into_faces(self) -> Result<FoundFaces> {
        let Self { sight, backend, warnings } = self;
        let faces = sight.sightings.iter().map(|it| it.face()).collect();
        FoundFaces { faces, near_misses: Vec::new(), backend, warnings }.with_min_score(MIN_SCORE)
    }
}

impl Engine {
    /// Finds the faces in an image. A hardware GPU does it where that is quicker, and else the CPU.
    pub async fn find_faces(
        &mut self,
        image: &Image,
        weights: &FaceWeights,
        control: &Control<'_>,
    ) -> Result<FoundFaces> {
        self.search(image, None, weights, &Brief::STILL, control.progress()).await?.into_faces()
    }

    /// `resident` is where the image stays on a GPU, if it is kept.
    pub(crate) async fn search(
        &mut self,
        image: &Image,
        resident: Option<&mut Option<Resident>>,
        weights: &FaceWeights,
        brief: &Brief,
        progress: Progress<'_>,
    ) -> Result<Searched> {
        // In a browser the GPU has started already, and workers have not.
        let estimate = |_: &Devices| Estimate::of_search(image.width * image.height);
        let may_use_gpu = self.devices.choose((!IS_WASM).then_some(estimate));
        let (rgb, stretched) = (pyramid::as_rgb(image)?, pyramid::stretched(image)?);
        let (resident, count) = (
            resident.filter(|_| matches!(rgb, Cow::Borrowed(_))),
            1 + usize::from(stretched.is_some()),
        );
        let mut finder = Finder { devices: &mut self.devices, may_use_gpu, weights, brief };
        let mut searched = finder.search(&rgb, resident, progress.part(0, count)).await?;
        if let Some(stretched) = stretched {
            let other = Box::pin(finder.search(&stretched, None, progress.part(1, 2))).await?;
            searched.sight.join(other.sight);
            searched.warnings.extend(other.warnings);
        }
        Ok(searched)
    }

    /// Searches 8-bit RGB images of one size together, if a GPU can take them.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn search_on_gpu(
        &mut self,
        images: &[&Image],
        weights: &FaceWeights,
        briefs: &[Brief],
        warnings: &mut Vec<Warning>,
        progress: Progress<'_>,
    ) -> Result<Option<Vec<Sight>>> {
        self.devices.start();
        let (suits, size) =
            (has_gpu_for(&self.devices, images[0]), [images[0].width, images[0].height]);
        let search = async |gpus: &[std::rc::Rc<Gpu>]| {
            let pictures = gpus[0].upload_frames(images, progress.silent()).await?;
            search_on(&gpus[0], &Vec::from_iter(&pictures), size, weights, briefs, progress).await
        };
        self.devices.try_gpus(suits, warnings, search).await
    }
}

/// A software adapter takes many times as long over a search as the CPU that it runs on.
fn has_gpu_for(devices: &Devices, image: &Image) -> bool {
    devices.gpus.first().is_some_and(|gpu| !gpu.info().software && gpu.can_scan(image))
}

struct Finder<'a> {
    devices: &'a mut Devices,
    may_use_gpu: bool,
    weights: &'a FaceWeights,
    brief: &'a Brief,
}

impl Finder<'_> {
    async fn search(
        &mut self,
        image: &Image,
        mut resident: Option<&mut Option<Resident>>,
        progress: Progress<'_>,
    ) -> Result<Searched> {
        let (weights, briefs) = (self.weights, std::slice::from_ref(self.brief));
        let (size, mut warnings) = ([image.width, image.height], Vec::new());
        let suits_gpu = self.may_use_gpu && has_gpu_for(self.devices, image);
        let on_gpu = self.devices.try_gpus(suits_gpu, &mut warnings, async |gpus| {
            let (gpu, quietly) = (&gpus[0], progress.silent());
            let (mut kept, uploaded) = (None, &mut None);
            if let Some(slot) = resident.as_deref_mut().filter(|_| gpus.len() == 1) {
                kept = Some(&Resident::ensure(slot, gpu, image, quietly).await?.original);
            }
            let picture = match kept.filter(|bands| bands.is_one_band()) {
                Some(bands) => bands,
                None => uploaded.insert(gpu.upload_whole(image, quietly).await?),
            };
            search_on(gpu, &[picture], size, weights, briefs, progress).await
        });
        if let Some(sight) = on_gpu.await?.and_then(|mut only| only.pop()) {
            return Ok(Searched { sight, backend: Backend::Gpu, warnings });
        }
        let (cpu, is_serial) = (&self.devices.cpu, self.devices.backend() == Backend::Serial);
        let pyramid = &Pyramid::new(image, progress).await?;
        let scan = async |scans: &[Scan], progress: Progress<'_>| {
            let source = &Scanning { model: &weights.0, pyramid, scan: &scans[0] };
            Ok(vec![cpu.scan(source, is_serial, progress).await?])
        };
        let backend = if is_serial { Backend::Serial } else { Backend::Cpu };
        let sight = search(size, briefs, scan, progress).await?.remove(0);
        Ok(Searched { sight, backend, warnings })
    }
}

/// Searches pictures of one size that are on a GPU, each in one band of 8 bits.
pub async fn search_on(
    gpu: &Gpu,
    pictures: &[&Bands],
    size: [usize; 2],
    FaceWeights(model): &FaceWeights,
    briefs: &[Brief],
    progress: Progress<'_>,
) -> Result<Vec<Sight>> {
    let on_cpu = |image: &Image, scan: &Scan| {
        let pyramid = &run_now(Pyramid::new(image, Progress::default()))?;
        run_now(Cpu::default().scan(&Scanning { model, pyramid, scan }, true, Progress::default()))
    };
    Box::pin(gpu.require_scan(model, on_cpu, progress)).await?;
    let scan = async |scans: &[Scan], progress: Progress<'_>| {
        gpu.scan(model, pictures, scans, progress).await
    };
    search(size, briefs, scan, progress).await
}
