//! One round of a search for faces, on a picture that is on the GPU. Only hits and glimpses come back.

use std::ops::Range;

use super::backend::Gpu;
use super::bands::Bands;
use super::neural::{BYTES_PER_PIXEL, HitList, Network};
use super::resample::Pyramid;
use super::runtime::{Command, Piece, Recording, Scratch, transfer};
use super::shader::Shader;
use crate::base::error::{Error, Result};
use crate::base::order::sort_by_number;
use crate::base::progress::Progress;
use crate::data::image::Image;
use crate::detect::faces::model::{COARSEST, Model, padded_pixels};
use crate::detect::faces::scan::{Answer, Hit, Scan};
use crate::detect::tile::{Tile, batches};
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
            let scans = std::slice::from_ref(scan);
            let got = &self.scan(model, &[&picture], scans, progress.silent()).await?[0];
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

    /// Answers a scan of each picture, in one round trip. The pictures must have 8 bits and one band.
    pub async fn scan(
        &self,
        model: &Model,
        pictures: &[&Bands],
        scans: &[Scan],
        progress: Progress<'_>,
    ) -> Result<Vec<Answer>> {
        // The buffer has all glimpses, the count of hits, and the hits. Tiles are numbered throughout.
        let (device, quietly) = (&self.device, progress.silent());
        let count_at: usize = scans.iter().flat_map(|it| &it.glimpses).map(Tile::samples).sum();
        let pixels: usize = scans.iter().flat_map(|it| &it.tiles).map(padded_pixels).sum();
        // A tile has a cell for every 48 pixels.
        let capacity = MOST_HITS.min(pixels / 48);
        let bytes_with = |hits: usize| 4 * count_at + size_of::<Hit>() * (1 + hits);
        if bytes_with(capacity) > device.largest_binding() {
            return Err(too_many());
        }
        let mut words = vec![0_u32; bytes_with(capacity.min(USUAL_HITS)) / 4];
        let (bytes, kept) = (bytemuck::cast_slice_mut::<_, u8>(&mut words), &mut None);
        let length = bytes.len();
        let ask = async {
            let buffer = kept.insert(device.buffers.scratch(Scratch::Hits, bytes_with(capacity)));
            let hits =
                HitList { buffer: buffer.clone(), count_at, capacity, least: scans[0].least };
            device.queue.enqueue(self.record(model, pictures, scans, &hits), progress).await?;
            Ok(transfer::request(device, buffer, 0..length, Scratch::Answer))
        };
        let take = &mut |piece: Piece| piece.copy_to(bytes);
        let receive = async |asked| transfer::receive(device, asked, quietly, take).await;
        device.guard_until(quietly, ask, receive).await?;
        device.queue.note_finished();

        let count = words[count_at] as usize;
        if count > capacity {
            return Err(too_many());
        }
        words.resize(bytes_with(count) / 4, 0);
        if let Some(buffer) = kept.as_ref().filter(|_| count > USUAL_HITS) {
            let bytes = bytemuck::cast_slice_mut(&mut words);
            device.guard(quietly, transfer::read_into(device, buffer, bytes, quietly)).await?;
        }
        let (glimpses, hits) = words.split_at(count_at);
        Ok(answers(scans, glimpses, bytemuck::cast_slice(hits)[1..].to_vec()))
    }

    fn record(
        &self,
        model: &Model,
        pictures: &[&Bands],
        scans: &[Scan],
        hits: &HitList,
    ) -> Recording {
        let buffers = &self.device.buffers;
        let most = BATCH_PIXELS.min(buffers.tile_bytes()[0] / BYTES_PER_PIXEL);
        // Pictures share batches, since a layer takes almost as long over a few tiles as over many.
        let tiles = Vec::from_iter(scans.iter().flat_map(|it| &it.tiles).copied());
        let pixels_in = |range: Range<usize>| tiles[range].iter().map(padded_pixels).sum::<usize>();
        let network = tiles.iter().map(padded_pixels).max().map(|largest| {
            let pixels = pixels_in(0..tiles.len()).min(most).max(largest);
            Network::new(&self.device, buffers.table_of("weights", &model.0), pixels, hits)
        });

        let mut recording = Recording(vec![Command::Clear(hits.buffer.clone())]);
        let (mut batches, mut first_tile, mut first_sample) =
            (&batches(tiles.iter().map(padded_pixels), most)[..], 0, 0);
        for (picture, scan) in pictures.iter().zip(scans) {
            let (pyramid, end) =
                (Pyramid::new(&self.device, picture), first_tile + scan.tiles.len());
            recording.add(pyramid.build(scan.tiles.iter().chain(&scan.glimpses)).0);
            recording.add(pyramid.sample(&scan.glimpses, 1, &hits.buffer, first_sample).0);
            while let Some(network) = network.as_ref().filter(|_| first_tile < end) {
                let (batch, part) = (batches[0].clone(), first_tile..batches[0].end.min(end));
                let first_pixel = pixels_in(batch.start..part.start);
                first_tile = part.end;
                recording
                    .add(pyramid.sample(&tiles[part], COARSEST, &network.pixels, first_pixel).0);
                if first_tile == batch.end {
                    recording.add(network.record(&tiles[batch.clone()], batch.start).0);
                    batches = &batches[1..];
                }
            }
            first_sample += scan.glimpses.iter().map(Tile::samples).sum::<usize>();
        }
        recording
    }
}

/// Gives each scan its own glimpses and hits.
fn answers(scans: &[Scan], samples: &[u32], mut hits: Vec<Hit>) -> Vec<Answer> {
    sort_by_number(&mut hits, Hit::place);
    let mut samples = samples.iter().map(|word| [0, 8, 16].map(|shift| (word >> shift) as u8));
    let mut first = 0;
    let answer = |scan: &Scan| {
        let end = first + scan.tiles.len() as u32;
        let mut own = Vec::from_iter(hits.drain(..hits.partition_point(|hit| hit.tile < end)));
        own.iter_mut().for_each(|hit| hit.tile -= first);
        first = end;
        let glimpse = |tile: &Tile| samples.by_ref().take(tile.samples()).collect();
        Answer { hits: own, glimpses: scan.glimpses.iter().map(glimpse).collect() }
    };
    scans.iter().map(answer).collect()
}

fn too_many() -> Error {
    Error::TooLarge("The picture has too many faces for this GPU's buffers.".into())
}
