//! The network's boxes on both backends, against those of a separate implementation.

use std::sync::Mutex;

use super::detections::{Detection, HeadsSink, detections};
use super::model::Model;
use super::pyramid::Level;
use super::tiles::Tile;
use crate::base::grid::Block;
use crate::base::progress::Progress;
use crate::cpu::neural;
use crate::gpu::{AdapterId, Gpu, MemoryBudget};
use crate::plan::Forced;

/// Not a multiple of 32, so the tile is padded.
const WIDTH: usize = 170;
const HEIGHT: usize = 224;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap_or_else(|error| panic!("{path}: {error}. scripts/face-weights gets the weights."))
}

fn assert_as_expected(turns: u8, found: &[Detection]) {
    let all: Vec<Vec<[f64; 5]>> =
        serde_json::from_slice(&read("tests/fixtures/faces/boxes.json")).unwrap();
    let expected = &all[usize::from(turns)];
    assert_eq!(found.len(), expected.len(), "after {turns} turns");
    for (found, expected) in found.iter().zip(expected) {
        // A quarter turn clockwise takes the bottom side to the left.
        let (mut sides, mut size) = (found.sides, [WIDTH as f64, HEIGHT as f64]);
        for _ in 0..turns {
            let [left, top, right, bottom] = sides;
            sides = [size[1] - bottom, left, size[1] - top, right];
            size.reverse();
        }
        let is_close = sides.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.002);
        assert!(is_close && (found.score - expected[4]).abs() < 1e-4, "{sides:?}, {expected:?}");
    }
}

#[pollster::test]
async fn both_backends_give_the_boxes_of_a_separate_implementation() {
    let model = &Model::from_file(&read("target/faces/faces.bin")).unwrap();
    let head = crate::file::decode(&read("tests/fixtures/faces/head.png")).unwrap().content;
    let level = &Level {
        image: std::borrow::Cow::Borrowed(head.as_image().unwrap()),
        step: 1.0,
        is_turned: true,
    };
    let block = Block::of(0..HEIGHT, 0..WIDTH);
    let tiles: Vec<_> = (0..4).map(|turns| Tile { level, block, turns }).collect();
    for tile in &tiles {
        assert_as_expected(tile.turns, &detections(tile, &neural::scan(model, tile), 0.5));
    }

    let forced = Forced { default_limits: true, ..Forced::default() };
    let gpu =
        Gpu::open(AdapterId::HighPerformance, forced, MemoryBudget::UNKNOWN, Default::default());
    let (gpu, numbers) = (gpu.await.unwrap(), Mutex::new(Vec::new()));
    let sink: &HeadsSink = &|number, heads| {
        assert_as_expected(tiles[number].turns, &detections(&tiles[number], heads, 0.5));
        numbers.lock().unwrap().push(number);
    };
    let last = neural::scan(model, &tiles[3]);
    gpu.scan(model, &tiles, &last, sink, Progress::default()).await.unwrap();
    assert_eq!(*numbers.lock().unwrap(), [0, 1, 2, 3]);
}
