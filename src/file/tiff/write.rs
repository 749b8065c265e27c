//! Writes pictures and arrays as the pages of a TIFF, through the `tiff` crate's directories. Its own
//! image encoder has no planes, packed bits or pages that lie one after another.

use std::fmt::Write;

use tiff::encoder::compression::{CompressionAlgorithm, Deflate};
use tiff::encoder::{DeflateLevel, Rational, TiffEncoder, TiffKind, TiffKindStandard};
use tiff::tags::{ResolutionUnit, SampleFormat, Tag, Type};
use tiff::{Directory, TiffResult};

#[cfg(not(target_arch = "wasm32"))]
use super::encoding::Encoding;
use super::ome;
use super::stored::{Stored, store};
use crate::base::error::Error;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::origin::{Dialect, Origin, Resolution};
use crate::file::fault::not_written;
use crate::file::ifd::tag;
use crate::file::saving::Saving;
use crate::file::watch::{Watch, Writer};

/// A compressed strip holds about this many bytes of samples.
const STRIP_BYTES: usize = 1 << 17;

type DirectoryEncoder<'a, 'w, 'f, Kind> =
    tiff::encoder::DirectoryEncoder<'a, &'f mut Writer<'w>, Kind>;

pub fn write(
    mut frames: &[&Content],
    saving: &Saving,
    warnings: &mut Vec<Warning>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    let mut all = Vec::new();
    while let Some(first) = frames.first() {
        let stored = store(frames, saving, warnings)?;
        frames = &frames[if first.as_image().is_some() { stored.pages } else { 1 }..];
        all.push(stored);
    }
    write_all::<TiffKindStandard>(&all, None, watch).map_err(failed)
}

/// All of an array's file but its numbers, which are to follow it, and their encoding. That is the
/// narrowest but for the first that were `refused`.
#[cfg(not(target_arch = "wasm32"))]
pub fn header(
    like: &crate::data::array::Array,
    refused: usize,
) -> Result<(Vec<u8>, Encoding), Error> {
    let mut offered = Vec::new();
    let stored = super::stored::of_array(like, &mut |encoding, _| {
        offered.push(encoding);
        Ok((offered.len() > refused).then(Default::default))
    })?;
    let (all, watch) = ([super::stored::in_fitting_dialect(stored)], &Watch::default());
    let big = |start| write_all::<tiff::encoder::TiffKindBig>(&all, Some(start), watch);
    // A directory's length does not depend on where its strips are, and BigTIFF's are the longer.
    let start = big(0).map_err(failed)?.len().next_multiple_of(4096) as u64;
    let end = start + (like.shape.iter().product::<usize>() * all[0].bits / 8) as u64;
    let header = if end > u32::MAX.into() {
        big(start)
    } else {
        write_all::<TiffKindStandard>(&all, Some(start), watch)
    };
    let mut header = header.map_err(failed)?;
    header.resize(start as usize, 0);
    Ok((header, offered[refused]))
}

fn failed(_: tiff::TiffError) -> Error {
    not_written("TIFF", "its encoder failed.")
}

/// The description for the first page of each series.
fn descriptions(all: &[Stored]) -> Vec<Option<String>> {
    // Single pages that ImageJ describes would hide each other from tifffile, so only a curve keeps them so.
    let is_imagej_needed =
        |it: &Stored| all.len() == 1 || it.pages > 1 || it.about.get("cf").is_some();
    let has_ome = all[0].about.dialect == Dialect::Ome;
    let describe = |(index, it): (usize, &Stored)| match it.about.dialect {
        Dialect::Ome if index == 0 => {
            Some(ome::describe(all.iter().map(|it| (&it.about, it.pages, it.ome_type()))))
        }
        Dialect::Ome if !has_ome => Some(it.about.as_tifffile()),
        Dialect::ImageJ if is_imagej_needed(it) => Some(it.about.as_imagej(it.pages)),
        Dialect::Tifffile => Some(it.about.as_tifffile()),
        _ => None,
    };
    all.iter().enumerate().map(describe).collect()
}

/// With a `start`, the numbers are left out, and are said to lie one after another from there.
fn write_all<Kind: TiffKind>(
    all: &[Stored],
    start: Option<u64>,
    watch: &Watch,
) -> TiffResult<Vec<u8>> {
    let descriptions = descriptions(all);
    let mut file = watch.writer(all.iter().map(|it| it.bytes.len()).sum());
    let (mut encoder, mut last_profile) = (TiffEncoder::<_, Kind>::new_generic(&mut file)?, None);
    for (number, stored) in all.iter().enumerate() {
        let mut strips = Vec::new();
        for page in 0..stored.pages {
            let mut directory = encoder.image_directory()?;
            if page == 0 {
                let length = (stored.row_bytes() * stored.height) as u64;
                strips = match start {
                    Some(start) => (0..(stored.pages * stored.planes()) as u64)
                        .map(|it| [start + it * length, length])
                        .collect(),
                    None => stored.write_strips(&mut directory)?,
                };
                if let Some(Some(text)) = descriptions.get(number) {
                    directory.write_tag(Tag::ImageDescription, &text[..])?;
                }
            }
            let own = strips.chunks(strips.len() / stored.pages).nth(page).unwrap_or_default();
            for (part, tag) in [Tag::StripOffsets, Tag::StripByteCounts].into_iter().enumerate() {
                let numbers = own
                    .iter()
                    .map(|it| Kind::convert_offset(it[part]))
                    .collect::<TiffResult<Vec<_>>>()?;
                directory.write_tag(tag, Kind::convert_slice(&numbers))?;
            }
            stored.write_tags(&mut directory)?;
            // Pages that follow each other share one copy of their profile.
            if let Some(profile) = stored.profile.as_deref() {
                let entry = match last_profile.take() {
                    Some((last, entry)) if std::ptr::eq(last, profile) => entry,
                    _ => directory.write_entry_bytes(Type::UNDEFINED, profile)?,
                };
                directory.extend_from(&Directory::from_iter([(Tag::IccProfile, entry.clone())]));
                last_profile = Some((profile, entry));
            }
            directory.finish()?;
        }
    }
    Ok(file.into_bytes())
}

impl Stored<'_> {
    fn planes(&self) -> usize {
        if self.is_planar { self.samples } else { 1 }
    }

    fn row_bytes(&self) -> usize {
        ((self.width * self.samples / self.planes()) as u64 * self.bits as u64).div_ceil(8) as usize
    }

    fn strip_rows(&self) -> usize {
        if self.is_compressed {
            (STRIP_BYTES / self.row_bytes()).clamp(1, self.height)
        } else {
            self.height
        }
    }

    /// Whether samples are stored as differences from the pixel to the left.
    fn is_differenced(&self) -> bool {
        self.is_compressed && matches!(self.bits, 8 | 16)
    }

    fn ome_type(&self) -> String {
        match (self.format, self.bits) {
            (SampleFormat::IEEEFP, 32) => "float".into(),
            (SampleFormat::IEEEFP, _) => "double".into(),
            (SampleFormat::Int, bits) => format!("int{bits}"),
            (_, 1) => "bit".into(),
            (_, bits) => format!("uint{}", bits.next_multiple_of(8)),
        }
    }

    /// Writes the samples of all pages, and gives each strip's offset and length.
    fn write_strips(
        &self,
        directory: &mut DirectoryEncoder<impl TiffKind>,
    ) -> TiffResult<Vec<[u64; 2]>> {
        let (row_bytes, mut strips, mut compressed) = (self.row_bytes(), Vec::new(), Vec::new());
        let planes = self.bytes.chunks(row_bytes * self.height);
        for mut strip in planes.flat_map(|plane| plane.chunks(row_bytes * self.strip_rows())) {
            if self.is_compressed {
                let differences = self.is_differenced().then(|| self.differences(strip));
                compressed.clear();
                let mut deflate = Deflate::with_level(DeflateLevel::Fast);
                deflate.write_to(&mut compressed, differences.as_deref().unwrap_or(strip))?;
                strip = &compressed;
            }
            let mut pieces = strip.chunks(STRIP_BYTES);
            let start = directory.write_data(pieces.next().unwrap_or_default())?;
            pieces.try_for_each(|piece| directory.write_data(piece).map(drop))?;
            strips.push([start, strip.len() as u64]);
        }
        Ok(strips)
    }

    fn differences(&self, strip: &[u8]) -> Vec<u8> {
        let (mut differences, row_bytes) = (strip.to_vec(), self.row_bytes());
        let pixel_bytes = row_bytes / self.width;
        for (row, before) in differences.chunks_mut(row_bytes).zip(strip.chunks(row_bytes)) {
            let row = &mut row[pixel_bytes..];
            if self.bits == 8 {
                row.iter_mut().zip(before).for_each(|(own, left)| *own = own.wrapping_sub(*left));
                continue;
            }
            for (own, &left) in row.as_chunks_mut().0.iter_mut().zip(before.as_chunks().0) {
                *own =
                    u16::from_ne_bytes(*own).wrapping_sub(u16::from_ne_bytes(left)).to_ne_bytes();
            }
        }
        differences
    }

    fn write_tags(&self, directory: &mut DirectoryEncoder<impl TiffKind>) -> TiffResult<()> {
        let (Origin { tiff, no_data, .. }, (model, extras)) = (self.origin, &self.colours);
        for (tag, value) in [
            (Tag::ImageWidth, self.width),
            (Tag::ImageLength, self.height),
            (Tag::RowsPerStrip, self.strip_rows()),
        ] {
            directory.write_tag(tag, &[value as u32][..])?;
        }
        let for_each_sample =
            |value: Option<u16>| value.map_or(Vec::new(), |it| vec![it; self.samples]);
        let lookup_table = tiff.lookup_table.as_deref().filter(|_| *model == 3).unwrap_or_default();
        for (tag, values) in [
            (tag::BITS_PER_SAMPLE, &for_each_sample(Some(self.bits as u16))[..]),
            (tag::SAMPLE_FORMAT, &for_each_sample(Some(self.format.to_u16()))),
            (tag::MAX_SAMPLE_VALUE, &for_each_sample(self.top_level)),
            (tag::SAMPLES_PER_PIXEL, &[self.samples as u16]),
            (tag::PLANAR, &[1 + u16::from(self.is_planar)]),
            (tag::COMPRESSION, &[if self.is_compressed { 8 } else { 1 }]),
            (tag::PREDICTOR, self.is_differenced().then_some(2).as_slice()),
            (tag::PHOTOMETRIC, &[*model]),
            (tag::EXTRA_SAMPLES, extras),
            (tag::PALETTE, lookup_table),
            (tag::ORIENTATION, tiff.orientation.as_slice()),
        ] {
            if !values.is_empty() {
                directory.write_tag(Tag::from_u16_exhaustive(tag), values)?;
            }
        }
        let mut items = String::new();
        for (role, band, value) in &tiff.band_items {
            let name = role.to_ascii_uppercase();
            _ = write!(
                items,
                r#"<Item name="{name}" sample="{band}" role="{role}">{value}</Item>"#
            );
        }
        let items = (!items.is_empty()).then(|| format!("<GDALMetadata>{items}</GDALMetadata>"));
        let no_data =
            no_data.map(|it| format!("{it:?}").trim_end_matches(".0").to_ascii_lowercase());
        for (tag, text) in [(tag::GDAL_METADATA, items), (tag::GDAL_NO_DATA, no_data)] {
            text.map(|text| directory.write_tag(Tag::from_u16_exhaustive(tag), &text[..]))
                .transpose()?;
        }
        write_resolution(directory, self.origin)
    }
}

fn write_resolution(
    directory: &mut DirectoryEncoder<impl TiffKind>,
    origin: &Origin,
) -> TiffResult<()> {
    // TIFF requires a resolution. This one says only that pixels are square.
    let unknown = Resolution { density: [1.0; 2], is_per_inch: false };
    let Resolution { density, is_per_inch } = origin.resolution.unwrap_or(unknown);
    let (unit, length) = match (is_per_inch, origin.tiff.is_metric) {
        (false, _) => (ResolutionUnit::None, 1.0),
        (true, false) => (ResolutionUnit::Inch, 1.0),
        (true, true) => (ResolutionUnit::Centimeter, Resolution::INCHES_PER_CENTIMETRE),
    };
    directory.write_tag(Tag::ResolutionUnit, &[unit.to_u16()][..])?;
    for (tag, pixels) in [Tag::XResolution, Tag::YResolution].into_iter().zip(density) {
        directory.write_tag(tag, fraction(pixels * length))?;
    }
    Ok(())
}

/// The nearest fraction of two 32-bit numbers, by continued fractions. It recovers one that was read.
fn fraction(value: f64) -> Rational {
    let most = f64::from(u32::MAX);
    let (mut rest, mut before, mut best) = (value.clamp(1.0 / most, most), [0.0, 1.0], [1.0, 0.0]);
    loop {
        let whole = (rest * (1.0 + 1e-13)).floor();
        let next = [0, 1].map(|part| whole * best[part] + before[part]);
        if !(next[0] <= most && next[1] <= most) {
            break;
        }
        (before, best, rest) = (best, next, (rest - whole).abs().recip());
        if (best[0] / best[1] / value - 1.0).abs() < 1e-14 {
            break;
        }
    }
    Rational { n: best[0] as u32, d: (best[1] as u32).max(1) }
}
