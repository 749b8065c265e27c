//! Makes a job from the options of JavaScript and the command, and supplies their defaults.

use super::definition::{FaceHiding, Job};
use crate::base::error::{Error, Result};
use crate::base::warning::WarningCode;
use crate::detect::faces::face;
use crate::file::Format;
use crate::options::{Attachment, EditOptions, FileOptions, FrameChoice, JobOptions};
use crate::options::{FaceOptions, RegionOptions, fields};
use crate::spec::options::Options;

impl Job {
    /// Reads a JSON object of the options that JavaScript's `filterFile` takes. A mask's `data` is a
    /// list of numbers. With `faces`, the job also [needs the weights](Job::with_face_weights).
    ///
    /// ```
    /// let job = gpublur::Job::from_json(r#"{ "sigma": 3, "format": "jpeg", "maxSide": 1600 }"#)?;
    /// # Ok::<(), gpublur::Error>(())
    /// ```
    pub fn from_json(json: &str) -> Result<Self> {
        let unattached = |_| Err(Error::Invalid("A mask's data must be a list of bytes.".into()));
        let JobOptions { edit, file } = fields::parse("options", json)?;
        Ok(Self::from_edit(edit, &unattached)?.with_file_options(file))
    }

    pub(crate) fn with_file_options(mut self, file: FileOptions) -> Self {
        self.opening.first_frame_only = file.frames.frames == Some(FrameChoice::First);
        self.opening.as_pictures = file.frames.frames == Some(FrameChoice::Pages);
        self.opening.as_stack = file.frames.frames == Some(FrameChoice::Stack);
        self.opening.output_format = file.save.format;
        Self { saving: file.save.into_saving(Format::Png), ..self }
    }

    pub(crate) fn from_edit(edit: EditOptions, attachment: &Attachment) -> Result<Self> {
        let (image, mut faces) = (edit.image, edit.faces.faces.and_then(|faces| faces.0));
        let mut options = Options {
            axes: image.axes.axes.map(|names| names.0),
            grey: image.grey.unwrap_or_default(),
            light: image.light.unwrap_or_default(),
            only_regions: image.regions.is_some() || faces.is_some(),
            regions: RegionOptions::into_regions(image.regions.unwrap_or_default(), attachment)?,
            overlap: image.overlap.unwrap_or_default(),
            clear_invisible: image.clearInvisible == Some(true),
            keep_invisible: image.clearInvisible == Some(false),
            ..Options::default()
        };

        // The call's own stencil is the faces' blur if they can take one, and else the whole picture's.
        let mut warnings = Vec::new();
        let stencil = match &mut faces {
            Some(faces) => faces.offer_blur(image.stencil),
            None => Some(image.stencil),
        };
        if let Some(stencil) = stencil {
            if let Some(key) = stencil.first_given().filter(|_| options.only_regions) {
                let advice = match faces {
                    Some(_) => "faces that have an effect of their own. Set its blur or its block",
                    None => "regions. Give each region a blur",
                };
                let sentence = format!("The option {key} is not applied to {advice}.");
                warnings.push(WarningCode::UnusedOption.with(sentence));
            }
            options.stencil = stencil.into_stencil()?;
        }

        let hiding = |faces: FaceOptions| {
            let (feather, min_score) = (faces.feather(), face::min_score(faces.min_score())?);
            let (style, found) = faces.into_parts(attachment)?;
            Result::Ok(FaceHiding { style, feather, min_score, found })
        };
        let faces = faces.map(hiding).transpose()?;
        Ok(Self { faces, warnings, ..Self::new(options) })
    }
}
