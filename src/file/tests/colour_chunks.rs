//! PNG's own ways of naming a colour space.

use super::*;
use crate::file::to_srgb;

type Chunk = (&'static [u8; 4], Vec<u8>);

fn numbers(name: &'static [u8; 4], numbers: &[u32]) -> Chunk {
    (name, numbers.iter().flat_map(|number| number.to_be_bytes()).collect())
}

/// A PNG of one pixel, through a palette, which the chunks must come before.
fn tagged(chunks: &[Chunk], colour: [u8; 3]) -> Vec<u8> {
    let header = [&grey_png_header(1, 1)[..9], &[3, 0, 0, 0]].concat();
    let pixels = fdeflate::compress_to_vec(&[0, 0]);
    let mut all = vec![(b"IHDR", &header[..]), (b"PLTE", &colour), (b"IDAT", &pixels)];
    all.splice(1..1, chunks.iter().map(|(name, data)| (*name, &data[..])));
    png_of(&all)
}

/// The sRGB levels that a colour of this image is shown in.
fn shown(image: &Image, colour: [u8; 3]) -> [u8; 3] {
    let Some(transform) = to_srgb(image) else { return colour };
    let light = [0, 1, 2].map(|part| transform.curves[256 * part + usize::from(colour[part])]);
    transform.matrix.map(|row| {
        let light: f32 = row.iter().zip(light).map(|(weight, light)| weight * light).sum();
        (255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)).round() as u8
    })
}

#[test]
fn they_are_shown_as_chromium_shows_them_in_every_format_that_has_a_profile() {
    let p3 = numbers(b"cHRM", &[31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000]);
    let (linear, usual) = (numbers(b"gAMA", &[100_000]), numbers(b"gAMA", &[45_455]));
    let orange = [200, 80, 60];
    for (chunks, stored, expected) in [
        (vec![(b"cICP", vec![12, 13, 0, 1])], orange, [216, 69, 50]),
        (vec![(b"cICP", vec![9, 16, 0, 1])], [140, 117, 85], [191, 98, 40]),
        (vec![linear.clone()], [128, 96, 64], [188, 165, 137]),
        (vec![usual.clone(), p3], orange, [217, 66, 46]),
        (vec![usual], orange, orange),
        (vec![(b"sRGB", vec![0]), linear.clone()], orange, orange),
        (vec![(b"cICP", vec![1, 13, 0, 1]), linear], orange, orange),
    ] {
        let file = tagged(&chunks, stored);
        assert_warns(&decode(&file).unwrap().warnings, &[]);
        let original = image(&file);
        let copy = saved(&original, Format::Png);
        assert_warns(&copy.warnings, &[]);
        let colour_end = position(&file, b"PLTE").unwrap();
        assert_eq!(copy.bytes[33..colour_end], file[33..colour_end]);
        for format in [Format::Png, Format::Jpeg, Format::Webp, Format::Tiff] {
            let found = shown(&image(&saved(&original, format).bytes), stored);
            let is_near = found.iter().zip(expected).all(|(found, it)| found.abs_diff(it) <= 2);
            assert!(is_near, "{chunks:?} in {format:?} is {found:?}");
        }
        let words: &[&str] = if stored == expected { &[] } else { &["colour profile"] };
        assert_warns(&saved(&original, Format::Pnm).warnings, words);
    }
}

#[test]
fn a_grey_picture_gets_a_grey_profile() {
    let (header, pixels) = (grey_png_header(1, 1), fdeflate::compress_to_vec(&[0, 128]));
    let gamma = 100_000_u32.to_be_bytes();
    let original = image(&png_of(&[(b"IHDR", &header), (b"gAMA", &gamma), (b"IDAT", &pixels)]));
    for format in [Format::Jpeg, Format::Webp, Format::Tiff] {
        assert_eq!(
            shown(&image(&saved(&original, format).bytes), [128; 3]),
            [188; 3],
            "{format:?}"
        );
    }
}

#[test]
fn a_colour_space_that_no_profile_can_give_gets_a_warning() {
    let narrow_range = image(&tagged(&[(b"cICP", vec![1, 1, 0, 0])], [16; 3]));
    assert_warns(&saved(&narrow_range, Format::Jpeg).warnings, &["colours may be off"]);
}

#[test]
fn one_with_a_wrong_checksum_is_ignored_as_viewers_ignore_it() {
    let mut file = tagged(&[numbers(b"gAMA", &[100_000])], [9; 3]);
    file[33 + 15] ^= 1;
    assert_eq!(position(&saved(&image(&file), Format::Png).bytes, b"gAMA"), None);
}
