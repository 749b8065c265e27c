//! Recognises a file by its first bytes.

use super::format::Format;
use crate::base::error::Error;

/// A format that can be read.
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
        }
    }

    /// The format that a file of this kind is saved in by default.
    pub fn output(self) -> Format {
        match self {
            Self::Png | Self::Gif | Self::Bmp => Format::Png,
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
        _ => return Err(refusal(&bytes[..bytes.len().min(1024)])),
    })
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
    } else if let [_, _, _, length, b'f', b't', b'y', b'p', brands @ ..] = head {
        let brands = &brands[..brands.len().min(usize::from(length.saturating_sub(8)))];
        let lists = |names: &[&[u8]]| brands.chunks(4).any(|brand| names.contains(&brand));
        if lists(&[b"avif", b"avis"]) {
            Error::ForeignFormat("AVIF")
        } else if lists(&[b"heic", b"heix", b"hevc", b"hevx", b"mif1", b"msf1"]) {
            Error::ForeignFormat("HEIC")
        } else if lists(&[b"crx "]) {
            named("a camera raw file", CONVERT)
        } else {
            named("a video", "Export a frame as PNG or JPEG first.")
        }
    } else if holds(b"<html") || holds(b"<!doctype html") {
        named("a web page (HTML)", "Save the picture itself, not the page that shows it.")
    } else if holds(b"<svg") {
        named("an SVG drawing", CONVERT)
    } else {
        Error::File(
            "The file is not an image in a known format. \
             PNG, JPEG, WebP, GIF, BMP, TIFF, PNM and .npy files can be read."
                .into(),
        )
    }
}
