//! The options that make a region, and the option `faces`, which makes one for each face.

use serde_json::Value;

use super::fields::{Field, Fields, Record, declare_union, member, record, refuse, union};
use super::stencil::StencilOptions;
use super::values::{Bytes, Colour, numbered};
use crate::base::error::Result;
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
});

pub struct RegionOptions(RegionShape, RegionEffect, RegionEdge);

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

    fn into_region(self, attachment: &Attachment) -> Result<Region> {
        let Self(shape, effect, edge) = self;
        let sides = |shape: &BoxShape| [shape.x, shape.y, shape.width, shape.height];
        let (shape, angle) = match shape {
            RegionShape::Rectangle(shape) => (Shape::Rectangle(sides(&shape)), shape.angle),
            RegionShape::Ellipse(shape) => (Shape::Ellipse(sides(&shape)), shape.angle),
            RegionShape::Brush(Stroke { points, width }) => (Shape::Brush { points, width }, None),
            RegionShape::Strokes(StrokesShape { strokes }) => {
                let convert = |Stroke { points, width }| shape::Stroke { points, width };
                (Shape::Strokes(strokes.into_iter().map(convert).collect()), None)
            }
            RegionShape::Mask(MaskShape { data, width, height }) => {
                let data = match data {
                    Bytes::Attached(place) => attachment(place)?,
                    Bytes::Listed(bytes) => bytes,
                };
                (Shape::Mask { data, width, height }, None)
            }
        };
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
        region.with_feather(edge.feather.unwrap_or(0.0))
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

record!(FaceSettings {
    /// Turns each ellipse about its centre, in degrees clockwise.
    angle: Option<f64>,
    /// Ellipses from `findFaces`. They are hidden in place of a new search.
    found: Option<Vec<FoundFace>>,
});

record!(Head {
    /// The left of the box around the ellipse.
    x: f64,
    y: f64,
    width: f64,
    height: f64,
});

/// The box of an ellipse, with no effect of its own.
pub struct FoundFace([f64; 4]);

impl Record for FoundFace {
    fn take(fields: &mut Fields) -> Result<Self> {
        fields.pick("shape", false, &[("ellipse", Head::KEYS)])?;
        let Head { x, y, width, height } = Head::take(fields)?;
        let head = [x, y, width, height];
        Region::new(Shape::Ellipse(head), Effect::Blur(None)).map(|_| Self(head))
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

/// The value of the option `faces`, which is `None` for `false`.
pub struct Faces(pub Option<FaceOptions>);

pub struct FaceOptions(RegionEffect, RegionEdge, FaceSettings);

impl Record for FaceOptions {
    fn take(fields: &mut Fields) -> Result<Self> {
        Ok(Self(
            RegionEffect::take(fields)?,
            RegionEdge::take(fields)?,
            FaceSettings::take(fields)?,
        ))
    }

    fn members() -> String {
        RegionEdge::members() + &FaceSettings::members()
    }
}

impl Field for Faces {
    fn read(key: &str, value: Value) -> Result<Self> {
        let keys = match value {
            Value::Bool(false) => return Ok(Self(None)),
            Value::Bool(true) => Value::Object(Default::default()),
            Value::Object(_) => value,
            _ => return Err(refuse("option faces", "true or an effect", &value)),
        };
        Fields::read(key, keys).map(Some).map(Self)
    }

    fn typescript() -> String {
        format!("boolean | (RegionEffect & {{\n{}}})", FaceOptions::members())
    }
}

impl FaceOptions {
    /// Makes this stencil the faces' blur. Gives it back if they have another effect or a blur already.
    pub fn offer_blur(&mut self, stencil: StencilOptions) -> Option<StencilOptions> {
        let RegionEffect::Blur(BlurEffect { blur: blur @ None }) = &mut self.0 else {
            return Some(stencil);
        };
        *blur = Some(stencil);
        None
    }

    /// A region that has the faces' effect and any shape, and the boxes of the faces that are known.
    pub fn into_parts(self, attachment: &Attachment) -> Result<(Region, Option<Vec<[f64; 4]>>)> {
        let Self(effect, edge, FaceSettings { angle, found }) = self;
        let shape =
            RegionShape::Ellipse(BoxShape { x: 0.0, y: 0.0, width: 1.0, height: 1.0, angle });
        let heads = found.map(|faces| faces.into_iter().map(|FoundFace(head)| head).collect());
        Ok((RegionOptions(shape, effect, edge).into_region(attachment)?, heads))
    }
}
