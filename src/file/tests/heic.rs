//! HEIC, written by libheif. `pictures.rs` compares the pixels, including those of a rotated
//! picture.

use super::*;
use crate::file::to_srgb;

#[test]
fn a_photograph_keeps_its_profile_and_saves_as_jpeg() {
    let Decoded { content, format, warnings, .. } =
        decode(&fixture("rgb-lossy-tagged.heic")).unwrap();
    assert_eq!((format, warnings), (Format::Jpeg, vec![]));
    let output = encode(&content, format, None).unwrap();
    assert_eq!(image(&output.bytes).profile, rebuilt("display-p3.icc"));
}

#[test]
fn one_with_transparency_saves_as_png() {
    assert_eq!(decode(&fixture("rgba-lossy.heic")).unwrap().format, Format::Png);
}

#[test]
fn hdr_is_shown_tone_mapped_and_kept_by_png() {
    let picture = image(&fixture("deeprgb-lossy-pq.heic"));
    assert!(to_srgb(&picture).is_some());
    assert!(position(&saved(&picture, Format::Png).bytes, b"cICP\x09\x10\0\x01").is_some());
    assert_warns(&saved(&picture, Format::Tiff).warnings, &["HDR"]);
}
