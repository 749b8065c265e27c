//! The calls that need no engine. `js/functions.js` wraps them.

use js_sys::Function;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::calls::{JsResult, control};
use super::request::Request;
use super::transfer::{Layout, Numbers, reply, to_js};
use crate::base::error::Error;
use crate::base::{grid, limits};
use crate::codec::messages;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::options::kernel;
use crate::options::{FileOptions, fields};
use crate::verify::Evidence;
use crate::{file, gpu, reference};

/// The most weights along a side of what [`weights`] returns.
const MOST_WEIGHTS_SHOWN: usize = 129;

/// Makes a panic name its cause on the console. A codec's instance does without, since its panic is
/// only a bad file.
#[wasm_bindgen(js_name = logPanics)]
pub fn log_panics() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub fn module() -> JsValue {
    wasm_bindgen::module()
}

#[wasm_bindgen]
pub async fn adapters() -> JsValue {
    to_js(&gpu::adapters().await)
}

#[wasm_bindgen]
pub fn limits() -> JsValue {
    to_js(&json!({
        "pixels": limits::PIXELS,
        "dataBytes": limits::DATA_BYTES,
        "axes": limits::AXES,
        "fileBytes": limits::FILE_BYTES,
        "fileSide": limits::FILE_SIDE,
        "frames": limits::FRAMES,
        "tiffStrips": limits::TIFF_STRIPS,
        "radius": limits::RADIUS,
        "steps": limits::STEPS,
        "kernelSide": limits::KERNEL_SIDE,
        "kernelText": limits::KERNEL_TEXT,
        "medianWindow": limits::MEDIAN_WINDOW,
        "regions": limits::REGIONS,
        "brushPoints": limits::BRUSH_POINTS,
    }))
}

#[wasm_bindgen(js_name = checkFileLength)]
pub fn check_file_length(bytes: f64) -> JsResult<()> {
    Ok(file::check_length(bytes as u64)?)
}

#[wasm_bindgen(js_name = parseKernel)]
pub fn parse_kernel(text: &str) -> JsResult {
    match &kernel::parse(text)?[..] {
        [rows] => Ok(to_js(rows)),
        _ => {
            let reason = "The kernel has three axes, and parseKernel gives only rows. \
                          The option kernel takes this text as it is.";
            Err(Error::Invalid(reason.into()).into())
        }
    }
}

/// Refuses options that no picture could take, before any work is done for them. Names the models
/// that their searches need.
#[wasm_bindgen(js_name = checkOptions)]
pub fn check_options(options: &Request) -> JsResult {
    Ok(to_js(&options.to_job()?.needed_models()))
}

/// The message that asks a codec to open a file, for this edit and these options for reading and saving.
#[wasm_bindgen(js_name = planOpen)]
pub fn plan_open(edit: &Request, options: &str) -> JsResult<Vec<u8>> {
    let job = edit.to_job()?.with_file_options(fields::parse::<FileOptions>("options", options)?);
    Ok(messages::to_bytes(&messages::Request::Open(job.opening())))
}

/// The default size of the request's one region, on a picture of this shape.
#[wasm_bindgen(js_name = regionSize)]
pub fn region_size(request: &Request, shape: &str) -> JsResult<f64> {
    let [height, width] = fields::parse::<[f64; 2]>("shape", shape)?;
    Ok(request.to_options()?.regions[0].default_size(width as usize, height as usize))
}

#[wasm_bindgen]
pub fn weights(options: &Request) -> JsResult {
    let stencil = options.to_options()?.stencil;
    let stencil = stencil.for_axes(2).or_else(|error| {
        [3, 1].iter().find_map(|&axes| stencil.for_axes(axes).ok()).ok_or(error)
    })?;
    let [ys, xs] = [1, 2].map(|axis| {
        let step = stencil.radius[axis].div_ceil(MOST_WEIGHTS_SHOWN / 2).max(1);
        let half = (stencil.radius[axis] / step) as isize;
        (-half..=half).map(|index| index * step as isize).collect::<Vec<_>>()
    });
    let mut values: Vec<f64> = ys
        .iter()
        .flat_map(|&dy| xs.iter().map(move |&dx| [0, dy, dx]))
        .map(|offset| reference::weight(&stencil, offset))
        .collect();
    if let Some(amount) = stencil.amount {
        let (sum, centre) = (values.iter().sum::<f64>(), values.len() / 2);
        values.iter_mut().for_each(|weight| *weight *= -amount / sum);
        values[centre] += 1.0 + amount;
    }
    let weights = Content::from(Array::new(&[ys.len(), xs.len()], values)?);
    let mut about = json!(Layout::of(&weights));
    if let Some(kernel) = stencil.kernel() {
        about["divided"] = kernel.is_divided().into();
    }
    Ok(reply(&about, weights.bytes()))
}

#[wasm_bindgen]
pub async fn verify(
    original: Numbers,
    result: Numbers,
    options: Request,
    seams: String,
    full: bool,
    watch: Function,
) -> JsResult {
    let seams =
        fields::parse::<Option<Vec<Vec<usize>>>>("evidence's seams", &seams)?.unwrap_or_default();
    let (original, result) = (original.to_content(2)?, result.to_content(2)?);
    let seams = grid::pad_axes(&seams.iter().take(3).map(Vec::as_slice).collect::<Vec<_>>(), &[])
        .map(Vec::from);
    let options = &options.to_options_for(original.plane_size())?;
    let evidence = Evidence { original: &original, result: &result, options, seams };
    let (verdict, difference) = evidence.verify(full, control(watch).progress()).await?;
    let about = json!({ "verdict": verdict, "width": difference.width, "height": difference.pixels.len() / difference.width });
    Ok(reply(&about, difference.pixels.as_flattened()))
}
