//! Turns an image upright and scales it, through the `image` crate.

use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, GenericImageView, ImageBuffer, Rgb, Rgba};

use super::samples::rescale;
use crate::base::error::Result;
use crate::data::image::{Image, Samples};

const FILTER: FilterType = FilterType::CatmullRom;

/// Applies an EXIF orientation, from 1 to 8.
pub(super) fn upright(mut image: Image, orientation: Option<u64>) -> Image {
    let number = orientation.and_then(|number| u8::try_from(number).ok());
    let Some(orientation) = number.and_then(Orientation::from_exif) else { return image };
    let (width, height) = (image.width as u32, image.height as u32);
    macro_rules! turn {
        ($samples:expr, $variant:ident) => {{
            let buffer = ImageBuffer::from_raw(width, height, $samples).expect("the size fits");
            let mut turned = DynamicImage::$variant(buffer);
            turned.apply_orientation(orientation);
            let DynamicImage::$variant(buffer) = turned else { unreachable!("the type stays") };
            buffer.into_raw().into()
        }};
    }
    image.samples = match (image.samples, image.channels) {
        (Samples::U8(samples), 1) => turn!(samples, ImageLuma8),
        (Samples::U8(samples), 2) => turn!(samples, ImageLumaA8),
        (Samples::U8(samples), 3) => turn!(samples, ImageRgb8),
        (Samples::U8(samples), _) => turn!(samples, ImageRgba8),
        (Samples::U16(samples), 1) => turn!(samples, ImageLuma16),
        (Samples::U16(samples), 2) => turn!(samples, ImageLumaA16),
        (Samples::U16(samples), 3) => turn!(samples, ImageRgb16),
        (Samples::U16(samples), _) => turn!(samples, ImageRgba16),
    };
    // From 5 on, rows become columns.
    if number >= Some(5) {
        std::mem::swap(&mut image.width, &mut image.height);
        image.origin.transpose();
    }
    image
}

/// A copy whose longer side is `side`, or `None` if the image is no larger than that. Its resolution
/// falls with it, so that it prints at the same size.
pub(super) fn scaled_down(image: &Image, side: usize) -> Result<Option<Image>> {
    let scale = side as f64 / image.width.max(image.height) as f64;
    if scale >= 1.0 {
        return Ok(None);
    }
    let [width, height] =
        [image.width, image.height].map(|length| (length as f64 * scale).round().max(1.0) as usize);
    let mut smaller = match &image.samples {
        // A photograph needs no conversion, which takes longer than the scaling.
        Samples::U8(samples) if image.channels == 3 => {
            let view = ImageBuffer::<Rgb<u8>, _>::from_raw(
                image.width as u32,
                image.height as u32,
                &samples[..],
            );
            let resized = imageops::resize(
                &view.expect("the size fits"),
                width as u32,
                height as u32,
                FILTER,
            );
            image.like([1, height, width], resized.into_raw())
        }
        _ => resize_premultiplied(image, width, height)?,
    };
    smaller.origin.change_density(|density| density.map(|pixels| pixels * scale));
    Ok(Some(smaller))
}

fn resize_premultiplied(image: &Image, width: usize, height: usize) -> Result<Image> {
    let resized = imageops::resize(&Premultiplied(image), width as u32, height as u32, FILTER);
    let (mut smaller, top) = (image.blank([1, height, width])?, image.top());
    for (index, &Rgba([red, green, blue, alpha])) in resized.pixels().enumerate() {
        let straight = |level: u16| rescale(level.min(alpha), alpha.max(1), top);
        let opacity = rescale(alpha, u16::MAX, top);
        smaller.set_rgba(index, [straight(red), straight(green), straight(blue), opacity]);
    }
    Ok(smaller)
}

/// Any image as 16-bit RGBA times its alpha, so that invisible colours do not bleed into the rest.
struct Premultiplied<'a>(&'a Image);

impl GenericImageView for Premultiplied<'_> {
    type Pixel = Rgba<u16>;

    fn dimensions(&self) -> (u32, u32) {
        (self.0.width as u32, self.0.height as u32)
    }

    #[inline]
    fn get_pixel(&self, x: u32, y: u32) -> Rgba<u16> {
        let widen = if self.0.top() == 255 { 257 } else { 1 };
        let pixel = self.0.rgba(y as usize * self.0.width + x as usize).map(|level| level * widen);
        Rgba(match pixel {
            [.., u16::MAX] => pixel,
            [red, green, blue, alpha] => {
                [red, green, blue, u16::MAX].map(|level| rescale(level, u16::MAX, alpha))
            }
        })
    }
}
