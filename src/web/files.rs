//! The engine's end of the messages to a codec, which runs in another instance: see `codec/`.

use js_sys::Uint8Array;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::calls::JsResult;
use super::engine::{Core, Open};
use super::heap;
use super::transfer::{reply, to_js, with_warnings};
use crate::codec::messages::{Description, Opened, Request, Saved, from_bytes, to_bytes};
use crate::options::{SaveOptions, fields};

#[wasm_bindgen]
impl Core {
    /// Takes in a codec's answer, with the samples of the picture or of an animation's first frame.
    #[wasm_bindgen(js_name = openDecoded)]
    pub fn open_decoded(&mut self, message: &[u8], samples: &Uint8Array) -> JsResult {
        let Opened { description, timing, format, removed, warnings } = from_bytes(message);
        heap::reserve(samples.length().into())?;
        let mut content = description.blank()?;
        samples.copy_to(content.bytes_mut());
        Ok(self.pictures.add(content, timing, format, &removed, &warnings))
    }

    /// The message that asks a codec to save, in `bytes`; the `format`; how many `frames` that holds;
    /// and whether the result `isOnGpu`, and must first be read back.
    #[wasm_bindgen(js_name = planSave)]
    pub fn plan_save(&mut self, id: u32, options: &str) -> JsResult {
        let Open { picture, timing, format, .. } = self.pictures.get(id)?;
        let saving = fields::parse::<SaveOptions>("options", options)?.into_saving(*format);
        let animation = timing.as_ref().filter(|_| saving.format.holds_animation());
        let about = json!({
            "format": saving.format,
            "frames": animation.map_or(1, |timing| timing.delays.len()),
            "isOnGpu": picture.cache.latest.is_some() && picture.cache.on_host().is_none(),
        });
        let description = Description::of(&picture.original).into();
        let request = Request::Save { description, timing: timing.clone(), saving };
        Ok(reply(&about, &to_bytes(&request)[..]))
    }

    /// What a codec says of the file that it saved, and what the picture has yet to warn of.
    #[wasm_bindgen(js_name = finishSave)]
    pub fn finish_save(&mut self, id: u32, message: &[u8]) -> JsResult {
        let Saved { media_type, extension, warnings } = from_bytes(message);
        let pending = std::mem::take(&mut self.pictures.get(id)?.picture.cache.pending_warnings);
        let names = json!({ "mediaType": media_type, "extension": extension });
        Ok(to_js(&with_warnings(names, &[pending, warnings].concat())))
    }
}
