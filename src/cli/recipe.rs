//! What is done to every file. All of it is checked before the first file is read.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use super::arguments::{Arguments, given};
use crate::base::error::{Error, Result, require};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::faces::face::Face;
use crate::engine::FaceWeights;
use crate::file::{self, Format, Saving};
use crate::options::fields::{self, Field};
use crate::options::{ImageOptions, SaveOptions};
use crate::spec::options::Options;
use crate::spec::region::Region;
use crate::spec::stencil::Stencil;

const FACE_WEIGHTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/faces/faces.bin"));
pub const FACE_LICENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/faces/LICENSE"));

/// Under this share of its default blur, a face may stay recognisable.
const LEAST_HIDING_SHARE: f64 = 0.25;

pub struct Recipe {
    options: Options,
    /// The detector, and a region that shows what each face gets.
    pub faces: Option<(FaceWeights, Region)>,
    saving: Value,
    pub format: Option<Format>,
    pub all_frames: bool,
    pub takes_levels_as_array: bool,
    pub has_raw_kernel: bool,
    pub verifies: bool,
    /// The files that it was read from.
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Recipe {
    pub fn new(arguments: &Arguments) -> Result<Self> {
        let (picture, mut sources, mut warnings) = (&arguments.picture, Vec::new(), Vec::new());
        let mut read = |path: &Path| {
            sources.push(path.into());
            fs::read(path).map_err(|error| io_error(path, &error))
        };
        let mut stencil = given(&arguments.stencil);
        if let Some(kernel) = arguments.stencil.kernel.as_deref().filter(|it| names_a_file(it)) {
            stencil["kernel"] = kernel_of(&read(kernel.as_ref())?)?;
        }
        let look = picture.faces.as_ref().filter(|&faces| faces != false);
        let mut edit = given(picture);
        edit["clearInvisible"] =
            picture.clear_invisible.unwrap_or(look.is_some() || picture.regions.is_some()).into();
        if let Some(regions) = &picture.regions {
            let is_inline = regions.starts_with('[') && !Path::new(regions).exists();
            let bytes = if is_inline { regions.clone().into() } else { read(regions.as_ref())? };
            edit["regions"] = regions_of(&bytes)?;
            if look.is_none() && edit["regions"] == json!([]) {
                warnings.push("The list of regions is empty, so nothing is hidden.".into());
            } else if look.is_none() && stencil != json!({}) {
                warnings.push(
                    "The filter's flags are not applied to regions. Give each a blur.".into(),
                );
            }
        }
        let faces = match look {
            Some(look) => {
                let region = face_region(look, std::mem::replace(&mut stencil, json!({})))?;
                let weights = match &picture.face_weights {
                    Some(path) => FaceWeights::from_bytes(&read(path)?)?,
                    None => own_face_weights()?,
                };
                Some((weights, region))
            }
            None => None,
        };
        for (key, value) in stencil.as_object().into_iter().flatten() {
            edit[key] = value.clone();
        }

        let mut saving = given(&arguments.files);
        if !cfg!(feature = "lossy-webp") {
            // Otherwise `keep` would ask for what this build cannot write.
            saving["lossy"] = arguments.files.lossy.unwrap_or(false).into();
        }
        if let Some(format) = arguments.files.format.as_deref().and_then(format_for_ending) {
            saving["format"] = json!(format);
        }
        let mut options = to_options(edit)?;
        if faces.is_some() || picture.regions.is_some() {
            // Where there turn out to be no regions, this leaves the picture as it is.
            options.stencil = Stencil::maximum(0)?;
        }
        Ok(Self {
            has_raw_kernel: options.stencil.is_raw_kernel(),
            options,
            faces,
            takes_levels_as_array: arguments.files.array,
            format: SaveOptions::read("flags", saving.clone())?.format,
            saving,
            all_frames: arguments.files.frames == "all",
            verifies: arguments.verify,
            sources,
            warnings,
        })
    }

    /// The options for a picture in which these faces were found, if any were looked for.
    pub fn options(&self, found: &[Face]) -> Options {
        let mut options = self.options.clone();
        options.regions.extend(self.regions_for(found));
        options
    }

    fn regions_for(&self, found: &[Face]) -> impl Iterator<Item = Region> {
        self.faces.iter().flat_map(move |(_, look)| {
            found.iter().map(|face| Region { shape: face.shape(), ..look.clone() })
        })
    }

    /// Whether a size that the flags fix is too small for any of these faces.
    pub fn is_too_weak(&self, found: &[Face], image: &Image) -> Result<bool> {
        for region in self.regions_for(found) {
            let strength =
                region.strength(&region.sized_effect(image)?, [image.width, image.height]);
            if strength < LEAST_HIDING_SHARE * region.default_size(image.width, image.height) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn saving(&self, format: Format) -> Result<Saving> {
        Ok(SaveOptions::read("flags", self.saving.clone())?.into_saving(format))
    }
}

pub fn io_error(path: &Path, error: &io::Error) -> Error {
    Error::File(format!("{}: {error}.", path.display()))
}

/// The format that is written to a file with this ending.
pub fn format_for_ending(ending: &str) -> Option<Format> {
    Some(match &ending.to_ascii_lowercase()[..] {
        "png" | "apng" => Format::Png,
        "jpg" | "jpeg" | "jpe" | "jfif" => Format::Jpeg,
        "webp" => Format::Webp,
        "gif" => Format::Gif,
        "tif" | "tiff" => Format::Tiff,
        "pgm" | "ppm" | "pam" | "pnm" => Format::Pnm,
        "npy" => Format::Npy,
        _ => return None,
    })
}

fn to_options(edit: Value) -> Result<Options> {
    let no_attachment = |_| Err(Error::Invalid("A mask's data must be a list of bytes.".into()));
    ImageOptions::read("flags", edit)?.into_options(&no_attachment)
}

fn names_a_file(kernel: &str) -> bool {
    let has_ending =
        [".txt", ".csv", ".tsv", ".json", ".npy"].iter().any(|it| kernel.ends_with(it));
    has_ending || Path::new(kernel).is_file()
}

fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

fn kernel_of(file: &[u8]) -> Result<Value> {
    if !file.starts_with(b"\x93NUMPY") {
        return Ok(text_of(file).into());
    }
    let content: Content = file::decode(file)?.content;
    let [depth, height, width] = content.dims();
    Stencil::kernel(
        &content.shape(),
        &Vec::from_iter((0..depth * height * width).map(|it| content.get(it))),
    )?;
    let row = |row: usize| Value::from_iter((0..width).map(|x| content.get(row * width + x)));
    Ok((0..depth).map(|z| Value::from_iter((z * height..(z + 1) * height).map(row))).collect())
}

/// A list of regions, alone or under the key `regions`, or one region.
fn regions_of(file: &[u8]) -> Result<Value> {
    let parsed = serde_json::from_str(&text_of(file));
    Ok(
        match parsed
            .map_err(|error| Error::Invalid(format!("The regions are not JSON: {error}.")))?
        {
            Value::Object(mut keys) if keys.len() == 1 && keys.contains_key("regions") => {
                keys["regions"].take()
            }
            one @ Value::Object(_) => json!([one]),
            list => list,
        },
    )
}

fn face_region(look: &Value, stencil: Value) -> Result<Region> {
    let mut region = match look {
        Value::Bool(_) => json!({}),
        Value::String(effect) => json!({ "effect": effect }),
        Value::Object(_) => look.clone(),
        other => return Err(fields::refuse("flag --faces", "an effect", other)),
    };
    if stencil != json!({}) {
        region["blur"] = stencil;
    }
    for (key, value) in [("x", 0), ("y", 0), ("width", 1), ("height", 1)] {
        region[key] = value.into();
    }
    region["shape"] = "ellipse".into();
    Ok(to_options(json!({ "regions": [region] }))?.regions.remove(0))
}

fn own_face_weights() -> Result<FaceWeights> {
    require!(
        !FACE_WEIGHTS.is_empty(),
        "This build could not get the face detector's weights. Run scripts/face-weights in gpublur's \
         source, and name the faces.bin that it writes with --face-weights."
    );
    FaceWeights::from_bytes(FACE_WEIGHTS)
}
