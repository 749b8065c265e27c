//! Composes an APNG's frames. The `image` crate's compositor brings back pixels that were cleared,
//! when a frame that restores what was before it follows a frame that clears.

use std::time::Duration;

use image::{GenericImage, Pixel, Rgba, RgbaImage};
use png::{BlendOp, Decoder, DecodingError, DisposeOp, Transformations};

use crate::file::fault::Fault;
use crate::file::watch::Reader;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            _ => Self::undecodable(),
        }
    }
}

/// Each whole frame in 8 bits, with its delay. The iterator never ends by itself.
pub fn frames(
    file: Reader<'_>,
) -> Result<impl Iterator<Item = Result<(RgbaImage, Duration), Fault>>, Fault> {
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::ALPHA | Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or_else(Fault::undecodable)?];
    let mut canvas = RgbaImage::new(reader.info().width, reader.info().height);
    // The picture for viewers that know no animation need not be a frame.
    if reader.info().frame_control().is_none() {
        reader.next_frame(&mut samples)?;
    }
    Ok(std::iter::repeat_with(move || {
        let layout = reader.next_frame(&mut samples)?;
        let place = *reader.info().frame_control().ok_or_else(Fault::undecodable)?;
        let mut shown = canvas.clone();
        let rows = samples[..layout.buffer_size()].chunks(layout.line_size);
        for (row, y) in rows.zip(place.y_offset..) {
            for (pixel, x) in row.chunks(layout.color_type.samples()).zip(place.x_offset..) {
                let pixel = Rgba(match *pixel {
                    [red, green, blue, alpha] => [red, green, blue, alpha],
                    _ => [pixel[0], pixel[0], pixel[0], pixel[1]],
                });
                match place.blend_op {
                    BlendOp::Source => shown[(x, y)] = pixel,
                    BlendOp::Over => shown[(x, y)].blend(&pixel),
                }
            }
        }
        if place.dispose_op != DisposeOp::Previous {
            canvas.clone_from(&shown);
        }
        if place.dispose_op == DisposeOp::Background {
            let clear = RgbaImage::new(place.width, place.height);
            canvas.copy_from(&clear, place.x_offset, place.y_offset)?;
        }
        let ticks = if place.delay_den == 0 { 100 } else { place.delay_den };
        Ok((shown, Duration::from_secs(place.delay_num.into()) / ticks.into()))
    }))
}
