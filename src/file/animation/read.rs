//! Reads an animation. The first frame goes the way of any picture, which finds the profile and the metadata.
//! Then all frames are composed.

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;

use super::apng;
use super::frames::{Animation, Frame};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::file::decode::{self, check_length};
use crate::file::fault::Fault;
use crate::file::format::Format;
use crate::file::notes::Notes;
use crate::file::table::FileType;
use crate::file::watch::{self, Watch};
use crate::file::{geometry, gif, heavy, samples};

/// What [`decode_animation`] found in a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DecodedAnimation {
    /// Upright RGB, with alpha if any frame needs it.
    pub animation: Animation,
    /// The file's format.
    pub format: Format,
    /// The kinds of metadata that were found and dropped, such as `GPS location`.
    pub removed: Vec<&'static str>,
    /// Whatever else was not carried over.
    pub warnings: Vec<Warning>,
}

/// Decodes every frame of a GIF, APNG or WebP. `None` for a file that holds no animation.
pub fn decode_animation(bytes: &[u8], control: &Control) -> Result<Option<DecodedAnimation>> {
    check_length(bytes.len() as u64)?;
    let (file_type, mut notes) = (FileType::of(bytes)?, Notes::default());
    let Some(format) = file_type.format().filter(|format| format.holds_animation()) else {
        return Ok(None);
    };
    heavy::check_animation_codecs()?;
    let frames = watch::run(control, |watch| {
        read(format, bytes, &mut notes, watch).map_err(|fault| fault.in_file(file_type.name))
    })?;
    let Notes { removed, warnings, plays, .. } = notes;
    let animation = Animation { frames, plays };
    Ok((!animation.frames.is_empty()).then_some(DecodedAnimation {
        animation,
        format,
        removed,
        warnings,
    }))
}

fn read(
    format: Format,
    bytes: &[u8],
    notes: &mut Notes,
    watch: &Watch,
) -> std::result::Result<Vec<Frame>, Fault> {
    let first = decode::read(format.file_type(), bytes, notes, &watch.silent())?;
    let (Content::Image(mut first), 2..) = (first, notes.frames) else { return Ok(Vec::new()) };
    if notes.ends_early {
        return Err(Fault::CutShort);
    }
    check_size(&first, notes.frames)?;
    first.profile = first.profile.take().filter(|_| !samples::is_grey(&first));

    let pixel_bytes = if samples::is_deep(&first) { 8 } else { 4 };
    watch.announce(notes.frames * (first.width * first.height) as u64 * pixel_bytes);

    let grown;
    let parts = |frame: image::ImageResult<image::Frame>| {
        let frame = frame?;
        let (delay, pixels) = (frame.delay().into(), frame.into_buffer());
        Ok((
            Image::new(pixels.width() as usize, pixels.height() as usize, 4, pixels.into_raw())?,
            delay,
        ))
    };
    let mut composed: Box<dyn Iterator<Item = _>> = match format {
        Format::Gif => {
            grown = gif::completed(bytes, [first.width as u16, first.height as u16]);
            Box::new(GifDecoder::new(watch.reader(&grown))?.into_frames().map(parts))
        }
        Format::Png => Box::new(apng::frames(watch.reader(bytes))?),
        _ => Box::new(WebPDecoder::new(watch.reader(bytes))?.into_frames().map(parts)),
    };
    let mut frames = Vec::new();
    for _ in 0..notes.frames {
        let (image, delay) = composed.next().ok_or(Fault::CutShort)??;
        let (profile, origin) = (first.profile.clone(), first.origin.clone());
        let image = Image { profile, origin, ..geometry::upright(image, notes.orientation) };
        frames.push(Frame { image, delay });
    }
    if frames.iter().all(|frame| frame.image.is_opaque()) {
        frames.iter_mut().for_each(|frame| samples::drop_alpha(&mut frame.image));
    }
    Ok(frames)
}

fn check_size(first: &Image, frames: u64) -> Result<()> {
    let &Image { width, height, .. } = first;
    let pixels = limits::PIXELS >> u8::from(samples::is_deep(first));
    let most = limits::FRAMES.min(pixels / (width * height) as u64);
    if frames > most {
        return Err(Error::TooLarge(format!(
            "The animation has {frames} frames of {width}×{height}; at that size the limit is {most}. \
             Convert it to a video, or cut it into parts."
        )));
    }
    Ok(())
}
