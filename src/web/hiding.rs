//! The job's steps that JavaScript takes one at a time: searches, and the warnings of a clip or a save.

use js_sys::{Array, Function};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::calls::{JsResult, control};
use super::engine::Core;
use super::transfer::{Numbers, ellipse, reply, to_js, with_warnings};
use crate::base::warning::{Warning, WarningCode};
use crate::engine::{FaceWeights, FilterCount};
use crate::job;

/// A search of a clip that is under way.
#[wasm_bindgen]
pub struct ClipSearch(job::ClipSearch);

#[wasm_bindgen]
impl ClipSearch {
    #[wasm_bindgen(constructor)]
    pub fn new(times: Vec<f64>, is_video: bool, are_pages: bool) -> Self {
        Self(job::ClipSearch::new(times, is_video, are_pages))
    }

    /// What searched, and what went wrong on the way.
    pub fn report(&self) -> JsValue {
        to_js(&with_warnings(json!({ "backend": self.0.backend }), &self.0.warnings))
    }

    /// Each track, with its thumbnail's `side` and `bytes`.
    pub fn tracks(&self) -> Array {
        let describe = |track: crate::Track| {
            let regions = Value::from_iter(track.heads.iter().map(ellipse));
            let (first, score, side) = (track.first, track.score, track.thumbnail.width);
            let about = json!({ "first": first, "regions": regions, "score": score, "side": side });
            reply(&about, track.thumbnail.bytes())
        };
        self.0.tracks().into_iter().map(describe).collect()
    }
}

#[wasm_bindgen]
impl Core {
    /// This must succeed before any call that searches.
    #[wasm_bindgen(js_name = setFaceWeights)]
    pub fn set_face_weights(&mut self, file: &[u8]) -> JsResult<()> {
        self.face_weights = Some(FaceWeights::from_bytes(file)?);
        Ok(())
    }

    /// Gives the JavaScript API's `FoundFaces`.
    #[wasm_bindgen(js_name = findFaces)]
    pub async fn find_faces(&mut self, id: u32, watch: Function) -> JsResult {
        let image = job::image_to_search(&self.pictures.get(id)?.picture.original)?;
        let weights = self.face_weights.as_ref().expect("the weights were set");
        let found = self.engine.find_faces(image, weights, &control(watch)).await?;
        let about = json!({
            "regions": Value::from_iter(found.faces.iter().map(|face| ellipse(&face.head))),
            "scores": Value::from_iter(found.faces.iter().map(|face| face.score)),
            "nearMisses": Value::from_iter(found.near_misses.iter().map(|face| ellipse(&face.head))),
            "backend": found.backend,
        });
        Ok(to_js(&with_warnings(about, &found.warnings)))
    }

    /// Adds a clip's next frame to a search.
    #[wasm_bindgen(js_name = searchFrame)]
    pub async fn search_frame(
        &mut self,
        search: &mut ClipSearch,
        frame: Numbers,
        watch: Function,
    ) -> JsResult<()> {
        let weights = self.face_weights.as_ref().expect("the weights were set");
        Ok(search.0.add(&mut self.engine, &frame.to_content(1)?, weights, &control(watch)).await?)
    }
}

/// Warnings as JavaScript's reports hold them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WarningLists {
    warnings: Vec<String>,
    warning_codes: Vec<WarningCode>,
}

fn warnings_in(json: &str) -> Vec<Warning> {
    let lists: WarningLists = serde_json::from_str(json).expect("the package wrote the lists");
    (lists.warning_codes.into_iter().zip(lists.warnings)).map(|(code, it)| code.with(it)).collect()
}

/// The warnings of a clip, from those of the frames so far and those of one more.
#[wasm_bindgen(js_name = mergeFrameWarnings)]
pub fn merge_frame_warnings(so_far: &str, frame: &str) -> JsValue {
    let mut warnings = warnings_in(so_far);
    job::merge_frame_warnings(&mut warnings, warnings_in(frame));
    to_js(&with_warnings(json!({}), &warnings))
}

/// The warnings for a save after these calls of `filter`. It throws if the save must not be made.
#[wasm_bindgen(js_name = checkSaved)]
pub fn check_saved(asked: u32, last_succeeded: u32) -> JsResult {
    let warning = job::check_saved(FilterCount { asked, last_succeeded })?;
    Ok(to_js(&with_warnings(json!({}), warning.as_slice())))
}
