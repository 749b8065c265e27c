//! Composes an APNG's frames. The `image` crate's compositor brings back pixels that were cleared,
//! when a frame that restores what was before it follows a frame that clears.

use std::time::Duration;

use png::{BitDepth, BlendOp, Decoder, DecodingError, DisposeOp, Transformations};

use crate::data::image::Image;
use crate::file::fault::Fault;
use crate::file::samples;
use crate::file::watch::Reader;

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            _ => Self::undecodable(),
        }
    }
}

/// Each whole frame as RGBA of the file's depth, with its delay. The iterator never ends by itself.
pub fn frames(
    file: Reader<'_>,
) -> Result<impl Iterator<Item = Result<(Image, Duration), Fault>>, Fault> {
    let mut decoder = Decoder::new(file);
    decoder.set_transformations(Transformations::ALPHA | Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let mut stored = vec![0; reader.output_buffer_size().ok_or_else(Fault::undecodable)?];
    let (width, height, is_deep) =
        (reader.info().width, reader.info().height, reader.info().bit_depth == BitDepth::Sixteen);
    let mut canvas = samples::blank(width.into(), height.into(), 4, is_deep)?;
    // The picture for viewers that know no animation need not be a frame.
    if reader.info().frame_control().is_none() {
        reader.next_frame(&mut stored)?;
    }
    Ok(std::iter::repeat_with(move || {
        let layout = reader.next_frame(&mut stored)?;
        let place = *reader.info().frame_control().ok_or_else(Fault::undecodable)?;
        let (mut shown, top, sample_bytes) =
            (canvas.clone(), canvas.top(), 1 + usize::from(is_deep));
        let rows = stored[..layout.buffer_size()].chunks(layout.line_size);
        for (row, y) in rows.zip(place.y_offset as usize..) {
            let pixels = row.chunks(layout.color_type.samples() * sample_bytes);
            for (pixel, index) in pixels.zip(y * canvas.width + place.x_offset as usize..) {
                let level = |sample: usize| match is_deep {
                    true => u16::from_be_bytes([pixel[2 * sample], pixel[2 * sample + 1]]),
                    false => pixel[sample].into(),
                };
                let order =
                    if pixel.len() == 4 * sample_bytes { [0, 1, 2, 3] } else { [0, 0, 0, 1] };
                let (own, beneath) = (order.map(level), canvas.rgba(index));
                shown.set_rgba(
                    index,
                    if place.blend_op == BlendOp::Over { over(own, beneath, top) } else { own },
                );
                match place.dispose_op {
                    DisposeOp::None => canvas.set_rgba(index, shown.rgba(index)),
                    DisposeOp::Background => canvas.set_rgba(index, [0; 4]),
                    DisposeOp::Previous => {}
                }
            }
        }
        let ticks = if place.delay_den == 0 { 100 } else { place.delay_den };
        Ok((shown, Duration::from_secs(place.delay_num.into()) / ticks.into()))
    }))
}

/// A pixel laid over another. Their alpha is not premultiplied.
fn over(upper: [u16; 4], lower: [u16; 4], top: u16) -> [u16; 4] {
    if upper[3] == 0 || upper[3] == top {
        return if upper[3] == 0 { lower } else { upper };
    }
    let weights =
        [f32::from(upper[3]), f32::from(lower[3]) * f32::from(top - upper[3]) / f32::from(top)];
    let alpha = weights[0] + weights[1];
    let mix = |part: usize| {
        (weights[0] * f32::from(upper[part]) + weights[1] * f32::from(lower[part])) / alpha
    };
    [mix(0), mix(1), mix(2), alpha].map(|level| (level + 0.5) as u16)
}
