//! The table of formats: how each kind of file is named, recognised, read and written.

use super::animation::gif::write_still as write_still_gif;
use super::fault::Fault;
use super::format::Format;
use super::notes::Notes;
use super::opening::Opening;
use super::saving::Saving;
use super::sniff::{self, has_brand};
use super::watch::Watch;
use super::{bmp, gif, heavy, heif, jpeg, npy, png, pnm, tiff, webp};
use crate::base::error::Error;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::Image;

type Reader = fn(&[u8], &mut Notes, &Watch) -> Result<Content, Fault>;
type PagesReader = fn(&[u8], &Opening, &mut Notes, &Watch) -> Result<Vec<Content>, Fault>;
type Written = Result<Vec<u8>, Error>;

#[derive(Clone, Copy)]
pub(super) enum Writer {
    Picture(fn(&Image, &Saving, &mut Vec<Warning>, &Watch) -> Written),
    Pages(fn(&[&Content], &Saving, &mut Vec<Warning>, &Watch) -> Written),
}

/// What a kind of file can hold, beside a single picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Pages,
    Animation,
    Array,
}

pub(super) struct FileType {
    /// As messages name it.
    pub name: &'static str,
    /// The usual one comes first.
    pub extensions: &'static [&'static str],
    pub media_type: &'static str,
    pub holds: &'static [Holds],
    has_signature: fn(&[u8]) -> bool,
    /// Gives the first picture or array.
    pub read: Reader,
    pub read_pages: Option<PagesReader>,
    pub writer: Option<(Format, Writer)>,
}

const FILE_TYPES: &[FileType] = &[
    FileType {
        name: "PNG",
        extensions: &["png", "apng"],
        media_type: "image/png",
        holds: &[Holds::Animation],
        has_signature: |bytes| bytes.starts_with(b"\x89PNG"),
        read: |bytes, notes, watch| Ok(png::read(bytes, notes, watch)?.into()),
        read_pages: None,
        writer: Some((
            Format::Png,
            Writer::Picture(|image, _, warnings, watch| png::write(image, warnings, watch)),
        )),
    },
    FileType {
        name: "JPEG",
        extensions: &["jpg", "jpeg", "jpe", "jfif"],
        media_type: "image/jpeg",
        holds: &[],
        has_signature: |bytes| bytes.starts_with(b"\xff\xd8"),
        read: |bytes, notes, watch| Ok(jpeg::read(bytes, notes, watch)?.into()),
        read_pages: None,
        writer: Some((Format::Jpeg, Writer::Picture(jpeg::write))),
    },
    FileType {
        name: "WebP",
        extensions: &["webp"],
        media_type: "image/webp",
        holds: &[Holds::Animation],
        has_signature: |bytes| bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP"),
        read: |bytes, notes, watch| {
            heavy::check_rare_readers()?;
            Ok(webp::read(bytes, notes, watch)?.into())
        },
        read_pages: None,
        writer: Some((
            Format::Webp,
            Writer::Picture(|image, saving, warnings, _| {
                webp::write(image, saving.webp_quality(&image.origin.coding)?, warnings)
            }),
        )),
    },
    FileType {
        name: "GIF",
        extensions: &["gif"],
        media_type: "image/gif",
        holds: &[Holds::Animation],
        has_signature: |bytes| bytes.starts_with(b"GIF8"),
        read: |bytes, notes, watch| Ok(gif::read(bytes, notes, watch)?.into()),
        read_pages: None,
        writer: Some((
            Format::Gif,
            Writer::Picture(|image, _, warnings, watch| {
                heavy::check_animation_codecs()?;
                write_still_gif(image, warnings, watch)
            }),
        )),
    },
    FileType {
        name: "BMP",
        extensions: &["bmp"],
        media_type: "image/bmp",
        holds: &[],
        // The header's length is below 256, which tells a bitmap from text that starts with "BM".
        has_signature: |bytes| {
            bytes.starts_with(b"BM") && bytes.iter().skip(15).take(3).all(|&byte| byte == 0)
        },
        read: |bytes, notes, watch| Ok(bmp::read(bytes, notes, watch)?.into()),
        read_pages: None,
        writer: None,
    },
    FileType {
        name: "TIFF",
        extensions: &["tif", "tiff"],
        media_type: "image/tiff",
        holds: &[Holds::Array, Holds::Pages],
        has_signature: |bytes| {
            matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
        },
        read: |bytes, notes, watch| {
            heavy::check_rare_readers()?;
            tiff::read_first(bytes, notes, watch)
        },
        read_pages: Some(|bytes, opening, notes, watch| {
            heavy::check_rare_readers()?;
            tiff::read_all(bytes, opening, notes, watch)
        }),
        writer: Some((
            Format::Tiff,
            Writer::Pages(|pages, saving, warnings, watch| {
                heavy::check_animation_codecs()?;
                tiff::write(pages, saving, warnings, watch)
            }),
        )),
    },
    FileType {
        name: "PNM",
        extensions: &["pnm", "pgm", "ppm", "pam"],
        media_type: "image/x-portable-anymap",
        holds: &[Holds::Pages],
        has_signature: |bytes| {
            matches!(
                bytes,
                [b'P', b'1'..=b'7', b'\t'..=b'\r' | b' ' | b'#', ..]
                    | [0xef, 0xbb, 0xbf, b'P', b'1'..=b'3', ..]
            )
        },
        read: |bytes, notes, watch| Ok(pnm::read(bytes, 1, notes, watch)?.remove(0)),
        read_pages: Some(|bytes, _, notes, watch| pnm::read(bytes, usize::MAX, notes, watch)),
        writer: Some((
            Format::Pnm,
            Writer::Pages(|pages, _, warnings, _| Ok(pnm::write(pages, warnings))),
        )),
    },
    FileType {
        name: ".npy",
        extensions: &["npy"],
        media_type: "application/octet-stream",
        holds: &[Holds::Array, Holds::Pages],
        has_signature: |bytes| bytes.starts_with(b"\x93NUMPY"),
        read: |bytes, notes, watch| Ok(npy::read(bytes, notes, watch)?.into()),
        read_pages: None,
        writer: Some((
            Format::Npy,
            Writer::Pages(|pages, _, warnings, _| npy::write(pages, warnings)),
        )),
    },
    // An AVIF also lists one of HEIC's brands, so it comes first.
    FileType {
        name: "AVIF",
        extensions: &["avif"],
        media_type: "image/avif",
        holds: &[],
        has_signature: |bytes| has_brand(bytes, &[b"avif", b"avis"]),
        read: |bytes, _, _| heif::check_whole(bytes).and(Err(Error::ForeignFormat("AVIF").into())),
        read_pages: None,
        writer: None,
    },
    FileType {
        name: "HEIC",
        extensions: &["heic", "heif"],
        media_type: "image/heic",
        holds: &[],
        has_signature: |bytes| {
            has_brand(bytes, &[b"heic", b"heix", b"hevc", b"hevx", b"mif1", b"msf1"])
        },
        read: |bytes, notes, watch| {
            heif::check_whole(bytes)?;
            Ok(heavy::heic::read(bytes, notes, watch)?.into())
        },
        read_pages: None,
        writer: None,
    },
];

/// A PNM of one bit a pixel is read like the others, but is saved as a PGM.
const READ_ONLY_EXTENSIONS: &[&str] = &["pbm"];

impl FileType {
    /// Recognises a file by its content. The error names what else it is.
    pub fn of(bytes: &[u8]) -> Result<&'static Self, Error> {
        FILE_TYPES.iter().find(|it| (it.has_signature)(bytes)).ok_or_else(|| sniff::refusal(bytes))
    }

    fn with_extension(extension: &str) -> Option<&'static Self> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(extension);
        FILE_TYPES.iter().find(|it| it.extensions.iter().any(is_it))
    }

    /// The format that writes this kind of file, if one does.
    pub fn format(&self) -> Option<Format> {
        self.writer.map(|(format, _)| format)
    }
}

impl Format {
    /// The format that is written to a file with this extension, which has no dot.
    pub fn from_extension(extension: &str) -> Option<Self> {
        FileType::with_extension(extension)?.format()
    }

    /// The extensions that a file in this format can be given, without their dots.
    pub fn extensions(self) -> &'static [&'static str] {
        let known = self.file_type().extensions;
        if self == Self::Pnm { &known[1..] } else { &known[..1] }
    }

    pub(super) fn file_type(self) -> &'static FileType {
        FILE_TYPES.iter().find(|it| it.format() == Some(self)).expect("the table has each format")
    }

    /// Whether a file in this format can hold the frames of an animation.
    pub(crate) fn holds_animation(self) -> bool {
        self.file_type().holds.contains(&Holds::Animation)
    }

    /// Whether a file in this format can hold several pages.
    #[cfg(bindings)]
    pub(crate) fn holds_pages(self) -> bool {
        self.file_type().holds.contains(&Holds::Pages)
    }

    /// Whether a file in this format can hold floats.
    pub(super) fn holds_arrays(self) -> bool {
        self.file_type().holds.contains(&Holds::Array)
    }
}

/// Whether files with this extension, which has no dot, are pictures or arrays of a known kind.
pub fn is_known_extension(extension: &str) -> bool {
    FileType::with_extension(extension).is_some()
        || READ_ONLY_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}
