//! One round of a search for faces, on a picture that is on the GPU. Only hits and glimpses come back.

use super::backend::Gpu;
use super::bands::Bands;
use super::neural::{BYTES_PER_PIXEL, HitList, Network};
use super::resample::Pyramid;
use super::runtime::{Command, Recording, Scratch, transfer};
use super::shader::Shader;
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::data::image::Image;
use crate::detect::faces::model::{COARSEST, Model, padded_pixels};
use crate::detect::faces::scan::{Answer, Hit, Scan, batches};
use crate::detect::tile::Tile;
use crate::reference::noise;

/// The most pixels that the network takes at once. Each needs 41 bytes.
const BATCH_PIXELS: usize = 1 << 22;
/// This many hits come back with their count. Any more take another round trip.
const USUAL_HITS: usize = 4096;
const MOST_HITS: usize = 500_000;
/// The most that a sound GPU's outputs may differ from the CPU's. They are of the order of 1.
const TOLERANCE: f32 = 0.01;

impl Gpu {
    /// Whether an 8-bit picture of this size fits one buffer, as a scan needs.
    pub fn can_scan(&self, image: &Image) -> bool {
        4 * image.width * image.height <= self.device.largest_binding() && self.can_hold(image)
    }

    /// Tests the shaders of a scan, the first time. A faulty driver would simply find no faces, so they
    /// must answer as `on_cpu` does.
    pub async fn require_scan(
        &self,
        model: &Model,
        on_cpu: impl Fn(&Image, &Scan) -> Result<Answer>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let is_right = async |shader| {
            let levels = noise().map(|it| (256.0 * it) as u8).take(3 * 75 * 61);
            let image = &Image::new(75, 61, 3, Vec::from_iter(levels))?;
            let tiles = [(0.625, 90.0, [40, 70]), (3.1, 30.0, [33, 20])]
                .map(|(step, degrees, size)| Tile::new([35.0, 30.0], step, degrees, size));
            let scan = &match shader {
                Shader::Neural => Scan { tiles: tiles.into(), ..Scan::default() },
                _ => Scan { glimpses: tiles.into(), ..Scan::default() },
            };
            let picture = self.upload_whole(image, progress.silent()).await?;
            let got = self.scan(model, &picture, scan, progress.silent()).await?;
            let expected = on_cpu(image, scan)?;
            let is_close = |(a, b): (&Hit, &Hit)| {
                let mut pairs = a.outputs.iter().zip(b.outputs);
                a.place() == b.place() && pairs.all(|(a, b)| (a - b).abs() <= TOLERANCE)
            };
            Ok((got.hits.len(), &got.glimpses) == (expected.hits.len(), &expected.glimpses)
                && got.hits.iter().zip(&expected.hits).all(is_close))
        };
        let shaders = [Shader::Resample, Shader::Neural];
        self.programs.tuner.trust.require(&self.device, &shaders, progress, is_right).await
    }

    /// The picture must have 8 bits and one band.
    pub async fn scan(
        &self,
        model: &Model,
        picture: &Bands,
        scan: &Scan,
        progress: Progress<'_>,
    ) -> Result<Answer> {
        let device = &self.device;
        let count_at: usize = scan.glimpses.iter().map(Tile::samples).sum();
        // A tile has a cell for every 48 pixels.
        let capacity = MOST_HITS.min(scan.tiles.iter().map(padded_pixels).sum::<usize>() / 48);
        let bytes_with = |hits: usize| 4 * count_at + size_of::<Hit>() * (1 + hits);
        if bytes_with(capacity) > device.largest_binding() {
            return Err(too_many());
        }
        let ask = async {
            let buffer = device.buffers.scratch(Scratch::Hits, bytes_with(capacity));
            let hits = HitList { buffer, count_at, capacity, least: scan.least };
            device.queue.enqueue(self.record(model, picture, scan, &hits), progress).await?;
            let bytes = bytes_with(capacity.min(USUAL_HITS));
            let first = transfer::request(device, &hits.buffer, 0..bytes, Scratch::Answer);
            Ok((hits.buffer, first, vec![0_u32; bytes / 4]))
        };
        let receive = async |(buffer, first, mut words): (std::rc::Rc<_>, _, Vec<u32>)| {
            let bytes = bytemuck::cast_slice_mut(&mut words);
            transfer::receive(device, first, progress.silent(), &mut |it| it.copy_to(bytes))
                .await?;
            device.queue.note_finished();
            Ok((buffer, words))
        };
        let (buffer, mut words) = device.guard_until(progress.silent(), ask, receive).await?;
        let count = words[count_at] as usize;
        if count > capacity {
            return Err(too_many());
        }
        words.resize(bytes_with(count) / 4, 0);
        if count > USUAL_HITS {
            let bytes = bytemuck::cast_slice_mut(&mut words);
            let read = transfer::read_into(device, &buffer, bytes, progress.silent());
            device.guard(progress.silent(), read).await?;
        }
        let mut hits = bytemuck::cast_slice::<_, Hit>(&words[count_at..])[1..].to_vec();
        hits.sort_unstable_by_key(Hit::place);
        let mut pixels = words.iter().map(|word| [0, 8, 16].map(|shift| (word >> shift) as u8));
        let glimpse = |tile: &Tile| pixels.by_ref().take(tile.samples()).collect();
        Ok(Answer { hits, glimpses: scan.glimpses.iter().map(glimpse).collect() })
    }

    fn record(&self, model: &Model, picture: &Bands, scan: &Scan, hits: &HitList) -> Recording {
        let (device, pyramid) = (&self.device, Pyramid::new(&self.device, picture));
        let mut recording = Recording(vec![Command::Clear(hits.buffer.clone())]);
        recording.add(pyramid.build(scan.tiles.iter().chain(&scan.glimpses)).0);
        recording.add(pyramid.sample(&scan.glimpses, 1, &hits.buffer).0);
        let most = BATCH_PIXELS.min(device.buffers.tile_bytes()[0] / BYTES_PER_PIXEL);
        let batches = batches(&scan.tiles, most);
        let pixels =
            batches.iter().map(|it| scan.tiles[it.clone()].iter().map(padded_pixels).sum());
        if let Some(pixels) = pixels.max() {
            let weights = device.buffers.table_of("weights", &model.0);
            let network = Network::new(device, weights, pixels, hits);
            for batch in batches {
                let tiles = &scan.tiles[batch.clone()];
                recording.add(pyramid.sample(tiles, COARSEST, &network.pixels).0);
                recording.add(network.record(tiles, batch.start).0);
            }
        }
        recording
    }
}

fn too_many() -> Error {
    Error::TooLarge("The picture has too many faces for this GPU's buffers.".into())
}
