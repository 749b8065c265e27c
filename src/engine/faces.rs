//! A search for faces: it sends the tiles to a backend, and merges what they show.

use std::sync::Mutex;

use super::handle::Engine;
use super::report::Backend;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::cpu::network;
use crate::data::image::Image;
use crate::faces::face::{self, FACE_SCORE, Face, NEAR_MISS_SCORE};
use crate::faces::model::Model;
use crate::faces::sightings::{Outlet, sightings};
use crate::faces::{pyramid, tiles};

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
    pub warnings: Vec<String>,
}

impl Engine {
    /// Finds the faces in an image. A hardware GPU does it if the engine has one, and else the CPU.
    pub async fn find_faces(
        &mut self,
        image: &Image,
        FaceWeights(model): &FaceWeights,
        control: &Control<'_>,
    ) -> Result<FoundFaces> {
        let (devices, progress) = (&mut self.devices, control.progress());
        let levels = pyramid::levels(image, progress).await?;
        let tiles = &tiles::tiles(&levels);
        // They stay in the tiles' order, so that the result does not depend on which ends first.
        let seen = Mutex::new(vec![Vec::new(); tiles.len()]);
        let outlet: &Outlet = &|number, heads| {
            let found = sightings(&tiles[number], heads, NEAR_MISS_SCORE);
            seen.lock().expect("a store cannot panic")[number] = found;
        };
        let mut warnings = Vec::new();
        // A software adapter takes many times as long as the CPU that it runs on.
        let suits_gpu = devices.gpus.first().is_some_and(|gpu| !gpu.info().software);
        let on_gpu = devices.try_gpus(suits_gpu, &mut warnings, async |gpus| {
            let smallest = network::scan(model, &tiles[tiles.len() - 1]);
            gpus[0].scan(model, tiles, &smallest, outlet, progress).await
        });
        let backend = match (on_gpu.await?, devices.backend()) {
            (Some(()), _) => Backend::Gpu,
            (None, wanted) => {
                let is_serial = wanted == Backend::Serial;
                devices.cpu.scan(model, tiles, is_serial, outlet, progress).await?;
                if is_serial { wanted } else { Backend::Cpu }
            }
        };
        let seen = seen.into_inner().expect("a store cannot panic").concat();
        let mut faces = face::faces(seen, [image.width, image.height]);
        let near_misses = faces.split_off(faces.partition_point(|face| face.score > FACE_SCORE));
        Ok(FoundFaces { faces, near_misses, backend, warnings })
    }
}
