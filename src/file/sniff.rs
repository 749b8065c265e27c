//! Names a file that is of no known format. The `image` crate's guess knows too few kinds to name what
//! was opened by mistake.

use crate::base::error::Error;

const CONVERT: &str = "Convert it to PNG or JPEG first.";
const UNPACK: &str = "Unpack it, and open the pictures or .npy files inside.";

/// Files that people open by mistake: their first bytes, their name, and what to do about it.
const UNREADABLE: &[(&[u8], &str, &str)] = &[
    (b"%PDF", "a PDF document", "Export the page as PNG or JPEG first."),
    (b"PK\x03\x04", "a ZIP or .npz archive", UNPACK),
    (b"\x1f\x8b", "a gzip archive", UNPACK),
    (b"8BPS", "a Photoshop document", CONVERT),
    (b"\xff\x0a", "a JPEG XL picture", CONVERT),
    (b"\0\0\0\x0cJXL ", "a JPEG XL picture", CONVERT),
    (b"\0\0\0\x0cjP  ", "a JPEG 2000 picture", CONVERT),
    (b"\xff\x4f\xff\x51", "a JPEG 2000 picture", CONVERT),
    (b"\x76\x2f\x31\x01", "an OpenEXR picture", CONVERT),
    (b"#?RADIANCE", "a Radiance HDR picture", CONVERT),
    (b"PF\n", "a floating-point PFM picture", CONVERT),
    (b"Pf\n", "a floating-point PFM picture", CONVERT),
    (b"qoif", "a QOI picture", CONVERT),
    (b"\0\0\x01\0", "a Windows icon", CONVERT),
];

/// Whether the file is of the MP4 family, and lists one of these brands.
pub(super) fn has_brand(bytes: &[u8], names: &[&[u8]]) -> bool {
    let [_, _, _, length, b'f', b't', b'y', b'p', brands @ ..] = bytes else { return false };
    let brands = &brands[..brands.len().min(usize::from(length.saturating_sub(8)))];
    brands.chunks(4).any(|brand| names.contains(&brand))
}

pub(super) fn refusal(bytes: &[u8]) -> Error {
    let head = &bytes[..bytes.len().min(1024)];
    let named = |name: &str, advice: &str| {
        Error::File(format!("This is {name}, which cannot be read. {advice}"))
    };
    let holds = |text: &[u8]| head.windows(text.len()).any(|part| part.eq_ignore_ascii_case(text));
    if head.is_empty() {
        Error::File("The file is empty.".into())
    } else if let Some((_, name, advice)) = UNREADABLE.iter().find(|row| head.starts_with(row.0)) {
        named(name, advice)
    } else if has_brand(head, &[b"crx "]) {
        named("a camera raw file", CONVERT)
    } else if head.get(4..8) == Some(b"ftyp") || head.starts_with(b"\x1a\x45\xdf\xa3") {
        Error::File("This is a video, not a picture. The command opens it from a file, and gpublur/video in a browser.".into())
    } else if head.get(8..12) == Some(b"AVI ") {
        named("an AVI video", "Convert it to MP4 first.")
    } else if holds(b"<html") || holds(b"<!doctype html") {
        named("a web page (HTML)", "Save the picture itself, not the page that shows it.")
    } else if holds(b"<svg") {
        named("an SVG drawing", CONVERT)
    } else {
        Error::File(
            "The file is not an image in a known format. \
             PNG, JPEG, HEIC, WebP, GIF, BMP, TIFF, PNM and .npy files can be read."
                .into(),
        )
    }
}
