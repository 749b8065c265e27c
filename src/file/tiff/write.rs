//! Writes a TIFF of differenced, deflated strips.

use std::io::Cursor;

use tiff::encoder::{Rational, TiffEncoder};
use tiff::tags::{
    CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, ResolutionUnit, Tag,
    Type,
};
use tiff::{Directory, TiffResult};

use crate::base::error::Error;
use crate::data::image::{Image, Samples};
use crate::file::fault::not_written;
use crate::file::{profile, samples};

const STRIP_BYTES: usize = 1 << 20;

pub(in crate::file) fn write(image: &Image, warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
    let profile = profile::for_output(image, samples::is_grey(image), warnings);
    let stored = image.bytes().len() + profile.map_or(0, <[u8]>::len);
    let mut file = Cursor::new(Vec::with_capacity(stored + stored / 256 + 1024));
    write_to(&mut file, image, profile).map_err(|error| not_written("TIFF", error))?;
    Ok(file.into_inner())
}

fn write_to(file: &mut Cursor<Vec<u8>>, image: &Image, profile: Option<&[u8]>) -> TiffResult<()> {
    let mut encoder = TiffEncoder::new(file)?;
    let mut directory = encoder.image_directory()?;
    let rows_per_strip = STRIP_BYTES.div_ceil(image.bytes().len() / image.height);
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for top in (0..image.height).step_by(rows_per_strip) {
        let mut strip = deflate(&differences(image, top, rows_per_strip))?;
        lengths.push(strip.len() as u32);
        // Whatever follows must start on an even offset.
        strip.resize(strip.len().next_multiple_of(2), 0);
        offsets.push(directory.write_data(&strip[..])? as u32);
    }

    let model = if samples::is_grey(image) {
        PhotometricInterpretation::BlackIsZero
    } else {
        PhotometricInterpretation::RGB
    };
    let bits = [if samples::is_deep(image) { 16_u16 } else { 8 }; 4];
    directory.write_tag(Tag::ImageWidth, image.width as u32)?;
    directory.write_tag(Tag::ImageLength, image.height as u32)?;
    directory.write_tag(Tag::BitsPerSample, &bits[..image.channels])?;
    directory.write_tag(Tag::SamplesPerPixel, image.channels as u16)?;
    directory.write_tag(Tag::PhotometricInterpretation, model.to_u16())?;
    directory.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
    directory.write_tag(Tag::Predictor, Predictor::Horizontal.to_u16())?;
    directory.write_tag(Tag::RowsPerStrip, rows_per_strip.min(image.height) as u32)?;
    directory.write_tag(Tag::StripOffsets, &offsets[..])?;
    directory.write_tag(Tag::StripByteCounts, &lengths[..])?;
    directory.write_tag(Tag::XResolution, Rational { n: 1, d: 1 })?;
    directory.write_tag(Tag::YResolution, Rational { n: 1, d: 1 })?;
    directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::None.to_u16())?;
    if image.has_alpha() {
        directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
    }
    if let Some(profile) = profile {
        let entry = directory.write_entry_bytes(Type::UNDEFINED, profile)?;
        directory.extend_from(&Directory::from_iter([(Tag::IccProfile, entry)]));
        directory.write_data(&[0_u8][..profile.len() % 2])?;
    }
    directory.finish()
}

/// Up to `rows` rows from `top`, each sample less the one to its left, in the machine's byte order.
fn differences(image: &Image, top: usize, rows: usize) -> Vec<u8> {
    fn subtract<T: bytemuck::Pod>(
        image: &Image,
        strip: &[T],
        minus: impl Fn(T, T) -> T,
    ) -> Vec<u8> {
        let mut result = Vec::with_capacity(strip.len());
        for row in strip.chunks_exact(image.width * image.channels) {
            let (first, rest) = row.split_at(image.channels);
            result.extend_from_slice(first);
            result.extend(rest.iter().zip(row).map(|(&sample, &left)| minus(sample, left)));
        }
        bytemuck::cast_slice(&result).to_vec()
    }
    let row_samples = image.width * image.channels;
    let strip = top * row_samples..image.height.min(top + rows) * row_samples;
    match &image.samples {
        Samples::U8(samples) => subtract(image, &samples[strip], u8::wrapping_sub),
        Samples::U16(samples) => subtract(image, &samples[strip], u16::wrapping_sub),
    }
}

/// A zlib stream that is never much longer than `bytes`, even for noise.
fn deflate(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let compressed = fdeflate::compress_to_vec(bytes);
    if compressed.len() <= bytes.len() {
        return Ok(compressed);
    }
    let mut stored = fdeflate::StoredOnlyCompressor::new(Cursor::new(Vec::new()))?;
    stored.write_data(bytes)?;
    Ok(stored.finish()?.into_inner())
}
