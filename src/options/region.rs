//! The options that make a region.

use serde_json::Value;

use super::fields::{Field, Fields, Record, declare_union, member, record, union};
use super::stencil::StencilOptions;
use super::values::{Bytes, Colour, numbered};
use crate::base::error::Result;
use crate::detect::faces::face::Face;
use crate::spec::region::{Effect, Region};
use crate::spec::shape::{self, Shape};

/// Gives the bytes that came beside the JSON, by their place.
pub type Attachment<'a> = dyn Fn(usize) -> Result<Vec<u8>> + 'a;

record!(BoxShape {
    /// Positions are pixels of the upright image; the top left pixel spans 0 to 1.
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    /// Turns the shape about its centre, in degrees clockwise.
    angle: Option<f64>,
});

record!(Stroke {
    points: Vec<[f64; 2]>,
    width: f64,
});

record!(StrokesShape {
    /// The strokes are one region, with one bounding box and so one default size.
    strokes: Vec<Stroke>,
});

record!(MaskShape {
    /// The cover of each of the mask's pixels, from 0 to 255. It is stretched over the picture.
    data: Bytes,
    width: usize,
    height: usize,
});

union!(RegionShape by "shape", default: false {
    "rectangle" => Rectangle(BoxShape),
    "ellipse" => Ellipse(BoxShape),
    "brush" => Brush(Stroke),
    "strokes" => Strokes(StrokesShape),
    "mask" => Mask(MaskShape),
});

record!(BlurEffect {
    /// With no filter or kernel, a Gaussian. Its sigma is a quarter of the `radius`, or else `regionSize`.
    blur: Option<StencilOptions>,
});

record!(PixelateEffect {
    /// In pixels; `regionSize` by default.
    block: Option<usize>,
});

record!(FillEffect {
    /// `#rrggbb`, black by default, and opaque.
    color: Option<Colour>,
});

union!(RegionEffect by "effect", default: true {
    "blur" => Blur(BlurEffect),
    "pixelate" => Pixelate(PixelateEffect),
    "fill" => Fill(FillEffect),
});

record!(RegionEdge {
    /// The width in pixels of a soft edge, which lies outside the shape.
    feather: Option<f64>,
    /// Keeps the shape sharp. The first inverted region's effect covers all that none of them holds.
    invert: Option<bool>,
    /// Lets a blur's size, not its opacity, fall to 0 across the soft edge, as in tilt-shift.
    graded: Option<bool>,
    /// For an ellipse around a head: faces that stay visible. Its margin gives way to them, and its own face does not.
    spare: Option<Vec<FoundFace>>,
});

record!(Head {
    /// The left of the box around the ellipse, before it is turned.
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    angle: Option<f64>,
    /// The soft edge that a blur of it gets.
    feather: Option<f64>,
});

/// An ellipse as a search gives it, with no effect of its own.
pub struct FoundFace(pub Face);

impl Record for FoundFace {
    fn take(fields: &mut Fields) -> Result<Self> {
        fields.pick("shape", false, &[("ellipse", Head::KEYS)])?;
        let Head { x, y, width, height, angle, feather } = Head::take(fields)?;
        let usual = Face::new([x, y, width, height], angle.unwrap_or_default(), 1.0);
        let face = Face { feather: feather.unwrap_or(usual.feather), ..usual };
        Region::new(face.shape(), Effect::Blur(None))?
            .with_feather(face.feather)
            .map(|_| Self(face))
    }

    fn members() -> String {
        format!("  shape: \"ellipse\";\n{}", Head::members())
    }
}

impl Field for FoundFace {
    fn read(_: &str, value: Value) -> Result<Self> {
        Fields::read("found face", value)
    }

    fn typescript() -> String {
        format!("{{\n{}}}", Self::members())
    }
}

pub struct RegionOptions(pub(super) RegionShape, pub(super) RegionEffect, pub(super) RegionEdge);

impl Record for RegionOptions {
    fn take(fields: &mut Fields) -> Result<Self> {
        Ok(Self(RegionShape::take(fields)?, RegionEffect::take(fields)?, RegionEdge::take(fields)?))
    }

    fn members() -> String {
        RegionEdge::members()
    }
}

impl Field for RegionOptions {
    const NOUN: Option<&str> = Some("Region");

    fn read(_: &str, value: Value) -> Result<Self> {
        Fields::read("region", value)
    }

    fn typescript() -> String {
        "Region".into()
    }
}

impl RegionOptions {
    /// Converts a list. An error says which of several regions it is about.
    pub fn into_regions(list: Vec<Self>, attachment: &Attachment) -> Result<Vec<Region>> {
        let count = list.len();
        let convert = |(index, region): (usize, Self)| {
            numbered(Self::NOUN, index, count, region.into_region(attachment))
        };
        list.into_iter().enumerate().map(convert).collect()
    }

    pub(super) fn into_region(self, attachment: &Attachment) -> Result<Region> {
        let Self(shape, effect, edge) = self;
        let (shape, angle) = shape.into_shape(attachment)?;
        let mut region = effect.into_region(shape)?;
        if let Some(angle) = angle {
            region = region.with_angle(angle)?;
        }
        if edge.invert == Some(true) {
            region = region.inverted();
        }
        if edge.graded == Some(true) {
            region = region.graded()?;
        }
        if let Some(faces) = edge.spare.filter(|faces| !faces.is_empty()) {
            region = region.sparing(faces.into_iter().map(|FoundFace(it)| (it.head, it.angle)))?;
        }
        region.with_feather(edge.feather.unwrap_or(0.0))
    }
}

impl From<Stroke> for shape::Stroke {
    fn from(Stroke { points, width }: Stroke) -> Self {
        Self { points, width }
    }
}

impl RegionShape {
    /// The shape, and its angle.
    pub(super) fn into_shape(self, attachment: &Attachment) -> Result<(Shape, Option<f64>)> {
        let sides = |shape: &BoxShape| [shape.x, shape.y, shape.width, shape.height];
        Ok(match self {
            Self::Rectangle(shape) => (Shape::Rectangle(sides(&shape)), shape.angle),
            Self::Ellipse(shape) => (Shape::Ellipse(sides(&shape)), shape.angle),
            Self::Brush(Stroke { points, width }) => (Shape::Brush { points, width }, None),
            Self::Strokes(StrokesShape { strokes }) => {
                (Shape::Strokes(strokes.into_iter().map(Stroke::into).collect()), None)
            }
            Self::Mask(MaskShape { data, width, height }) => {
                let data = match data {
                    Bytes::Attached(place) => attachment(place)?,
                    Bytes::Listed(bytes) => bytes,
                };
                (Shape::Mask { data, width, height }, None)
            }
        })
    }
}

impl RegionEffect {
    fn into_region(self, shape: Shape) -> Result<Region> {
        match self {
            Self::Blur(BlurEffect { blur: None }) => Region::new(shape, Effect::Blur(None)),
            Self::Blur(BlurEffect { blur: Some(blur) }) => match blur.into_region_blur()? {
                (blur_settings, true) => {
                    Ok(Region { blur_settings, ..Region::new(shape, Effect::Blur(None))? })
                }
                (stencil, false) => Region::new(shape, Effect::Blur(Some(stencil))),
            },
            Self::Pixelate(PixelateEffect { block }) => Region::new(shape, Effect::Pixelate(block)),
            Self::Fill(FillEffect { color }) => {
                Region::new(shape, Effect::Fill(color.map_or([0; 3], |Colour(rgb)| rgb)))
            }
        }
    }
}
