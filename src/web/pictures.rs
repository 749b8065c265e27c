//! The pictures that an engine keeps for JavaScript, and what it tells of them.

use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use super::transfer::{to_js, with_warnings};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::codec::messages::{Description, Descriptions};
use crate::data::axes;
use crate::data::content::{Content, SampleType};
use crate::detect::models::Models;
use crate::engine::{Engine, Picture};
use crate::file::{Format, Saving, Timing};
use crate::job::{Findings, StillSearch};

pub struct Open {
    pub picture: Picture,
    pub findings: Findings,
    /// The format to save in by default.
    pub format: Format,
    /// If the picture came from a file: all of that file's frames, of which it is the first.
    pub frames: Descriptions,
    /// Set if those frames are an animation's.
    pub timing: Option<Timing>,
    /// Set if those frames must not all be saved with something hidden.
    pub refusal_to_hide: Option<String>,
    /// A save that is under way, and the frames that it has so far.
    pub save: Option<(Saving, Descriptions)>,
}

impl Open {
    pub fn new(content: Content, format: Format) -> Self {
        Self {
            picture: Picture::new(content),
            findings: Findings::default(),
            format,
            frames: Descriptions::default(),
            timing: None,
            refusal_to_hide: None,
            save: None,
        }
    }

    /// The picture's searches, which run on the GPU that it stays on.
    pub fn search<'a>(&'a mut self, engine: &'a mut Engine, models: &'a Models) -> StillSearch<'a> {
        let Self { picture: Picture { original, cache, .. }, findings, .. } = self;
        StillSearch {
            engine,
            content: original,
            resident: Some(&mut cache.storage.resident),
            findings,
            models,
        }
    }
}

#[derive(Default)]
pub struct Pictures {
    open: Vec<(u32, Open)>,
    opened: u32,
}

impl Pictures {
    pub fn get(&mut self, id: u32) -> Result<&mut Open> {
        let found = self.open.iter_mut().find(|(own, _)| *own == id).map(|(_, open)| open);
        found.ok_or_else(|| Error::Invalid("The picture is closed.".into()))
    }

    pub fn close(&mut self, id: u32) {
        self.open.retain(|(own, _)| *own != id);
    }

    /// Returns the picture's id, and the JavaScript API's `PictureInfo` or `ClipInfo` but for its ranges and time.
    pub fn add(&mut self, open: Open, removed: &[&str], warnings: &[Warning]) -> JsValue {
        let (content, count) = (&open.picture.original, open.frames.iter().count());
        let mut info = layout_of(&Description::of(content));
        (info["format"], info["removed"]) = (json!(open.format), removed.into());
        info["lossy"] = content.origin().coding.is_lossy().into();
        if let Some(maxval) = content.as_image().and_then(|image| image.maxval()) {
            info["maxval"] = maxval.into();
        }
        if let Some((times, duration)) = open.timing.as_ref().map(Timing::times) {
            (info["times"], info["duration"]) = (times.into(), duration.into());
        } else if count > 1 {
            (info["times"], info["duration"]) = ((0..count).collect(), count.into());
            info["pages"] = open.frames.iter().map(layout_of).collect();
        }
        self.opened += 1;
        self.open.push((self.opened, open));
        to_js(&json!({ "id": self.opened, "info": with_warnings(info, warnings) }))
    }
}

/// The JavaScript API's `PageInfo`.
fn layout_of(Description { shape, axes, channels, sample_type, .. }: &Description) -> Value {
    let is_image = matches!(sample_type, SampleType::Uint8 | SampleType::Uint16);
    let names = axes.clone().unwrap_or_else(|| axes::default_names(shape.len()));
    let mut layout = json!({
        "kind": if is_image { "image" } else { "array" },
        "shape": shape,
        "axes": names,
        "channels": channels,
        "sampleType": sample_type,
    });
    if axes::has_unknown(&names, shape) {
        layout["likelyAxes"] = axes::likely_names(&names, shape).into();
    }
    layout
}
