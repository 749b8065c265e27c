//! A search for faces: it sends the tiles to a backend, and merges what they show.

use std::sync::Mutex;

use super::api::Engine;
use super::devices::Devices;
use super::estimate::Estimate;
use super::report::Backend;
use crate::base::IS_WASM;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::warning::Warning;
use crate::cpu::neural;
use crate::data::image::Image;
use crate::detect::faces::detections::{Detection, HeadsSink, detections};
use crate::detect::faces::face::{self, FACE_SCORE, Face, NEAR_MISS_SCORE};
use crate::detect::faces::model::Model;
use crate::detect::faces::pyramid::Effort;
use crate::detect::faces::tiles::{self, Tile};
use crate::detect::faces::{closer, pyramid};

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

impl Engine {
    /// Finds the faces in an image. A hardware GPU does it where that is quicker, and else the CPU.
    pub async fn find_faces(
        &mut self,
        image: &Image,
        weights: &FaceWeights,
        control: &Control<'_>,
    ) -> Result<FoundFaces> {
        self.search(image, weights, Effort::Thorough, control).await
    }

    pub(crate) async fn search(
        &mut self,
        image: &Image,
        FaceWeights(model): &FaceWeights,
        effort: Effort,
        control: &Control<'_>,
    ) -> Result<FoundFaces> {
        let (progress, mut warnings) = (control.progress(), Vec::new());
        // In a browser the GPU has started already, and workers have not.
        let estimate = |_: &Devices| Estimate::of_search(image.width * image.height);
        let may_use_gpu = self.devices.choose((!IS_WASM).then_some(estimate));
        let stretched = pyramid::stretched(image)?;
        let versions = Vec::from_iter([image].into_iter().chain(&stretched));
        let (mut all, mut backend) = (Vec::new(), self.devices.backend());
        for (number, version) in versions.iter().enumerate() {
            let (mut seen, progress) = (Vec::new(), progress.part(number, versions.len()));
            let levels = pyramid::levels(version, effort, progress).await?;
            for round in 0..2 {
                let (tiles, progress) = match round {
                    0 => (tiles::tiles(&levels), progress),
                    _ => (closer::tiles(&levels[0], &seen), progress.silent()),
                };
                if !tiles.is_empty() {
                    let devices = &mut self.devices;
                    backend = scan(
                        (devices, may_use_gpu),
                        model,
                        &tiles,
                        &mut seen,
                        &mut warnings,
                        progress,
                    )
                    .await?;
                }
            }
            all.extend(seen);
        }
        let mut faces = face::faces(all, [image.width, image.height]);
        let near_misses = faces.split_off(faces.partition_point(|face| face.score > FACE_SCORE));
        Ok(FoundFaces { faces, near_misses, backend, warnings })
    }
}

/// Adds the tiles' detections to `seen`, and returns the backend that ran.
async fn scan(
    (devices, may_use_gpu): (&mut Devices, bool),
    model: &Model,
    tiles: &[Tile<'_>],
    seen: &mut Vec<Detection>,
    warnings: &mut Vec<Warning>,
    progress: Progress<'_>,
) -> Result<Backend> {
    // Detections stay in the tiles' order, so that the result does not depend on which tile ends first.
    let by_tile = Mutex::new(vec![Vec::new(); tiles.len()]);
    let sink: &HeadsSink = &|number, heads| {
        let found = detections(&tiles[number], heads, NEAR_MISS_SCORE);
        by_tile.lock().expect("a store cannot panic")[number] = found;
    };
    // A software adapter takes many times as long as the CPU that it runs on.
    let suits_gpu = may_use_gpu && devices.gpus.first().is_some_and(|gpu| !gpu.info().software);
    let on_gpu = devices.try_gpus(suits_gpu, warnings, async |gpus| {
        let last = neural::scan(model, &tiles[tiles.len() - 1]);
        gpus[0].scan(model, tiles, &last, sink, progress).await
    });
    let backend = match (on_gpu.await?, devices.backend()) {
        (Some(()), _) => Backend::Gpu,
        (None, wanted) => {
            let is_serial = wanted == Backend::Serial;
            devices.cpu.scan(model, tiles, is_serial, sink, progress).await?;
            if is_serial { wanted } else { Backend::Cpu }
        }
    };
    seen.extend(by_tile.into_inner().expect("a store cannot panic").concat());
    Ok(backend)
}
