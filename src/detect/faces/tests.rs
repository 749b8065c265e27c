//! The network's boxes on both backends, against those of a separate implementation.

use super::detections::Detection;
use super::model::Model;
use super::scan::{Answer, Scan};
use super::search::{Brief, search};
use crate::base::progress::Progress;
use crate::cpu::Cpu;
use crate::data::image::Image;
use crate::detect::pyramid::Pyramid;
use crate::detect::tile::Tile;
use crate::gpu::{AdapterId, Gpu, MemoryBudget};
use crate::plan::Forced;

/// Not a multiple of 32, so the tile is padded.
const WIDTH: usize = 170;
const HEIGHT: usize = 224;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap_or_else(|error| panic!("{path}: {error}. scripts/face-weights gets the weights."))
}

fn head() -> Image {
    let head = crate::file::decode(&read("tests/fixtures/faces/head.png")).unwrap().content;
    head.as_image().unwrap().clone()
}

async fn on_cpu(image: &Image, scan: &Scan) -> Answer {
    let model = &Model::from_file(&read("target/faces/faces.bin")).unwrap();
    let pyramid = &Pyramid::new(image, Progress::default()).await.unwrap();
    Cpu::default().scan(model, pyramid, scan, Progress::default()).await.unwrap()
}

async fn on_gpu(image: &Image, scan: &Scan) -> Answer {
    let model = &Model::from_file(&read("target/faces/faces.bin")).unwrap();
    let (forced, progress) =
        (Forced { default_limits: true, ..Forced::default() }, Progress::default());
    let gpu =
        Gpu::open(AdapterId::HighPerformance, forced, MemoryBudget::UNKNOWN, Default::default());
    let gpu = gpu.await.unwrap();
    let expected = |image: &Image, scan: &Scan| Ok(pollster::block_on(on_cpu(image, scan)));
    gpu.require_scan(model, expected, progress).await.unwrap();
    let picture = gpu.upload_whole(image, progress).await.unwrap();
    // It comes second, so that its places in a batch and in the answer are tried too.
    let blank = Image::new(20, 20, 1, vec![0_u8; 400]).unwrap();
    let blank = gpu.upload_whole(&blank, progress).await.unwrap();
    let tile = vec![Tile::new([9.0; 2], 1.0, 0.0, [8; 2])];
    let first = Scan { tiles: tile.clone(), least: scan.least, glimpses: tile };
    let scans =
        [first, Scan { tiles: scan.tiles.clone(), glimpses: scan.glimpses.clone(), ..*scan }];
    gpu.scan(model, &[&blank, &picture], &scans, progress).await.unwrap().remove(1)
}

#[pollster::test]
async fn both_backends_give_the_boxes_of_a_separate_implementation() {
    let centre = [WIDTH as f64 / 2.0, HEIGHT as f64 / 2.0];
    // The fixture has the picture after each quarter turn clockwise.
    let sizes = [[WIDTH, HEIGHT], [HEIGHT, WIDTH]];
    let tiles = (0..4).map(|turns| Tile::new(centre, 1.0, -90.0 * turns as f64, sizes[turns % 2]));
    let scan = &Scan { tiles: tiles.collect(), least: 0.5, glimpses: Vec::new() };
    let expected: Vec<Vec<[f64; 5]>> =
        serde_json::from_slice(&read("tests/fixtures/faces/boxes.json")).unwrap();
    for Answer { hits, .. } in [on_cpu(&head(), scan).await, on_gpu(&head(), scan).await] {
        for (tile, expected) in (0..).zip(&expected) {
            let own =
                Vec::from_iter(hits.iter().filter(|hit| hit.tile == tile && hit.score() > 0.5));
            assert_eq!(own.len(), expected.len(), "after {tile} turns");
            for expected in expected {
                let is_it = |&hit: &&super::scan::Hit| {
                    let [[x, y], [width, height]] = hit.bounds();
                    let sides =
                        [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0];
                    sides.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002)
                        && (hit.score() - expected[4]).abs() < 1e-4
                };
                assert!(own.iter().any(is_it), "{expected:?} after {tile} turns");
            }
        }
    }
}

#[pollster::test]
async fn samples_lie_where_their_tile_says_on_both_backends() {
    // Red and green are the position, which every mean and mix leaves as it is.
    let ramp = (0..200_u8).flat_map(|y| (0..251_u8).flat_map(move |x| [x, y, 7, 0]));
    let image = &Image::new(251, 200, 4, Vec::from_iter(ramp)).unwrap();
    let glimpses = vec![
        Tile::new([120.0, 90.0], 0.6, 30.0, [70, 33]).mirrored(),
        Tile::new([100.5, 100.0], 1.0, 270.0, [9, 40]),
        Tile::new([125.0, 99.0], 7.3, -100.0, [11, 14]).stretched(0.8),
    ];
    let scan = &Scan { glimpses, ..Scan::default() };
    let (cpu, gpu) = (on_cpu(image, scan).await, on_gpu(image, scan).await);
    assert_eq!(cpu.glimpses, gpu.glimpses);
    for (tile, samples) in scan.glimpses.iter().zip(&cpu.glimpses) {
        for (number, &[red, green, blue]) in samples.iter().enumerate() {
            let [x, y] = tile
                .place([number % tile.size[0], number / tile.size[0]].map(|it| it as f64 + 0.5));
            let error = (f64::from(red) + 0.5 - x).abs().max((f64::from(green) + 0.5 - y).abs());
            assert!(error <= 1.6 && blue == 7, "{red}, {green} at {x}, {y}");
        }
    }
}

#[pollster::test]
async fn hits_past_the_first_thousands_come_back_too() {
    let tiles = vec![Tile::new([85.0, 112.0], 0.5, 0.0, [480, 448])];
    let scan = &Scan { tiles, ..Scan::default() };
    let (cpu, gpu) = (on_cpu(&head(), scan).await.hits, on_gpu(&head(), scan).await.hits);
    assert_eq!((cpu.len(), gpu.len()), (4410, 4410));
    assert!(
        cpu.iter()
            .zip(&gpu)
            .all(|(a, b)| a.place() == b.place() && (a.score() - b.score()).abs() < 1e-3)
    );
}

#[pollster::test]
async fn a_head_s_ellipse_follows_its_tilt() {
    let (head, progress) = (head(), Progress::default());
    let pyramid = Pyramid::new(&head, progress).await.unwrap();
    for (degrees, tilts) in
        [(0.0, 0.0..=0.0), (25.0, 10.0..=30.0), (-25.0, -30.0..=-10.0), (115.0, 10.0..=30.0)]
    {
        let turned = pyramid.sample(&Tile::new([95.0, 120.0], 2.0, -degrees, [96; 2]));
        let image = &Image::new(96, 96, 3, turned.into_flattened()).unwrap();
        let scan = async |scans: &[Scan], _: Progress<'_>| Ok(vec![on_cpu(image, &scans[0]).await]);
        let face = &search([96; 2], &[Brief::STILL], scan, progress).await.unwrap()[0].sightings[0];
        let Detection { turns, .. } = face.detection;
        assert!(tilts.contains(&face.head.angle), "{} for {degrees}", face.head.angle);
        assert_eq!(f64::from(turns), (degrees / 90.0).round().abs());
    }
}
