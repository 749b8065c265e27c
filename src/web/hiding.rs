//! The job's steps that JavaScript takes one at a time: searches, and the warnings of a clip or a save.

use js_sys::{Array, Function};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::calls::{JsResult, control};
use super::engine::Core;
use super::request::Request;
use super::transfer::{Numbers, reply, to_js, with_warnings};
use crate::base::error::Error;
use crate::base::progress::{Progress, run_now};
use crate::base::warning::{Warning, WarningCode};
use crate::detect::faces::face;
use crate::detect::person::Detail;
use crate::detect::pyramid::{self, Pyramid};
use crate::detect::text::{Line, Word, find_lines};
use crate::detect::tracks::{self, Track};
use crate::engine::{FilterCount, Held, HeldFrames, Searched};
use crate::job;
use crate::options::fields;
use crate::spec::shape::Shape;

/// The option `minScore` from its JSON, or else the default.
#[wasm_bindgen(js_name = minScoreOf)]
pub fn min_score_of(json: &str) -> JsResult<f64> {
    Ok(face::min_score(fields::parse("minScore", json)?)?)
}

/// The JavaScript API's `Track`, with its thumbnail's `side` and `bytes`.
fn describe(track: &Track) -> JsValue {
    let about = json!({
        "first": track.first,
        "regions": Vec::from_iter((track.first..).map_while(|frame| track.at(frame))),
        "score": track.score,
        "doubts": Value::from_iter(track.doubts.iter().map(|it| [*it.start(), *it.end()])),
        "side": track.thumbnail.width,
    });
    reply(&about, track.thumbnail.bytes())
}

/// A search of a clip.
#[wasm_bindgen]
pub struct ClipSearch {
    own: job::ClipSearch,
    /// The frames that wait on the GPU, and their seconds.
    held: HeldFrames,
    times: Vec<f64>,
}

#[wasm_bindgen]
impl ClipSearch {
    #[wasm_bindgen(constructor)]
    pub fn new(
        wanted: &Request,
        length: Option<usize>,
        is_video: bool,
        are_pages: bool,
    ) -> JsResult<Self> {
        let own = job::ClipSearch::new(&wanted.to_job()?, length, is_video, are_pages);
        Ok(Self { own, held: HeldFrames::default(), times: Vec::new() })
    }

    /// What searched, and what went wrong on the way.
    pub fn report(&self) -> JsValue {
        to_js(&with_warnings(json!({ "backend": self.own.backend }), &self.own.warnings))
    }

    pub fn tracks(&self, min_score: f64) -> Array {
        self.own.tracks(min_score).iter().map(describe).collect()
    }

    /// The JavaScript API's `TextTracks`.
    #[wasm_bindgen(js_name = textTracks)]
    pub fn text_tracks(&self) -> JsValue {
        let [text, secrets] = self.own.text.each_ref().map(|it| it.tracks());
        to_js(&json!({ "text": text, "secrets": secrets }))
    }

    /// The `faces`, the `text` and the `secrets` to hide in the latest frame of a live clip.
    pub fn live(&mut self, min_score: f64) -> JsValue {
        let [text, secrets] = self.own.text.each_mut().map(|it| it.live());
        to_js(
            &json!({ "faces": self.own.tracker.live(min_score), "text": text, "secrets": secrets }),
        )
    }
}

/// The following of a box through a clip.
#[wasm_bindgen]
pub struct Follower(tracks::Follower);

#[wasm_bindgen]
impl Follower {
    /// Follows the request's one region, on frames of this shape.
    #[wasm_bindgen(constructor)]
    pub fn new(request: &Request, shape: &str, start: usize, frames: usize) -> JsResult<Self> {
        let [height, width] = fields::parse::<[f64; 2]>("shape", shape)?;
        let refusal = match request.to_options()?.regions[0].shape {
            Shape::Rectangle(sides @ [x, y, across, down])
            | Shape::Ellipse(sides @ [x, y, across, down]) => {
                if x < width && y < height && x + across > 0.0 && y + down > 0.0 {
                    return Ok(Self(tracks::Follower::new(sides, start, frames)));
                }
                "The region to follow lies outside the picture."
            }
            _ => "Only a rectangle or an ellipse can be followed.",
        };
        Err(Error::Invalid(refusal.into()).into())
    }

    pub fn add(&mut self, index: usize, frame: &Numbers) -> JsResult<()> {
        let content = frame.to_content(2)?;
        let image = pyramid::as_rgb(job::image_to_search(&content)?)?;
        let pyramid = run_now(Pyramid::new(&image, Progress::default()))?;
        self.0.add(index, [image.width, image.height], &pyramid);
        Ok(())
    }

    pub fn track(&self) -> JsValue {
        describe(&self.0.track())
    }
}

#[wasm_bindgen]
impl Core {
    /// This must succeed before any call that needs the model.
    #[wasm_bindgen(js_name = addModel)]
    pub fn add_model(&mut self, name: &str, file: &[u8]) -> JsResult<()> {
        self.models = self.models.clone().with(name, file)?;
        Ok(())
    }

    /// Gives the JavaScript API's `FoundText`.
    #[wasm_bindgen(js_name = findText)]
    pub async fn find_text(&mut self, id: u32, reads: bool, watch: Function) -> JsResult {
        let (mut search, control) =
            (self.pictures.get(id)?.search(&mut self.engine, &self.models), control(watch));
        let Searched { found, backend, warnings } = search.lines(reads, control.progress()).await?;
        let word =
            |it: &Word| json!({ "region": it.region, "text": it.text, "secret": it.is_secret });
        let line = |it: &Line| json!({ "region": it.region, "text": it.text(), "words": Value::from_iter(it.words.iter().map(word)) });
        let secrets = Vec::from_iter(found.iter().flat_map(Line::secrets));
        let about = json!({ "lines": Value::from_iter(found.iter().map(line)), "secrets": secrets, "backend": backend });
        Ok(to_js(&with_warnings(about, warnings)))
    }

    /// Gives the `width`, the `height` and the `bytes` of the person's mask.
    #[wasm_bindgen(js_name = findPerson)]
    pub async fn find_person(&mut self, id: u32) -> JsResult {
        let mut search = self.pictures.get(id)?.search(&mut self.engine, &self.models);
        let Shape::Mask { data, width, height } =
            &search.person(Detail::STILL, Progress::default()).await?.found
        else {
            unreachable!("a search gives a mask")
        };
        Ok(reply(&json!({ "width": width, "height": height }), &data[..]))
    }

    /// Gives the JavaScript API's `FoundFaces`.
    #[wasm_bindgen(js_name = findFaces)]
    pub async fn find_faces(&mut self, id: u32, min_score: f64, watch: Function) -> JsResult {
        let (mut search, control) =
            (self.pictures.get(id)?.search(&mut self.engine, &self.models), control(watch));
        let found = search.faces(control.progress()).await?.clone();
        let found = found.with_min_score(min_score)?;
        let about = json!({
            "regions": found.faces,
            "scores": Value::from_iter(found.faces.iter().map(|face| face.score)),
            "nearMisses": found.near_misses,
            "minScore": min_score,
            "backend": found.backend,
        });
        Ok(to_js(&with_warnings(about, &found.warnings)))
    }

    /// Adds a clip's next frame to a search. With no `frame`, it is the one in the stream's buffer.
    #[wasm_bindgen(js_name = searchFrame)]
    pub async fn search_frame(
        &mut self,
        search: &mut ClipSearch,
        time: f64,
        frame: Option<Numbers>,
        watch: Function,
    ) -> JsResult<()> {
        let (models, control) = (&self.models, control(watch));
        let ClipSearch { own, held, times } = search;
        if let Some(frame) = frame {
            let frame = (time, &frame.to_content(1)?);
            return Ok(own.add(&mut self.engine, frame, models, &control).await?);
        }
        let stream = self.stream.as_ref().expect("the frame's buffers were asked for");
        if let Some(reads) = own.reads_text {
            let model = models.text()?;
            let detector = async |held: Held<'_>| {
                find_lines(&held, model, reads, control.progress().silent()).await
            };
            own.take_lines(&stream.detect(detector).await?);
        }
        if !own.wants_faces {
            return Ok(());
        }
        times.push(time);
        let is_last = own.tracker.frames_left().is_none_or(|left| left == times.len());
        if !is_last && stream.has_room_beside(held) {
            return Ok(stream.hold(held)?);
        }
        let times = std::mem::take(times);
        let briefs = Vec::from_iter((0..times.len()).map(|ahead| own.brief(ahead, true)));
        let all =
            Box::pin(stream.search(held, models.faces()?, &briefs, control.progress())).await?;
        times.into_iter().zip(all).for_each(|(time, searched)| own.take(time, searched));
        if is_last {
            *held = HeldFrames::default();
        }
        Ok(())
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
