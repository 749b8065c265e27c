//! An image or an array, and the cutting and joining that treat both alike.

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::data::array::{Array, Values};
use crate::data::image::{Image, Samples};
use crate::data::origin::Origin;

/// The input of a stencil: an image or an array.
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

    pub(crate) fn origin(&self) -> &Origin {
        match self {
            Self::Image(Image { origin, .. }) | Self::Array(Array { origin, .. }) => origin,
        }
    }

    pub(crate) fn origin_mut(&mut self) -> &mut Origin {
        match self {
            Self::Image(Image { origin, .. }) | Self::Array(Array { origin, .. }) => origin,
        }
    }

    pub(crate) fn dims(&self) -> Dims {
        match self {
            Self::Image(image) => [1, image.height, image.width],
            Self::Array(array) => array.dims(),
        }
    }

    /// The width and the height.
    pub(crate) fn plane_size(&self) -> [usize; 2] {
        [self.dims()[2], self.dims()[1]]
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

    /// Whether the two contents have the same shape, channels and type.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let describe = |it: &Self| (it.shape(), it.channels(), it.sample_type());
        describe(self) == describe(other)
    }

    /// The bytes of a pixel, or of one number of an array.
    pub(crate) fn cell_bytes(&self) -> usize {
        self.channels() * self.sample_type().bytes()
    }

    /// The stored number at an index, counting through the channels.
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
    pub(crate) fn blank(&self, size: Dims) -> Result<Self> {
        Ok(match self {
            Self::Image(image) => image.blank(size)?.into(),
            Self::Array(array) => array.blank(size)?.into(),
        })
    }

    /// A placeholder with all but the samples, fit only for planning.
    pub(crate) fn without_samples(&self) -> Self {
        let size = self.dims();
        match self {
            Self::Image(image @ Image { samples: Samples::U8(_), .. }) => {
                image.like(size, Vec::<u8>::new()).into()
            }
            Self::Image(image) => image.like(size, Vec::<u16>::new()).into(),
            Self::Array(array @ Array { values: Values::F32(_), .. }) => {
                array.like(size, Vec::<f32>::new()).into()
            }
            Self::Array(array) => array.like(size, Vec::<f64>::new()).into(),
        }
    }

    /// A copy of a box. Past the far side it wraps round.
    pub(crate) fn crop(&self, block: Block) -> Result<Self> {
        let (shape, unit, size) = (self.dims(), self.channels(), block.size);
        Ok(match self {
            Self::Image(image) => image.crop(block)?.into(),
            Self::Array(array) => match &array.values {
                Values::F32(all) => array.like(size, grid::crop(all, shape, unit, block)?).into(),
                Values::F64(all) => array.like(size, grid::crop(all, shape, unit, block)?).into(),
            },
        })
    }

    /// Like `clone`, but fails where memory is short.
    pub(crate) fn copy(&self) -> Result<Self> {
        self.crop(Block::whole(self.dims()))
    }

    /// Overwrites a box with the `window` of `part`, which has this content's type.
    pub(crate) fn paste(&mut self, block: Block, part: &Self, window: Block) {
        let (shape, cell_bytes) = (self.dims(), self.cell_bytes());
        grid::paste(
            self.bytes_mut(),
            (shape, block),
            part.bytes(),
            (part.dims(), window),
            cell_bytes,
        );
    }
}
