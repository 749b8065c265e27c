//! Reads JPEG with `zune-jpeg`, the crate beneath `image`, since `image` runs it leniently, and so
//! fills what a file lacks with grey.

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::segments::{self, Stream};
use crate::data::image::Image;
use crate::data::origin::Coding;
use crate::file::fault::Fault;
use crate::file::heavy::inks::Inks;
use crate::file::notes::Notes;
use crate::file::watch::{Reader, Watch};
use crate::file::{heavy, samples};

impl From<DecodeErrors> for Fault {
    fn from(error: DecodeErrors) -> Self {
        match error {
            DecodeErrors::ExhaustedData | DecodeErrors::IoErrors(_) => Self::CutShort,
            _ => Self::undecodable(),
        }
    }
}

pub fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    let Stream { bytes, is_ended, alternate, is_rare } = segments::walk(bytes, notes)?;
    let mut read = |bytes: &[u8]| {
        let image = match is_rare {
            true => heavy::rare_jpeg::read(bytes, watch),
            false => read_usual(bytes, notes, watch),
        };
        image.map_err(|fault| fault.unless_cut(!is_ended))
    };
    let image = read(&bytes)?;
    match alternate {
        Some(alternate) if read(&alternate)? != image => Err(Fault::CutShort),
        _ => Ok(image),
    }
}

fn read_usual(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    let mut decoder = open(watch.reader(bytes))?;
    decoder
        .dimensions()
        .inspect(|&(width, height)| watch.announce(3 * width as u64 * height as u64));
    let stored = decoder.input_colorspace();
    let is_of_inks = matches!(stored, Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let profile = decoder.icc_profile();
    let inks = if is_of_inks { Inks::new(profile.as_deref(), notes)? } else { None };
    let mut image = match (stored, inks) {
        (Some(stored), Some(inks)) => printed(&decode(&mut decoder, stored)?, stored, &inks)?,
        (Some(ColorSpace::Luma), _) => decode(&mut decoder, ColorSpace::Luma)?,
        _ => decode(&mut decoder, ColorSpace::RGB)?,
    };
    image.profile = profile.filter(|_| !is_of_inks).map(Into::into);
    // The tables of another colour model would not suit the luma and chroma that are written.
    if !matches!(stored, Some(ColorSpace::Luma | ColorSpace::YCbCr)) {
        notes.origin.coding = Coding::Plain;
    }
    Ok(image)
}

/// The colours of four components. Adobe stores each ink as 255 less its amount, and in YCCK it then
/// codes the amounts of the first three as if they were red, green and blue.
fn printed(components: &Image, stored: ColorSpace, inks: &Inks) -> Result<Image, Fault> {
    let amounts = |pixel: &[u8; 4]| {
        let [luma, blue, red] = [0, 1, 2].map(|part| f32::from(pixel[part]));
        let (blue, red) = (blue - 128.0, red - 128.0);
        let coded =
            [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
        let amount = |ink: usize| match coded.get(ink) {
            Some(level) if stored == ColorSpace::YCCK => (level + 0.5) as u8,
            _ => 255 - pixel[ink],
        };
        [0, 1, 2, 3].map(|ink| u16::from(amount(ink)))
    };
    let (width, height) = (components.width, components.height);
    let mut image = samples::blank(width as u64, height as u64, 3, false)?;
    for (row, own) in
        image.bytes_mut().chunks_mut(3 * width).zip(components.bytes().chunks(4 * width))
    {
        let levels = inks.to_srgb(own.as_chunks().0.iter().flat_map(amounts), [255; 2]);
        row.iter_mut().zip(levels).for_each(|(sample, level)| *sample = level as u8);
    }
    Ok(image)
}

/// Decodes a TIFF strip or tile no larger than `width` × `height`, and leaves its colours as stored.
pub fn read_components(bytes: &[u8], width: usize, height: usize) -> Result<Image, Fault> {
    let (stream, unwatched) = (segments::walk(bytes, &mut Notes::default())?, Watch::default());
    let mut decoder = open(unwatched.reader(&stream.bytes))?;
    match (decoder.dimensions(), decoder.input_colorspace()) {
        (Some(size), Some(space)) if size.0 <= width && size.1 <= height => {
            decode(&mut decoder, space)
        }
        _ => Err(Fault::damaged("a JPEG block is larger than its strip or tile")),
    }
}

/// Reads the headers, and forgives the stray bytes that some writers leave between them.
fn open(reader: Reader) -> Result<JpegDecoder<Reader>, Fault> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(reader, options.set_strict_mode(false));
    decoder.decode_headers()?;
    Ok(decoder)
}

fn decode(decoder: &mut JpegDecoder<Reader>, space: ColorSpace) -> Result<Image, Fault> {
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut image = samples::blank(width as u64, height as u64, space.num_components(), false)?;
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
    decoder.decode_into(image.bytes_mut())?;
    Ok(image)
}
