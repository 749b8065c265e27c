//! The wasm side of the JavaScript package. The modules in `js/` wrap it in the public API; options
//! and reports cross as JSON, and numbers as bytes.

mod engine;
mod fields;
mod heap;
mod options;
mod pool;
mod transfer;

use js_sys::{Function, Promise};
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::base::error::Error;
use crate::base::grid;
use crate::base::progress::{Progress, Watcher};
use crate::verify::Evidence;
use crate::{base::limits, reference, spec::kernel};
use transfer::{Numbers, reply, to_js};

/// The most weights along a side of what [`weights`] returns.
const MOST_WEIGHTS_SHOWN: usize = 129;

type JsResult<T = JsValue> = Result<T, JsValue>;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let js_error = js_sys::Error::new(&error.to_string());
        match error {
            Error::ForeignFormat(_) => js_error.set_name("ForeignFormatError"),
            Error::OutOfMemory(_) => js_error.set_name("OutOfMemoryError"),
            _ => {}
        }
        js_error.into()
    }
}

/// Wraps a function that takes the share done and promises whether to go on.
fn watcher(watch: Function) -> Box<Watcher<'static>> {
    Box::new(move |done| {
        let answer = watch.call1(&JsValue::NULL, &done.into()).unwrap_or_default();
        Box::pin(async move {
            let goes_on = JsFuture::from(Promise::resolve(&answer))
                .await
                .is_ok_and(|answer| answer.is_truthy());
            if goes_on { Ok(()) } else { Err(Error::Cancelled) }
        })
    })
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub fn module() -> JsValue {
    wasm_bindgen::module()
}

#[wasm_bindgen]
pub async fn adapters() -> JsValue {
    to_js(&crate::adapters().await)
}

#[wasm_bindgen]
pub fn limits() -> JsValue {
    to_js(&json!({
        "pixels": limits::PIXELS,
        "dataBytes": limits::DATA_BYTES,
        "fileBytes": limits::FILE_BYTES,
        "radius": limits::RADIUS,
        "steps": limits::STEPS,
        "kernelSide": limits::KERNEL_SIDE,
    }))
}

#[wasm_bindgen(js_name = parseKernel)]
pub fn parse_kernel(text: &str) -> JsResult {
    Ok(to_js(&kernel::text::parse(text)?))
}

/// Refuses options that no picture could take, before any work is done for them.
#[wasm_bindgen(js_name = checkOptions)]
pub fn check_options(filter: &str, save: &str) -> JsResult<()> {
    options::filter(filter)?;
    options::save(save)?;
    Ok(())
}

#[wasm_bindgen]
pub fn weights(options: &str) -> JsResult {
    let stencil = options::filter(options)?.stencil;
    let stencil = stencil.for_axes(2).or_else(|error| {
        [3, 1].iter().find_map(|&axes| stencil.for_axes(axes).ok()).ok_or(error)
    })?;
    let [ys, xs] = [1, 2].map(|axis| {
        let step = stencil.radius[axis].div_ceil(MOST_WEIGHTS_SHOWN / 2).max(1);
        let half = (stencil.radius[axis] / step) as isize;
        (-half..=half).map(|index| index * step as isize).collect::<Vec<_>>()
    });
    let values: Vec<f64> = ys
        .iter()
        .flat_map(|&dy| xs.iter().map(move |&dx| [0, dy, dx]))
        .map(|offset| reference::weight(&stencil, offset))
        .collect();
    Ok(transfer::to_numbers(&crate::Array::new(&[ys.len(), xs.len()], values)?.into()))
}

#[wasm_bindgen]
pub async fn verify(
    original: Numbers,
    result: Numbers,
    options: String,
    context: String,
    watch: Function,
) -> JsResult {
    #[derive(serde::Deserialize)]
    struct Context {
        backend: Option<crate::Backend>,
        seams: Option<Vec<Vec<usize>>>,
        full: bool,
    }
    let context: Context = fields::parse("evidence", &context)?;
    let (original, result) = (original.to_content()?, result.to_content()?);
    let seams = context.seams.unwrap_or_default();
    let seams = grid::pad_axes(&seams.iter().take(3).map(Vec::as_slice).collect::<Vec<_>>(), &[])
        .map(Vec::from);
    let is_from_gpu = context.backend == Some(crate::Backend::Gpu);
    let evidence = Evidence {
        original: &original,
        result: &result,
        options: &options::filter(&options)?,
        is_from_gpu,
        seams,
    };
    let (verdict, difference) =
        evidence.verify(context.full, Progress::new(&watcher(watch))).await?;
    let about =
        json!({ "verdict": verdict, "width": difference.width, "height": difference.height });
    Ok(reply(&about, difference.pixels.as_flattened()))
}
