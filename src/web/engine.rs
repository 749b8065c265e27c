//! An engine and its pictures. `js/queue.js` sees to it that only one call runs at a time.

use std::cell::RefCell;
use std::rc::Rc;

use futures_util::FutureExt;
use js_sys::{Function, Promise, Uint8Array};
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_time::Instant;

use super::calls::{JsResult, control};
use super::pictures::{Open, Pictures};
use super::pool::WorkerPool;
use super::request::Request;
use super::transfer::{Layout, Numbers, reply, to_js, to_numbers, with_warnings};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::timings::since;
use crate::base::{grid, memory};
use crate::cpu::{Cpu, Pool};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::models::Models;
use crate::detect::person::Detail;
use crate::engine::{Backend, Devices, Engine, Picture, Report, Stream, trip};
use crate::file::Format;
use crate::gpu::{Bands, Ends, Gpu, HostBytes, Piece, Rankings, Scene, narrow_piece};
use crate::job::{Finds, FrameEdit, Job};
use crate::options::{Colour, EngineOptions, View, fields};

/// An array with more channels than this has no range for each.
const MOST_CHANNEL_RANGES: usize = 1024;

#[wasm_bindgen]
pub struct Core {
    pub(super) engine: Engine,
    pub(super) pictures: Pictures,
    pub(super) stream: Option<Stream>,
    pub(super) models: Models,
}

#[wasm_bindgen]
impl Core {
    pub async fn create(options: String, pool: Option<WorkerPool>) -> JsResult<Core> {
        let EngineOptions { backend, adapters, workers, ranking } =
            fields::parse("engine's options", &options)?;
        let pool = pool.filter(|_| workers != Some(0)).map(|pool| Rc::new(pool) as Rc<dyn Pool>);
        let cpu = Cpu { pool, ..Cpu::default() };
        let (backend, adapters) = (backend.and_then(|it| it.0), adapters.unwrap_or_default());
        let rankings = Rankings::from_text(&ranking.unwrap_or_default());
        let devices = Devices::open(backend, &adapters, cpu, rankings).await?;
        Ok(Self {
            engine: Engine { devices },
            pictures: Pictures::default(),
            stream: None,
            models: Models::default(),
        })
    }

    pub fn status(&self) -> JsValue {
        let engine = &self.engine;
        let status = json!({
            "backend": engine.backend(),
            "adapters": engine.adapters(),
            "ranking": engine.devices.rankings.to_text(),
        });
        to_js(&with_warnings(status, engine.warnings()))
    }

    /// Spends an idle moment on the GPUs, and tells whether they could use another.
    pub async fn tune(&mut self, watch: Function) -> JsResult<bool> {
        let (control, mut has_more) = (control(watch), false);
        for gpu in &self.engine.devices.gpus {
            has_more |= gpu.tune(control.progress()).await?;
        }
        Ok(has_more)
    }

    pub fn memory(&self) -> JsValue {
        let [content, working] = self.engine.devices.gpu_memory();
        to_js(&json!({ "wasm": memory::held(), "gpu": content + working, "gpuWorking": working }))
    }

    #[wasm_bindgen(js_name = openNumbers)]
    pub fn open_numbers(&mut self, numbers: &Numbers) -> JsResult {
        let content = self.content_of(numbers)?;
        let format = if content.as_image().is_some() { Format::Png } else { Format::Npy };
        Ok(self.pictures.add(Open::new(content, format), &[], &[]))
    }

    /// The `range` and the `channelRanges` of the JavaScript API's `PictureInfo`.
    pub fn ranges(&mut self, id: u32) -> JsResult {
        let picture = &self.pictures.get(id)?.picture;
        let mut ranges = json!({ "range": picture.range() });
        let of_channels =
            picture.original.as_array().map(|it| it.channel_ranges(MOST_CHANNEL_RANGES));
        if let Some(all) = of_channels.filter(|it| !it.is_empty()) {
            ranges["channelRanges"] = json!(all);
        }
        Ok(to_js(&ranges))
    }

    #[wasm_bindgen(js_name = storedColor)]
    pub fn stored_color(&mut self, id: u32, color: &str) -> JsResult<String> {
        let Colour(srgb) = fields::parse("color", color)?;
        let [red, green, blue] = self.pictures.get(id)?.picture.stored_color(srgb);
        Ok(format!("#{red:02x}{green:02x}{blue:02x}"))
    }

    pub fn close(&mut self, id: u32) {
        self.pictures.close(id);
    }

    pub async fn filter(
        &mut self,
        id: u32,
        options: Request,
        interactive: bool,
        is_one_shot: bool,
        watch: Function,
    ) -> JsResult {
        let control = Control { interactive, is_one_shot, ..control(watch) };
        let (job, open) = (self.job_of(&options)?, self.pictures.get(id)?);
        let (edit, report) = run(&job, open, &mut self.engine, Detail::STILL, &control).await?;
        Ok(report_to_js(&edit, report))
    }

    pub fn prepare(&self) -> Promise {
        wasm_bindgen_futures::future_to_promise(
            self.engine.prepare().map(|()| Ok(JsValue::UNDEFINED)),
        )
    }

    /// Gives the bytes for an `ImageBitmap`, or by the GPU's canvas the bitmap itself.
    pub async fn draw(&mut self, id: u32, view: String, by_canvas: bool) -> JsResult {
        let view = fields::parse::<View>("view", &view)?.into();
        let from_bytes = |bytes: Vec<u8>| JsValue::from(Uint8Array::from(&bytes[..]));
        let on_gpu = async |gpu: &Gpu, scene: &Scene<'_>| match by_canvas {
            true => gpu.draw_to_bitmap(scene).await.map(JsValue::from),
            false => gpu.draw_to_bytes(scene).await.map(from_bytes),
        };
        Ok(self
            .pictures
            .get(id)?
            .picture
            .draw_as(&mut self.engine, &view, from_bytes, on_gpu)
            .await?)
    }

    pub fn original(&mut self, id: u32) -> JsResult {
        Ok(to_numbers(&self.pictures.get(id)?.picture.original))
    }

    /// Before any filtering, this gives the original.
    pub async fn result(&mut self, id: u32, watch: Function) -> JsResult {
        let bytes = self.result_bytes(id, None, &control(watch)).await?;
        Ok(reply(&Layout::of(&self.pictures.get(id)?.picture.original), bytes))
    }

    /// The channels of some cells, of the result or of the original.
    pub async fn sample(
        &mut self,
        id: u32,
        cells: Vec<f64>,
        of_result: bool,
    ) -> JsResult<Vec<f64>> {
        let picture = &mut self.pictures.get(id)?.picture;
        let content = match of_result {
            true => result_or_original(picture, &mut self.engine, &Control::default()).await?,
            false => &picture.original,
        };
        let (count, channels, mut values) =
            (grid::volume(content.dims()), content.channels(), Vec::new());
        for cell in cells {
            if cell.fract() != 0.0 || !(0.0..count as f64).contains(&cell) {
                let reason =
                    format!("A cell's index must be a whole number below {count}, not {cell}.");
                return Err(Error::Invalid(reason).into());
            }
            values.extend(
                (0..channels).map(|channel| content.get(cell as usize * channels + channel)),
            );
        }
        Ok(values)
    }

    /// A one-shot call, which puts the result's bytes in `out`. If that `shares_memory` with the numbers,
    /// they are copied first. A live frame goes to the GPU, however small it is.
    #[wasm_bindgen(js_name = filterNumbers)]
    pub async fn filter_numbers(
        &mut self,
        numbers: Numbers,
        options: Request,
        out: Uint8Array,
        shares_memory: bool,
        is_live: bool,
        watch: Function,
    ) -> JsResult {
        let (like, job, mut warnings) =
            (numbers.without_samples()?, self.job_of(&options)?, Vec::new());
        let (control, input) =
            (&Control { is_one_shot: !is_live, ..control(watch) }, numbers.bytes());
        if !shares_memory && !is_live && job.needed_models().is_empty() {
            let (edit, output) =
                (job.edit_without_search(like.plane_size())?, &mut sink_into(&out));
            let ends = Ends { input: HostBytes::Foreign(&input, input.length() as usize), output };
            let trip = trip::filter(
                &mut self.engine.devices,
                &like,
                &edit.options,
                (ends, &mut warnings),
                control.progress(),
            );
            if let Some(report) = Box::pin(trip).await? {
                return Ok(report_to_js(&edit, report));
            }
        }
        let mut open = Open::new(self.content_of(&numbers)?, Format::Png);
        open.picture.cache.pending_warnings = warnings;
        let detail = if is_live { Detail::MOVING } else { Detail::STILL };
        let (edit, mut report) = run(&job, &mut open, &mut self.engine, detail, control).await?;
        let started = Instant::now();
        fill(&mut open.picture, &mut self.engine, &out, control).await?;
        if report.backend == Backend::Gpu {
            report.timings.readback += since(started);
        }
        Ok(report_to_js(&edit, report))
    }

    /// What made the result, and where its tiles met.
    pub fn provenance(&mut self, id: u32) -> JsResult {
        let picture = &self.pictures.get(id)?.picture;
        let report = &picture.cache.latest()?.report;
        let seams = &report.seams[3_usize.saturating_sub(picture.original.shape().len())..];
        Ok(to_js(&json!({ "backend": report.backend, "seams": seams })))
    }

    pub async fn measure(
        &mut self,
        id: u32,
        options: Request,
        backend: String,
        watch: Function,
    ) -> JsResult {
        let (job, control) = (self.job_of(&options)?, control(watch));
        let (open, engine) = (self.pictures.get(id)?, &mut self.engine);
        let edit =
            Box::pin(open.search(engine, &job.models).edit(&job, Detail::STILL, &control)).await?;
        let backend =
            fields::parse::<Option<Backend>>("backend", &backend)?.unwrap_or(engine.backend());
        Ok(to_js(
            &open.picture.measure(engine, &edit.options, backend, &job.filtering(&control)).await?,
        ))
    }
}

impl Core {
    pub(super) async fn result_bytes(
        &mut self,
        id: u32,
        spare: Option<Uint8Array>,
        control: &Control<'_>,
    ) -> Result<Uint8Array> {
        let picture = &mut self.pictures.get(id)?.picture;
        let length = picture.original.bytes().len() as u32;
        let out = spare
            .filter(|it| it.length() == length)
            .unwrap_or_else(|| Uint8Array::new_with_length(length));
        fill(picture, &mut self.engine, &out, control).await.map(|()| out)
    }

    fn content_of(&self, numbers: &Numbers) -> Result<Content> {
        numbers.to_content(if self.engine.backend() == Backend::Gpu { 1 } else { 2 })
    }

    fn job_of(&self, request: &Request) -> Result<Job> {
        Ok(request.to_job()?.with_models(self.models.clone()))
    }
}

/// Runs a job on a picture, and leaves the result in the picture.
async fn run(
    job: &Job,
    open: &mut Open,
    engine: &mut Engine,
    detail: Detail,
    control: &Control<'_>,
) -> Result<(FrameEdit, Report)> {
    let edit = Box::pin(open.search(engine, &job.models).edit(job, detail, control)).await?;
    let report = open.picture.filter(engine, &edit.options, &job.filtering(control)).await?;
    Ok((edit, report))
}

/// The JavaScript API's `Report`, with the faces, the lines and the secrets that the edit hides.
pub(super) fn report_to_js(edit: &FrameEdit, mut report: Report) -> JsValue {
    edit.annotate(&mut report);
    let mut about = json!(report);
    let Finds { faces, text, secrets, .. } = &edit.hidden;
    for (key, list) in [("faces", json!(faces)), ("text", json!(text)), ("secrets", json!(secrets))]
    {
        if !list.is_null() {
            about[key] = list;
        }
    }
    to_js(&about)
}

/// Puts a picture's result, or before any filtering its original, in `out`.
async fn fill(
    picture: &mut Picture,
    engine: &mut Engine,
    out: &Uint8Array,
    control: &Control<'_>,
) -> Result<()> {
    let Picture { original, cache, .. } = picture;
    // A piece at a time, so that the result never takes wasm memory.
    let download = async |gpu: &Gpu, bands: &Bands, like: &Image| {
        let (whole_pixels, narrowed) = (sink_into(out), RefCell::new(Vec::new()));
        let sink = |offset: usize, piece: Piece| {
            if like.channels == 4 {
                return whole_pixels(offset, piece);
            }
            let narrowed = &mut *narrowed.borrow_mut();
            narrowed.resize(piece.0.as_uint8array().length() as usize / 4 * like.channels, 0);
            narrow_piece(&piece, like, narrowed);
            // Only arrays of our own making have fewer channels, so this one is whole.
            let start = (offset / 4 * like.channels) as u32;
            out.subarray(start, start + narrowed.len() as u32).copy_from(narrowed);
        };
        gpu.download_to(bands, &sink, control.progress()).await
    };
    let is_filled = cache.latest.is_some()
        && cache.fetch(&mut engine.devices, original, control, download).await?.is_some();
    if !is_filled {
        let bytes = result_or_original(picture, engine, control).await?.bytes();
        if out.length() as usize == bytes.len() {
            out.copy_from(bytes);
        }
    }
    Ok(())
}

/// Nothing is written once the caller has transferred or resized its array. `js/calls.js` says so.
fn sink_into(out: &Uint8Array) -> impl Fn(usize, Piece) + use<> {
    let out = out.clone();
    move |offset, piece| {
        let bytes = piece.0.as_uint8array();
        if offset as u32 + bytes.length() <= out.length() {
            out.set(bytes, offset as u32);
        }
    }
}

async fn result_or_original<'a>(
    picture: &'a mut Picture,
    engine: &mut Engine,
    control: &Control<'_>,
) -> Result<&'a Content> {
    match picture.cache.latest {
        Some(_) => picture.result(engine, control).await,
        None => Ok(&picture.original),
    }
}
