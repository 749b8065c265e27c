//! The JavaScript API's options. `scripts/package` writes their TypeScript types from here.

use js_sys::Uint8Array;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::fields::{self, Field, Fields, Record, declare_union, member, record, union};
use super::values::{self, Attachment, BackendOrAuto, Colour, KernelRows, Quality, Side, numbered};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::file::{Format, Saving};
use crate::gpu::AdapterId;
use crate::spec::edge::Edge;
use crate::spec::options::{Light, Options, Overlap};
use crate::spec::per_axis::PerAxis;
use crate::spec::region::{Effect, Region};
use crate::spec::shape::{self, Shape};
use crate::spec::stencil::{FilterName, Stencil};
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

record!(StencilOptions {
    /// By default `custom` with a `kernel`, `gaussian` with a `sigma`, and else `manhattan`.
    filter: Option<FilterName>,
    /// Whole pixels: one number, or one per axis, slowest first. Not for `custom`.
    radius: Option<PerAxis<usize>>,
    /// For `gaussian` only, which needs it: one number, or one per axis.
    sigma: Option<PerAxis<f64>>,
    /// For `custom` only: rows of numbers with odd sides, or text as `parseKernel` reads it.
    kernel: Option<KernelRows>,
    edge: Option<Edge>,
    steps: Option<usize>,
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
    data: Attachment,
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
    /// and subsampling, and a lossy WebP as one at about its own quality.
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
});

/// The TypeScript declarations of all options. Only the slim wasm has them, to spare a first visit.
#[cfg_attr(slim, wasm_bindgen)]
#[cfg_attr(not(slim), expect(dead_code))]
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

#[wasm_bindgen]
extern "C" {
    /// Options as JSON, with the bytes of their masks beside it. Twin: `Request` in `js/options.js`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Request;

    #[wasm_bindgen(method, getter)]
    fn json(this: &Request) -> String;

    #[wasm_bindgen(method, getter)]
    fn attachments(this: &Request) -> js_sys::Array;
}

impl Request {
    pub fn to_options(&self) -> Result<Options> {
        let given: ImageOptions = fields::parse("options", &self.json())?;
        let regions = given.regions.unwrap_or_default();
        let count = regions.len();
        let region =
            |(index, region)| numbered(RegionOptions::NOUN, index, count, self.region(region));
        Ok(Options {
            stencil: given.stencil.into_stencil()?,
            grey: given.grey.unwrap_or_default(),
            light: given.light.unwrap_or_default(),
            regions: regions.into_iter().enumerate().map(region).collect::<Result<_>>()?,
            overlap: given.overlap.unwrap_or_default(),
            clear_invisible: given.clearInvisible.unwrap_or_default(),
        })
    }

    fn attachment(&self, Attachment(place): Attachment) -> Result<Vec<u8>> {
        let bytes = self.attachments().get(place as u32).dyn_into::<Uint8Array>();
        let bytes =
            bytes.map_err(|_| Error::Invalid("A mask's data must be a Uint8Array.".into()))?;
        memory::check_for::<u8>(bytes.length() as usize).map(|()| bytes.to_vec())
    }

    fn region(&self, RegionOptions(shape, effect, edge): RegionOptions) -> Result<Region> {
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
                (Shape::Mask { data: self.attachment(data)?, width, height }, None)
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

impl StencilOptions {
    /// Whether these leave a region its default Gaussian.
    fn leaves_size_open(&self) -> bool {
        self.filter.is_none_or(|name| name == FilterName::Gaussian)
            && self.radius.is_none()
            && self.sigma.is_none()
            && self.kernel.is_none()
    }

    fn into_stencil(self) -> Result<Stencil> {
        let kernel = self.kernel.map(|KernelRows(rows)| rows);
        let mut stencil = Stencil::named(self.filter, self.radius, self.sigma, kernel)?;
        if let Some(edge) = self.edge {
            stencil = stencil.with_edge(edge)?;
        }
        stencil.with_steps(self.steps.unwrap_or(1))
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
            ..usual
        }
    }
}
