//! Recognises a file by its first bytes. The `image` crate's guess knows too few kinds to name what
//! was opened by mistake.

use super::format::Format;
use crate::base::error::Error;
use crate::data::content::Content;
use crate::data::image::Image;

/// A format that can be read, in the case of AVIF only by a browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Png,
    Jpeg,
    Webp,
    Gif,
    Bmp,
    Tiff,
    Pnm,
    Npy,
    Heic,
    Avif,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Webp => "WebP",
            Self::Gif => "GIF",
            Self::Bmp => "BMP",
            Self::Tiff => "TIFF",
            Self::Pnm => "PNM",
            Self::Npy => ".npy",
            Self::Heic => "HEIC",
            Self::Avif => "AVIF",
        }
    }

    /// The format that a file of this kind is saved in by default.
    pub fn output(self, content: &Content) -> Format {
        match self {
            Self::Heic if content.as_image().is_some_and(Image::is_opaque) => Format::Jpeg,
            Self::Png | Self::Gif | Self::Bmp | Self::Heic | Self::Avif => Format::Png,
            Self::Jpeg => Format::Jpeg,
            Self::Webp => Format::Webp,
            Self::Tiff => Format::Tiff,
            Self::Pnm => Format::Pnm,
            Self::Npy => Format::Npy,
        }
    }
}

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

pub(super) fn kind(bytes: &[u8]) -> Result<Kind, Error> {
    Ok(match bytes {
        [0x89, b'P', b'N', b'G', ..] => Kind::Png,
        [0xff, 0xd8, ..] => Kind::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Kind::Webp,
        [b'G', b'I', b'F', b'8', ..] => Kind::Gif,
        // The header's length is below 256, which tells a bitmap from text that starts with "BM".
        [b'B', b'M', ..] if bytes.iter().skip(15).take(3).all(|&byte| byte == 0) => Kind::Bmp,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Kind::Tiff,
        [b'P', b'1'..=b'7', b'\t'..=b'\r' | b' ' | b'#', ..]
        | [0xef, 0xbb, 0xbf, b'P', b'1'..=b'3', ..] => Kind::Pnm,
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Kind::Npy,
        _ if has_brand(bytes, &[b"avif", b"avis"]) => Kind::Avif,
        _ if has_brand(bytes, &[b"heic", b"heix", b"hevc", b"hevx", b"mif1", b"msf1"]) => {
            Kind::Heic
        }
        _ => return Err(refusal(&bytes[..bytes.len().min(1024)])),
    })
}

/// Whether the file is of the MP4 family, and lists one of these brands.
fn has_brand(bytes: &[u8], names: &[&[u8]]) -> bool {
    let [_, _, _, length, b'f', b't', b'y', b'p', brands @ ..] = bytes else { return false };
    let brands = &brands[..brands.len().min(usize::from(length.saturating_sub(8)))];
    brands.chunks(4).any(|brand| names.contains(&brand))
}

fn refusal(head: &[u8]) -> Error {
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
        Error::File("This is a video, not a picture. In a browser, gpublur/video opens it.".into())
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
