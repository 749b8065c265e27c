use super::*;
use crate::file::{stored_colour, to_srgb};

fn tagged(kind: &str, profile: &str) -> Image {
    Image { profile: rebuilt(profile), ..pattern(kind) }
}

#[test]
fn a_profile_is_read_from_each_format() {
    for name in ["rgb-p3.png", "rgb-p3.tif", "rgb-p3.webp", "rgb-lossy-p3.jpg"] {
        assert_eq!(image(&fixture(name)).profile, rebuilt("display-p3.icc"), "{name}");
        assert_warns(&decode(&fixture(name)).unwrap().warnings, &[]);
    }
}

#[test]
fn a_profile_is_read_from_a_version_5_bitmap() {
    let profile = fixture("display-p3.icc");
    let mut info = [0_u32; 31];
    info[..4].copy_from_slice(&[124, 1, 1, 24 << 16 | 1]);
    (info[14], info[28], info[29]) = (0x4d42_4544, 128, profile.len() as u32);
    let info = info.map(u32::to_le_bytes).concat();
    let file = [&b"BM\0\0\0\0\0\0\0\0\x8a\0\0\0"[..], &info, &[3, 2, 1, 0], &profile].concat();
    assert_eq!(
        image(&file),
        Image { profile: rebuilt("display-p3.icc"), ..shallow(1, 3, &[1, 2, 3]) }
    );
}

#[test]
fn an_output_keeps_a_profile_of_its_own_colour_model_and_warns_of_any_other() {
    for format in PICTURE_FORMATS {
        for (kind, profile, kept) in [
            ("rgba", "display-p3.icc", format != Format::Pnm),
            ("grey", "grey-gamma-2.icc", !matches!(format, Format::Pnm | Format::Webp)),
            ("grey", "display-p3.icc", format == Format::Webp),
        ] {
            let output = saved(&tagged(kind, profile), format);
            assert_eq!(
                image(&output.bytes).profile,
                rebuilt(profile).filter(|_| kept),
                "{format:?}"
            );
            assert_eq!(output.warnings.concat().contains("profile"), !kept, "{format:?}");
            assert_warns(&decode(&output.bytes).unwrap().warnings, &[]);
        }
    }
}

#[test]
fn a_profile_of_another_colour_model_is_dropped_on_reading() {
    for (name, words) in
        [("rgb-lossy-cmyk-profile.jpg", "CMYK"), ("grey-with-rgb-profile.png", "colour model")]
    {
        assert_eq!(image(&fixture(name)).profile, None);
        assert_warns(&decode(&fixture(name)).unwrap().warnings, &[words]);
    }
}

#[test]
fn display_p3_has_the_published_matrix() {
    let transform = to_srgb(&tagged("rgb", "display-p3.icc")).unwrap();
    let expected = [1.2249, -0.2249, 0.0, -0.0421, 1.0421, 0.0, -0.0196, -0.0786, 1.0983];
    for (found, expected) in transform.matrix.as_flattened().iter().zip(expected) {
        assert!((found - expected).abs() < 1e-3, "{:?}", transform.matrix);
    }
    assert_eq!(transform.curves.len(), 768);
    for curve in transform.curves.chunks(256) {
        assert!((curve[128] - 0.21586).abs() < 1e-4);
    }
}

#[test]
fn a_colour_of_srgb_is_stored_in_the_levels_that_look_like_it() {
    let wide = tagged("rgb", "display-p3.icc");
    // In CSS, sRGB's red is color(display-p3 0.9175 0.2003 0.1386).
    assert_eq!(stored_colour(&wide, [255, 0, 0]), [234, 51, 35]);
    for grey in [0, 128, 255] {
        assert_eq!(stored_colour(&wide, [grey; 3]), [grey; 3]);
    }
    assert_eq!(stored_colour(&tagged("grey", "grey-gamma-2.icc"), [128; 3]), [118; 3]);
    assert_eq!(stored_colour(&pattern("rgb"), [255, 0, 1]), [255, 0, 1]);
}

#[test]
fn a_grey_profile_gives_three_equal_curves() {
    let transform = to_srgb(&tagged("grey", "grey-gamma-2.icc")).unwrap();
    assert_eq!(transform.matrix, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    for (index, light) in transform.curves.iter().enumerate() {
        assert!((light - ((index % 256) as f32 / 255.0).powi(2)).abs() < 1e-4);
    }
}

#[test]
fn a_fault_in_a_tag_matters_only_if_it_gives_colours() {
    for (tag, shown) in [(b"desc", true), (b"rTRC", false)] {
        let mut profile = fixture("srgb.icc");
        let entry = position(&profile, tag).unwrap();
        profile[entry + 8..entry + 12].fill(0xff);
        let file =
            saved(&Image { profile: Some(profile.into()), ..pattern("rgb") }, Format::Png).bytes;
        assert_eq!(decode(&file).unwrap().warnings.is_empty(), shown);
    }
}

#[test]
fn srgb_needs_no_transform() {
    assert_eq!(to_srgb(&pattern("rgb")), None);
    assert_eq!(to_srgb(&tagged("rgb", "srgb.icc")), None);
}

#[test]
fn a_profile_without_curves_is_kept_with_a_warning() {
    let mut profile = fixture("display-p3.icc");
    let curve = position(&profile, b"rTRC").unwrap();
    profile[curve] = b'x';
    let original = Image { profile: Some(profile.into()), ..pattern("rgb") };
    let file = saved(&original, Format::Png).bytes;
    assert_warns(&decode(&file).unwrap().warnings, &["preview"]);
    assert!(image(&file).profile.is_some());
    assert_eq!(to_srgb(&image(&file)), None);
}

#[test]
fn each_kind_of_tone_curve_is_read_as_moxcms_reads_it() {
    use moxcms::ToneReprCurve::{Lut, Parametric};
    for curve in [
        Lut(vec![]),
        Lut(vec![563]),
        Lut(vec![0, 9000, 30_000, 65_535]),
        Parametric(vec![1.8]),
        Parametric(vec![2.0, 1.25, -0.25]),
        Parametric(vec![2.0, 1.0, -0.25, 0.125]),
        Parametric(vec![2.25, 0.875, 0.125, 0.25, 0.125]),
        Parametric(vec![2.25, 0.75, 0.125, 0.25, 0.125, 0.0625, 0.03125]),
    ] {
        let mut profile = moxcms::ColorProfile::new_gray_with_gamma(1.0);
        profile.gray_trc = Some(curve.clone());
        let image = Image { profile: Some(profile.encode().unwrap().into()), ..pattern("grey") };
        let theirs = curve.make_linear_evaluator().unwrap();
        for (level, light) in (0..=255_u8).zip(to_srgb(&image).unwrap().curves) {
            let expected = theirs.evaluate_value(f32::from(level) / 255.0);
            assert!((light - expected).abs() < 1e-3, "{curve:?} at {level}: {light}, {expected}");
        }
    }
}
