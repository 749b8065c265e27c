//! The choices that keep a file small.

use super::*;
use crate::data::origin::Coding;

/// The picture with a black square at its top left.
fn edited(mut image: Image) -> Image {
    (0..256)
        .for_each(|index| image.set_rgba(index / 16 * image.width + index % 16, [0, 0, 0, 255]));
    image
}

fn mean_change(a: &Image, b: &Image) -> f64 {
    let changes = a.bytes().iter().zip(b.bytes()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    changes.sum::<f64>() / a.bytes().len() as f64
}

#[test]
fn a_jpeg_that_keeps_its_quality_keeps_its_size_and_nearly_its_pixels() {
    for quality in [40, 70, 95] {
        let file =
            saved_as(&scene(320, 240), Saving::new(Format::Jpeg).with_quality(quality)).bytes;
        let result = edited(image(&file));
        let output = saved_as(&result, Saving::new(Format::Jpeg).keeping_quality()).bytes;
        assert!((output.len() as f64 / file.len() as f64 - 1.0).abs() < 0.05, "{quality}");
        assert!(mean_change(&image(&output), &result) < 0.5, "{quality}");
    }
}

#[test]
fn each_subsampling_and_table_is_kept_and_turns_with_the_picture() {
    let first_table = |file: &[u8]| file[position(file, b"\xff\xdb").unwrap()..][5..69].to_vec();
    for (name, factors) in [
        ("rgb-lossy.jpg", 0x22),
        ("rgb-lossy-restarts.jpg", 0x11),
        ("rgb-lossy-2x1.jpg", 0x21),
        ("rgb-lossy-1x2.jpg", 0x12),
        ("rgb-lossy-4x1.jpg", 0x41),
        ("rgb-lossy-3x1.jpg", 0x21),
    ] {
        let keep =
            |file: &[u8]| saved_as(&image(file), Saving::new(Format::Jpeg).keeping_quality()).bytes;
        let luma_factors = |file: &[u8]| file[position(file, b"\xff\xc0").unwrap() + 11];
        let (file, output) = (fixture(name), keep(&fixture(name)));
        assert_eq!((luma_factors(&output), first_table(&output)), (factors, first_table(&file)));
        assert!(distance(&image(&output), &pattern("rgb")) <= 14, "{name}");

        let exif = [&b"Exif\0\0"[..], &tiff_of(&[(274, &[5])], &[])].concat();
        let turned = keep(&with_segment(&file, 0xe1, &exif));
        assert_eq!(luma_factors(&turned), factors.rotate_left(4));
        assert_ne!(first_table(&turned), first_table(&file));
        assert_eq!(first_table(&keep(&with_segment(&turned, 0xe1, &exif))), first_table(&file));
    }
}

#[test]
fn a_picture_with_no_quality_of_its_own_gets_the_usual_one() {
    for format in [Format::Jpeg, Format::Webp] {
        let kept = saved_as(&pattern("rgb"), Saving::new(format).keeping_quality());
        assert_eq!(kept, saved(&pattern("rgb"), format));
    }
}

#[test]
fn a_lossy_webp_stays_about_its_size_or_gets_a_warning() {
    for quality in [30, 60, 75, 90] {
        let lossy = Saving::new(Format::Webp).lossy(true).with_quality(quality);
        let file = saved_as(&scene(320, 240), lossy).bytes;
        let original = image(&file);
        assert!(mean_change(&original, &scene(320, 240)) < 7.0);
        let Coding::LossyWebp(estimate) = original.origin.coding else { panic!() };
        assert!(estimate.abs_diff(quality) <= 8, "{estimate} for {quality}");

        let result = edited(original);
        let kept = saved_as(&result, Saving::new(Format::Webp).keeping_quality());
        assert!((kept.bytes.len() as f64 / file.len() as f64 - 1.0).abs() < 0.25, "{quality}");
        assert_warns(&kept.warnings, &[]);
        assert_eq!(saved(&result, Format::Webp), kept);
        let lossless = saved_as(&result, Saving::new(Format::Webp).lossy(false));
        assert_warns(&lossless.warnings, &["many times larger"]);
    }
}

#[test]
fn a_lossy_webp_keeps_its_alpha_and_profile() {
    for kind in ["rgb", "rgba"] {
        let original = Image { profile: rebuilt("display-p3.icc"), ..pattern(kind) };
        let copy = image(&saved_as(&original, Saving::new(Format::Webp).lossy(true)).bytes);
        assert!(distance(&copy, &original) <= 14, "{kind}");
        assert_eq!(copy.profile, original.profile);
    }
}

#[test]
fn a_png_keeps_a_palette_or_a_low_depth_while_the_result_fits_it() {
    // The levels in use, the channels, and the depth and colour type that they should get.
    for (levels, channels, expected) in [
        (2, 3, [1, 3]),
        (3, 4, [2, 3]),
        (16, 3, [4, 3]),
        (17, 3, [8, 3]),
        (256, 4, [8, 3]),
        (257, 3, [8, 2]),
        (2, 1, [1, 0]),
        (16, 1, [4, 0]),
        (3, 1, [8, 0]),
    ] {
        let pixel = |index: usize| {
            let index = index % levels;
            [(index * 255 / (levels - 1)) as u8, (index / 2) as u8, index as u8, 255 - index as u8]
        };
        let samples: Vec<u8> =
            (0..21 * 13).flat_map(|at| pixel(at).into_iter().take(channels)).collect();
        let mut original = shallow(21, channels, &samples);
        assert_eq!(saved(&original, Format::Png).bytes[24..26], [8, [0, 4, 2, 6][channels - 1]]);
        original.origin.coding = Coding::Indexed;
        let file = saved(&original, Format::Png).bytes;
        assert_eq!((&file[24..26], image(&file)), (&expected[..], original), "{levels}");
    }
    for name in ["rgb-palette.png", "rgb-palette.gif", "rgb-palette.bmp", "rgb-palette.tif"] {
        assert_eq!(saved(&image(&fixture(name)), Format::Png).bytes[25], 3, "{name}");
    }
}

#[test]
fn a_png_stores_what_repeats_only_once() {
    // Like lines of text: no filter predicts a glyph, but it comes again.
    let glyph: Vec<u8> = noise(90).map(|level| level as u8).collect();
    let rows = (0..400).flat_map(|y| glyph.iter().cycle().skip(3 * (y % 7)).take(1800));
    let original = shallow(600, 3, &rows.copied().collect::<Vec<_>>());
    assert!(saved(&original, Format::Png).bytes.len() < original.bytes().len() / 50);
}

fn scaled(original: &Image, side: usize) -> Image {
    image(&saved_as(original, Saving::new(Format::Png).with_max_side(side)).bytes)
}

#[test]
fn scaling_keeps_flat_levels_and_never_enlarges() {
    for channels in 1..=4 {
        let levels = &[200, 100, 50, 255][4 - channels..];
        let flat =
            |[width, height]: [usize; 2]| shallow(width, channels, &levels.repeat(width * height));
        let wide = |[width, height]: [usize; 2]| {
            deep(width, channels, &[12_345, 777, 9, 65_535][4 - channels..].repeat(width * height))
        };
        for (size, side, expected) in
            [([40, 30], 20, [20, 15]), ([3, 90], 9, [1, 9]), ([4, 3], 9, [4, 3])]
        {
            assert_eq!(scaled(&flat(size), side), flat(expected));
            assert_eq!(scaled(&wide(size), side), wide(expected));
        }
    }
}

#[test]
fn scaling_averages_fine_detail_and_lets_no_invisible_colour_through() {
    let stripes = shallow(64, 1, &[0, 200].repeat(32 * 64));
    assert!(distance(&scaled(&stripes, 8), &shallow(8, 1, &[100; 64])) <= 8);
    let hidden_red = shallow(64, 4, &[255, 0, 0, 0, 0, 0, 80, 255].repeat(32 * 64));
    assert!(scaled(&hidden_red, 8).bytes().chunks(4).all(|pixel| pixel[..3] == [0, 0, 80]));
}
