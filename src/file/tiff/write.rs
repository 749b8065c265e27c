//! Writes a TIFF of deflated strips, through the `tiff` crate.

use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{Compression, DeflateLevel, Rational, TiffEncoder, TiffValue};
use tiff::tags::{ExtraSamples, Predictor, ResolutionUnit, Tag, Type};
use tiff::{Directory, TiffResult};

use crate::base::error::Error;
use crate::data::array::Values;
use crate::data::image::{Image, Samples};
use crate::data::origin::Resolution;
use crate::file::fault::not_written;
use crate::file::watch::{Watch, Writer};
use crate::file::{profile, samples};

#[derive(Default)]
struct Page<'a> {
    size: [usize; 2],
    has_alpha: bool,
    /// Whether samples are stored as differences from the pixel to the left.
    is_differenced: bool,
    profile: Option<&'a [u8]>,
    resolution: Option<Resolution>,
}

pub fn write_image(
    image: &Image,
    warnings: &mut Vec<String>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    let profile = profile::for_output(image, samples::is_grey(image), warnings);
    let page = Page {
        size: [image.width, image.height],
        has_alpha: image.has_alpha(),
        // The crate's differences take no account of a channel that is added to grey.
        is_differenced: image.channels != 2,
        profile: profile.as_deref(),
        resolution: image.origin.resolution,
    };
    match (&image.samples, image.channels) {
        (Samples::U8(all), 1 | 2) => page.write::<colortype::Gray8>(all, watch),
        (Samples::U8(all), 3) => page.write::<colortype::RGB8>(all, watch),
        (Samples::U8(all), _) => page.write::<colortype::RGBA8>(all, watch),
        (Samples::U16(all), 1 | 2) => page.write::<colortype::Gray16>(all, watch),
        (Samples::U16(all), 3) => page.write::<colortype::RGB16>(all, watch),
        (Samples::U16(all), _) => page.write::<colortype::RGBA16>(all, watch),
    }
    .map_err(|_| failure())
}

/// `size` is the width and the height.
pub fn write_array(size: [usize; 2], values: &Values, watch: &Watch) -> Result<Vec<u8>, Error> {
    let page = Page { size, ..Page::default() };
    match values {
        Values::F32(all) => page.write::<colortype::Gray32Float>(all, watch),
        Values::F64(all) => page.write::<colortype::Gray64Float>(all, watch),
    }
    .map_err(|_| failure())
}

fn failure() -> Error {
    not_written("TIFF", "its encoder failed.")
}

impl Page<'_> {
    fn write<C: ColorType>(&self, samples: &[C::Inner], watch: &Watch) -> TiffResult<Vec<u8>>
    where
        [C::Inner]: TiffValue,
    {
        let mut file = watch.writer(size_of_val(samples));
        let predictor = if self.is_differenced { Predictor::Horizontal } else { Predictor::None };
        let mut encoder = TiffEncoder::new(&mut file)?
            .with_compression(Compression::Deflate(DeflateLevel::Fast))
            .with_predictor(predictor);
        let mut image = encoder.new_image::<C>(self.size[0] as u32, self.size[1] as u32)?;
        if self.has_alpha && C::BITS_PER_SAMPLE.len() == 1 {
            image.extra_samples(&[ExtraSamples::UnassociatedAlpha])?;
        }
        self.write_tags(image.encoder())?;
        image.write_data(samples)?;
        Ok(file.into_bytes())
    }

    #[inline(never)]
    fn write_tags(&self, directory: &mut DirectoryEncoder) -> TiffResult<()> {
        if self.has_alpha {
            directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
        }
        if let Some(Resolution { density, is_per_inch }) = self.resolution {
            let unit = if is_per_inch { ResolutionUnit::Inch } else { ResolutionUnit::None };
            directory.write_tag(Tag::ResolutionUnit, unit.to_u16())?;
            for (tag, pixels) in [Tag::XResolution, Tag::YResolution].into_iter().zip(density) {
                // The finest decimal fraction whose two numbers fit.
                let d = 10_u32
                    .pow(9 - (pixels as u32).checked_ilog10().map_or(0, |log| log + 1).min(9));
                directory
                    .write_tag(tag, Rational { n: (pixels * f64::from(d)).round() as u32, d })?;
            }
        }
        if let Some(profile) = self.profile {
            let entry = directory.write_entry_bytes(Type::UNDEFINED, profile)?;
            directory.extend_from(&Directory::from_iter([(Tag::IccProfile, entry)]));
        }
        Ok(())
    }
}

type DirectoryEncoder<'a, 'w, 'f> =
    tiff::encoder::DirectoryEncoder<'a, &'f mut Writer<'w>, tiff::encoder::TiffKindStandard>;
