//! The engine's end of the messages to a codec, which runs in another instance: see `codec/`.

use js_sys::{Function, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::calls::{JsResult, control};
use super::engine::Core;
use super::heap;
use super::pictures::Open;
use super::transfer::{to_js, with_warnings};
use crate::base::error::Error;
use crate::codec::messages::{
    Description, Descriptions, Opened, Request, Saved, from_bytes, to_bytes,
};
use crate::options::{SaveOptions, fields};

/// A format of one frame is sent this many, so that its codec sees that there are more, and warns.
const FRAMES_FOR_A_STILL: usize = 2;

#[wasm_bindgen]
impl Core {
    /// Takes in a codec's answer, with the samples of the first frame.
    #[wasm_bindgen(js_name = openDecoded)]
    pub fn open_decoded(&mut self, message: &[u8], samples: &Uint8Array) -> JsResult {
        let Opened { descriptions, timing, format, removed, refusal_to_hide, warnings } =
            from_bytes(message);
        heap::reserve(samples.length().into())?;
        let first =
            descriptions.iter().next().expect("a file has a frame").with_samples(samples)?;
        let open =
            Open { frames: descriptions, timing, refusal_to_hide, ..Open::new(first, format) };
        Ok(self.pictures.add(open, &removed, &warnings))
    }

    /// Opens one of a file's frames as a picture of its own.
    #[wasm_bindgen(js_name = openFrame)]
    pub fn open_frame(&mut self, id: u32, index: usize, samples: &Uint8Array) -> JsResult {
        let Open { frames, format, .. } = self.pictures.get(id)?;
        heap::reserve(samples.length().into())?;
        let frame =
            frames.iter().nth(index).expect("the file has this frame").with_samples(samples)?;
        let open = Open::new(frame, *format);
        Ok(self.pictures.add(open, &[], &[]))
    }

    /// Begins a save. Gives the `format`, how many `frames` its codec needs, and whether the result
    /// `isOnGpu`, and must first be read back.
    #[wasm_bindgen(js_name = planSave)]
    pub fn plan_save(&mut self, id: u32, options: &str) -> JsResult {
        let Open { picture, timing, format, frames, save, .. } = self.pictures.get(id)?;
        let saving = fields::parse::<SaveOptions>("options", options)?.into_saving(*format);
        let (format, count) = (saving.format, frames.iter().count().max(1));
        let holds_all =
            if timing.is_some() { format.holds_animation() } else { format.holds_pages() };
        *save = Some((saving, Descriptions::default()));
        Ok(to_js(&json!({
            "format": format,
            "frames": if holds_all { count } else { count.min(FRAMES_FOR_A_STILL) },
            "isOnGpu": picture.cache.latest.is_some() && picture.cache.on_host().is_none(),
        })))
    }

    /// Adds the result of the picture `frame` to a save, and gives its samples, in `spare` if they fit.
    #[wasm_bindgen(js_name = addToSave)]
    pub async fn add_to_save(
        &mut self,
        id: u32,
        frame: u32,
        spare: Option<Uint8Array>,
        watch: Function,
    ) -> JsResult<Uint8Array> {
        let file = self.pictures.get(id)?;
        let (saving, mut descriptions) = file.save.take().expect("it was planned");
        let refusal = file.refusal_to_hide.clone().filter(|_| saving.format.holds_pages());
        let (picture, control) = (&mut self.pictures.get(frame)?.picture, &control(watch));
        let floats = picture.result_in_floats(&mut self.engine, &saving, control).await?;
        let mut description = Description::of(floats.as_ref().unwrap_or(&picture.original));
        if let Some(latest) = &picture.cache.latest {
            if let Some(refusal) = refusal.filter(|_| latest.options.hides()) {
                return Err(Error::Invalid(refusal).into());
            }
            latest.options.label(&mut description.origin, &mut description.axes);
        }
        descriptions.push(description);
        let samples = match floats {
            Some(floats) => floats.bytes().into(),
            None => self.result_bytes(frame, spare, control).await?,
        };
        self.pictures.get(id)?.save = Some((saving, descriptions));
        Ok(samples)
    }

    /// The message that asks a codec to save the frames that were added.
    #[wasm_bindgen(js_name = saveRequest)]
    pub fn save_request(&mut self, id: u32) -> JsResult<Vec<u8>> {
        let Open { timing, save, .. } = self.pictures.get(id)?;
        let (saving, descriptions) = save.take().expect("it was planned");
        Ok(to_bytes(&Request::Save { descriptions, timing: timing.clone(), saving }))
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
