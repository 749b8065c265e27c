//! A whole file, whether it holds a picture, an array or the frames of an animation.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::animation::frames::{Animation, Frame};
use super::animation::read::{DecodedAnimation, decode_animation};
use super::animation::write::encode_animation;
use super::decode::{Decoded, decode_first, decode_slices, decode_with};
use super::encode::encode_with;
use super::encoded::Encoded;
use super::format::Format;
use super::pnm;
use super::saving::Saving;
use super::table::Holds;
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::warning::{Warning, WarningCode};
use crate::data::array::Array;
use crate::data::content::Content;

/// Browsers show a frame whose delay is at most the first of these for as long as the second.
const NO_DELAY: Duration = Duration::from_millis(10);
const USUAL_DELAY: Duration = Duration::from_millis(100);

/// How [`open`] reads a file. By default it reads all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    /// Takes only an animation's first frame, or a stack's first page, with a warning.
    pub first_frame_only: bool,
    /// Takes the numbers in a grey picture's file as an array, so that no result is rounded or cut off.
    pub as_array: bool,
    /// The format that the file will be saved in, if that is chosen. Where it cannot hold all frames
    /// or pages, only the first is read.
    pub output_format: Option<Format>,
}

/// When an animation's frames show.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timing {
    /// How long each frame shows, as the file states it.
    pub delays: Vec<Duration>,
    /// How often the animation plays. 0 is for ever.
    pub plays: u32,
}

impl Timing {
    /// The second at which each frame begins in a browser, and the second at which the last one ends.
    pub fn times(&self) -> (Vec<f64>, f64) {
        let mut end = Duration::ZERO;
        let start = |&delay: &Duration| {
            let next = end + if delay > NO_DELAY { delay } else { USUAL_DELAY };
            std::mem::replace(&mut end, next).as_secs_f64()
        };
        (self.delays.iter().map(start).collect(), end.as_secs_f64())
    }
}

/// What [`open`] found in a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// One picture or array, or an animation's frames.
    pub frames: Vec<Content>,
    /// Set for an animation.
    pub timing: Option<Timing>,
    /// The format to save it in by default.
    pub format: Format,
    /// The kinds of metadata that were found and dropped, such as `GPS location`.
    pub removed: Vec<&'static str>,
    /// Whatever else was not carried over.
    pub warnings: Vec<Warning>,
}

/// Decodes any file that [`decode`](super::decode()) takes. An animation gives all of its frames, and a
/// TIFF stack an array of three axes.
pub fn open(bytes: &[u8], opening: &Opening, control: &Control) -> Result<Document> {
    let mut document = read(bytes, opening, control)?;
    if opening.as_array {
        document.make_array(pnm::maxval(bytes))?;
    }
    Ok(document)
}

fn read(bytes: &[u8], opening: &Opening, control: &Control) -> Result<Document> {
    let keeps = |holds: Holds| {
        let fits = opening.output_format.is_none_or(|format| format.file_type().holds == holds);
        fits && !opening.first_frame_only
    };
    let least_slices = if opening.as_array { 1 } else { 2 };
    if keeps(Holds::Array)
        && let Some(stack) = decode_slices(bytes, least_slices, control)?
    {
        return Ok(stack.into());
    }
    if !keeps(Holds::Animation) {
        return Ok(decode_with(bytes, control)?.into());
    }
    let (first, is_animation) = decode_first(bytes, control)?;
    let animation = if is_animation { decode_animation(bytes, control)? } else { None };
    Ok(animation.map_or_else(|| first.into(), Document::from))
}

impl From<Decoded> for Document {
    fn from(Decoded { content, format, removed, warnings }: Decoded) -> Self {
        Self { frames: vec![content], timing: None, format, removed, warnings }
    }
}

impl From<DecodedAnimation> for Document {
    fn from(DecodedAnimation { animation, format, removed, warnings }: DecodedAnimation) -> Self {
        let parts = animation.frames.into_iter().map(|it| (Content::from(it.image), it.delay));
        let (frames, delays) = parts.unzip();
        let timing = Some(Timing { delays, plays: animation.plays });
        Self { frames, timing, format, removed, warnings }
    }
}

impl Document {
    /// Encodes the frames. A format of one frame gets the first, with a warning.
    pub fn save(self, saving: &Saving, control: &Control) -> Result<Encoded> {
        require!(!self.frames.is_empty(), "There is no frame to save.");
        let Some(Timing { delays, plays }) = self.timing else {
            return encode_with(&self.frames[0], saving, control);
        };
        if !saving.format.holds_animation() {
            let mut file = encode_with(&self.frames[0], saving, control)?;
            let name = saving.format.file_type().name;
            let sentence = format!("{name} holds no animation, so only the first frame is saved.");
            file.warnings.insert(0, WarningCode::FirstFrameOnly.with(sentence));
            return Ok(file);
        }
        let frame = |(content, delay)| match content {
            Content::Image(image) => Some(Frame { image, delay }),
            Content::Array(_) => None,
        };
        let count = self.frames.len();
        let frames: Vec<_> = self.frames.into_iter().zip(delays).filter_map(frame).collect();
        require!(
            frames.len() == count,
            "Each frame of an animation must be an image with a delay."
        );
        encode_animation(&Animation { frames, plays }, saving, control)
    }

    /// Turns a grey picture's levels into floats, on its file's own scale if that has a `maxval`.
    fn make_array(&mut self, maxval: Option<u16>) -> Result<()> {
        let content = &self.frames[0];
        let Content::Image(image) = content else { return Ok(()) };
        require!(
            image.channels == 1 && self.timing.is_none(),
            "Only a still, grey picture without alpha can be taken as an array."
        );
        let levels = 0..image.width * image.height;
        let scale = maxval.map_or(1.0, |maxval| f32::from(maxval) / f32::from(image.top()));
        let stored = |index| (f32::from(image.level(index)) * scale).round();
        let values = Vec::from_iter(levels.map(stored));
        let mut array =
            Array { origin: image.origin.clone(), ..Array::new(&content.shape(), values)? };
        array.origin.tiff.integers = Some((false, content.sample_type().bytes()));
        self.frames[0] = array.into();
        self.format = Format::Tiff;
        Ok(())
    }
}
