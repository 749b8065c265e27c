//! Makes a job from the options of JavaScript and the command, and supplies their defaults.

use super::definition::{Background, FaceHiding, Job, TextHiding};
use crate::base::error::{Error, Result};
use crate::base::warning::WarningCode;
use crate::detect::faces::face;
use crate::file::Format;
use crate::options::{Attachment, EditOptions, FileOptions, FrameChoice, JobOptions};
use crate::options::{RegionOptions, fields};
use crate::spec::options::Options;

impl Job {
    /// Reads a JSON object of the options that JavaScript's `filterFile` takes. A mask's `data` is a
    /// list of numbers. A job that searches also [needs its models](Job::with_models).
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
        let (image, detectors) = (edit.image, edit.detectors);
        let (mut faces, mut background) =
            (detectors.faces.faces.and_then(|it| it.0), detectors.background.and_then(|it| it.0));
        let mut texts = [detectors.text, detectors.secrets].map(|it| it?.0);
        let has_detector =
            faces.is_some() || background.is_some() || texts.iter().any(Option::is_some);
        let mut options = Options {
            axes: image.axes.axes.map(|names| names.0),
            grey: image.grey.unwrap_or_default(),
            light: image.light.unwrap_or_default(),
            only_regions: image.regions.is_some() || has_detector,
            regions: RegionOptions::into_regions(image.regions.unwrap_or_default(), attachment)?,
            overlap: image.overlap.unwrap_or_default(),
            clear_invisible: image.clearInvisible == Some(true),
            keep_invisible: image.clearInvisible == Some(false),
            ..Options::default()
        };

        // The call's own stencil is the blur of the first detector that can take one, and else the whole picture's.
        let mut warnings = Vec::new();
        let stencil = faces
            .iter_mut()
            .try_fold(image.stencil, |left, it| it.offer_blur(left))
            .and_then(|left| background.iter_mut().try_fold(left, |left, it| it.offer_blur(left)))
            .and_then(|left| {
                texts.iter_mut().flatten().try_fold(left, |left, it| it.offer_blur(left))
            });
        if let Some(stencil) = stencil {
            if let Some(key) = stencil.first_given().filter(|_| options.only_regions) {
                let advice = match faces {
                    Some(_) => "faces that have an effect of their own. Set its blur or its block",
                    None if has_detector => {
                        "what has an effect of its own. Set that effect's blur or its block"
                    }
                    None => "regions. Give each region a blur",
                };
                let sentence = format!("The option {key} is not applied to {advice}.");
                warnings.push(WarningCode::UnusedOption.with(sentence));
            }
            options.stencil = stencil.into_stencil()?;
        }

        let mut job = Self { warnings, ..Self::new(options) };
        if let Some(faces) = faces {
            let (feather, min_score) = (faces.feather(), face::min_score(faces.min_score())?);
            let (style, found) = faces.into_parts()?;
            job.faces = Some(FaceHiding { style, feather, min_score, found });
        }
        for (hiding, given) in [&mut job.text, &mut job.secrets].into_iter().zip(texts) {
            let parts = given.map(|it| it.into_parts(attachment)).transpose()?;
            *hiding = parts.map(|(style, found)| TextHiding { style, found });
        }
        let parts = background.map(|it| it.into_parts(attachment)).transpose()?;
        job.background = parts.map(|(style, erase, found)| Background { style, erase, found });
        Ok(job)
    }
}
