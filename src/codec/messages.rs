//! What the engine asks of a codec, and what the codec answers.

use std::sync::Arc;

use js_sys::Uint8Array;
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
    Save { descriptions: Descriptions, timing: Option<Timing>, saving: Saving },
}

#[derive(Serialize, Deserialize)]
pub struct Opened<'a> {
    pub descriptions: Descriptions,
    pub timing: Option<Timing>,
    pub format: Format,
    #[serde(borrow)]
    pub removed: Vec<&'a str>,
    /// Set if all of the file's pages must not be saved with something hidden.
    pub refusal_to_hide: Option<String>,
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

/// A description for each frame. Equal ones that follow each other are held once, with their number, so
/// an animation has only one.
#[derive(Default, Serialize, Deserialize)]
pub struct Descriptions(Vec<(Description, usize)>);

impl Descriptions {
    pub fn push(&mut self, description: Description) {
        match self.0.last_mut() {
            Some((last, count)) if *last == description => *count += 1,
            _ => self.0.push((description, 1)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Description> {
        self.0.iter().flat_map(|(description, count)| std::iter::repeat_n(description, *count))
    }
}

/// All of a content but its numbers.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub shape: Vec<usize>,
    pub axes: Option<String>,
    pub channels: usize,
    pub sample_type: SampleType,
    pub profile: Option<Arc<[u8]>>,
    pub origin: Origin,
}

impl Description {
    pub fn of(content: &Content) -> Self {
        Self {
            shape: content.shape(),
            axes: content.as_array().and_then(|array| array.axes.clone()),
            channels: content.channels(),
            sample_type: content.sample_type(),
            profile: content.as_image().and_then(|image| image.profile.clone()),
            origin: content.origin().clone(),
        }
    }

    /// The content, with these bytes for its numbers.
    pub fn with_samples(&self, samples: &Uint8Array) -> Result<Content> {
        let mut content = self.clone().blank()?;
        samples.copy_to(content.bytes_mut());
        Ok(content)
    }

    fn blank(self) -> Result<Content> {
        let Self { shape, axes, channels, sample_type, profile, origin } = self;
        let count = shape.iter().product::<usize>() * channels;
        let image = match sample_type {
            SampleType::Float32 => {
                return Ok(
                    Array { axes, origin, ..Array::new(&shape, zeroed::<f32>(count)?)? }.into()
                );
            }
            SampleType::Float64 => {
                return Ok(
                    Array { axes, origin, ..Array::new(&shape, zeroed::<f64>(count)?)? }.into()
                );
            }
            SampleType::Uint8 => Image::new(shape[1], shape[0], channels, zeroed::<u8>(count)?),
            SampleType::Uint16 => Image::new(shape[1], shape[0], channels, zeroed::<u16>(count)?),
        };
        Ok(Image { profile, origin, ..image? }.into())
    }
}
