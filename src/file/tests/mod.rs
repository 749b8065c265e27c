//! Tests of decoding and encoding. The fixtures are made by Pillow and NumPy, or built here by hand.

mod altered;
mod animation;
mod colour_chunks;
mod heic;
mod jpeg;
mod metadata;
mod npy;
mod pictures;
mod pnm;
mod profiles;
mod refusals;
mod resolution;
mod sizes;
mod stacks;
mod tiff;
mod watching;
mod writing;

use std::fs;
use std::sync::Arc;

use super::notes::Notes;
use super::profile::Profiles;
use super::{Decoded, Encoded, Format, Saving, decode, encode, encode_with};
use crate::base::control::Control;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/files");
const PICTURE_FORMATS: [Format; 5] =
    [Format::Png, Format::Jpeg, Format::Webp, Format::Tiff, Format::Pnm];

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{FOLDER}/{name}")).unwrap()
}

/// What reading makes of a profile. `tests/data` has LittleCMS compare its colours with the original's.
fn rebuilt(name: &str) -> Option<Arc<[u8]>> {
    Profiles::default()
        .vet(&fixture(name), name.starts_with("grey"), &mut Notes::default())
        .unwrap()
}

/// The names of the fixtures that can be decoded.
fn fixture_names() -> Vec<String> {
    let entries = fs::read_dir(FOLDER).unwrap().map(Result::unwrap);
    let mut names: Vec<_> = entries
        .filter(|entry| entry.path().is_file())
        .map(|entry| entry.file_name().into_string().unwrap())
        .filter(|name| {
            !name.ends_with(".icc")
                && !["make.py", "records.npy", "unread.avif"].contains(&&name[..])
        })
        .collect();
    names.sort();
    assert!(names.len() > 50);
    names
}

/// The pattern of `make.py` that the first word of a fixture's name stands for.
fn pattern(name: &str) -> Image {
    let kind = name.split(['-', '.']).next().unwrap();
    let pixel = |x: u16, y: u16| {
        let [red, green, blue, alpha] =
            [20 + 8 * x, 30 + 12 * y, 200 - 4 * x - 5 * y, 255 - 10 * x];
        match kind {
            "grey" => vec![red],
            "greyalpha" => vec![red, alpha],
            "rgb" => vec![red, green, blue],
            "rgba" => vec![red, green, blue, alpha],
            "deep" => vec![3 + 3000 * x + 700 * y],
            "deeprgb" => vec![257 * red, 257 * green, 257 * blue],
            "bilevel" => vec![if (x + 2 * y) % 5 < 2 { 255 } else { 0 }],
            _ => panic!("{name} names no pattern"),
        }
    };
    let levels: Vec<u16> = (0..11 * 19).flat_map(|index| pixel(index % 19, index / 19)).collect();
    let samples = match kind {
        "deep" | "deeprgb" => Samples::U16(levels),
        _ => Samples::U8(levels.iter().map(|&level| level as u8).collect()),
    };
    Image::new(19, 11, pixel(0, 0).len(), samples).unwrap()
}

/// Levels that no compressor can shrink.
fn noise(count: usize) -> impl Iterator<Item = u16> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    std::iter::successors(Some(1), step).map(|state| (state >> 48) as u16).take(count)
}

fn shallow(width: usize, channels: usize, samples: &[u8]) -> Image {
    Image::new(width, samples.len() / channels / width, channels, samples.to_vec()).unwrap()
}

fn deep(width: usize, channels: usize, samples: &[u16]) -> Image {
    Image::new(width, samples.len() / channels / width, channels, samples.to_vec()).unwrap()
}

#[track_caller]
fn image(bytes: &[u8]) -> Image {
    match decode(bytes).unwrap().content {
        Content::Image(image) => image,
        Content::Array(array) => panic!("decoded an array: {array:?}"),
    }
}

fn saved(image: &Image, format: Format) -> Encoded {
    encode(&image.clone().into(), format, None).unwrap()
}

fn saved_as(image: &Image, saving: Saving) -> Encoded {
    encode_with(&image.clone().into(), &saving, &Control::default()).unwrap()
}

/// Smooth colours, edges and a little grain, as in a photograph.
fn scene(width: usize, height: usize) -> Image {
    let level = |(index, grain): (usize, u16)| {
        let (x, y) = ((index / 3 % width) as f64, (index / 3 / width) as f64);
        let wave = (x / 17.0 + y / 29.0 + (index % 3) as f64).sin();
        let is_wall = ((x / 37.0) as usize + (y / 23.0) as usize).is_multiple_of(3);
        (110.0 + 50.0 * wave + 50.0 * f64::from(is_wall) + f64::from(grain >> 12)) as u8
    };
    shallow(width, 3, &noise(width * height * 3).enumerate().map(level).collect::<Vec<_>>())
}

/// The largest difference between two images, which must be of one size and depth.
#[track_caller]
fn distance(a: &Image, b: &Image) -> u16 {
    assert_eq!((a.width, a.height, a.channels), (b.width, b.height, b.channels));
    let largest = match (&a.samples, &b.samples) {
        (Samples::U8(a), Samples::U8(b)) => {
            a.iter().zip(b).map(|(a, b)| a.abs_diff(*b).into()).max()
        }
        (Samples::U16(a), Samples::U16(b)) => a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max(),
        _ => panic!("the depths differ"),
    };
    largest.unwrap()
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = decode(bytes).expect_err(cause).to_string();
    assert!(message.contains(cause), "“{message}” does not say “{cause}”");
}

#[track_caller]
fn assert_warns(warnings: &[crate::Warning], words: &[&str]) {
    let named = warnings.iter().zip(words).all(|(warning, words)| warning.contains(words));
    assert!(named && warnings.len() == words.len(), "{warnings:?} should say {words:?}");
}

fn position(bytes: &[u8], part: &[u8]) -> Option<usize> {
    bytes.windows(part.len()).position(|window| window == part)
}

/// A PNG file of these chunks, and the end chunk.
fn png_of(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for &(name, data) in chunks.iter().chain(&[(b"IEND", &[][..])]) {
        let body = [name, data].concat();
        let crc = !body.iter().fold(u32::MAX, |crc, &byte| {
            (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320))
        });
        file.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc.to_be_bytes()].concat());
    }
    file
}

/// The data of the header chunk of an 8-bit grey PNG.
fn grey_png_header(width: u32, height: u32) -> Vec<u8> {
    [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, 0, 0, 0, 0]].concat()
}

/// A big-endian TIFF with `data` at offset 8 and one directory, all of whose values are LONGs.
fn tiff_of(tags: &[(u16, &[u32])], data: &[u8]) -> Vec<u8> {
    let start = 8 + data.len();
    let mut file = [b"MM\0*", &(start as u32).to_be_bytes()[..], data].concat();
    file.extend((tags.len() as u16).to_be_bytes());
    let mut tail = vec![0; 4];
    for (tag, values) in tags {
        let mut value: Vec<u8> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        if values.len() > 1 {
            let offset = (start + 2 + 12 * tags.len() + tail.len()) as u32;
            tail.append(&mut value);
            value = offset.to_be_bytes().into();
        }
        let count = (values.len() as u32).to_be_bytes();
        file.extend([&tag.to_be_bytes()[..], &[0, 4], &count, &value].concat());
    }
    [file, tail].concat()
}

/// A JPEG with one more segment after its start marker.
fn with_segment(jpeg: &[u8], marker: u8, data: &[u8]) -> Vec<u8> {
    let length = (data.len() as u16 + 2).to_be_bytes();
    [&jpeg[..2], &[0xff, marker], &length, data, &jpeg[2..]].concat()
}
