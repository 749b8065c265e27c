//! The options' keys. `scripts/package` writes their TypeScript types from here.

use serde_json::Value;

use super::fields::{Field, Fields, Record, declare_union, member, record, union};
use super::stencil::StencilOptions;
use super::values::{self, BackendOrAuto, Bytes, Colour, Quality, Side, numbered};
use crate::base::error::Result;
use crate::file::{Format, Saving};
use crate::gpu::AdapterId;
use crate::spec::edge::Edge;
use crate::spec::options::{Light, Options, Overlap};
use crate::spec::region::{Effect, Region};
use crate::spec::shape::{self, Shape};
use crate::spec::stencil::Stencil;
use crate::spec::view;

record!(EngineOptions {
    /// `auto`, the default, takes a hardware GPU where there is one, and else the CPU.
    backend: Option<BackendOrAuto>,
    /// The adapters to open, one device each. With several, the rows are split between them.
    adapters: Option<Vec<AdapterId>>,
    /// The most workers for the CPU backend; 0 keeps all work, codecs too, on the calling thread.
    workers: Option<usize>,
    /// An earlier engine's `ranking`, which spares this one the timing.
    ranking: Option<String>,
});

record!(ImageOptions {
    grey: Option<bool>,
    light: Option<Light>,
    /// When there are any, the stencil above is not applied, and but for `grey` only they change.
    regions: Option<Vec<RegionOptions>>,
    /// Which effect shows where regions overlap; `later` by default. `strongest` never uncovers.
    overlap: Option<Overlap>,
    /// Erases the colour of every pixel of alpha 0, outside the regions too.
    clearInvisible: Option<bool>,
    ..stencil: StencilOptions,
});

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
    /// They are one region, with one bounding box and so one default size.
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
    /// With no filter, size or kernel, a Gaussian whose sigma is `regionSize`.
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

record!(SaveOptions {
    /// By default the input's format, else JPEG for HEIC, else PNG.
    format: Option<Format>,
    /// For JPEG and lossy WebP: 1 to 100, and 90 by default. `keep` saves a JPEG with its own tables
    /// and subsampling, a lossy WebP as one at about its own quality, and an uncompressed TIFF as one.
    quality: Option<Quality>,
    /// Whether WebP is lossy. By default it is lossless, unless `keep` finds a lossy original.
    lossy: Option<bool>,
    /// Scales a larger picture down after the edit, so that its longer side has this many pixels.
    maxSide: Option<Side>,
});

impl SaveOptions {
    pub fn into_saving(self, usual: Format) -> Saving {
        let saving = Saving::new(self.format.unwrap_or(usual));
        let saving = match self.quality {
            Some(Quality::Level(quality)) => saving.with_quality(quality),
            Some(Quality::Keep) => saving.keeping_quality(),
            None => saving,
        };
        let saving = self.lossy.into_iter().fold(saving, Saving::lossy);
        self.maxSide.into_iter().fold(saving, |saving, Side(side)| saving.with_max_side(side))
    }
}

record!(View {
    /// The size of the bitmap to draw. What lies outside the picture is transparent.
    width: usize,
    height: usize,
    /// The picture's coordinates at the bitmap's top left corner; 0 by default.
    x: Option<f64>,
    y: Option<f64>,
    /// Bitmap pixels per picture pixel; 1 by default.
    scale: Option<f64>,
    /// Bitmap columns left of this show the original, and the rest the result; 0 by default.
    split: Option<f64>,
    /// For an array of 3 axes: the index along the first.
    slice: Option<usize>,
    /// For an array: the values drawn black and white; `info.range` by default. NaN is magenta.
    range: Option<[f64; 2]>,
    /// For an image: the levels drawn black and white; `info.range` by default.
    levels: Option<[f64; 2]>,
});

/// The TypeScript declarations of all options. Only the slim wasm has them, to spare a first visit.
#[cfg_attr(slim, wasm_bindgen::prelude::wasm_bindgen)]
#[cfg_attr(not(slim), allow(dead_code))]
pub fn declarations() -> String {
    fn interface<T: Record + Field>() -> String {
        format!("export interface {} {{\n{}}}\n", T::typescript(), T::members())
    }
    [
        values::declare_names(),
        interface::<EngineOptions>(),
        interface::<StencilOptions>(),
        interface::<ImageOptions>(),
        interface::<Stroke>(),
        format!("export type RegionShape = {};\n", RegionShape::typescript()),
        format!("export type RegionEffect = {};\n", RegionEffect::typescript()),
        format!(
            "export type Region = RegionShape & RegionEffect & {{\n{}}};\n",
            RegionOptions::members()
        ),
        interface::<SaveOptions>(),
        interface::<View>(),
    ]
    .join("\n")
}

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

impl ImageOptions {
    /// `attachment` gives the bytes that came beside the JSON, by their place.
    pub fn into_options(self, attachment: &dyn Fn(usize) -> Result<Vec<u8>>) -> Result<Options> {
        let regions = self.regions.unwrap_or_default();
        let count = regions.len();
        let region = |(index, region): (usize, RegionOptions)| {
            numbered(RegionOptions::NOUN, index, count, region.into_region(attachment))
        };
        Ok(Options {
            stencil: self.stencil.into_stencil()?,
            grey: self.grey.unwrap_or_default(),
            light: self.light.unwrap_or_default(),
            regions: regions.into_iter().enumerate().map(region).collect::<Result<_>>()?,
            overlap: self.overlap.unwrap_or_default(),
            clear_invisible: self.clearInvisible.unwrap_or_default(),
        })
    }
}

impl RegionOptions {
    fn into_region(self, attachment: &dyn Fn(usize) -> Result<Vec<u8>>) -> Result<Region> {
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
        let mut region = match effect {
            RegionEffect::Blur(BlurEffect { blur: Some(blur) }) if blur.leaves_size_open() => {
                let mut region = Region::new(shape, Effect::Blur(None))?;
                let steps = blur.steps.unwrap_or(1);
                Stencil::default().with_steps(steps)?;
                region.default_blur = (blur.edge.unwrap_or(Edge::Renormalize), steps);
                region
            }
            RegionEffect::Blur(BlurEffect { blur }) => Region::new(
                shape,
                Effect::Blur(blur.map(StencilOptions::into_stencil).transpose()?),
            )?,
            RegionEffect::Pixelate(PixelateEffect { block }) => {
                Region::new(shape, Effect::Pixelate(block))?
            }
            RegionEffect::Fill(FillEffect { color }) => {
                Region::new(shape, Effect::Fill(color.map_or([0; 3], |Colour(rgb)| rgb)))?
            }
        };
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

impl From<View> for view::View {
    fn from(given: View) -> Self {
        let usual = Self::new(given.width, given.height);
        Self {
            x: given.x.unwrap_or(usual.x),
            y: given.y.unwrap_or(usual.y),
            scale: given.scale.unwrap_or(usual.scale),
            split: given.split.unwrap_or(usual.split),
            slice: given.slice.unwrap_or(usual.slice),
            range: given.range,
            levels: given.levels,
            ..usual
        }
    }
}
