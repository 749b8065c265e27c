//! The inputs and the answers that answers.py works out, and the files that the tests read.

use std::sync::LazyLock;

use gpublur::{Array, Content, Image, Samples, Values};
use serde_json::Value;

static TABLE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("answers.json")).unwrap());

pub fn all() -> impl Iterator<Item = (&'static str, &'static Value)> {
    TABLE["answers"].as_object().unwrap().iter().map(|(name, answer)| (&name[..], answer))
}

pub fn answer(name: &str) -> &'static Value {
    &TABLE["answers"][name]
}

fn listed(list: &Value) -> impl Iterator<Item = f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap_or(f64::NAN))
}

pub fn input(name: &str) -> Content {
    let input = &TABLE["inputs"][name];
    let shape: Vec<_> = listed(&input["shape"]).map(|side| side as usize).collect();
    let values = listed(&input["values"]);
    match input["channels"].as_u64() {
        Some(channels) => {
            let levels: Vec<_> = values.map(|level| level as u8).collect();
            Image::new(shape[1], shape[0], channels as usize, levels).unwrap().into()
        }
        None => Array::new(&shape, Vec::from_iter(values.map(|it| it as f32))).unwrap().into(),
    }
}

pub fn input_for(name: &str) -> Content {
    input(answer(name)["input"].as_str().unwrap())
}

pub fn numbers(content: &Content) -> Vec<f64> {
    fn widened<T: Copy + Into<f64>>(numbers: &[T]) -> Vec<f64> {
        numbers.iter().map(|&number| number.into()).collect()
    }
    match (content.as_image().map(Image::samples), content.as_array().map(Array::values)) {
        (Some(Samples::U8(levels)), _) => widened(levels),
        (Some(Samples::U16(levels)), _) => widened(levels),
        (_, Some(Values::F32(values))) => widened(values),
        (_, Some(Values::F64(values))) => widened(values),
        _ => panic!("{content:?} has a new type"),
    }
}

#[track_caller]
pub fn assert_near(content: &Content, expected: &[f64], tolerance: f64, case: &str) {
    let actual = numbers(content);
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance || (a.is_nan() && b.is_nan());
    let are_near = actual.len() == expected.len() && actual.iter().zip(expected).all(is_near);
    assert!(are_near, "{case}: {actual:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_answer(content: &Content, name: &str) {
    let tolerance = if input_for(name).as_image().is_some() { 1.0 } else { 2e-3 };
    assert_near(content, &Vec::from_iter(listed(&answer(name)["values"])), tolerance, name);
}

pub fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).expect(path)
}

pub fn fixture(name: &str) -> Vec<u8> {
    read(&format!("tests/fixtures/{name}"))
}

pub fn holds(file: &[u8], text: &str) -> bool {
    file.windows(text.len()).any(|part| part == text.as_bytes())
}

/// The first number of a JPEG's tables: 16 at quality 50, 6 at 80, 3 at 90 and 1 at 98.
pub fn jpeg_step(file: &[u8]) -> u8 {
    file[file.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap() + 5]
}

pub fn is_lossy_webp(file: &[u8]) -> bool {
    assert!(holds(file, "WEBP"));
    holds(file, "VP8 ")
}
