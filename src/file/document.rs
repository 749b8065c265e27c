//! A whole file, whether it holds a picture, an array, several pages or the frames of an animation.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::animation::frames::{Animation, Frame};
use super::animation::read::{DecodedAnimation, decode_animation};
use super::animation::write::encode_animation;
use super::decode::{Decoded, check_length, decode_first, decode_with};
use super::encode::{encode_pages, encode_with};
use super::encoded::Encoded;
use super::fault::Fault;
use super::format::Format;
use super::notes::Notes;
use super::opening::Opening;
use super::saving::Saving;
use super::table::{FileType, Holds};
use super::{copies, measurement, watch};
use crate::base::control::Control;
use crate::base::error::{Error, Result, require};
use crate::base::warning::{Warning, WarningCode, add_new};
use crate::data::content::Content;

/// Browsers show a frame whose delay is at most the first of these for as long as the second.
const NO_DELAY: Duration = Duration::from_millis(10);
const USUAL_DELAY: Duration = Duration::from_millis(100);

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
    /// One picture or array, a file's pages, or an animation's frames.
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

/// Decodes all of any file that [`decode`](super::decode()) takes, or refuses it. An animation gives its
/// frames, a TIFF stack one array, and any other TIFF or PNM its pages.
pub fn open(bytes: &[u8], opening: &Opening, control: &Control) -> Result<Document> {
    let mut document = read(bytes, opening, control)?;
    require!(
        !(opening.as_array && document.timing.is_some()),
        "An animation cannot be taken as an array."
    );
    let (frames, warnings) = (&mut document.frames, &mut document.warnings);
    if let Some([copy, original]) = copies::find(frames).map(|pair| pair.map(|index| index + 1)) {
        let finding = format!(
            "Page {copy} looks like a smaller copy of page {original}, where a region would miss its subject."
        );
        warnings.push(WarningCode::SmallerCopy.with(finding));
    }
    if let Some(refusal) = opening.refusal_to_hide(warnings).filter(|_| opening.is_for_hiding) {
        return Err(Error::Invalid(refusal));
    }
    for frame in frames {
        if let Some(image) = frame.as_image() {
            let has_gaps = image.origin.no_data.is_some() && !opening.is_for_hiding;
            if opening.as_array
                || has_gaps && !opening.as_pictures && can_hold(opening, Holds::Array)
            {
                (*frame, document.format) = (measurement::as_array(image)?.into(), Format::Tiff);
            } else if has_gaps {
                let sentence = "The file marks cells without data. In a picture they are filtered like any others.";
                add_new(warnings, [WarningCode::NoDataFiltered.with(sentence)]);
            }
        }
        if let Content::Array(array) = frame {
            opening.name_axes(array)?;
        }
    }
    Ok(document)
}

fn can_hold(opening: &Opening, holds: Holds) -> bool {
    opening.output_format.is_none_or(|format| format.file_type().holds.contains(&holds))
}

/// Decodes a TIFF stack, or a TIFF of equal pages, as one array of three axes or more. `None` for any
/// other file.
pub fn decode_stack(bytes: &[u8], control: &Control) -> Result<Option<Decoded>> {
    check_length(bytes.len() as u64)?;
    if FileType::of(bytes)?.format() != Some(Format::Tiff) {
        return Ok(None);
    }
    let opening = Opening { as_stack: true, ..Opening::default() };
    let Document { mut frames, format, removed, warnings, .. } = read(bytes, &opening, control)?;
    let stack = frames.pop().filter(|it| frames.is_empty() && it.shape().len() > 2);
    Ok(stack.map(|content| Decoded { content, format, removed, warnings }))
}

fn read(bytes: &[u8], opening: &Opening, control: &Control) -> Result<Document> {
    check_length(bytes.len() as u64)?;
    let file_type = FileType::of(bytes)?;
    let keeps = |holds| can_hold(opening, holds) && !opening.first_frame_only;
    if let Some((read_pages, format)) =
        file_type.read_pages.zip(file_type.format()).filter(|_| keeps(Holds::Pages))
    {
        let as_pictures = opening.as_pictures || !keeps(Holds::Array);
        let (opening, mut notes) = (Opening { as_pictures, ..opening.clone() }, Notes::default());
        let frames = watch::run(control, |watch| {
            read_pages(bytes, &opening, &mut notes, watch).map_err(|it| it.in_file(file_type.name))
        })?;
        return Ok(Document {
            frames,
            timing: None,
            format,
            removed: notes.removed,
            warnings: notes.warnings,
        });
    }
    if !keeps(Holds::Animation) {
        return Ok(decode_with(bytes, control)?.into());
    }
    let (first, is_animation) = decode_first(bytes, control)?;
    if is_animation && let Some(animation) = decode_animation(bytes, control)? {
        return Ok(animation.into());
    }
    // A format that was asked for by name gets the first picture with a warning.
    if opening.output_format.is_none()
        && first.warnings.iter().any(|it| it.code == WarningCode::FirstFrameOnly)
    {
        return Err(Fault::only_first("several pictures or arrays").in_file(file_type.name));
    }
    Ok(first.into())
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
        let file_type = saving.format.file_type();
        let (holds, kind) = match self.timing {
            Some(_) => (Holds::Animation, "no animation, so only the first frame"),
            None => (Holds::Pages, "one picture, so only the first page"),
        };
        if !file_type.holds.contains(&holds) {
            let mut file = encode_with(&self.frames[0], saving, control)?;
            if self.frames.len() > 1 {
                let sentence = format!("{} holds {kind} is saved.", file_type.name);
                file.warnings.insert(0, WarningCode::FirstFrameOnly.with(sentence));
            }
            return Ok(file);
        }
        let Some(Timing { delays, plays }) = self.timing else {
            return encode_pages(&self.frames, saving, control);
        };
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
}
