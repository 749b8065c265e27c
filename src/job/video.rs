//! A job on a video: one pass to find and follow faces and text, and one to filter and write. In each, a few
//! threads take frames from the decoder and work on them side by side, so memory holds only those.

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;

use pollster::block_on;
use web_time::Instant;

use super::definition::Job;
use super::engines::{Engines, Turn, estimate_for};
use super::report::JobReport;
use super::run::Found;
use super::search::ClipSearch;
use crate::base::control::Control;
use crate::base::error::{Error, Result, require};
use crate::base::parallel::locked;
use crate::base::warning::add_new;
use crate::data::content::Content;
use crate::detect::person::Detail;
use crate::engine::{Engine, Estimate, Report};
use crate::verify::Verdict;
use crate::video::{Decoder, Encoder, Plan, Supervisor, Video, VideoSaving, supervised, to_planes};

/// The frames that are under way in a stage at once: at most so many, and so many pixels together.
const FRAMES_AT_ONCE: usize = 8;
const PIXELS_AT_ONCE: usize = 20_000_000;
/// The search's share of the progress, where there is one.
const SEARCH_SHARE: f64 = 0.6;

/// What [`Engines::filter_video`] did.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SavedVideo {
    /// How many frames were written.
    pub frames: usize,
    /// For a [verifiable](Job::verifiable) job, the worst verdict on the first frame of each second. The
    /// file is written whatever this says.
    pub verdict: Option<Verdict>,
    /// What was done, with every warning.
    pub report: JobReport,
}

/// A filtered frame.
struct Done {
    index: usize,
    planes: Vec<u8>,
    report: Report,
    verdict: Option<Verdict>,
}

impl Engines {
    /// Searches a video for the job's faces and text, and filters nothing.
    pub fn find_in_video(&self, job: &Job, video: &Video, control: &Control) -> Result<Found> {
        self.take_file();
        supervised(control, |supervisor| Clip::new(self, job, video, supervisor).search(1.0))
    }

    /// Filters every frame of a video into the file `output`. After an error, that file is unfinished.
    pub fn filter_video(
        &self,
        job: &Job,
        video: &Video,
        output: &Path,
        saving: VideoSaving,
        control: &Control,
    ) -> Result<SavedVideo> {
        self.take_file();
        let opening = &job.opening;
        require!(
            !opening.as_array && !opening.first_frame_only,
            "A video is filtered whole, and not as an array or by its first frame."
        );
        supervised(control, |supervisor| {
            let (clip, plan) = (
                Clip::new(self, job, video, supervisor),
                Plan::new(video, saving, job.saving.max_side, supervisor)?,
            );
            let found = job.searches_ahead().then(|| clip.search(SEARCH_SHARE)).transpose()?;
            let mut saved =
                clip.write(found.as_ref(), Encoder::new(video, &plan, output, supervisor)?)?;
            saved.report.warnings.splice(..0, video.warnings.clone());
            found.into_iter().for_each(|found| found.add_to(job, &mut saved.report));
            Ok(saved)
        })
    }
}

struct Clip<'a> {
    engines: &'a Engines,
    job: &'a Job,
    video: &'a Video,
    supervisor: &'a Supervisor,
    times: Vec<f64>,
    at_once: usize,
}

impl<'a> Clip<'a> {
    fn new(
        engines: &'a Engines,
        job: &'a Job,
        video: &'a Video,
        supervisor: &'a Supervisor,
    ) -> Self {
        let at_once =
            (PIXELS_AT_ONCE / video.size().iter().product::<usize>()).clamp(1, FRAMES_AT_ONCE);
        Self { engines, job, video, supervisor, times: video.times(), at_once }
    }

    fn workers(&self) -> usize {
        self.at_once.min(self.engines.threads)
    }

    /// The first pass, which takes the progress up to `share`.
    fn search(&self, share: f64) -> Result<Found> {
        let (started, count, control) =
            (Instant::now(), self.times.len(), &self.supervisor.control());
        let [width, height] = self.video.size();
        let frame = |index: usize, planes| Ok((self.times[index], self.video.image_of(planes)?));
        let search_all = |frames: &mut dyn Iterator<Item = Result<(f64, Content)>>| {
            let mut search = ClipSearch::new(self.job, Some(count), true, false);
            for first in (0..count).step_by(self.at_once) {
                let (group, models) = (
                    frames.take(self.at_once).collect::<Result<Vec<_>>>()?,
                    self.job.models.clone(),
                );
                let estimate = self
                    .engines
                    .may_choose()
                    .then(|| Estimate::of_search(width * height).times(group.len()));
                let turn = Turn {
                    left: (count - first).div_ceil(self.at_once),
                    threads: self.engines.threads,
                };
                search = self.engines.run(estimate, turn, control, move |engine, control| {
                    block_on(search.add_group(engine, &group, &models, control)).map(|()| search)
                })?;
                self.supervisor.report(share * first as f64 / count as f64);
            }
            Ok(self.job.found_by(search, count, started))
        };
        self.in_order(&mut Decoder::new(self.video, self.supervisor), frame, search_all)
    }

    /// The second pass.
    fn write(&self, found: Option<&Found>, mut encoder: Encoder) -> Result<SavedVideo> {
        let start = if found.is_some() { SEARCH_SHARE } else { 0.0 };
        let filter =
            |index, planes: Option<_>| planes.map(|it| self.filter(index, it, found)).transpose();
        let (mut whole, mut verdicts, mut frames) = (None, Vec::new(), 0);
        let write_all = |all: &mut dyn Iterator<Item = Result<Option<Done>>>| {
            for done in all.filter_map(Result::transpose) {
                let Done { index, planes, report, verdict } = done?;
                encoder = encoder.add(index, &planes)?;
                JobReport::gather(&mut whole, report);
                verdicts.extend(verdict);
                frames += 1;
                self.supervisor
                    .report(start + (1.0 - start) * index as f64 / self.times.len() as f64);
            }
            Ok(encoder)
        };
        let mut decoder = Decoder::new(self.video, self.supervisor);
        let encoder = self.in_order(&mut decoder, filter, write_all)?;
        let mut report =
            whole.ok_or_else(|| Error::File("No frame of the video could be decoded.".into()))?;
        add_new(&mut report.warnings, decoder.finish()?.into_iter().chain(encoder.finish()?));
        Ok(SavedVideo { frames, verdict: Verdict::worst(verdicts), report })
    }

    fn filter(&self, index: usize, planes: Vec<u8>, found: Option<&Found>) -> Result<Done> {
        let (mut original, control) =
            (self.video.image_of(Some(planes))?, &self.supervisor.control());
        let (mut finds, count) =
            (found.map(|it| it.at(index)).unwrap_or_default(), self.times.len());
        let turn = Turn { left: count - index, threads: self.engines.threads / self.workers() };
        if self.job.searches_for_person() {
            let (job, estimate) =
                (self.job.clone(), self.engines.may_choose().then(Estimate::of_person));
            (original, finds) =
                self.engines.run(estimate, turn, control, move |engine, control| {
                    block_on(job.add_person(
                        engine,
                        (&original, Detail::MOVING),
                        &mut finds,
                        control,
                    ))
                    .map(|()| (original, finds))
                })?;
        }
        let edit = self.job.edit_of_frame(finds, (index, &self.times), &original)?;
        let estimate = self
            .engines
            .may_choose()
            .then(|| estimate_for(&edit.options, &original.without_samples()));
        let filter = move |engine: &mut Engine, control: &Control| {
            let result = block_on(engine.filter_with(&original, &edit.options, control))?;
            Ok((original, edit, result))
        };
        let (original, edit, mut result) = self.engines.run(estimate, turn, control, filter)?;
        edit.annotate(&mut result.report);
        let begins_second = index == 0 || self.times[index - 1].floor() < self.times[index].floor();
        let verify = || {
            block_on(result.report.verify(
                [&original, &result.content],
                &edit.options,
                false,
                control.progress(),
            ))
        };
        let verdict = (self.job.is_verifiable && begins_second).then(verify).transpose()?;
        let planes = to_planes(result.content.as_image().expect("an image's result is an image"));
        Ok(Done { index, planes, report: result.report, verdict })
    }

    /// Does `work` on each frame's index and planes, on several threads, and gives `take` the results in order.
    fn in_order<T: Send, R>(
        &self,
        decoder: &mut Decoder,
        work: impl Fn(usize, Option<Vec<u8>>) -> Result<T> + Sync,
        take: impl FnOnce(&mut dyn Iterator<Item = Result<T>>) -> Result<R>,
    ) -> Result<R> {
        // Each frame has a channel for its result, and the queue holds those in the order of the frames.
        let (decoder, work, (queue, due)) =
            (&Mutex::new(decoder), &work, mpsc::sync_channel(self.at_once));
        thread::scope(|scope| {
            for queue in std::iter::repeat_n(queue, self.workers()) {
                let next = move || {
                    let (mut decoder, (sender, result)) = (locked(decoder), mpsc::channel());
                    let frame = decoder.next()?;
                    queue.send(result).ok().map(|()| (sender, frame))
                };
                scope.spawn(move || {
                    for (sender, frame) in std::iter::from_fn(next) {
                        _ = sender.send(frame.and_then(|(index, planes)| work(index, planes)));
                    }
                });
            }
            let mut results = due.into_iter().map(|it| it.recv().unwrap_or(Err(Error::Cancelled)));
            take(&mut results).inspect_err(|_| self.supervisor.stop())
        })
    }
}
