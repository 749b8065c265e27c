use super::*;

#[test]
fn every_picture_decodes_to_its_pattern() {
    for name in
        fixture_names().iter().filter(|name| !name.ends_with(".npy") && !name.starts_with("plane"))
    {
        // Halved chroma is off by a step of the gradient at the picture's edges.
        let allowed = match name {
            _ if name.contains("4x1") => 12,
            _ if name.contains("lossy") => 10 * (pattern(name).top() / 255),
            _ => 0,
        };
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
fn a_gifs_canvas_grows_to_hold_its_frame() {
    let mut file = fixture("rgb-palette.gif");
    file[6..10].copy_from_slice(&[1, 0, 0, 0]);
    assert_eq!(image(&file), pattern("rgb"));
}

#[test]
fn whatever_follows_a_jpegs_last_pixel_is_passed_over() {
    let junk: Vec<u8> = noise(3000).map(|level| level as u8).collect();
    for name in ["rgb-lossy.jpg", "rgb-lossy-restarts.jpg", "rgb-lossy-progressive.jpg"] {
        let file = fixture(name);
        let unended = &file[..file.len() - 2];
        for tail in [&b""[..], b"\xff\xc9\0\x09", b"\xff\xe1\xff\xff"] {
            let trailer = [tail, &junk].concat();
            assert_eq!(image(&[unended, &trailer].concat()), image(&file), "{name}");
            let cut = [&unended[..unended.len() - 12], b"\xff\xc9", &trailer].concat();
            assert_refused(&cut, "cut short");
        }
    }
    // The file's six restart intervals are separated by the markers 0 to 4.
    let file = fixture("rgb-lossy-restarts.jpg");
    let padded = [&file[..file.len() - 2], b"\xff\xd5padding\xff\xd6more\xff\xd9"].concat();
    assert_eq!(image(&padded), image(&file));
}

#[test]
fn a_png_needs_no_end_chunk_and_no_sound_text() {
    let file = fixture("rgb.png");
    assert_eq!(image(&file[..file.len() - 12]), pattern("rgb"));
    let (header, pixels) = (grey_png_header(1, 1), fdeflate::compress_to_vec(&[0, 9]));
    for (name, text) in
        [(b"tEXt", &b"no key"[..]), (b"zTXt", b"k\0\x07x"), (b"iTXt", b"k\0\0\0\0\0\xff")]
    {
        let file = png_of(&[(b"IHDR", &header), (name, text), (b"IDAT", &pixels)]);
        assert_eq!(image(&file), shallow(1, 1, &[9]));
    }
}
