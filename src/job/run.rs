//! The loop over frames: one pass to find and follow faces, and one to filter.

use web_time::Instant;

use super::definition::Job;
use super::report::JobReport;
use super::search::{ClipSearch, image_to_search};
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::timings::since;
use crate::base::warning::add_new;
use crate::data::content::Content;
use crate::engine::{Engine, FaceWeights, Filtered};
use crate::spec::options::Options;

/// A source of frames, and a sink for their results. Implement it to run a [`Job`] on a video, or on
/// any frames that are not a file in memory.
pub trait Frames {
    /// The second at which each frame begins. A still picture or an array has one frame.
    fn times(&self) -> Vec<f64>;

    /// Whether the frames are a video's. They then get a quicker search, which misses more small faces.
    fn is_video(&self) -> bool {
        false
    }

    /// Whether the frames are pages, or any pictures that do not follow from each other. Each is then
    /// searched alone, and they may differ in size.
    fn are_pages(&self) -> bool {
        false
    }

    /// Gives a frame. Frames are read in order: once if the job makes no search, and else twice.
    fn read(&mut self, index: usize) -> Result<&Content>;

    /// Takes the result of the frame that was read last, and the options that made it.
    fn write(&mut self, index: usize, result: Filtered, options: Options) -> Result<()>;
}

impl Job {
    /// Filters every frame. After an error some frames have not been written, so discard them all.
    pub async fn run(
        &self,
        engine: &mut Engine,
        frames: &mut dyn Frames,
        control: &Control<'_>,
    ) -> Result<JobReport> {
        let times = frames.times();
        let count = times.len();
        require!(count > 0, "There is no frame to filter.");
        let share = |index: usize| index as f64 / count as f64;

        let (started, mut followed) = (Instant::now(), None);
        if count > 1 && self.searches_for_faces() {
            let mut search = ClipSearch::new(Some(count), frames.is_video(), frames.are_pages());
            let searching = self.searching(control);
            for (index, time) in times.into_iter().enumerate() {
                let control = searching.within(share(index), share(index + 1));
                search.add(engine, (time, frames.read(index)?), self.weights()?, &control).await?;
            }
            followed = Some((search.tracks(self.min_score()), search.warnings, since(started)));
        }

        let (filtering, mut whole) = (self.filtering(control), None::<JobReport>);
        for index in 0..count {
            let frame = frames.read(index)?;
            let edit = match &followed {
                Some((tracks, ..)) => {
                    self.edit_with(tracks.iter().filter_map(|track| track.at(index)).collect())
                }
                None => {
                    let find = async |weights: &FaceWeights, control: &Control| {
                        engine.find_faces(image_to_search(frame)?, weights, control).await
                    };
                    self.edit_of_still(find, control).await?
                }
            };
            let control = filtering.within(share(index), share(index + 1));
            let mut result = engine.filter_with(frame, &edit.options, &control).await?;
            edit.annotate(&mut result.report);
            match &mut whole {
                Some(whole) => whole.add(result.report.clone()),
                None => {
                    let first = JobReport::new(result.report.clone());
                    whole = Some(JobReport {
                        faces: edit.faces,
                        search_time: edit.search_time,
                        ..first
                    });
                }
            }
            frames.write(index, result, edit.options)?;
        }

        let mut whole = whole.expect("there is a frame");
        if let Some((tracks, warnings, search_time)) = followed {
            whole.faces = Some(tracks.iter().filter_map(|track| track.at(track.first)).collect());
            (whole.tracks, whole.search_time) = (tracks, search_time);
            add_new(&mut whole.warnings, warnings);
        }
        Ok(whole)
    }
}
