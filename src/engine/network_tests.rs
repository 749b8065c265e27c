//! Each network on both backends, against its makers' runtime. tests/models/prepare.py writes the answers.

use std::cell::OnceCell;

use super::search::Held;
use crate::base::progress::Progress;
use crate::cpu::Cpu;
use crate::data::image::Image;
use crate::detect::models::Models;
use crate::detect::network::{Network, Runner, chance_at};
use crate::detect::pyramid::Pyramid;
use crate::detect::text::finest_chances;
use crate::detect::tile::Tile;
use crate::gpu::{AdapterId, Gpu, MemoryBudget};
use crate::plan::Forced;

fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/target/{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap_or_else(|error| panic!("{path}: {error}. scripts/test makes that file."))
}

fn picture(name: &str) -> Image {
    let file = crate::file::decode(&read(&format!("test-models/{name}.png"))).unwrap();
    file.content.as_image().unwrap().clone()
}

fn model(name: &str) -> Models {
    Models::default().with(name, &read(&format!("models/{name}.bin"))).unwrap()
}

async fn on_both_backends(image: &Image, check: impl AsyncFn(&dyn Runner)) {
    let progress = Progress::default();
    check(&Held::Cpu(&Cpu::default(), &Pyramid::new(image, progress).await.unwrap())).await;
    let forced = Forced { default_limits: true, ..Forced::default() };
    let gpu =
        Gpu::open(AdapterId::HighPerformance, forced, MemoryBudget::UNKNOWN, Default::default());
    let gpu = gpu.await.unwrap();
    check(&Held::Gpu(&gpu, &gpu.upload_whole(image, progress).await.unwrap())).await;
}

/// The words for the whole picture as one tile. Another goes before it, so that its place in a batch counts.
async fn words_of(runner: &dyn Runner, network: &Network, other: [usize; 2]) -> Vec<u32> {
    let centre = runner.size().map(|side| side as f64 / 2.0);
    let tiles = [Tile::new(centre, 2.0, 30.0, other), Tile::new(centre, 1.0, 0.0, runner.size())];
    let mut outputs = runner.run(network, &tiles, None, Progress::default()).await.unwrap();
    outputs.words.split_off(network.last().cells(other))
}

/// The text's weights are rounded to float16. In NumPy, that alone moves one chance in a hundred by 2 to 11
/// levels, where they are steepest. The person's weights are float16 in the oracle too.
fn assert_matches(chances: &[u8], name: &str) {
    let expected = picture(name);
    assert!(expected.bytes().contains(&0) && expected.bytes().contains(&255));
    assert_eq!(chances.len(), expected.bytes().len());
    let errors = Vec::from_iter(chances.iter().zip(expected.bytes()).map(|(a, b)| a.abs_diff(*b)));
    let (most, off) = (*errors.iter().max().unwrap(), errors.iter().filter(|&&it| it > 1).count());
    let allowed = if name == "person-chances" { 1 } else { 16 };
    assert!(most <= allowed && off < errors.len() / 50, "{name}: {most}, {off}");
}

#[pollster::test]
async fn the_chances_of_text_and_of_a_person_are_the_oracles() {
    let [text, person] = ["text", "person"].map(model);
    let networks =
        [("lines", &text.text().unwrap().detector), ("person", person.person().unwrap())];
    for (name, network) in networks {
        let (image, first) = (picture(name), OnceCell::new());
        on_both_backends(&image, async |runner| {
            let (words, width) = (words_of(runner, network, [64, 32]).await, image.width);
            let chance = |at| chance_at(&words, width, at % width, at / width);
            let chances = Vec::from_iter((0..width * image.height).map(chance));
            assert_matches(&chances, &format!("{name}-chances"));
            let on_cpu = first.get_or_init(|| chances.clone());
            assert!(chances.iter().zip(on_cpu).all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
        })
        .await;
    }
}

#[pollster::test]
async fn the_recogniser_gives_the_oracles_letter_at_every_step() {
    let expected: Vec<(String, f64)> =
        serde_json::from_slice(&read("test-models/line-steps.json")).unwrap();
    assert!(String::from_iter(expected.iter().map(|it| &it.0[..])).contains("KEY="));
    let models = model("text");
    let text = models.text().unwrap();
    on_both_backends(&picture("line"), async |runner| {
        let words = words_of(runner, &text.recogniser, [24, 48]).await;
        assert_eq!(words.len(), expected.len());
        for (word, (letter, chance)) in words.iter().zip(&expected) {
            let own = String::from_iter(text.alphabet.get((*word as u16 as usize).wrapping_sub(1)));
            // The letters that were dropped leave their chances to the rest.
            assert!(
                own == *letter && (f64::from(word >> 16) / 255.0 - chance).abs() < 0.05,
                "{own} for {letter}"
            );
        }
    })
    .await;
}

/// The network takes means over all that it sees, so the oracle too runs on each tile.
#[pollster::test]
async fn tiles_join_to_the_oracles_chances_and_a_line_over_their_seam_stays_one() {
    let (models, whole) = (model("text"), picture("lines-chances"));
    on_both_backends(&picture("lines"), async |runner| {
        let chances = finest_chances(runner, &models.text().unwrap().detector).await;
        assert_matches(&chances, "tiles-chances");
        // Where the oracle on the whole picture is sure of a line, both sides of the seam have it.
        let is_sure = |y: &usize| (y - 1..=y + 1).all(|y| whole.bytes()[y * 1280 + 640] > 240);
        let rows = Vec::from_iter((1..127).filter(is_sure));
        assert!(rows.len() > 8, "{rows:?}");
        for y in rows {
            assert!(chances[y * 1280 + 632..][..16].iter().all(|&it| it > 51), "row {y}");
        }
    })
    .await;
}

#[test]
fn another_or_a_damaged_file_is_refused() {
    let good = read("models/person.bin");
    let mut damaged = good.clone();
    damaged[100_000] ^= 1;
    for (name, bad) in [("person", &[][..]), ("person", &damaged), ("text", &good), ("cats", &good)]
    {
        let message = Models::default().with(name, bad).unwrap_err().to_string();
        assert!(message.contains("scripts/models"), "{message}");
    }
}
