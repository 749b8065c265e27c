//! Seeded alterations of every fixture. A panic names no cause, so there must be none.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::file::to_srgb;

/// Calls `check` on altered copies of `file`. `PROPTEST_CASES` sets how many.
fn alter(name: &str, file: &[u8], check: impl Fn(Vec<u8>)) {
    let byte = prop_oneof![any::<u8>(), select(&[0, 1, 2, 8, 0x7f, 0x80, 0xff][..])];
    let edits = vec((0..8_u8, any::<Index>(), byte), 1..4);
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&edits, |edits| {
        let mut file = file.to_vec();
        for (kind, place, byte) in edits {
            let (anywhere, in_header) = (place.index(file.len()), place.index(file.len().min(200)));
            match kind {
                0 => file.insert(anywhere, byte),
                1 => drop(file.remove(anywhere)),
                2..5 => file[in_header] = byte,
                _ => file[anywhere] = byte,
            }
        }
        check(file);
        Ok(())
    });
    assert!(outcome.is_ok(), "{name}: {outcome:?}");
}

#[test]
fn an_altered_file_gives_a_sentence_or_sound_content() {
    for name in fixture_names() {
        alter(&name, &fixture(&name), |file| match decode(&file).map(|decoded| decoded.content) {
            Ok(Content::Image(Image { width, height, channels, samples, .. })) => {
                assert!(Image::new(width, height, channels, samples).is_ok());
            }
            Ok(Content::Array(array)) => {
                assert_eq!(array.values.len(), array.shape.iter().product::<usize>())
            }
            Err(error) => {
                let message = error.to_string();
                assert!(message.ends_with('.') && !message.contains("codec failed"), "{message}");
            }
        });
    }
}

#[test]
fn an_altered_profile_gives_a_finite_transform_or_none() {
    for (name, kind) in
        [("display-p3.icc", "rgb"), ("srgb.icc", "rgb"), ("grey-gamma-2.icc", "grey")]
    {
        alter(name, &fixture(name), |altered| {
            let vetted = Profiles::default().vet(&altered, kind == "grey", &mut Notes::default());
            let image = Image { profile: vetted.unwrap(), ..pattern(kind) };
            if let Some(shown) = to_srgb(&image) {
                assert!(
                    shown.curves.iter().chain(shown.matrix.as_flattened()).all(|x| x.is_finite())
                );
            }
        });
    }
}
