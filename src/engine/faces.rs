//! A search for faces: it gives the rounds to a backend.

use std::borrow::Cow;
use std::sync::Arc;

use super::api::Engine;
use super::estimate::Estimate;
use super::report::Backend;
use super::search::{Held, Searched, Subject};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::{Progress, run_now};
use crate::base::warning::Warning;
use crate::cpu::Cpu;
use crate::data::image::Image;
use crate::detect::faces::face::{self, Face, MIN_SCORE};
use crate::detect::faces::model::Model;
use crate::detect::faces::scan::Scan;
use crate::detect::faces::search::{Brief, Sight, search};
use crate::detect::pyramid::{self, Pyramid};
use crate::gpu::{Bands, Gpu};

/// The face detector's weights. They are not a part of the crate: `scripts/face-weights` gets them.
#[derive(Debug, Clone)]
pub struct FaceWeights(pub(crate) Arc<Model>);

impl FaceWeights {
    /// Reads the bytes of `faces.bin`.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        Ok(Self(Model::from_file(file)?.into()))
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

impl Searched<Sight> {
    pub(crate) fn into_faces(self) -> Result<FoundFaces> {
        let Self { found: sight, backend, warnings } = self;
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
        self.search(image.into(), &weights.0, &Brief::STILL, control.progress()).await?.into_faces()
    }

    pub(crate) async fn search(
        &mut self,
        mut subject: Subject<'_>,
        model: &Model,
        brief: &Brief,
        progress: Progress<'_>,
    ) -> Result<Searched<Sight>> {
        let (image, briefs) = (subject.image, std::slice::from_ref(brief));
        let (size, stretched) = ([image.width, image.height], pyramid::stretched(image)?);
        let versions =
            Vec::from_iter([pyramid::as_rgb(image)?].into_iter().chain(stretched.map(Cow::Owned)));
        let mut all: Option<Searched<Sight>> = None;
        for (number, seen) in versions.iter().enumerate() {
            let progress = progress.part(number, versions.len());
            let detector = async |held: Held<'_>| match held {
                Held::Gpu(gpu, picture) => {
                    search_on(gpu, &[picture], size, model, briefs, progress).await
                }
                Held::Cpu(cpu, pyramid) => {
                    let scan = async |scans: &[Scan], progress: Progress<'_>| {
                        Ok(vec![cpu.scan(model, pyramid, &scans[0], progress).await?])
                    };
                    search(size, briefs, scan, progress).await
                }
            };
            let estimate = Estimate::of_search(size[0] * size[1]);
            let Searched { mut found, backend, warnings } =
                self.detect(subject.as_seen(seen), estimate, detector, progress).await?;
            match &mut all {
                Some(all) => {
                    all.found.join(found.remove(0));
                    all.warnings.extend(warnings);
                }
                None => all = Some(Searched { found: found.remove(0), backend, warnings }),
            }
        }
        Ok(all.expect("there is a version"))
    }

    /// Searches 8-bit RGB images of one size together, if a GPU can take them.
    #[cfg(not(target_arch = "wasm32"))]
    pub(crate) async fn search_on_gpu(
        &mut self,
        images: &[&Image],
        model: &Model,
        briefs: &[Brief],
        warnings: &mut Vec<Warning>,
        progress: Progress<'_>,
    ) -> Result<Option<Vec<Sight>>> {
        self.devices.start();
        let (suits, size) = (
            super::search::has_gpu_for(&self.devices, images[0]),
            [images[0].width, images[0].height],
        );
        let search = async |gpus: &[std::rc::Rc<Gpu>]| {
            let pictures = gpus[0].upload_frames(images, progress.silent()).await?;
            search_on(&gpus[0], &Vec::from_iter(&pictures), size, model, briefs, progress).await
        };
        self.devices.try_gpus(suits, warnings, search).await
    }
}

/// Searches pictures of one size that are on a GPU, each in one band of 8 bits.
pub async fn search_on(
    gpu: &Gpu,
    pictures: &[&Bands],
    size: [usize; 2],
    model: &Model,
    briefs: &[Brief],
    progress: Progress<'_>,
) -> Result<Vec<Sight>> {
    let on_cpu = |image: &Image, scan: &Scan| {
        let pyramid = &run_now(Pyramid::new(image, Progress::default()))?;
        run_now(Cpu::default().scan(model, pyramid, scan, Progress::default()))
    };
    Box::pin(gpu.require_scan(model, on_cpu, progress)).await?;
    let scan = async |scans: &[Scan], progress: Progress<'_>| {
        gpu.scan(model, pictures, scans, progress).await
    };
    search(size, briefs, scan, progress).await
}
