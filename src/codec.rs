//! The way into a codec's wasm instance. Twin: `web/js/codec.js`.
//!
//! A library that panics or runs out of memory takes its whole instance with it. So files are decoded
//! and encoded in a second instance of the module, which holds nothing else and can be thrown away.
//! It is driven without wasm-bindgen's glue, which serves only one instance: only numbers and slices
//! cross, and a slice arrives as an address and a length.
//!
//! A job and its answer each have two parts: a header in postcard, and the file or the samples. For an
//! animation, a third part has how often it plays and each frame's seconds, as f64, and the later
//! frames' samples follow. A job to decode asks for all frames by any third part.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::memory::zeroed;
use crate::data::array::Array;
use crate::data::content::{Content, SampleType};
use crate::data::image::Image;
use crate::data::origin::Origin;
use crate::file::{self, Format, Saving};

#[wasm_bindgen]
extern "C" {
    /// Fills `part` with the job's next part.
    fn codecTake(part: &mut [u8]);
    /// Hands over the answer's next part.
    fn codecGive(part: &[u8]);
    fn codecReport(done: f64);
}

/// All of a content but its numbers.
#[derive(Serialize, Deserialize)]
pub struct Description {
    pub shape: Vec<usize>,
    pub channels: usize,
    pub sample_type: SampleType,
    pub profile: Option<Vec<u8>>,
    pub origin: Origin,
}

impl Description {
    pub fn of(content: &Content) -> Self {
        Self {
            shape: content.shape(),
            channels: content.channels(),
            sample_type: content.sample_type(),
            profile: content.as_image().and_then(|image| image.profile.clone()),
            origin: content.origin().clone(),
        }
    }

    /// The content, with zeros for its numbers.
    pub fn blank(self) -> Result<Content> {
        let Self { shape, channels, sample_type, profile, origin } = self;
        let count = shape.iter().product::<usize>() * channels;
        let image = match sample_type {
            SampleType::Float32 => {
                return Ok(Array { origin, ..Array::new(&shape, zeroed::<f32>(count)?)? }.into());
            }
            SampleType::Float64 => {
                return Ok(Array { origin, ..Array::new(&shape, zeroed::<f64>(count)?)? }.into());
            }
            SampleType::Uint8 => Image::new(shape[1], shape[0], channels, zeroed::<u8>(count)?),
            SampleType::Uint16 => Image::new(shape[1], shape[0], channels, zeroed::<u16>(count)?),
        };
        Ok(Image { profile, origin, ..image? }.into())
    }
}

/// The header of a decoded file.
#[derive(Serialize, Deserialize)]
pub struct Opened<'a> {
    pub description: Description,
    pub format: Format,
    #[serde(borrow)]
    pub removed: Vec<&'a str>,
    pub warnings: Vec<String>,
}

/// The header of a job to encode. A job to decode has an empty one.
pub type ToSave = (Description, Saving);

/// The header of an encoded file: its media type, extension and warnings.
pub type Saved<'a> = (&'a str, &'a str, Vec<String>);

pub fn to_header<T: Serialize>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).expect("a header is plain data")
}

pub fn from_header<'a, T: Deserialize<'a>>(header: &'a [u8]) -> T {
    postcard::from_bytes(header).expect("the same package wrote the header")
}

/// Runs a job, and answers an index into `OUTCOMES` in `js/codec.js`. After a failure, the only part
/// is the message.
#[wasm_bindgen(js_name = runCodec)]
pub fn run_codec(header_length: usize, body_length: usize, timing_length: usize) -> u8 {
    let control = Control::default().on_progress(|done| {
        codecReport(done);
        ControlFlow::Continue(())
    });
    let header = take(header_length);
    let outcome = match header.is_empty() {
        true => decode(&take(body_length), timing_length > 0, &control),
        false => encode(from_header(&header), timing_length, &control),
    };
    let Err(error) = outcome else { return 0 };
    codecGive(error.to_string().as_bytes());
    match error {
        Error::OutOfMemory(_) => 2,
        Error::ForeignFormat("HEIC" | "JPEG") if cfg!(bindings) => 3,
        Error::ForeignFormat("GIF" | "animation") => 5,
        Error::ForeignFormat(_) => 4,
        _ => 1,
    }
}

fn take(length: usize) -> Vec<u8> {
    let mut part = vec![0; length];
    codecTake(&mut part);
    part
}

fn decode(bytes: &[u8], wants_all_frames: bool, control: &Control) -> Result<()> {
    #[cfg(heavy)]
    if wants_all_frames && let Some(decoded) = file::decode_animation(bytes, control)? {
        let file::DecodedAnimation { animation, format, removed, warnings } = decoded;
        let delays = animation.frames.iter().map(|frame| frame.delay.as_secs_f64());
        let timing: Vec<f64> = [animation.plays.into()].into_iter().chain(delays).collect();
        let mut frames = animation.frames.into_iter().map(|frame| Content::from(frame.image));
        let content = frames.next().expect("an animation has frames");
        give(file::Decoded { content, format, removed, warnings });
        codecGive(bytemuck::cast_slice(&timing));
        frames.for_each(|frame| codecGive(frame.bytes()));
        return Ok(());
    }
    if wants_all_frames && let Some(stack) = file::decode_stack(bytes, control)? {
        give(stack);
        return Ok(());
    }
    give(match wants_all_frames {
        false => file::decode_with(bytes, control)?,
        true => match file::decode_first(bytes, control)? {
            (_, true) => return Err(Error::ForeignFormat("animation")),
            (still, false) => still,
        },
    });
    Ok(())
}

fn give(file::Decoded { content, format, removed, warnings }: file::Decoded) {
    let description = Description::of(&content);
    codecGive(&to_header(&Opened { description, format, removed, warnings }));
    codecGive(content.bytes());
}

fn encode((description, saving): ToSave, timing_length: usize, control: &Control) -> Result<()> {
    let mut content = description.blank()?;
    codecTake(content.bytes_mut());
    let file = match timing_length {
        0 => file::encode_with(&content, &saving, control)?,
        #[cfg(heavy)]
        _ => file::encode_animation(&take_animation(&content, timing_length), &saving, control)?,
        #[cfg(bindings)]
        _ => return Err(Error::ForeignFormat("animation")),
    };
    codecGive(&to_header::<Saved>(&(file.media_type, file.extension, file.warnings)));
    codecGive(&file.bytes);
    Ok(())
}

/// Takes the timing and the frames that follow the first.
#[cfg(heavy)]
fn take_animation(first: &Content, timing_length: usize) -> file::Animation {
    let timing: Vec<f64> = bytemuck::pod_collect_to_vec(&take(timing_length));
    let mut frames = Vec::new();
    for (number, &seconds) in timing[1..].iter().enumerate() {
        let mut image = first.as_image().expect("a frame is an image").clone();
        if number > 0 {
            codecTake(image.bytes_mut());
        }
        frames.push(file::Frame { image, delay: std::time::Duration::from_secs_f64(seconds) });
    }
    file::Animation { frames, plays: timing[0] as u32 }
}
