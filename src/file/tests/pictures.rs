use super::*;

#[test]
fn every_picture_decodes_to_its_pattern() {
    for name in fixture_names().iter().filter(|name| !name.ends_with(".npy")) {
        // Halved chroma is off by a step of the gradient at the picture's edges.
        let allowed = if name.contains("lossy") { 10 } else { 0 };
        let distance = distance(&image(&fixture(name)), &pattern(name));
        assert!(distance <= allowed, "{name} is off by {distance}");
    }
}

#[test]
fn the_default_output_is_the_input_format_or_png() {
    for (name, format) in [
        ("rgb.png", Format::Png),
        ("rgb-lossy.jpg", Format::Jpeg),
        ("rgb.webp", Format::Webp),
        ("rgb-big.tif", Format::Tiff),
        ("bilevel.pbm", Format::Pnm),
        ("cube.npy", Format::Npy),
        ("rgb.bmp", Format::Png),
        ("rgb-palette.gif", Format::Png),
    ] {
        let Decoded { format: found, removed, warnings, .. } = decode(&fixture(name)).unwrap();
        assert_eq!((found, removed, warnings), (format, vec![], vec![]), "{name}");
    }
}

#[test]
fn later_frames_and_pages_get_a_warning() {
    for (name, words) in [
        ("rgb-several.png", "first frame"),
        ("rgb-several.gif", "first frame"),
        ("rgba-several.webp", "first frame"),
        ("rgb-several.tif", "pages"),
    ] {
        let decoded = decode(&fixture(name)).unwrap();
        assert_warns(&decoded.warnings, &[words]);
    }
    assert_warns(&decode(b"P5 1 1 255\naP5 1 1 255\nb").unwrap().warnings, &["pages"]);
}

#[test]
fn a_gif_is_clear_outside_its_frame_and_at_its_transparent_index() {
    let screen = b"GIF89a\x03\0\x01\0\x80\0\0\x0a\x14\x1e\x28\x32\x3c";
    let index_1_is_clear = b"!\xf9\x04\x01\0\0\x01\0";
    let indices_0_1_from_x_1 = b",\x01\0\0\0\x02\0\x01\0\0\x02\x02\x44\x0a\0;";
    let file = [&screen[..], index_1_is_clear, indices_0_1_from_x_1].concat();
    assert_eq!(image(&file), shallow(3, 4, &[0, 0, 0, 0, 10, 20, 30, 255, 40, 50, 60, 0]));
}

#[test]
fn a_jpeg_may_have_stray_bytes_between_segments_or_no_end_marker() {
    let file = fixture("rgb-lossy.jpg");
    let tables = position(&file, &[0xff, 0xdb]).unwrap();
    assert_eq!(image(&[&file[..tables], b"stray bytes", &file[tables..]].concat()), image(&file));
    assert_eq!(image(&file[..file.len() - 2]), image(&file));
}

#[test]
fn a_png_gamma_other_than_srgb_gets_a_warning() {
    let (header, pixels) = (grey_png_header(1, 1), fdeflate::compress_to_vec(&[0, 9]));
    for (gamma, words) in [(100_000_u32, &["gamma"][..]), (45_455, &[])] {
        let file =
            png_of(&[(b"IHDR", &header), (b"gAMA", &gamma.to_be_bytes()), (b"IDAT", &pixels)]);
        assert_warns(&decode(&file).unwrap().warnings, words);
    }
}
