//! Reads image file directories: the tables of tags in TIFF files and EXIF blocks. The `tiff` crate
//! shows a directory only if it can decode its picture, and an EXIF block has none.

use super::fault::{Fault, span};
use super::source::Source;

/// The numbers of the tags in use.
pub(super) mod tag {
    pub const SUBFILE_TYPE: u16 = 254;
    pub const OLD_SUBFILE_TYPE: u16 = 255;
    pub const WIDTH: u16 = 256;
    pub const HEIGHT: u16 = 257;
    pub const BITS_PER_SAMPLE: u16 = 258;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const FILL_ORDER: u16 = 266;
    pub const DESCRIPTION: u16 = 270;
    pub const MAKE: u16 = 271;
    pub const MODEL: u16 = 272;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const ORIENTATION: u16 = 274;
    pub const SAMPLES_PER_PIXEL: u16 = 277;
    pub const ROWS_PER_STRIP: u16 = 278;
    pub const STRIP_LENGTHS: u16 = 279;
    pub const MAX_SAMPLE_VALUE: u16 = 281;
    pub const X_RESOLUTION: u16 = 282;
    pub const Y_RESOLUTION: u16 = 283;
    pub const PLANAR: u16 = 284;
    pub const GROUP_3_OPTIONS: u16 = 292;
    pub const RESOLUTION_UNIT: u16 = 296;
    pub const DATE: u16 = 306;
    pub const ARTIST: u16 = 315;
    pub const PREDICTOR: u16 = 317;
    pub const PALETTE: u16 = 320;
    pub const TILE_WIDTH: u16 = 322;
    pub const TILE_HEIGHT: u16 = 323;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_LENGTHS: u16 = 325;
    pub const SUBDIRECTORIES: u16 = 330;
    pub const EXTRA_SAMPLES: u16 = 338;
    pub const SAMPLE_FORMAT: u16 = 339;
    pub const JPEG_TABLES: u16 = 347;
    pub const LUMA_WEIGHTS: u16 = 529;
    pub const CHROMA_SUBSAMPLING: u16 = 530;
    pub const REFERENCE_BLACK_WHITE: u16 = 532;
    pub const XMP: u16 = 700;
    pub const DEPTH: u16 = 32997;
    pub const TILE_DEPTH: u16 = 32998;
    /// It has an entry for each plane of a MetaMorph stack.
    pub const METAMORPH_PLANES: u16 = 33629;
    pub const IPTC: u16 = 33723;
    pub const PHOTOSHOP: u16 = 34377;
    pub const EXIF: u16 = 34665;
    pub const PROFILE: u16 = 34675;
    pub const GPS: u16 = 34853;
    pub const GDAL_METADATA: u16 = 42112;
    pub const GDAL_NO_DATA: u16 = 42113;
    /// In a JPEG's list of the pictures that it holds.
    pub const PICTURE_ENTRIES: u16 = 45058;
    pub const DNG_VERSION: u16 = 50706;
    /// The pixel scale, tie points, transformation, keys, and the keys' numbers and text.
    pub const GEOTIFF: [u16; 6] = [33550, 33922, 34264, 34735, 34736, 34737];
    /// The document's and the page's name, the software and the host computer.
    pub const NAMES: [u16; 4] = [269, 285, 305, 316];
    /// From here on, tags belong to other standards or to single programs.
    pub const FIRST_PRIVATE: u16 = 32768;
    /// In the GPS directory.
    pub const GPS_LATITUDE: u16 = 2;
}

/// A directory, which borrows the file and allocates nothing, whatever counts the file claims.
#[derive(Clone, Copy)]
pub(super) struct Directory<'a> {
    pub file: Source<'a>,
    /// Where the directory begins in the file.
    pub offset: u64,
    pub big_endian: bool,
    /// Bytes in an offset or a count: 4, or 8 in BigTIFF.
    word: usize,
    entries: &'a [u8],
    next: u64,
}

impl<'a> Directory<'a> {
    pub fn first(file: Source<'a>) -> Result<Self, Fault> {
        let magic = file.span(0, 4)?;
        let word = if magic.contains(&43) { 8 } else { 4 };
        let header =
            Self { file, offset: 0, big_endian: magic[0] == b'M', word, entries: &[], next: 0 };
        header.at(header.integer(file.span(word as u64, word as u64)?))
    }

    /// The directory at an offset in the same file.
    pub fn at(self, offset: u64) -> Result<Self, Fault> {
        let count_bytes = if self.word == 8 { 8 } else { 2 };
        let count = self.integer(self.file.span(offset, count_bytes)?);
        let start = offset + count_bytes;
        let entries = self.file.span(start, count.saturating_mul(self.entry_bytes() as u64))?;
        let next = self.file.span(start + entries.len() as u64, self.word as u64);
        Ok(Self { offset, entries, next: next.map_or(u64::MAX, |next| self.integer(next)), ..self })
    }

    /// The directory that follows this one in the file's chain.
    pub fn next(&self) -> Option<Self> {
        (self.next != 0).then(|| self.at(self.next).ok()).flatten()
    }

    /// Where the next directory is, or 0 after the last. The offset is past the end if the file
    /// ends before giving it.
    pub fn next_offset(&self) -> u64 {
        self.next
    }

    /// The directory that `tag` points to.
    pub fn child(&self, tag: u16) -> Option<Self> {
        self.at(self.number(tag)?).ok()
    }

    pub fn has(&self, tag: u16) -> bool {
        self.entry(tag).is_some()
    }

    /// Fails if the value of one of `tags` lies past the end of the file.
    pub fn check_present(&self, tags: &[u16]) -> Result<(), Fault> {
        let lost = tags.iter().any(|&tag| self.has(tag) && self.value(tag).is_none());
        if lost { Err(Fault::CutShort) } else { Ok(()) }
    }

    pub fn bytes(&self, tag: u16) -> Option<&'a [u8]> {
        Some(self.value(tag)?.0)
    }

    /// The bytes of each entry with this tag. A program that finds the tag taken may add a second.
    pub fn all_bytes(&self, tag: u16) -> impl Iterator<Item = &'a [u8]> {
        let alone = |entries| Self { entries, ..*self };
        self.entries
            .chunks_exact(self.entry_bytes())
            .filter_map(move |entry| alone(entry).bytes(tag))
    }

    pub fn number(&self, tag: u16) -> Option<u64> {
        self.numbers(tag).next()
    }

    /// A tag's values as unsigned integers; none if it is missing.
    pub fn numbers(&self, tag: u16) -> impl ExactSizeIterator<Item = u64> + use<'a> {
        let (bytes, size) = self.value(tag).unwrap_or((&[], 1));
        let directory = *self;
        bytes.chunks_exact(size).map(move |bytes| directory.integer(bytes))
    }

    /// A tag's fractions, or its integers.
    pub fn reals(&self, tag: u16) -> impl Iterator<Item = f64> + use<'a> {
        const RATIONAL: u64 = 5;
        let is_fraction = self.entry(tag).is_some_and(|it| self.integer(&it[2..4]) == RATIONAL);
        let ((bytes, size), directory) = (self.value(tag).unwrap_or((&[], 1)), *self);
        let real = move |bytes: &[u8]| directory.integer(bytes) as f64;
        bytes.chunks_exact(size).map(move |bytes| match is_fraction {
            true => real(&bytes[..4]) / real(&bytes[4..]),
            false => real(bytes),
        })
    }

    /// The numbers of all the directory's tags.
    pub fn tags(&self) -> impl Iterator<Item = u16> {
        self.entries.chunks_exact(self.entry_bytes()).map(|entry| self.integer(&entry[..2]) as u16)
    }

    fn entry_bytes(&self) -> usize {
        4 + 2 * self.word
    }

    fn entry(&self, tag: u16) -> Option<&'a [u8]> {
        let mut entries = self.entries.chunks_exact(self.entry_bytes());
        entries.find(|entry| self.integer(&entry[..2]) == u64::from(tag))
    }

    /// A tag's bytes, and the size of each of its values.
    fn value(&self, tag: u16) -> Option<(&'a [u8], usize)> {
        let entry = self.entry(tag)?;
        let size = match self.integer(&entry[2..4]) {
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 | 16..=18 => 8,
            _ => 1,
        };
        let (count, place) = entry[4..].split_at(self.word);
        let length = self.integer(count).saturating_mul(size as u64);
        let bytes = span(place, 0, length).or_else(|_| self.file.span(self.integer(place), length));
        Some((bytes.ok()?, size))
    }

    pub fn integer(&self, bytes: &[u8]) -> u64 {
        let push = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    }
}
