//! An engine's end of the codecs' jobs, which run in another instance: see `codec.rs`.

use js_sys::Uint8Array;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::calls::JsResult;
use super::engine::{Core, Open};
use super::heap;
use super::transfer::{reply, to_js};
use crate::codec;
use crate::options::{SaveOptions, fields};

#[wasm_bindgen]
impl Core {
    /// Takes in the two parts of what a codec decoded.
    #[wasm_bindgen(js_name = openDecoded)]
    pub fn open_decoded(&mut self, header: &[u8], samples: &Uint8Array) -> JsResult {
        let codec::Opened { description, format, removed, warnings } = codec::from_header(header);
        heap::make_room(samples.length().into())?;
        let mut content = description.blank()?;
        samples.copy_to(content.bytes_mut());
        Ok(self.pictures.add(content, format, &removed, &warnings))
    }

    /// The header of a codec's job to encode the result, in `bytes`; the format; and whether the
    /// result must first be read back.
    #[wasm_bindgen(js_name = planSave)]
    pub fn plan_save(&mut self, id: u32, options: &str) -> JsResult {
        let Open { picture, format, .. } = self.pictures.get(id)?;
        let saving = fields::parse::<SaveOptions>("options", options)?.into_saving(*format);
        let about = json!({
            "format": saving.format,
            "isOnGpu": picture.cache.latest.is_some() && picture.cache.on_host().is_none(),
        });
        let header: codec::ToSave = (codec::Description::of(&picture.original), saving);
        Ok(reply(&about, &codec::to_header(&header)[..]))
    }

    /// What the header of an encoded file says, and what the picture has yet to warn of.
    #[wasm_bindgen(js_name = finishSave)]
    pub fn finish_save(&mut self, id: u32, header: &[u8]) -> JsResult {
        let (media_type, extension, warnings): codec::Saved = codec::from_header(header);
        let pending_warnings =
            std::mem::take(&mut self.pictures.get(id)?.picture.cache.pending_warnings);
        let warnings = [pending_warnings, warnings].concat();
        Ok(to_js(&json!({ "mediaType": media_type, "extension": extension, "warnings": warnings })))
    }
}
