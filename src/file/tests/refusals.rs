use super::*;
use crate::base::error::Error;

#[test]
fn files_that_are_no_picture_are_named() {
    assert_refused(b"", "empty");
    assert_refused(b"%PDF-1.7\n", "PDF");
    assert_refused(b"PK\x03\x04", ".npz");
    assert_refused(b"\n<!DOCTYPE html><body><svg/>", "web page");
    assert_refused(b"<?xml version='1.0'?><svg/>", "SVG");
    assert_refused(b"\0\0\0\x10ftypisom\0\0\0\0", "video");
    assert_refused(b"BMW is a maker of cars", "not an image");
}

#[test]
fn avif_is_left_to_the_browser_unless_it_is_cut_short() {
    let file = fixture("unread.avif");
    assert_eq!(decode(&file), Err(Error::ForeignFormat("AVIF")));
    for length in 12..file.len() {
        assert_refused(&file[..length], "The AVIF file is cut short");
    }
}

#[test]
fn a_wrong_checksum_is_refused_in_plain_words() {
    let mut file = fixture("rgb.png");
    let checksum = file.len() - 13;
    file[checksum] ^= 1;
    let message =
        "The PNG file is damaged: its data fails a checksum or breaks the format's rules.";
    assert_eq!(decode(&file), Err(Error::File(message.into())));
}

#[test]
fn a_cut_file_is_refused_unless_the_picture_is_whole() {
    for name in fixture_names() {
        let file = fixture(&name);
        let whole = decode(&file).unwrap().content;
        for length in 12..file.len() {
            match decode(&file[..length]) {
                Ok(decoded) => assert!(decoded.content == whole, "{name} cut to {length} differs"),
                Err(error) => {
                    assert!(
                        error.to_string().contains("cut short"),
                        "{name} cut to {length}: {error}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_jpeg_that_lost_its_middle_is_refused() {
    for name in ["rgb-lossy.jpg", "rgb-lossy-restarts.jpg", "rgb-lossy-progressive.jpg"] {
        let file = fixture(name);
        let last_scan = file.windows(2).rposition(|pair| pair == [0xff, 0xda]).unwrap();
        let middle = (last_scan + 14 + file.len()) / 2 - 4;
        assert_refused(&[&file[..middle], &[0xff, 0xd9]].concat(), "The JPEG file is");
    }
}

#[test]
fn a_size_past_the_limit_is_refused_from_the_header() {
    let patched = |name: &str, marker: &[u8], offset: usize, patch: &[u8]| {
        let mut file = fixture(name);
        let start = position(&file, marker).unwrap() + offset;
        file[start..][..patch.len()].copy_from_slice(patch);
        file
    };
    let [low, high] = 60_000_u16.to_le_bytes();
    for file in [
        png_of(&[(b"IHDR", &grey_png_header(60_000, 60_000))]),
        patched("rgb-lossy.jpg", &[0xff, 0xc0], 5, &[high, low, high, low]),
        patched("rgb-palette.gif", b"GIF", 6, &[low, high, low, high]),
        patched("rgb.bmp", b"BM", 18, &[low, high, 0, 0, low, high]),
        patched("rgb-p3.webp", b"VP8X", 12, &[low - 1, high, 0, low - 1, high]),
        b"P5 60000 60000 255\n".to_vec(),
    ] {
        assert_refused(&file, "60000×60000, or 3600 megapixels; the limit is 250 megapixels");
    }
    let too_long = crate::file::decode::check_length((1 << 30) + 1);
    assert_eq!(
        too_long,
        Err(Error::TooLarge("The file is 1025 MiB; the limit is 1024 MiB.".into()))
    );
}

#[test]
fn rare_kinds_of_jpeg_are_named() {
    let file = fixture("rgb-lossy.jpg");
    let frame = position(&file, &[0xff, 0xc0]).unwrap();
    for (offset, byte, cause) in [(1, 0xc9, "arithmetic"), (1, 0xc3, "lossless"), (4, 12, "12-bit")]
    {
        let mut file = file.clone();
        file[frame + offset] = byte;
        assert_refused(&file, cause);
    }
}
