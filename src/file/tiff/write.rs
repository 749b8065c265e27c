//! Writes a picture as a TIFF of strips, through the `tiff` crate.

use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{Compression, DeflateLevel, Rational, TiffEncoder, TiffValue};
use tiff::tags::{ExtraSamples, Predictor, ResolutionUnit, Tag, Type};
use tiff::{Directory, TiffResult};

use crate::base::error::Error;
use crate::base::warning::Warning;
use crate::data::image::{Image, Samples};
use crate::data::origin::{Dialect, Origin, Resolution};
use crate::file::fault::not_written;
use crate::file::saving::Saving;
use crate::file::watch::{Watch, Writer};
use crate::file::{profile, samples};

struct Page<'a> {
    size: [usize; 2],
    has_alpha: bool,
    is_compressed: bool,
    /// Whether samples are stored as differences from the pixel to the left.
    is_differenced: bool,
    profile: Option<&'a [u8]>,
    origin: &'a Origin,
    description: Option<String>,
}

pub fn write_image(
    image: &Image,
    saving: &Saving,
    warnings: &mut Vec<Warning>,
    watch: &Watch,
) -> Result<Vec<u8>, Error> {
    let profile = profile::for_output(image, samples::is_grey(image), warnings);
    let is_compressed = !(saving.keeps_quality && image.origin.tiff.is_uncompressed);
    // Only ImageJ's description also fits a colour picture, and tifffile's says nothing without a unit.
    let calibration = image.origin.tiff.calibration.as_ref().filter(|it| match it.dialect {
        Dialect::Ome => image.channels == 1,
        Dialect::ImageJ => !image.has_alpha(),
        Dialect::Tifffile => image.channels == 1 && it.get("unit").is_some(),
    });
    let number = if samples::is_deep(image) { "uint16" } else { "uint8" };
    let page = Page {
        size: [image.width, image.height],
        has_alpha: image.has_alpha(),
        is_compressed,
        // The crate's differences take no account of a channel that is added to grey.
        is_differenced: is_compressed && image.channels != 2,
        profile: profile.as_deref(),
        origin: &image.origin,
        description: calibration.map(|it| it.describe([1, image.height, image.width], number)),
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

pub(super) fn failure() -> Error {
    not_written("TIFF", "its encoder failed.")
}

impl Page<'_> {
    fn write<C: ColorType>(&self, samples: &[C::Inner], watch: &Watch) -> TiffResult<Vec<u8>>
    where
        [C::Inner]: TiffValue,
    {
        let mut file = watch.writer(size_of_val(samples));
        let predictor = if self.is_differenced { Predictor::Horizontal } else { Predictor::None };
        let compression = match self.is_compressed {
            true => Compression::Deflate(DeflateLevel::Fast),
            false => Compression::Uncompressed,
        };
        let mut encoder =
            TiffEncoder::new(&mut file)?.with_compression(compression).with_predictor(predictor);
        let mut image = encoder.new_image::<C>(self.size[0] as u32, self.size[1] as u32)?;
        if self.has_alpha && C::BITS_PER_SAMPLE.len() == 1 {
            image.extra_samples(&[ExtraSamples::UnassociatedAlpha])?;
        }
        self.write_tags(image.encoder())?;
        image.write_data(samples)?;
        Ok(file.into_bytes())
    }

    fn write_tags(&self, directory: &mut DirectoryEncoder) -> TiffResult<()> {
        if self.has_alpha {
            directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
        }
        write_resolution(directory, self.origin)?;
        if let Some(description) = &self.description {
            directory.write_tag(Tag::ImageDescription, &description[..])?;
        }
        if let Some(profile) = self.profile {
            let entry = directory.write_entry_bytes(Type::UNDEFINED, profile)?;
            directory.extend_from(&Directory::from_iter([(Tag::IccProfile, entry)]));
        }
        Ok(())
    }
}

pub(super) fn write_resolution(
    directory: &mut DirectoryEncoder,
    origin: &Origin,
) -> TiffResult<()> {
    let Some(Resolution { density, is_per_inch }) = origin.resolution else { return Ok(()) };
    let (unit, length) = match (is_per_inch, origin.tiff.is_metric) {
        (false, _) => (ResolutionUnit::None, 1.0),
        (true, false) => (ResolutionUnit::Inch, 1.0),
        (true, true) => (ResolutionUnit::Centimeter, Resolution::INCHES_PER_CENTIMETRE),
    };
    directory.write_tag(Tag::ResolutionUnit, unit.to_u16())?;
    for (tag, pixels) in [Tag::XResolution, Tag::YResolution].into_iter().zip(density) {
        // The finest decimal fraction whose two numbers fit.
        let pixels = pixels * length;
        let d = 10_u32.pow(9 - (pixels as u32).checked_ilog10().map_or(0, |log| log + 1).min(9));
        directory.write_tag(tag, Rational { n: (pixels * f64::from(d)).round() as u32, d })?;
    }
    Ok(())
}

pub(super) type DirectoryEncoder<'a, 'w, 'f> =
    tiff::encoder::DirectoryEncoder<'a, &'f mut Writer<'w>, tiff::encoder::TiffKindStandard>;
