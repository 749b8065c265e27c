//! What a job is to do.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::data::image::Image;
use crate::detect::faces::face::{self, Face, MIN_SCORE};
use crate::detect::models::Models;
use crate::detect::text::TextBox;
use crate::engine::FaceWeights;
use crate::file::{Format, Opening, Saving};
use crate::spec::options::{Light, Options};
use crate::spec::region::{Effect, Region};
use crate::spec::shape::{Shape, Stroke};

/// All that is done to a file: what is filtered or hidden in it, and how it is read and saved. A job
/// can be run on any number of files, and be shared between threads.
///
/// A job that hides changes nothing but its regions and what it finds. With none of those, the picture stays as
/// it is, and a warning says so.
///
/// ```
/// use gpublur::{Control, Effect, Engine, Job, Region, Shape};
///
/// # pollster::block_on(async {
/// let job = Job::hiding([Region::new(Shape::Rectangle([1.0, 0.0, 2.0, 1.0]), Effect::Fill([0; 3]))?]);
/// let mut engine = Engine::auto().await;
/// let saved = job.filter_file(&mut engine, b"P2 4 1 255  10 20 30 40", &Control::default()).await?;
/// assert!(saved.bytes.ends_with(&[10, 0, 0, 40]));
/// # Ok::<(), gpublur::Error>(())
/// # }).unwrap();
/// ```
#[derive(Debug, Clone)]
pub struct Job {
    pub(super) options: Options,
    pub(super) faces: Option<FaceHiding>,
    pub(super) text: Option<TextHiding>,
    pub(super) secrets: Option<TextHiding>,
    pub(super) background: Option<Background>,
    pub(super) moving: Option<Arc<dyn MovingRegions>>,
    pub(crate) models: Models,
    pub(super) opening: Opening,
    /// The format in this counts only if `opening` names one.
    pub(super) saving: Saving,
    pub(super) is_verifiable: bool,
    /// Warnings about the options themselves, which every report repeats.
    pub(super) warnings: Vec<Warning>,
}

/// Regions that differ from frame to frame.
pub(super) trait MovingRegions: std::fmt::Debug + Send + Sync {
    /// Adds the regions on the frame with this index, of a clip whose frames begin at these seconds.
    fn add_to(
        &self,
        regions: &mut Vec<Region>,
        index: usize,
        times: &[f64],
        frame: &Image,
    ) -> Result<()>;
}

#[derive(Debug, Clone)]
pub(super) struct FaceHiding {
    /// Each face gets this region, with its own shape.
    pub style: Region,
    /// The caller's own soft edge, in place of each face's.
    pub feather: Option<f64>,
    pub min_score: f64,
    /// Faces that are known already, so that no search is made.
    pub found: Option<Vec<Face>>,
}

#[derive(Debug, Clone)]
pub(super) struct TextHiding {
    pub style: Region,
    /// Boxes that are known already, so that no search is made.
    pub found: Option<Vec<TextBox>>,
}

#[derive(Debug, Clone)]
pub(super) struct Background {
    pub style: Region,
    /// What is taken out of the person's mask.
    pub erase: Vec<Stroke>,
    pub found: Option<Shape>,
}

/// A region with this effect, whose shape is yet to be found.
pub(super) fn style_of(effect: Effect) -> Result<Region> {
    Region::new(Shape::Ellipse([1.0; 4]), effect)
}

impl Job {
    /// Filters by a [`Stencil`](crate::Stencil), or by any [`Options`].
    pub fn new(options: impl Into<Options>) -> Self {
        Self {
            options: options.into(),
            faces: None,
            moving: None,
            text: None,
            secrets: None,
            background: None,
            models: Models::default(),
            opening: Opening::default(),
            saving: Saving::new(Format::Png),
            is_verifiable: false,
            warnings: Vec::new(),
        }
    }

    /// Hides these regions.
    pub fn hiding(regions: impl IntoIterator<Item = Region>) -> Self {
        Self::new(Options::hiding(regions))
    }

    /// Finds the faces, follows them through an animation, and hides each by this effect.
    pub fn hiding_faces(weights: FaceWeights, effect: Effect) -> Result<Self> {
        Self::hiding([]).and_faces(weights, effect)
    }

    /// Hides the faces too, beside the job's regions. The whole picture's stencil is then not applied.
    pub fn and_faces(mut self, weights: FaceWeights, effect: Effect) -> Result<Self> {
        let style = style_of(effect)?;
        self.faces = Some(FaceHiding { style, feather: None, min_score: MIN_SCORE, found: None });
        self.options.only_regions = true;
        Ok(self.with_face_weights(weights))
    }

    /// Hides every line of text too, number plates and signs among them. Only a fill cannot be undone.
    /// The job [needs the model](Job::with_models) `text`.
    pub fn and_text(mut self, effect: Effect) -> Result<Self> {
        self.options.only_regions = true;
        Ok(Self { text: Some(TextHiding { style: style_of(effect)?, found: None }), ..self })
    }

    /// Like [`Job::and_text`], for only e-mail addresses, phone, card and account numbers, IP addresses, keys
    /// and tokens. Names are not looked for.
    pub fn and_secrets(mut self, effect: Effect) -> Result<Self> {
        self.options.only_regions = true;
        Ok(Self { secrets: Some(TextHiding { style: style_of(effect)?, found: None }), ..self })
    }

    /// Keeps the person in front sharp, and gives all else this effect. That is for looks, and hides nobody.
    /// The job [needs the model](Job::with_models) `person`.
    pub fn and_background(mut self, effect: Effect) -> Result<Self> {
        self.options.only_regions = true;
        let background = Background {
            style: style_of(effect)?.for_background(),
            erase: Vec::new(),
            found: None,
        };
        Ok(Self { background: Some(background), ..self })
    }

    /// Hides only the faces above this score, as [`FoundFaces::with_min_score`](crate::FoundFaces::with_min_score) explains.
    pub fn with_min_score(mut self, min_score: f64) -> Result<Self> {
        let min_score = face::min_score(Some(min_score))?;
        self.faces.iter_mut().for_each(|faces| faces.min_score = min_score);
        Ok(self)
    }

    pub(crate) fn min_score(&self) -> f64 {
        self.faces.as_ref().map_or(MIN_SCORE, |faces| faces.min_score)
    }

    /// Whether the job searches for faces, and so needs the detector's weights.
    pub fn searches_for_faces(&self) -> bool {
        self.faces.as_ref().is_some_and(|faces| faces.found.is_none())
    }

    /// Whether the job searches for secrets, and so reads the lines that it finds.
    pub(crate) fn reads_text(&self) -> bool {
        self.secrets.as_ref().is_some_and(|it| it.found.is_none())
    }

    pub(crate) fn searches_for_text(&self) -> bool {
        self.reads_text() || self.text.as_ref().is_some_and(|it| it.found.is_none())
    }

    pub(crate) fn searches_for_person(&self) -> bool {
        self.background.as_ref().is_some_and(|it| it.found.is_none())
    }

    /// Whether all frames are searched before any is filtered. A person is found in each frame as it comes.
    pub(crate) fn searches_ahead(&self) -> bool {
        self.searches_for_faces() || self.searches_for_text()
    }

    /// The names of the [`Models`] that the job's searches need.
    pub fn needed_models(&self) -> Vec<&'static str> {
        let all = [
            ("faces", self.searches_for_faces()),
            ("text", self.searches_for_text()),
            ("person", self.searches_for_person()),
        ];
        all.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name)).collect()
    }

    /// Gives the job the detectors' weights. It keeps the faces' if these have none.
    #[must_use]
    pub fn with_models(self, mut models: Models) -> Self {
        models.faces = models.faces.or(self.models.faces.clone());
        Self { models, ..self }
    }

    /// Gives the face detector's weights to a job that was [read from JSON](Job::from_json).
    #[must_use]
    pub fn with_face_weights(mut self, weights: FaceWeights) -> Self {
        self.models.faces = Some(weights.0);
        self
    }

    /// Saves in this way. By default a file keeps its format, its quality and its size.
    #[must_use]
    pub fn with_saving(self, saving: Saving) -> Self {
        let format = saving.format;
        Self { saving, ..self }.with_format(format)
    }

    /// Saves in this format. A format of one frame gets the first, with a warning.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.opening.output_format = Some(format);
        self
    }

    /// The format that was chosen, if any was.
    pub fn format(&self) -> Option<Format> {
        self.opening.output_format
    }

    /// Takes only an animation's first frame, or a stack's first page, with a warning.
    #[must_use]
    pub fn first_frame_only(mut self) -> Self {
        self.opening.first_frame_only = true;
        self
    }

    /// Takes the numbers in a picture's file as an array, so that no result is rounded or cut off.
    #[must_use]
    pub fn on_arrays(mut self) -> Self {
        self.opening.as_array = true;
        self
    }

    /// How a file is read, so that this job can be done to all of it.
    pub(crate) fn opening(&self) -> Opening {
        let (options, own) = (&self.options, self.opening.clone());
        let needs_pictures = options.grey || options.light != Light::Stored;
        Opening {
            as_pictures: own.as_pictures || needs_pictures && !options.hides(),
            is_for_hiding: options.hides(),
            as_stack: own.as_stack || options.stencil.has_three_axes(),
            axes: options.axes.clone(),
            ..own
        }
    }

    /// Keeps each original beside its result, for [`EditedFile::verify`](super::EditedFile::verify).
    #[must_use]
    pub fn verifiable(self) -> Self {
        Self { is_verifiable: true, ..self }
    }
}
