//! The one call that JavaScript makes in a codec's instance.

use std::ops::ControlFlow;

use js_sys::{Array, JSON, Reflect, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::messages::{Description, Descriptions, Opened, Request, Saved, from_bytes, to_bytes};
use crate::base::control::Control;
use crate::base::error::{Error, LazyCodec, Result};
use crate::file::{self, Document, Libwebp};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Host;

    /// Takes the share done. If it throws, the run ends and the instance is thrown away.
    #[wasm_bindgen(method)]
    fn report(this: &Host, done: f64);

    #[wasm_bindgen(method, getter)]
    fn libwebp(this: &Host) -> Option<Libwebp>;
}

/// How a run ended. `Outcome` in `js/codec.js` is its type there.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Outcome {
    Done,
    Failed { reason: String, is_out_of_memory: bool, browser_may_decode: bool },
    NeedsHeavy { browser_may_decode: bool },
    NeedsLibwebp,
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        match error {
            Error::NeedsCodec(LazyCodec::Libwebp) => Self::NeedsLibwebp,
            Error::NeedsCodec(codec) => {
                Self::NeedsHeavy { browser_may_decode: codec == LazyCodec::RareReader }
            }
            _ => Self::Failed {
                reason: error.to_string(),
                is_out_of_memory: matches!(error, Error::OutOfMemory(_)),
                browser_may_decode: matches!(error, Error::ForeignFormat(_)),
            },
        }
    }
}

/// Gives an [`Outcome`]. If that is `done`, it also has the answer's `message` and `bodies`.
#[wasm_bindgen(js_name = runCodec)]
pub fn run_codec(message: &[u8], bodies: Vec<Uint8Array>, host: &Host) -> JsValue {
    file::set_libwebp(host.libwebp());
    let control = Control::default().on_progress(|done| {
        host.report(done);
        ControlFlow::Continue(())
    });
    let (outcome, (message, bodies)) = match answer(from_bytes(message), &bodies, &control) {
        Ok(answer) => (Outcome::Done, answer),
        Err(error) => (error.into(), Default::default()),
    };
    let json = serde_json::to_string(&outcome).expect("an outcome is plain data");
    let reply = JSON::parse(&json).expect("serde_json writes JSON");
    for (key, value) in
        [("message", Uint8Array::from(&message[..]).into()), ("bodies", bodies.into())]
    {
        Reflect::set(&reply, &key.into(), &value).expect("a new object takes any key");
    }
    reply
}

fn answer(request: Request, bodies: &[Uint8Array], control: &Control) -> Result<(Vec<u8>, Array)> {
    match request {
        Request::Open(opening) => {
            let Document { frames, timing, format, removed, warnings } =
                file::open(&bodies[0].to_vec(), &opening, control)?;
            let mut descriptions = Descriptions::default();
            frames.iter().for_each(|frame| descriptions.push(Description::of(frame)));
            let refusal_to_hide = opening.refusal_to_hide(&warnings);
            let message = to_bytes(&Opened {
                descriptions,
                timing,
                format,
                removed,
                refusal_to_hide,
                warnings,
            });
            Ok((message, frames.into_iter().map(|it| Uint8Array::from(it.bytes())).collect()))
        }
        Request::Save { descriptions, timing, saving } => {
            let frames =
                descriptions.iter().zip(bodies).map(|(it, samples)| it.with_samples(samples));
            let frames = frames.collect::<Result<_>>()?;
            let (format, removed, warnings) = (saving.format, Vec::new(), Vec::new());
            let file =
                Document { frames, timing, format, removed, warnings }.save(&saving, control)?;
            let (media_type, extension) = (file.media_type, file.extension);
            let message = to_bytes(&Saved { media_type, extension, warnings: file.warnings });
            Ok((message, Array::of1(&Uint8Array::from(&file.bytes[..]))))
        }
    }
}
