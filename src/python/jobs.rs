//! Whole jobs: on a picture in memory, and from file to file.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use serde_json::json;

use super::session::{self, Call, Warnings};
use crate::base::error::{Error, Result, require};
use crate::base::limits;
use crate::data::image::{Image, Samples};
use crate::file::{self, Document, Format};
use crate::job::{Job, JobReport, ModelPaths};
use crate::video::{Video, VideoFormat, VideoSaving};

/// The paths are of a folder of models, and of a faces.bin.
fn job_of(options: &str, [folder, faces]: [Option<PathBuf>; 2]) -> Result<Job> {
    ModelPaths { folder, faces }.supply(Job::from_json(options)?)
}

/// `shape` is the height, the width and the channels, whose samples have 8 or 16 bits.
#[pyfunction]
pub fn filter_picture(
    py: Python,
    options: &str,
    shape: [usize; 3],
    input: PyReadonlyArray1<u8>,
    mut output: PyReadwriteArray1<u8>,
    models: [Option<PathBuf>; 2],
    backend: Option<&str>,
) -> PyResult<Warnings> {
    let ([height, width, channels], bytes, out) =
        (shape, input.as_slice()?, output.as_slice_mut()?);
    let outcome = session::call(py, backend, |call| {
        let samples: Samples = match bytes.len() == height * width * channels {
            true => bytes.to_vec().into(),
            false => bytemuck::pod_collect_to_vec::<u8, u16>(bytes).into(),
        };
        let document = Document {
            frames: vec![Image::new(width, height, channels, samples)?.into()],
            timing: None,
            format: Format::Png,
            removed: Vec::new(),
            warnings: Vec::new(),
        };
        let edited = call.engines.edit(&job_of(options, models)?, document, call.control)?;
        out.copy_from_slice(edited.frames()[0].bytes());
        Ok(((), edited.report.warnings))
    });
    Ok(outcome?.1)
}

/// Writes `output`, in the format that its extension names, and gives a report as JSON. After an error,
/// that file is unfinished.
#[pyfunction]
pub fn filter_file(
    py: Python,
    options: &str,
    paths: [PathBuf; 2],
    sound: bool,
    models: [Option<PathBuf>; 2],
    backend: Option<&str>,
) -> PyResult<(String, Warnings)> {
    let [input, output] = &paths;
    session::call(py, backend, |call| {
        let job = job_of(options, models)?;
        let extension = &output.extension().unwrap_or_default().to_string_lossy();
        let (report, removed) = match (
            Format::from_extension(extension),
            VideoFormat::from_extension(extension),
        ) {
            (_, Some(format)) if job.format().is_none() => write_video(
                &call,
                &job,
                [input, output],
                VideoSaving { sound, ..VideoSaving::new(format) },
            )?,
            (named, video) => {
                let format = job.format().or(named).ok_or_else(|| {
                    Error::Invalid(format!(
                        "Files that end in .{extension} cannot be written. Use png, jpg, webp, gif, tif, pgm, ppm or npy, \
                         or for a video mp4, mov, webm or mkv."
                    ))
                })?;
                require!(
                    video.is_none() && named.is_none_or(|named| named == format),
                    "The option format does not agree with the output's extension, .{extension}."
                );
                write_picture(&call, &job.with_format(format), [input, output])?
            }
        };
        let JobReport { backend, faces, text, secrets, warnings, .. } = report;
        Ok((
            json!({ "backend": backend, "faces": faces, "text": text, "secrets": secrets, "removed": removed }).to_string(),
            warnings,
        ))
    })
}

/// A report, and the kinds of metadata that were dropped.
type Written = (JobReport, Vec<&'static str>);

fn failed(error: std::io::Error) -> Error {
    Error::File(format!("{error}."))
}

/// At most the first `count` bytes of a file.
fn head_of(path: &Path, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|it| it.take(count).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}

fn write_picture(call: &Call, job: &Job, [input, output]: [&Path; 2]) -> Result<Written> {
    let Call { engines, control, .. } = *call;
    if let Some(array) = engines.open_on_disk(job, File::open(input).map_err(failed)?)? {
        let file = File::options().read(true).write(true).create_new(true).open(output);
        let report = engines.filter_on_disk(job, &array, &file.map_err(failed)?, control)?;
        return Ok((report, array.removed));
    }
    let document = job.open(&head_of(input, limits::FILE_BYTES + 1)?, control)?;
    let saved = engines.edit(job, document, control)?.save(control)?;
    fs::write(output, saved.bytes).map_err(failed)?;
    Ok((saved.report, saved.removed))
}

fn write_video(
    call: &Call,
    job: &Job,
    [input, output]: [&Path; 2],
    saving: VideoSaving,
) -> Result<Written> {
    require!(
        file::usual_formats(&head_of(input, 1024)?).is_empty(),
        "A picture or an array cannot be saved as a video."
    );
    let video = Video::open(input, call.control)?;
    let saved = call.engines.filter_video(job, &video, output, saving, call.control)?;
    Ok((saved.report, video.removed))
}
