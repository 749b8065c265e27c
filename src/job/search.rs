//! The search of a clip: every frame in order, and then the tracks.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::faces::pyramid::Effort;
use crate::detect::tracks::{Track, Tracker};
use crate::engine::{Backend, Engine, FaceWeights};
use crate::spec::options::pages_advice;

pub struct ClipSearch {
    tracker: Tracker,
    /// For pages, through which nothing is followed: the tracks on each page so far.
    pages: Option<Vec<Vec<Track>>>,
    effort: Effort,
    /// What searched the latest frame.
    pub backend: Option<Backend>,
    pub warnings: Vec<Warning>,
}

impl ClipSearch {
    /// `times` has the second at which each frame begins. An animation's frames are few enough to be
    /// searched as thoroughly as a still picture.
    pub fn new(times: Vec<f64>, is_video: bool, are_pages: bool) -> Self {
        let effort = if is_video { Effort::Brisk } else { Effort::Thorough };
        Self {
            tracker: Tracker::new(times),
            pages: are_pages.then(Vec::new),
            effort,
            backend: None,
            warnings: Vec::new(),
        }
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
        if let Some(pages) = &mut self.pages {
            let mut alone = Tracker::new(vec![0.0]);
            alone.add(image, &found.faces, &[]);
            pages.push(Vec::from_iter(
                alone.tracks().into_iter().map(|it| Track { first: pages.len(), ..it }),
            ));
        } else {
            self.tracker.add(image, &found.faces, &found.near_misses);
        }
        self.backend = Some(found.backend);
        add_new(&mut self.warnings, found.warnings);
        Ok(())
    }

    pub fn tracks(&self) -> Vec<Track> {
        self.pages.as_ref().map_or_else(|| self.tracker.tracks(), |pages| pages.concat())
    }
}

pub fn image_to_search(content: &Content) -> Result<&Image> {
    content.as_image().ok_or_else(|| {
        Error::Invalid(format!("Faces are found in images, not arrays.{}", pages_advice(content)))
    })
}
