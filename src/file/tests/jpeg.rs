//! The JPEG encoder, judged by what `zune-jpeg` makes of its files.

use super::*;

fn written(original: &Image, quality: u8) -> Vec<u8> {
    encode(&original.clone().into(), Format::Jpeg, Some(quality)).unwrap().bytes
}

fn drawn(
    (width, height): (usize, usize),
    channels: usize,
    level: impl Fn(usize, usize, usize) -> u8,
) -> Image {
    let at =
        |index: usize| level(index / channels % width, index / channels / width, index % channels);
    shallow(width, channels, &(0..width * height * channels).map(at).collect::<Vec<_>>())
}

/// The segments before the coded data, as markers and contents.
fn segments(file: &[u8]) -> Vec<(u8, &[u8])> {
    let (mut rest, mut all) = (&file[2..], Vec::new());
    while rest[1] != 0xda {
        let end = 2 + usize::from(u16::from_be_bytes([rest[2], rest[3]]));
        all.push((rest[1], &rest[4..end]));
        rest = &rest[end..];
    }
    all
}

#[test]
fn a_ramp_survives_at_any_size_and_channel_count() {
    let ramp =
        |x: usize, y: usize, channel: usize| [40 + 3 * x, 60 + 2 * y, 220 - x - y][channel] as u8;
    for size in [(1, 1), (1, 19), (19, 1), (7, 9), (8, 8), (16, 16), (17, 15), (49, 33)] {
        for colours in [1, 3] {
            let opaque = drawn(size, colours, ramp);
            let with_alpha =
                drawn(size, colours + 1, |x, y, c| if c < colours { ramp(x, y, c) } else { 255 });
            for (quality, most) in [(1, 80), (50, 10), (89, 5), (90, 4), (100, 3)] {
                let file = written(&opaque, quality);
                let error = distance(&image(&file), &opaque);
                assert!(error <= most, "{size:?} × {colours} at {quality} is off by {error}");
                assert_eq!(written(&with_alpha, quality), file);
            }
        }
    }
}

#[test]
fn alpha_and_depth_are_resolved_for_each_pixel() {
    for channels in [2, 4] {
        let levels: Vec<u8> = noise(21 * 19 * channels).map(|level| level as u8).collect();
        let on_white = drawn((21, 19), channels - 1, |x, y, channel| {
            let pixel = &levels[(21 * y + x) * channels..][..channels];
            let alpha = f64::from(pixel[channels - 1]) / 255.0;
            (f64::from(pixel[channel]) * alpha + 255.0 * (1.0 - alpha)).round() as u8
        });
        let wide: Vec<u16> = levels.iter().map(|&level| 257 * u16::from(level)).collect();
        for original in [shallow(21, channels, &levels), deep(21, channels, &wide)] {
            for quality in [89, 100] {
                assert_eq!(written(&original, quality), written(&on_white, quality));
            }
        }
    }
}

#[test]
fn flat_greys_are_exact_and_flat_colours_within_one_level() {
    for quality in [89, 90, 100] {
        for level in 0..=255 {
            let grey = drawn((3, 3), 3, |_, _, _| level);
            assert_eq!(image(&written(&grey, quality)), grey);
        }
        for index in 0..216 {
            let colour = [index % 6, index / 6 % 6, index / 36].map(|step| 51 * step);
            let flat = drawn((3, 3), 3, |_, _, channel| colour[channel]);
            assert!(distance(&image(&written(&flat, quality)), &flat) <= 1, "{colour:?}");
        }
    }
}

#[test]
fn noise_of_extremes_keeps_within_the_codes_and_is_stuffed() {
    for (channels, most) in [(1, 2), (3, 4)] {
        let levels = noise(131 * 67 * channels).map(|level| if level < 1 << 15 { 0 } else { 255 });
        let original = shallow(131, channels, &levels.collect::<Vec<_>>());
        for quality in [1, 50, 89, 90] {
            assert_eq!(image(&written(&original, quality)).width, 131);
        }
        let file = written(&original, 100);
        assert!(position(&file, b"\xff\0").is_some());
        assert!(distance(&image(&file), &original) <= most);
    }
}

/// Each block has the signs of one basis function, or the opposite signs, so each coefficient takes
/// its largest and smallest values, and so does the step between DC coefficients.
#[test]
fn the_largest_coefficients_survive() {
    let is_positive =
        |position: usize, frequency: usize| ((2 * (position % 8) + 1) * frequency + 8) % 32 < 16;
    for colour in [[true; 3], [false, false, true], [true, false, false]] {
        let original = drawn((128, 64), 3, |x, y, channel| {
            let sign = is_positive(x, x / 16) ^ is_positive(y, y / 8) ^ (x / 8 % 2 == 0);
            if sign == colour[channel] { 255 } else { 0 }
        });
        assert!(distance(&image(&written(&original, 100)), &original) <= 4);
    }
}

#[test]
fn a_lone_coefficient_survives_after_any_run_of_zeros() {
    let wave = |position: usize| {
        (((2 * (position % 8) + 1) * (position / 8)) as f64 * std::f64::consts::PI / 16.0).cos()
    };
    let original = drawn((64, 64), 1, |x, y, _| (128.5 + 100.0 * wave(x) * wave(y)) as u8);
    assert!(distance(&image(&written(&original, 90)), &original) <= 4);
}

#[test]
fn chroma_is_averaged_below_quality_90() {
    let (first, second) = ([200, 100, 40], [40, 150, 202]);
    for (dx, dy) in [(1, 0), (0, 1)] {
        let stripes = drawn((32, 32), 3, |x, y, c| [first, second][(dx * x + dy * y) % 2][c]);
        let mean = drawn((32, 32), 3, |_, _, channel| [120, 125, 121][channel]);
        assert!(distance(&image(&written(&stripes, 89)), &mean) <= 2);
        assert!(distance(&image(&written(&stripes, 90)), &stripes) <= 12);
    }
}

#[test]
fn the_tables_are_those_that_libjpeg_writes() {
    let tables = |file| {
        let mut all = segments(file);
        all.retain(|(marker, _)| [0xc4, 0xdb].contains(marker));
        all.sort();
        all
    };
    let (ours, theirs) = (written(&pattern("rgb"), 98), fixture("rgb-lossy-restarts.jpg"));
    assert_eq!(tables(&ours), tables(&theirs));
}

#[test]
fn a_long_profile_is_split_and_one_too_long_is_dropped() {
    for (length, chunks) in [(65_519, 1), (65_520, 2), (254 * 65_519 + 1, 0)] {
        let mut profile = fixture("display-p3.icc");
        profile.resize(length, 7);
        let original = Image { profile: Some(profile.into()), ..pattern("rgb") };
        let output = saved(&original, Format::Jpeg);
        let found = segments(&output.bytes).iter().filter(|(marker, _)| *marker == 0xe2).count();
        assert_eq!(found, chunks);
        let parts = segments(&output.bytes).into_iter().filter(|(marker, _)| *marker == 0xe2);
        let written = Vec::from_iter(parts.flat_map(|(_, data)| data[14..].to_vec()));
        assert!(chunks == 0 || original.profile.as_deref() == Some(&written));
        assert_warns(&output.warnings, if chunks > 0 { &[] } else { &["too large"] });
    }
}
