//! Moving numbers and reports between wasm and JavaScript.

use js_sys::{Float32Array, Float64Array, JSON, Reflect, Uint8Array, Uint16Array};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::heap;
use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Block};
use crate::base::memory;
use crate::base::progress::Progress;
use crate::base::warning::{Warning, serialize_warnings};
use crate::data::array::{Array, Values};
use crate::data::axes;
use crate::data::content::{Content, SampleType};
use crate::data::image::{Image, Samples};

pub fn to_js(value: &impl Serialize) -> JsValue {
    let json = serde_json::to_string(value).expect("reports have only string keys");
    JSON::parse(&json).expect("serde_json writes JSON")
}

/// An object with two more fields: `warnings` and `warningCodes`.
pub fn with_warnings(mut object: Value, warnings: &[Warning]) -> Value {
    let lists = serialize_warnings(warnings, serde_json::value::Serializer);
    let Ok(Value::Object(lists)) = lists else { unreachable!("warnings are plain data") };
    lists.into_iter().for_each(|(key, list)| object[key] = list);
    object
}

/// An object with the fields of `about`, and `bytes` in the field of that name.
pub fn reply(about: &impl Serialize, bytes: impl Into<Uint8Array>) -> JsValue {
    let object = to_js(about);
    Reflect::set(&object, &"bytes".into(), &bytes.into()).expect("a new object takes any key");
    object
}

/// What a content's bytes mean.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    shape: Vec<u64>,
    channels: usize,
    sample_type: SampleType,
    /// These are set only where they are not the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    axes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    masked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maxval: Option<u16>,
}

impl Layout {
    pub fn of(content: &Content) -> Self {
        let (shape, array) = (content.shape(), content.as_array());
        Self {
            shape: shape.iter().map(|&side| side as u64).collect(),
            channels: content.channels(),
            sample_type: content.sample_type(),
            axes: array.map(Array::axes).filter(|names| *names != axes::default_names(shape.len())),
            masked: array.and_then(|array| array.origin.no_data).map(|_| true),
            maxval: content.as_image().and_then(Image::maxval),
        }
    }
}

pub fn to_numbers(content: &Content) -> JsValue {
    reply(&Layout::of(content), content.bytes())
}

/// A box of a content as [`Numbers`], in so many bytes from `allocate`. Fresh memory can be slow to get,
/// so the box is copied a piece at a time, with a chance to cancel after each.
pub async fn crop_to_numbers(
    content: &Content,
    block: Block,
    allocate: impl FnOnce(usize) -> Uint8Array,
    progress: Progress<'_>,
) -> Result<JsValue> {
    const PIECE_BYTES: usize = 256 << 10;
    const LONG_RUN_BYTES: usize = 2 << 10;
    let sides = &block.size[3_usize.saturating_sub(content.shape().len())..];
    let shape = sides.iter().map(|&side| side as u64).collect();
    let (layout, cell_bytes) =
        (Layout { shape, axes: None, ..Layout::of(content) }, content.cell_bytes());
    let total = block.cells() * cell_bytes;
    let (bytes, mut piece, mut done) = (allocate(total), Vec::new(), 0);
    let runs = grid::runs(content.bytes(), content.dims(), cell_bytes, block);
    // Short runs are gathered, since each call to JavaScript has a cost.
    for part in runs.flat_map(|run| run.chunks(PIECE_BYTES)) {
        let is_gathered = !piece.is_empty() || part.len() < LONG_RUN_BYTES;
        if is_gathered {
            piece.extend_from_slice(part);
        }
        let ready = if is_gathered { &piece } else { part };
        let end = done + ready.len();
        if !is_gathered || ready.len() >= PIECE_BYTES || end == total {
            bytes.subarray(done as u32, end as u32).copy_from(ready);
            piece.clear();
            if std::mem::replace(&mut done, end) / PIECE_BYTES < end / PIECE_BYTES {
                progress.check().await?;
            }
        }
    }
    Ok(reply(&layout, bytes))
}

#[wasm_bindgen]
extern "C" {
    /// The fields of a [`Layout`], and `bytes`. `js/numbers.js` makes them.
    #[wasm_bindgen(typescript_type = "object")]
    pub type Numbers;

    #[wasm_bindgen(method, getter)]
    pub fn bytes(this: &Numbers) -> Uint8Array;
}

impl Numbers {
    /// Copies these numbers to a box of their size in a content of their type.
    pub fn paste_into(&self, content: &mut Content, block: Block) {
        let (bytes, mut done) = (self.bytes(), 0);
        let rows = grid::row_ranges(content.dims(), block, content.cell_bytes());
        let mut rows = rows.peekable();
        while let Some(mut run) = rows.next() {
            // Rows that follow each other are joined, since each call to JavaScript has a cost.
            while let Some(next) = rows.next_if(|next| next.start == run.end) {
                run.end = next.end;
            }
            let end = done + run.len() as u32;
            bytes.subarray(done, end).copy_to(&mut content.bytes_mut()[run]);
            done = end;
        }
    }

    /// A content that describes these numbers, and has none of them.
    pub fn without_samples(&self) -> Result<Content> {
        let keys = ["shape", "channels", "sampleType", "axes", "masked", "maxval"]
            .map(JsValue::from)
            .iter()
            .collect::<js_sys::Array>();
        let json = JSON::stringify_with_replacer(self, &keys).map(String::from).unwrap_or_default();
        let Layout { shape, channels, sample_type, axes: names, masked, maxval } =
            serde_json::from_str(&json).map_err(|_| {
                Error::Invalid(format!(
                    "The shape and the channels must be whole numbers, and the axes text, not {json}."
                ))
            })?;
        let (bytes, size) = (self.bytes(), sample_type.bytes());
        let is_image = matches!(sample_type, SampleType::Uint8 | SampleType::Uint16);
        match shape[..] {
            [height, width] if is_image => {
                Image::check_size(width, height, (channels.clamp(1, 4) * size) as u64)?
            }
            _ => {
                require!(!is_image, "An image's shape needs a height and a width.");
                Array::check_shape(&shape, size as u64)?;
            }
        }
        let shape: Vec<usize> = shape.iter().map(|&side| side as usize).collect();
        let (count, needed) = (
            bytes.length() as usize / size,
            shape.iter().product::<usize>().saturating_mul(channels),
        );
        let pixels =
            if is_image { format!(", at {channels} channels a pixel,") } else { String::new() };
        require!(
            count == needed,
            "The shape {shape:?}{pixels} needs {needed} numbers, but the data has {count}."
        );
        let image =
            |samples: Samples| Image::without_samples(shape[1], shape[0], channels, samples);
        let mut content: Content = match sample_type {
            SampleType::Uint8 => image(Samples::U8(Vec::new()))?.into(),
            SampleType::Uint16 => image(Samples::U16(Vec::new()))?.into(),
            _ => Array::without_values(&shape, size).into(),
        };
        match &mut content {
            Content::Image(image) => image.origin.maxval = maxval.filter(|&top| top > 0),
            Content::Array(array) => {
                array.origin.no_data = (masked == Some(true)).then_some(f64::NAN);
                array.axes = names.map(|names| axes::parse_as_read(&names, &shape)).transpose()?;
            }
        }
        Ok(content)
    }

    /// First reserves memory for so many `copies`: the content, and its result if that will be in wasm too.
    pub fn to_content(&self, copies: u64) -> Result<Content> {
        let (mut content, bytes) = (self.without_samples()?, self.bytes());
        let count = bytes.length() / content.sample_type().bytes() as u32;
        heap::reserve(copies * u64::from(bytes.length()))?;
        memory::check_for::<u8>(bytes.length() as usize)?;
        // Unlike a copy into a blank content, this writes the memory only once.
        macro_rules! copy_as {
            ($view:ty) => {
                <$view>::new_with_byte_offset_and_length(
                    &bytes.buffer(),
                    bytes.byte_offset(),
                    count,
                )
                .to_vec()
            };
        }
        match &mut content {
            Content::Image(Image { samples: Samples::U8(all), .. }) => *all = copy_as!(Uint8Array),
            Content::Image(Image { samples: Samples::U16(all), .. }) => {
                *all = copy_as!(Uint16Array)
            }
            Content::Array(Array { values: Values::F32(all), .. }) => *all = copy_as!(Float32Array),
            Content::Array(Array { values: Values::F64(all), .. }) => *all = copy_as!(Float64Array),
        }
        Ok(content)
    }
}
