//! Turns the flags, and the files that they name, into a job. All is checked before any input is read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use gpublur::file::{self, Format};
use gpublur::video::VideoFormat;
use gpublur::{Job, ModelPaths, Stencil, Values, Work, WorkFile};
use serde_json::{Value, json};

use crate::arguments::{Arguments, given};
use crate::error::{Result, io_error, require};
use crate::hash::sha256;

/// All that the flags ask to be done to each file.
pub struct Order {
    pub job: Job,
    pub paths: ModelPaths,
    pub video_format: Option<VideoFormat>,
    /// The entries of a work file, by their SHA-256.
    pub works: Option<HashMap<String, Vec<Work>>>,
    /// The files that the flags name.
    pub sources: Vec<PathBuf>,
    /// The keys that every line of JSON has in common.
    pub record: Value,
}

pub fn order_of(arguments: &Arguments) -> Result<Order> {
    let (picture, files, mut sources) = (&arguments.picture, &arguments.files, Vec::new());
    let mut read = |path: &Path| {
        sources.push(path.into());
        fs::read(path).map_err(|error| io_error(path, &error))
    };
    let groups = [given(&arguments.stencil), given(picture), given(files)];
    let mut options = Value::Object(groups.into_iter().flatten().collect());
    for key in ["kernel", "footprint"] {
        if let Some(path) = options.get(key).and_then(Value::as_str).filter(|it| names_a_file(it)) {
            options[key] = kernel_of(&read(path.as_ref())?)?;
        }
    }
    let (mut works, mut work_record) = (None, Value::Null);
    if let Some(regions) = &picture.regions {
        let is_inline = regions.starts_with('[') && !Path::new(regions).exists();
        let bytes = if is_inline { regions.clone().into() } else { read(regions.as_ref())? };
        let text = text_of(&bytes);
        if text.contains(WorkFile::FORMAT) {
            let by_hash: &mut HashMap<_, Vec<_>> = works.insert(HashMap::new());
            for work in WorkFile::from_json(&text)?.files {
                by_hash.entry(work.sha256.clone()).or_default().push(work);
            }
            work_record = json!({ "path": regions, "sha256": sha256(&bytes[..])? });
        }
        options["regions"] = if works.is_some() { json!([]) } else { regions_of(&text)? };
    }
    for key in ["faces", "text", "secrets", "background"] {
        if let Some(effect @ Value::String(_)) = options.get(key) {
            options[key] = json!({ "effect": effect });
        }
    }
    if let Some(score) = picture.min_score.as_ref().filter(|_| options["faces"] != false) {
        let mut faces = options["faces"].as_object().cloned().unwrap_or_default();
        faces.insert("minScore".into(), score.clone());
        options["faces"] = faces.into();
    }
    if let Some(format) = files.format.as_deref().and_then(Format::from_extension) {
        options["format"] = json!(format);
    }
    let (video_format, mut of_job) =
        (files.format.as_deref().and_then(VideoFormat::from_extension), options.clone());
    if video_format.is_some() {
        of_job["format"] = Value::Null;
    }

    let paths = ModelPaths { folder: picture.models.clone(), faces: picture.face_weights.clone() };
    let (mut job, mut models) = (paths.supply(Job::from_json(&of_job.to_string())?)?, json!({}));
    for name in job.needed_models() {
        models[name] = sha256(&paths.read(name)?[..])?.into();
        sources.extend(paths.path_of(name));
    }
    let model = models.get("faces").map(|hash| json!({ "name": "YuNet", "sha256": hash }));
    if arguments.find.is_some() {
        job.check_for_work()?;
    }
    if files.array {
        (job, options["array"]) = (job.on_arrays(), true.into());
    }
    if let Some(sound) = files.sound {
        options["sound"] = sound.into();
    }
    if arguments.verify {
        job = job.verifiable();
    }
    let version = env!("CARGO_PKG_VERSION");
    let record = json!({ "version": version, "options": options, "model": model, "models": models, "work": work_record });
    Ok(Order { job, paths, video_format, works, sources, record })
}

fn names_a_file(kernel: &str) -> bool {
    let has_extension =
        [".txt", ".csv", ".tsv", ".json", ".npy"].iter().any(|it| kernel.ends_with(it));
    has_extension || Path::new(kernel).is_file()
}

pub fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// A text file's text, or a `.npy` file's slices of rows.
fn kernel_of(file: &[u8]) -> Result<Value> {
    if !file.starts_with(b"\x93NUMPY") {
        return Ok(text_of(file).into());
    }
    let content = file::decode(file)?.content;
    let array = content.as_array().expect("a .npy file holds an array");
    let weights = match array.values() {
        Values::F32(values) => values.iter().copied().map(f64::from).collect(),
        Values::F64(values) => values.clone(),
    };
    // JSON has no NaN, so such a weight is refused here, where the cause can be named.
    Stencil::kernel(array.shape(), &weights)?;
    let lists =
        |items: Vec<Value>, &length: &usize| items.chunks(length).map(Value::from).collect();
    let numbers = weights.into_iter().map(Value::from).collect();
    Ok(array.shape()[1..].iter().rev().fold(numbers, lists).into())
}

/// A list of regions, alone or under the key `regions`, or one region. JSON5 lets it have what people type:
/// comments, a comma after the last item, and single quotes.
fn regions_of(text: &str) -> Result<Value> {
    // Word processors curl quotes, and chats put a fence around code. No region holds free text.
    let text = text.replace(['“', '”', '‘', '’'], "\"").replace("```json", "");
    let parsed = json5::from_str(&text.replace(['`', '\x1a'], ""));
    let regions = match parsed.map_err(|error| format!("The regions are not JSON: {error}."))? {
        Value::Object(mut keys) if keys.len() == 1 && keys.contains_key("regions") => {
            keys["regions"].take()
        }
        one @ Value::Object(_) => json!([one]),
        list => list,
    };
    // The library would take null for no regions at all, and filter the whole picture.
    require!(regions.is_array(), "The regions must be a list, not {regions}.");
    Ok(regions)
}
