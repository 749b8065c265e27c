use super::*;

/// Pixels to the inch, across and down, to a tenth.
fn dpi(image: &Image) -> Option<[f64; 2]> {
    let resolution = image.origin.resolution.filter(|it| it.is_per_inch)?;
    Some(resolution.density.map(|pixels| (10.0 * pixels).round() / 10.0))
}

#[test]
fn it_goes_from_each_format_to_each_that_holds_it() {
    for name in
        ["rgb-dpi.png", "rgb-dpi.tif", "rgb-dpi.bmp", "rgb-lossy-dpi.jpg", "rgb-lossy-dpi-exif.jpg"]
    {
        let original = image(&fixture(name));
        assert_eq!(dpi(&original), Some([204.0, 98.0]), "{name}");
        for format in PICTURE_FORMATS {
            let output = saved(&original, format);
            let holds = !matches!(format, Format::Webp | Format::Pnm);
            assert_eq!(
                dpi(&image(&output.bytes)),
                holds.then_some([204.0, 98.0]),
                "{name} {format:?}"
            );
            assert_warns(&output.warnings, if holds { &[] } else { &["resolution"] });
        }
    }
}

#[test]
fn none_is_made_up() {
    for format in PICTURE_FORMATS {
        assert_eq!(image(&saved(&pattern("rgb"), format).bytes).origin.resolution, None);
    }
}

#[test]
fn the_shape_of_pixels_survives_without_a_unit() {
    let (header, pixels) = (grey_png_header(1, 1), fdeflate::compress_to_vec(&[0, 9]));
    let two_to_one = [0, 0, 0, 2, 0, 0, 0, 1, 0];
    let original =
        image(&png_of(&[(b"IHDR", &header), (b"pHYs", &two_to_one), (b"IDAT", &pixels)]));
    for format in [Format::Png, Format::Jpeg, Format::Tiff] {
        let kept = image(&saved(&original, format).bytes).origin.resolution.unwrap();
        assert_eq!((kept.density[0] / kept.density[1], kept.is_per_inch), (2.0, false));
    }
}

#[test]
fn a_picture_that_is_scaled_down_prints_at_the_same_size() {
    let output =
        saved_as(&image(&fixture("rgb-dpi.tif")), Saving::new(Format::Tiff).with_max_side(10));
    assert_eq!(dpi(&image(&output.bytes)), Some([107.4, 51.6]));
}

#[test]
fn a_microscopes_is_kept_by_tiff_and_is_too_high_for_jpeg() {
    let mut original = pattern("rgb");
    original.origin.resolution = crate::data::origin::Resolution::new([254_000.5; 2], Some(1.0));
    assert_eq!(dpi(&image(&saved(&original, Format::Tiff).bytes)), Some([254_000.5; 2]));
    assert_warns(&saved(&original, Format::Jpeg).warnings, &["resolution"]);
}
