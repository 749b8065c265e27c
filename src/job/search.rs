//! The search of a clip: every frame in order, and then the tracks.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::faces::pyramid::Effort;
use crate::detect::tracks::Tracker;
use crate::engine::{Backend, Engine, FaceWeights};
use crate::spec::options::first_page_advice;

pub struct ClipSearch {
    pub tracker: Tracker,
    effort: Effort,
    /// What searched the latest frame.
    pub backend: Option<Backend>,
    pub warnings: Vec<Warning>,
}

impl ClipSearch {
    /// `times` has the second at which each frame begins. An animation's frames are few enough to be
    /// searched as thoroughly as a still picture.
    pub fn new(times: Vec<f64>, is_video: bool) -> Self {
        let effort = if is_video { Effort::Brisk } else { Effort::Thorough };
        Self { tracker: Tracker::new(times), effort, backend: None, warnings: Vec::new() }
    }

    /// Searches the next frame.
    pub async fn add(
        &mut self,
        engine: &mut Engine,
        frame: &Content,
        weights: &FaceWeights,
        control: &Control<'_>,
    ) -> Result<()> {
        let image = image_to_search(frame)?;
        let found = engine.search(image, weights, self.effort, control).await?;
        self.tracker.add(image, &found.faces, &found.near_misses);
        self.backend = Some(found.backend);
        add_new(&mut self.warnings, found.warnings);
        Ok(())
    }
}

pub fn image_to_search(content: &Content) -> Result<&Image> {
    content.as_image().ok_or_else(|| {
        Error::Invalid(format!(
            "Faces are found in images, not arrays.{}",
            first_page_advice(content)
        ))
    })
}
