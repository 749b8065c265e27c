//! An image or an array, and the cutting and joining that treat both alike.

use serde::{Deserialize, Serialize};

use crate::array::{Array, Values};
use crate::grid::{self, Block, Dims};
use crate::pixels::{Image, Samples};

/// What a stencil is applied to.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    /// Pixels.
    Image(Image),
    /// Floats.
    Array(Array),
}

impl From<Image> for Content {
    fn from(image: Image) -> Self {
        Self::Image(image)
    }
}

impl From<Array> for Content {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

/// The type of one stored number. The integers are images and the floats arrays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SampleType {
    Uint8,
    Uint16,
    Float32,
    Float64,
}

impl SampleType {
    pub fn bytes(self) -> usize {
        match self {
            Self::Uint8 => 1,
            Self::Uint16 => 2,
            Self::Float32 => 4,
            Self::Float64 => 8,
        }
    }
}

/// Evaluates an expression on the content's vector of numbers, whatever their type.
macro_rules! with_numbers {
    ($content:expr, $numbers:ident => $body:expr) => {
        match $content {
            Content::Image(Image { samples: Samples::U8($numbers), .. }) => $body,
            Content::Image(Image { samples: Samples::U16($numbers), .. }) => $body,
            Content::Array(Array { values: Values::F32($numbers), .. }) => $body,
            Content::Array(Array { values: Values::F64($numbers), .. }) => $body,
        }
    };
}

impl Content {
    /// The image, if this is one.
    pub fn as_image(&self) -> Option<&Image> {
        match self {
            Self::Image(image) => Some(image),
            Self::Array(_) => None,
        }
    }

    /// The array, if this is one.
    pub fn as_array(&self) -> Option<&Array> {
        match self {
            Self::Image(_) => None,
            Self::Array(array) => Some(array),
        }
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        match self {
            Self::Image(image) => vec![image.height, image.width],
            Self::Array(array) => array.shape.clone(),
        }
    }

    pub(crate) fn dims(&self) -> Dims {
        grid::pad_axes(&self.shape(), 1)
    }

    pub(crate) fn channels(&self) -> usize {
        self.as_image().map_or(1, Image::channels)
    }

    pub(crate) fn sample_type(&self) -> SampleType {
        match self {
            Self::Image(Image { samples: Samples::U8(_), .. }) => SampleType::Uint8,
            Self::Image(Image { samples: Samples::U16(_), .. }) => SampleType::Uint16,
            Self::Array(Array { values: Values::F32(_), .. }) => SampleType::Float32,
            Self::Array(Array { values: Values::F64(_), .. }) => SampleType::Float64,
        }
    }

    /// One stored number, counting through the channels.
    pub(crate) fn get(&self, index: usize) -> f64 {
        match self {
            Self::Image(image) => f64::from(image.level(index)),
            Self::Array(array) => array.values.get(index),
        }
    }

    pub(crate) fn set(&mut self, index: usize, value: f64) {
        with_numbers!(self, numbers => numbers[index] = value as _);
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        with_numbers!(self, numbers => bytemuck::cast_slice(numbers))
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        with_numbers!(self, numbers => bytemuck::cast_slice_mut(numbers))
    }

    /// Zeros of this content's type, channels and profile, in another size.
    pub(crate) fn blank(&self, size: Dims) -> Self {
        let mut blank = self.emptied(size);
        let count = grid::volume(size) * self.channels();
        with_numbers!(&mut blank, numbers => *numbers = bytemuck::zeroed_vec(count));
        blank
    }

    /// A copy of a box. Past the far side it wraps round.
    pub(crate) fn crop(&self, block: Block) -> Self {
        let mut part = self.emptied(block.size);
        with_numbers!(&mut part, numbers => {
            let all = bytemuck::cast_slice(self.bytes());
            *numbers = grid::crop(all, self.dims(), self.channels(), block);
        });
        part
    }

    /// Overwrites a box with `part`, which has its size and this content's type.
    pub(crate) fn paste(&mut self, block: Block, part: &Self) {
        let (shape, cell_bytes) = (self.dims(), self.channels() * self.sample_type().bytes());
        grid::paste(self.bytes_mut(), shape, cell_bytes, block, part.bytes());
    }

    /// The description of this content at another size, still without its numbers.
    fn emptied(&self, size: Dims) -> Self {
        match self {
            Self::Image(image) => Self::Image(Image {
                width: size[2],
                height: size[1],
                channels: image.channels,
                samples: match image.samples {
                    Samples::U8(_) => Samples::U8(Vec::new()),
                    Samples::U16(_) => Samples::U16(Vec::new()),
                },
                profile: image.profile.clone(),
            }),
            Self::Array(array) => Self::Array(Array {
                shape: size[3 - array.shape.len()..].to_vec(),
                values: match array.values {
                    Values::F32(_) => Values::F32(Vec::new()),
                    Values::F64(_) => Values::F64(Vec::new()),
                },
            }),
        }
    }
}
