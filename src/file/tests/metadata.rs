use super::*;

#[test]
fn all_eight_orientations_come_out_upright() {
    // Stored as 1 2 3 over 4 5 6.
    let upright: [(usize, [u8; 6]); 8] = [
        (3, [1, 2, 3, 4, 5, 6]),
        (3, [3, 2, 1, 6, 5, 4]),
        (3, [6, 5, 4, 3, 2, 1]),
        (3, [4, 5, 6, 1, 2, 3]),
        (2, [1, 4, 2, 5, 3, 6]),
        (2, [4, 1, 5, 2, 6, 3]),
        (2, [6, 3, 5, 2, 4, 1]),
        (2, [3, 6, 2, 5, 1, 4]),
    ];
    let pixels = fdeflate::compress_to_vec(&[0, 1, 2, 3, 0, 4, 5, 6]);
    for (orientation, (width, levels)) in (1..).zip(upright) {
        let exif = tiff_of(&[(274, &[orientation])], &[]);
        let png =
            png_of(&[(b"IHDR", &grey_png_header(3, 2)), (b"IDAT", &pixels), (b"eXIf", &exif)]);
        assert_eq!(image(&png), shallow(width, 1, &levels), "orientation {orientation}");
    }
}

#[test]
fn a_deep_image_with_alpha_turns() {
    let stored = deep(70, 2, &(0..70 * 45 * 2).collect::<Vec<_>>());
    let column =
        |x: u16| (0..45).rev().flat_map(move |y| [0, 1].map(|part| (y * 70 + x) * 2 + part));
    let expected = deep(45, 2, &(0..70).flat_map(column).collect::<Vec<_>>());
    assert_eq!(crate::file::geometry::upright(stored, Some(6)), expected);
}

#[test]
fn metadata_is_listed_and_reaches_no_output() {
    let all = ["EXIF data", "GPS location", "XMP data", "comments"];
    for (name, expected) in [
        ("rgb-lossy-tagged.jpg", &all[..]),
        ("rgb-tagged.png", &all),
        ("rgb-tagged.webp", &all[..3]),
        ("rgb-tagged.tif", &all[..3]),
        ("rgb-lossy-tagged.heic", &all[..2]),
        ("rgb-tagged.gif", &all[3..]),
    ] {
        assert!(position(&fixture(name), b"PrivateWords").is_some());
        let mut decoded = decode(&fixture(name)).unwrap();
        decoded.removed.sort_unstable();
        assert_eq!(decoded.removed, expected, "{name}");
        for format in PICTURE_FORMATS {
            let output = encode(&decoded.content, format, None).unwrap().bytes;
            assert_eq!(position(&output, b"PrivateWords"), None);
            assert_eq!(decode(&output).unwrap().removed, [""; 0]);
        }
    }
}

#[test]
fn a_thumbnail_is_listed_and_is_not_taken_for_the_picture() {
    let empty_directory_then_another = b"Exif\0\0MM\0*\0\0\0\x08\0\0\0\0\0\x0e\0\0\0\0\0\0";
    let exif = [&empty_directory_then_another[..], &fixture("grey-lossy.jpg")].concat();
    let photo = fixture("rgb-lossy.jpg");
    let file = with_segment(&photo, 0xe1, &exif);
    assert_eq!(decode(&file).unwrap().removed, ["EXIF data", "embedded thumbnail"]);
    assert_eq!(image(&file), image(&photo));
    assert_refused(&file[..file.len() - 40], "cut short");
}

#[test]
fn a_motion_photos_video_is_listed() {
    let file = [fixture("rgb-lossy.jpg"), vec![7; 5000]].concat();
    assert_eq!(decode(&file).unwrap().removed, ["attached pictures or video"]);
}

#[test]
fn damaged_exif_is_dropped_and_the_picture_kept() {
    let photo = fixture("rgb-lossy.jpg");
    let file = with_segment(&photo, 0xe1, b"Exif\0\0II*\0\xff\xff\xff\xff");
    assert_eq!(decode(&file).unwrap().removed, ["EXIF data"]);
    assert_eq!(image(&file), image(&photo));
}

#[test]
fn what_is_dropped_is_named_even_if_its_kind_is_unknown() {
    let (header, pixels) = (grey_png_header(1, 1), fdeflate::compress_to_vec(&[0, 9]));
    let png = |name, data| png_of(&[(b"IHDR", &header), (name, data), (b"IDAT", &pixels)]);
    let tiff = |tag| {
        tiff_of(
            &[(256, &[1]), (257, &[1]), (258, &[8]), (273, &[8]), (279, &[1]), (tag, &[1])],
            &[9],
        )
    };
    for (file, kind) in [
        (tiff(33922), "geographic position (GeoTIFF)"),
        (tiff(42112), "other metadata"),
        (png(b"prVt", b"PrivateWords"), "other metadata"),
        (png(b"gAMA", b"PrivateWords"), "other metadata"),
        (with_segment(&fixture("rgb-lossy.jpg"), 0xe5, b"PrivateWords"), "other metadata"),
        ([fixture("rgb.png"), vec![7; 5000]].concat(), "attached pictures or video"),
    ] {
        let decoded = decode(&file).unwrap();
        assert_eq!(decoded.removed, [kind]);
        let output = encode(&decoded.content, decoded.format, None).unwrap().bytes;
        assert_eq!(position(&output, b"PrivateWords"), None);
    }
}
