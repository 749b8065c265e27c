//! The options' keys. `scripts/package` writes their TypeScript types from here.

use serde_json::Value;

use super::detectors::{BackgroundSettings, Detector, TextSettings};
use super::faces::FaceSettings;
use super::fields::{Field, Fields, Record, member, record};
use super::region::RegionOptions;
use super::stencil::StencilOptions;
use super::values::{AxisNames, BackendOrAuto, FrameChoice, Quality, Side};
use crate::base::error::Result;
use crate::file::{Format, Saving};
use crate::gpu::AdapterId;
use crate::spec::options::{Light, Overlap};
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

record!(AxesOption {
    /// Names an array's axes, slowest first, by letters from `TZCYXS`. One size applies to `Z`, `Y` and `X`.
    axes: Option<AxisNames>,
});

record!(ImageOptions {
    grey: Option<bool>,
    light: Option<Light>,
    /// Only these change, but for `grey`. An empty list leaves the picture as it is, with a warning.
    regions: Option<Vec<RegionOptions>>,
    /// Which effect shows where regions overlap; `strongest` by default, which never uncovers.
    overlap: Option<Overlap>,
    /// Erases the colour of every pixel of alpha 0. It is on by default whenever anything is hidden.
    clearInvisible: Option<bool>,
    ..stencil: StencilOptions,
    ..axes: AxesOption,
});

record!(FacesOption {
    /// Finds the faces and adds a region for each. The call's own stencil, if it has one, is their blur.
    faces: Option<Detector<FaceSettings>>,
});

record!(DetectorOptions {
    /// Finds every line of text, number plates and signs too, and covers each, by default with a fill.
    text: Option<Detector<TextSettings>>,
    /// Like `text`, for only e-mail addresses, phone, card and account numbers, IP addresses, keys and tokens. Names are not looked for.
    secrets: Option<Detector<TextSettings>>,
    /// Keeps the person in front sharp, and gives all else the effect. It is for looks, and hides nobody.
    background: Option<Detector<BackgroundSettings>>,
    ..faces: FacesOption,
});

record!(FramesOption {
    /// With `all`, the default, an animation stays one, and a TIFF stack is an array. `pages` takes a
    /// stack's pages as pictures, and `stack` takes equal pages as a stack.
    frames: Option<FrameChoice>,
});

record!(SaveOptions {
    /// By default the input's format, else JPEG for HEIC, else PNG.
    format: Option<Format>,
    /// For JPEG and lossy WebP: 1 to 100, or `keep`, the default. That saves a JPEG with its own tables,
    /// a lossy WebP at about its own quality, an uncompressed TIFF as one, and anything else at 90.
    quality: Option<Quality>,
    /// Whether WebP is lossy. By default it is if the original is a lossy WebP.
    lossy: Option<bool>,
    /// Scales a larger picture down after the edit, so that its longer side has this many pixels.
    maxSide: Option<Side>,
});

record!(EditOptions { ..image: ImageOptions, ..detectors: DetectorOptions, });
record!(FileOptions { ..frames: FramesOption, ..save: SaveOptions, });
record!(JobOptions { ..edit: EditOptions, ..file: FileOptions, });

impl SaveOptions {
    /// `usual` is the format if the options name none.
    pub fn into_saving(self, usual: Format) -> Saving {
        let mut saving = Saving::new(self.format.unwrap_or(usual));
        if let Some(Quality::Level(quality)) = self.quality {
            saving = saving.with_quality(quality);
        }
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
    /// For an array: which plane of `Y` and `X`, counted in row-major order through the other axes.
    slice: Option<usize>,
    /// For an array: the values drawn black and white; `info.range` by default. NaN is magenta.
    range: Option<[f64; 2]>,
    /// For an image: the levels drawn black and white; `info.range` by default.
    levels: Option<[f64; 2]>,
});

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
