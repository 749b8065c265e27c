use super::*;

#[test]
fn lossless_formats_keep_every_depth_and_channel_count() {
    for (width, height) in [(1, 1), (1, 9), (9, 1), (37, 23)] {
        for channels in 1..=4 {
            let levels: Vec<u16> = noise(width * height * channels).collect();
            let bytes: Vec<u8> = levels.iter().map(|&level| level as u8).collect();
            for original in [shallow(width, channels, &bytes), deep(width, channels, &levels)] {
                for format in [Format::Png, Format::Tiff, Format::Pnm] {
                    let output = saved(&original, format);
                    assert_eq!(image(&output.bytes), original, "{format:?}");
                    assert_warns(&output.warnings, &[]);
                }
            }
        }
    }
}

#[test]
fn noise_does_not_outgrow_its_samples_and_a_ramp_shrinks() {
    let count = 700 * 700 * 3;
    let noisy = shallow(700, 3, &noise(count).map(|level| level as u8).collect::<Vec<_>>());
    let ramp = shallow(700, 3, &(0..count).map(|index| (index / 99) as u8).collect::<Vec<_>>());
    for format in [Format::Png, Format::Tiff] {
        for (original, most) in [(&noisy, count + count / 100), (&ramp, count / 4)] {
            let file = saved(original, format).bytes;
            assert!(file.len() <= most, "{format:?} took {} bytes", file.len());
            assert!(image(&file) == *original, "{format:?}");
        }
    }
}

#[test]
fn webp_is_lossless_in_8_bits_and_warns_of_the_rest() {
    for kind in ["rgb", "rgba"] {
        let output = saved(&pattern(kind), Format::Webp);
        assert_eq!(image(&output.bytes), pattern(kind));
        assert_warns(&output.warnings, &[]);
    }
    let output = saved(&deep(3, 1, &[0, 32768, 65535]), Format::Webp);
    assert_eq!(image(&output.bytes), shallow(3, 3, &[0, 0, 0, 128, 128, 128, 255, 255, 255]));
    assert_warns(&output.warnings, &["16-bit", "RGB"]);
}

#[test]
fn jpeg_lays_transparency_on_white() {
    for (original, expected, warnings) in [
        (shallow(1, 4, &[255, 0, 0, 0]), &[255, 255, 255][..], &["white"][..]),
        (shallow(1, 4, &[0, 100, 255, 51]), &[204, 224, 255], &["white"]),
        (shallow(1, 4, &[0, 100, 255, 255]), &[0, 100, 255], &[]),
        (deep(1, 2, &[0, 32768]), &[127], &["16-bit", "white"]),
    ] {
        let output = saved(&original, Format::Jpeg);
        assert!(distance(&image(&output.bytes), &shallow(1, expected.len(), expected)) <= 2);
        assert_warns(&output.warnings, warnings);
    }
}

#[test]
fn jpeg_quality_trades_size_for_error() {
    let original = pattern("rgb");
    let at =
        |quality| encode(&original.clone().into(), Format::Jpeg, quality).map(|file| file.bytes);
    let (worst, best) = (at(Some(1)).unwrap(), at(Some(100)).unwrap());
    assert!(worst.len() < best.len());
    assert!(distance(&image(&best), &original) <= 3 && distance(&image(&worst), &original) > 10);
    assert_eq!(at(None), at(Some(90)));
    for quality in [0, 101] {
        assert!(at(Some(quality)).unwrap_err().to_string().contains("from 1 to 100"));
    }
}

#[test]
fn a_side_that_the_format_cannot_hold_is_refused_with_the_limit() {
    for (format, most) in [(Format::Webp, 16_383), (Format::Jpeg, 65_500)] {
        let row = |width| shallow(width, 1, &vec![9; width]);
        assert_eq!(image(&saved(&row(most), format).bytes).width, most);
        let refusal = encode(&row(most + 1).into(), format, None).unwrap_err().to_string();
        assert!(refusal.contains(&format!("at most {most} pixels a side")), "{refusal}");
    }
}
