//! Writes an array as a TIFF with a page for each slice. The slices lie one after another, uncompressed,
//! which is what ImageJ expects of a stack.

use std::borrow::Cow;

use tiff::TiffResult;
use tiff::encoder::TiffEncoder;
use tiff::tags::{SampleFormat, Tag};

use super::write::{failure, write_resolution};
use crate::base::error::Error;
use crate::base::{grid, memory};
use crate::data::array::{Array, Values};
use crate::file::watch::Watch;

pub fn write_array(array: &Array, watch: &Watch) -> Result<Vec<u8>, Error> {
    let (format, bytes) = match (as_integers(array)?, &array.values) {
        (Some((true, bytes)), _) => (SampleFormat::Int, bytes.into()),
        (Some((false, bytes)), _) => (SampleFormat::Uint, bytes.into()),
        (None, Values::F32(all)) => (SampleFormat::IEEEFP, Cow::from(bytemuck::cast_slice(all))),
        // ImageJ reads 32-bit integers, and must be able to read what is made of them.
        (None, Values::F64(all)) if matches!(array.origin.tiff.integers, Some((_, 4))) => {
            let mut bytes: Vec<u8> = memory::zeroed(4 * all.len())?;
            let pairs = bytes.as_chunks_mut().0.iter_mut().zip(all);
            pairs.for_each(|(single, &double)| *single = (double as f32).to_ne_bytes());
            (SampleFormat::IEEEFP, bytes.into())
        }
        (None, Values::F64(all)) => (SampleFormat::IEEEFP, Cow::from(bytemuck::cast_slice(all))),
    };
    write_pages(array, format, &bytes, watch).map_err(|_| failure())
}

/// If the array came from integers and each value is still an integer of that type: whether they
/// are signed, and their bytes.
fn as_integers(array: &Array) -> Result<Option<(bool, Vec<u8>)>, Error> {
    let Some((is_signed, size)) = array.origin.tiff.integers else { return Ok(None) };
    let span = 256_f64.powi(size as i32);
    let range = if is_signed { -span / 2.0..span / 2.0 } else { 0.0..span };
    if array.any(|value| !range.contains(&value) || value as i64 as f64 != value) {
        return Ok(None);
    }
    let mut bytes = memory::zeroed(array.values.len() * size)?;
    let low = if cfg!(target_endian = "big") { 8 - size..8 } else { 0..size };
    for (index, number) in bytes.chunks_exact_mut(size).enumerate() {
        number.copy_from_slice(&(array.values.get(index) as i64).to_ne_bytes()[low.clone()]);
    }
    Ok(Some((is_signed, bytes)))
}

fn write_pages(
    array: &Array,
    format: SampleFormat,
    bytes: &[u8],
    watch: &Watch,
) -> TiffResult<Vec<u8>> {
    let shape @ [pages, height, width] = grid::pad_axes(&array.shape, 1);
    let (bits, page_bytes) = (8 * (bytes.len() / array.values.len()), bytes.len() / pages);
    let number = match (format, bits) {
        (SampleFormat::Int, _) => format!("int{bits}"),
        (SampleFormat::Uint, _) => format!("uint{bits}"),
        (_, 32) => "float".into(),
        _ => "double".into(),
    };
    let mut file = watch.writer(bytes.len());
    let (mut encoder, mut start) = (TiffEncoder::new(&mut file)?, 0);
    for page in 0..pages {
        let mut directory = encoder.image_directory()?;
        if page == 0 {
            let mut pieces = bytes.chunks(1 << 20);
            start = directory.write_data(pieces.next().unwrap_or_default())? as usize;
            pieces.try_for_each(|piece| directory.write_data(piece).map(drop))?;
            if let Some(calibration) = &array.origin.tiff.calibration {
                directory
                    .write_tag(Tag::ImageDescription, &calibration.describe(shape, &number)[..])?;
            }
        }
        for (tag, value) in [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, height),
            (Tag::RowsPerStrip, height),
            (Tag::StripOffsets, start + page * page_bytes),
            (Tag::StripByteCounts, page_bytes),
        ] {
            directory.write_tag(tag, value as u32)?;
        }
        for (tag, value) in [
            (Tag::BitsPerSample, bits as u16),
            (Tag::SampleFormat, format.to_u16()),
            (Tag::SamplesPerPixel, 1),
            // Uncompressed.
            (Tag::Compression, 1),
            (Tag::PhotometricInterpretation, (!array.origin.tiff.is_white_at_zero).into()),
        ] {
            directory.write_tag(tag, value)?;
        }
        write_resolution(&mut directory, &array.origin)?;
        directory.finish()?;
    }
    Ok(file.into_bytes())
}
