//! An engine and its pictures. `js/queue.js` sees to it that only one call runs at a time.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::FutureExt;
use js_sys::{Function, Promise, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::pool::WorkerPool;
use super::transfer::{Layout, Numbers, read_rgba, reply, to_js, to_numbers};
use super::{JsResult, fields, heap, options, watcher};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::base::timings::since;
use crate::cpu::{Cpu, Pool};
use crate::data::content::Content;
use crate::engine::{Drawing, Engine, Picture};
use crate::file::{self, Format};

struct Kept {
    picture: Picture,
    /// The format to save in by default.
    format: Format,
}

#[derive(Default)]
struct Pictures {
    open: BTreeMap<u32, Kept>,
    opened: u32,
}

impl Pictures {
    fn get(&mut self, id: u32) -> Result<&mut Kept> {
        self.open.get_mut(&id).ok_or_else(|| Error::Invalid("The picture is closed.".into()))
    }

    /// Returns the picture's id, and the JavaScript API's `PictureInfo` but for its range.
    fn add(
        &mut self,
        content: Content,
        format: Format,
        removed: &[&str],
        warnings: &[String],
        decode: f64,
    ) -> JsValue {
        let picture = Picture::new(content);
        let content = &picture.original;
        let info = json!({
            "kind": if content.as_image().is_some() { "image" } else { "array" },
            "shape": content.shape(),
            "channels": content.channels(),
            "sampleType": content.sample_type(),
            "format": format,
            "removed": removed,
            "warnings": warnings,
            "decode": decode,
        });
        self.opened += 1;
        self.open.insert(self.opened, Kept { picture, format });
        to_js(&json!({ "id": self.opened, "info": info }))
    }
}

#[wasm_bindgen]
pub struct Core {
    engine: Engine,
    pictures: Pictures,
}

#[wasm_bindgen]
impl Core {
    pub async fn create(options: String, pool: Option<WorkerPool>) -> JsResult<Core> {
        let (backend, adapters, forced) = options::engine(&options)?;
        let cpu = Cpu { pool: pool.map(|pool| Rc::new(pool) as Rc<dyn Pool>) };
        Ok(Self {
            engine: Engine::create(backend, &adapters, cpu, forced).await?,
            pictures: Pictures::default(),
        })
    }

    pub fn status(&self) -> JsValue {
        let engine = &self.engine;
        to_js(
            &json!({ "backend": engine.backend(), "adapters": engine.adapters(), "warnings": engine.warnings() }),
        )
    }

    pub fn memory(&self) -> JsValue {
        let [content, working] = self.engine.gpu_memory();
        to_js(&json!({ "wasm": memory::held(), "gpu": content + working, "gpuWorking": working }))
    }

    #[wasm_bindgen(js_name = openFile)]
    pub fn open_file(&mut self, bytes: &Uint8Array) -> JsResult {
        let started = Instant::now();
        file::check_length(bytes.length().into())?;
        memory::check_for::<u8>(bytes.length() as usize)?;
        let decoded = file::decode(&bytes.to_vec())?;
        Ok(self.pictures.add(
            heap::settle(decoded.content, bytes.length() as usize)?,
            decoded.format,
            &decoded.removed,
            &decoded.warnings,
            since(started),
        ))
    }

    #[wasm_bindgen(js_name = openNumbers)]
    pub fn open_numbers(&mut self, numbers: &Numbers) -> JsResult {
        let content = numbers.to_content()?;
        let format = if content.as_image().is_some() { Format::Png } else { Format::Npy };
        Ok(self.pictures.add(content, format, &[], &[], 0.0))
    }

    pub fn range(&mut self, id: u32) -> JsResult {
        Ok(to_js(&self.pictures.get(id)?.picture.range()))
    }

    pub fn close(&mut self, id: u32) {
        self.pictures.open.remove(&id);
    }

    pub async fn filter(
        &mut self,
        id: u32,
        options: String,
        interactive: bool,
        watch: Function,
    ) -> JsResult {
        let (picture, options) = (&mut self.pictures.get(id)?.picture, options::filter(&options)?);
        Ok(to_js(
            &picture
                .filter(&mut self.engine, options, interactive, Progress::new(&watcher(watch)))
                .await?,
        ))
    }

    pub fn prepare(&self) -> Promise {
        wasm_bindgen_futures::future_to_promise(
            self.engine.prepare().map(|_| Ok(JsValue::UNDEFINED)),
        )
    }

    /// Gives an `ImageBitmap`, or the bytes for one.
    pub async fn draw(&mut self, id: u32, view: String) -> JsResult {
        Ok(
            match self
                .pictures
                .get(id)?
                .picture
                .draw(&mut self.engine, fields::parse("view", &view)?)
                .await?
            {
                Drawing::Bytes(bytes) => Uint8Array::from(&bytes[..]).into(),
                Drawing::Bitmap(bitmap) => bitmap.into(),
            },
        )
    }

    pub fn original(&mut self, id: u32) -> JsResult {
        Ok(to_numbers(&self.pictures.get(id)?.picture.original))
    }

    pub async fn result(&mut self, id: u32) -> JsResult {
        let (picture, engine) = (&mut self.pictures.get(id)?.picture, &mut self.engine);
        if picture.original.channels() == 4
            && let Some(bytes) = picture.fetch(engine, Progress::default(), read_rgba).await?
        {
            return Ok(reply(&Layout::of(&picture.original), bytes));
        }
        Ok(to_numbers(picture.result(engine, Progress::default()).await?))
    }

    /// What made the result, and where its tiles met.
    pub fn provenance(&mut self, id: u32) -> JsResult {
        let picture = &self.pictures.get(id)?.picture;
        let report = picture
            .report()
            .ok_or_else(|| Error::Invalid("The picture has not been filtered yet.".into()))?;
        let seams = &report.seams[3 - picture.original.shape().len()..];
        Ok(to_js(&json!({ "backend": report.backend, "seams": seams })))
    }

    pub async fn save(&mut self, id: u32, options: String, watch: Function) -> JsResult {
        let (Kept { picture, format: usual }, (format, quality)) =
            (self.pictures.get(id)?, options::save(&options)?);
        let (format, watcher, started) = (format.unwrap_or(*usual), watcher(watch), Instant::now());
        let progress = Progress::new(&watcher);
        let result = picture.result(&mut self.engine, progress.part(0, 2)).await?;
        let readback = since(started);
        progress.report(0.5).await?;

        let started = Instant::now();
        let encoded = file::encode(result, format, quality)?;
        let about = json!({
            "format": format,
            "mediaType": encoded.media_type,
            "extension": encoded.extension,
            "warnings": ([std::mem::take(&mut picture.notices), encoded.warnings].concat()),
            "timings": { "readback": readback, "encode": since(started) },
        });
        Ok(reply(&about, &encoded.bytes[..]))
    }

    pub async fn measure(
        &mut self,
        id: u32,
        options: String,
        backend: String,
        watch: Function,
    ) -> JsResult {
        let (picture, options) = (&mut self.pictures.get(id)?.picture, options::filter(&options)?);
        let backend = fields::parse::<Option<_>>("option backend", &backend)?
            .unwrap_or(self.engine.backend());
        Ok(to_js(
            &picture
                .measure(&mut self.engine, &options, backend, Progress::new(&watcher(watch)))
                .await?,
        ))
    }
}
