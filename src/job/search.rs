//! The search of a clip: every frame in order, and then the tracks.

use super::definition::Job;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::warning::{Warning, add_new};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::detect::faces::search::{Brief, Effort, Sight};
use crate::detect::models::Models;
use crate::detect::text::Line;
use crate::detect::tracks::{TextTracker, Track, Tracker};
use crate::engine::{Backend, Engine, Searched};
use crate::spec::options::pages_advice;

pub struct ClipSearch {
    pub wants_faces: bool,
    /// Set if text is looked for: whether it is also read.
    pub reads_text: Option<bool>,
    pub tracker: Tracker,
    /// For pages, through which nothing is followed: a tracker for each page so far.
    pages: Option<Vec<Tracker>>,
    /// The lines, and the secrets.
    pub text: [TextTracker; 2],
    /// The last frame's checksum and lines. Most frames of a screen recording repeat the one before.
    last_lines: Option<(u32, Searched<Vec<Line>>)>,
    is_video: bool,
    /// What searched the latest frame.
    pub backend: Option<Backend>,
    pub warnings: Vec<Warning>,
}

impl ClipSearch {
    /// It looks for the job's faces and text. A live clip has no `length`. An animation's frames are few
    /// enough to be searched as thoroughly as a still picture.
    pub fn new(job: &Job, length: Option<usize>, is_video: bool, are_pages: bool) -> Self {
        Self {
            wants_faces: job.searches_for_faces(),
            reads_text: job.searches_for_text().then(|| job.reads_text()),
            tracker: Tracker::new(length),
            pages: are_pages.then(Vec::new),
            text: [false, true].map(|is_of_secrets| TextTracker::new(is_of_secrets, are_pages)),
            last_lines: None,
            is_video,
            backend: None,
            warnings: Vec::new(),
        }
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
        models: &Models,
        control: &Control<'_>,
    ) -> Result<()> {
        let image = image_to_search(frame)?;
        if self.wants_faces {
            self.add_faces(engine, (time, image), models, control).await?;
        }
        Box::pin(self.add_text(
            engine,
            image,
            models,
            &control.within(f64::from(self.wants_faces), 1.0),
        ))
        .await
    }

    async fn add_faces(
        &mut self,
        engine: &mut Engine,
        (time, image): (f64, &Image),
        models: &Models,
        control: &Control<'_>,
    ) -> Result<()> {
        let brief = &self.brief(0, false);
        self.take(
            time,
            engine.search(image.into(), models.faces()?, brief, control.progress()).await?,
        );
        Ok(())
    }

    async fn add_text(
        &mut self,
        engine: &mut Engine,
        image: &Image,
        models: &Models,
        control: &Control<'_>,
    ) -> Result<()> {
        let Some(reads) = self.reads_text else { return Ok(()) };
        let checksum = crc32fast::hash(image.bytes()) ^ image.width as u32;
        let lines = match self.last_lines.take().filter(|last| last.0 == checksum) {
            Some((_, lines)) => lines,
            None => engine.search_text(image.into(), models, reads, control.progress()).await?,
        };
        self.take_lines(&lines);
        self.last_lines = Some((checksum, lines));
        Ok(())
    }

    /// Searches a video's next frames. A GPU takes their faces together, since each search waits twice for it.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn add_group(
        &mut self,
        engine: &mut Engine,
        frames: &[(f64, Content)],
        models: &Models,
        control: &Control<'_>,
    ) -> Result<()> {
        let images = frames.iter().map(|it| image_to_search(&it.1)).collect::<Result<Vec<_>>>()?;
        if self.wants_faces {
            let briefs = Vec::from_iter((0..frames.len()).map(|ahead| self.brief(ahead, true)));
            let on_gpu = engine.search_on_gpu(
                &images,
                models.faces()?,
                &briefs,
                &mut self.warnings,
                control.progress(),
            );
            let mut sights = on_gpu.await?.into_iter().flatten();
            for (&(time, _), image) in frames.iter().zip(&images) {
                match sights.next() {
                    Some(found) => self.take(
                        time,
                        Searched { found, backend: Backend::Gpu, warnings: Vec::new() },
                    ),
                    None => self.add_faces(engine, (time, image), models, control).await?,
                }
            }
        }
        for image in images {
            self.add_text(engine, image, models, control).await?;
        }
        Ok(())
    }

    /// Takes the next frame's search for faces, made by [`ClipSearch::brief`].
    pub fn take(
        &mut self,
        time: f64,
        Searched { found: sight, backend, warnings }: Searched<Sight>,
    ) {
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

    /// Takes the next frame's lines.
    pub fn take_lines(&mut self, Searched { found, backend, warnings }: &Searched<Vec<Line>>) {
        self.text.iter_mut().for_each(|tracker| tracker.add(found));
        self.backend = Some(*backend);
        add_new(&mut self.warnings, warnings.iter().cloned());
    }

    pub fn tracks(&self, min_score: f64) -> Vec<Track> {
        let Some(pages) = &self.pages else { return self.tracker.tracks(min_score) };
        let on_page = |(first, page): (usize, &Tracker)| {
            page.tracks(min_score).into_iter().map(move |track| Track { first, ..track })
        };
        pages.iter().enumerate().flat_map(on_page).collect()
    }
}

pub fn image_to_search(content: &Content) -> Result<&Image> {
    content.as_image().ok_or_else(|| {
        Error::Invalid(format!(
            "Faces, text and people are found in images, not arrays.{}",
            pages_advice(content)
        ))
    })
}
