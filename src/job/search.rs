//! The search of a clip: every frame in order, and then the tracks.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::faces::search::{Brief, Effort};
use crate::detect::tracks::{Track, Tracker};
use crate::engine::{Backend, Engine, FaceWeights, Searched};
use crate::spec::options::pages_advice;

pub struct ClipSearch {
    pub tracker: Tracker,
    /// For pages, through which nothing is followed: a tracker for each page so far.
    pages: Option<Vec<Tracker>>,
    is_video: bool,
    /// What searched the latest frame.
    pub backend: Option<Backend>,
    pub warnings: Vec<Warning>,
}

impl ClipSearch {
    /// A live clip has no `length`. An animation's frames are few enough to be searched as thoroughly as
    /// a still picture.
    pub fn new(length: Option<usize>, is_video: bool, are_pages: bool) -> Self {
        let (tracker, pages) = (Tracker::new(length), are_pages.then(Vec::new));
        Self { tracker, pages, is_video, backend: None, warnings: Vec::new() }
    }

    /// How to search the frame that comes this many after the next.
    pub fn brief(&self, ahead: usize, is_on_gpu: bool) -> Brief {
        let frame = self.tracker.frames_in_shot + ahead;
        let effort = match self.tracker.frames_left() {
            _ if !self.is_video => Effort::Thorough,
            Some(_) if !is_on_gpu => Effort::Brisk(frame),
            // A live frame has no later one to make up for a miss.
            _ => Effort::Steady(frame),
        };
        let Tracker { expected, recent, .. } = &self.tracker;
        Brief { effort, expected: Some(expected.clone()), recent: recent.clone() }
    }

    /// Searches the next frame, which begins at this second.
    pub async fn add(
        &mut self,
        engine: &mut Engine,
        (time, frame): (f64, &Content),
        weights: &FaceWeights,
        control: &Control<'_>,
    ) -> Result<()> {
        let (image, brief) = (image_to_search(frame)?, &self.brief(0, false));
        self.take(time, engine.search(image, None, weights, brief, control.progress()).await?);
        Ok(())
    }

    /// Searches a video's next frames. A GPU takes them together, since each search waits twice for it.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn add_group(
        &mut self,
        engine: &mut Engine,
        frames: &[(f64, Content)],
        weights: &FaceWeights,
        control: &Control<'_>,
    ) -> Result<()> {
        let images = frames.iter().map(|it| image_to_search(&it.1)).collect::<Result<Vec<_>>>()?;
        let briefs = Vec::from_iter((0..frames.len()).map(|ahead| self.brief(ahead, true)));
        let on_gpu =
            engine.search_on_gpu(&images, weights, &briefs, &mut self.warnings, control.progress());
        let mut sights = on_gpu.await?.into_iter().flatten();
        for (time, frame) in frames {
            match sights.next() {
                Some(sight) => self
                    .take(*time, Searched { sight, backend: Backend::Gpu, warnings: Vec::new() }),
                None => self.add(engine, (*time, frame), weights, control).await?,
            }
        }
        Ok(())
    }

    /// Takes the next frame's search, made by [`ClipSearch::brief`].
    pub fn take(&mut self, time: f64, Searched { sight, backend, warnings }: Searched) {
        match &mut self.pages {
            Some(pages) => {
                let mut alone = Tracker::new(Some(1));
                alone.add(time, sight);
                pages.push(alone);
            }
            None => self.tracker.add(time, sight),
        }
        self.backend = Some(backend);
        add_new(&mut self.warnings, warnings);
    }

    pub fn tracks(&self, min_score: f64) -> Vec<Track> {
        let Some(pages) = &self.pages else { return self.tracker.tracks(min_score) };
        let on_page = |(first, page): (usize, &Tracker)| {
            page.tracks(min_score).into_iter().map(move |track| Track { first, ..track })
        };
        pages.iter().enumerate().flat_map(on_page).collect()
    }
}

/// A kept picture's faces. It is searched only once, and on the GPU that it stays on.
#[cfg(bindings)]
pub async fn find_faces_in(
    picture: &mut crate::engine::Picture,
    engine: &mut Engine,
    weights: &FaceWeights,
    control: &Control<'_>,
) -> Result<crate::engine::FoundFaces> {
    let image = image_to_search(&picture.original)?;
    if let Some(found) = &picture.faces {
        return Ok(found.clone());
    }
    let resident = Some(&mut picture.cache.storage.resident);
    let searched = engine.search(image, resident, weights, &Brief::STILL, control.progress());
    Ok(picture.faces.insert(Box::pin(searched).await?.into_faces()?).clone())
}

pub fn image_to_search(content: &Content) -> Result<&Image> {
    content.as_image().ok_or_else(|| {
        Error::Invalid(format!("Faces are found in images, not arrays.{}", pages_advice(content)))
    })
}
