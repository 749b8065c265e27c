//! What the engine asks of a codec, and what the codec answers.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::memory::zeroed;
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::content::{Content, SampleType};
use crate::data::image::Image;
use crate::data::origin::Origin;
use crate::file::{Format, Opening, Saving, Timing};

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The one body is the file. The answer is [`Opened`], with a body for each frame's samples.
    Open(Opening),
    /// Each body holds a frame's samples. The answer is [`Saved`], with the file as its body.
    Save { description: Box<Description>, timing: Option<Timing>, saving: Saving },
}

#[derive(Serialize, Deserialize)]
pub struct Opened<'a> {
    pub description: Description,
    pub timing: Option<Timing>,
    pub format: Format,
    #[serde(borrow)]
    pub removed: Vec<&'a str>,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
pub struct Saved<'a> {
    pub media_type: &'a str,
    pub extension: &'a str,
    pub warnings: Vec<Warning>,
}

pub fn to_bytes(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("a message is plain data")
}

pub fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("the same package wrote the message")
}

/// All of a content but its numbers.
#[derive(Clone, Serialize, Deserialize)]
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
