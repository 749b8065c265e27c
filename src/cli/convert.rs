//! Takes one file from its input to its output. Several threads do this at once, so that reading and
//! writing go on while an engine filters.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gpublur::file::{DiskArray, Document, Format};
use gpublur::video::{Video, VideoSaving};
use gpublur::{Control, Engines, Job, Verdict};
use tempfile::NamedTempFile;

use crate::arguments::Arguments;
use crate::budget::{Budget, Share};
use crate::error::{Result, io_error, require};
use crate::findings::{Findings, name_in_work};
use crate::flags_to_job::Order;
use crate::hash::sha256;
use crate::inputs::{Input, is_pipe, unreadable};
use crate::kinds::Kind;
use crate::outcome::Outcome;
use crate::outputs::Outputs;
use crate::signals::{self, Hold};

/// What a video takes of the budget, for each pixel of a frame. With ffmpeg's own, it has about 40 frames in memory.
const VIDEO_BYTES_PER_PIXEL: u64 = 120;

pub enum Goal {
    Write(Outputs),
    Find(Findings),
}

pub struct Converter<'a> {
    pub arguments: &'a Arguments,
    pub order: &'a Order,
    pub budget: &'a Budget,
    pub engines: &'a Engines,
    pub goal: &'a Goal,
}

/// One file on its way.
struct Conversion<'a> {
    converter: &'a Converter<'a>,
    number: usize,
    input: &'a Input,
    job: Cow<'a, Job>,
    control: &'a Control<'a>,
    started: Instant,
    share: Share<'a>,
    /// The input's bytes, if they had to be read for their hash.
    piped: Option<Vec<u8>>,
    outcome: Outcome,
    hold: Option<Hold>,
}

enum Opened {
    Document(Document),
    Video(Box<Video>),
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

impl Converter<'_> {
    /// `watch` gets the share done. If a file was written, a signal waits for the hold, and so for its line.
    pub fn run(
        &self,
        number: usize,
        input: &Input,
        watch: &dyn Fn(f64),
    ) -> (Outcome, Option<Hold>) {
        let control = &Control::default().on_progress(|done| {
            watch(done);
            if signals::is_interrupted() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let mut conversion = Conversion {
            converter: self,
            number,
            input,
            job: Cow::Borrowed(&self.order.job),
            control,
            started: Instant::now(),
            share: self.budget.share(),
            piped: None,
            outcome: Outcome::new(&input.path),
            hold: None,
        };
        let error = conversion.run().err().map(|error| error.to_string());
        let Conversion { mut outcome, hold, started, .. } = conversion;
        (outcome.error, outcome.timings.total) = (error, milliseconds_since(started));
        (outcome, hold)
    }
}

impl Conversion<'_> {
    fn run(&mut self) -> Result<()> {
        let Converter { arguments, order, goal, .. } = *self.converter;
        if let Kind::Skipped(reason) = self.input.kind {
            self.outcome.skipped = Some(reason);
            return Ok(());
        }
        let outputs = match goal {
            Goal::Find(findings) => return self.find(findings),
            Goal::Write(outputs) => outputs,
        };
        if arguments.json {
            self.hash()?;
        }
        if let Some(path) = outputs.existing(self.number).filter(|_| arguments.resume) {
            outputs.check_owner(self.number, &path, self.input)?;
            let hash =
                || File::open(&path).and_then(sha256).map_err(|error| io_error(&path, &error));
            self.outcome.output_hash = arguments.json.then(hash).transpose()?;
            (self.outcome.skipped, self.outcome.output) = (Some("Its output exists."), Some(path));
            return Ok(());
        }
        if let Some(works) = &order.works {
            let copies = works.get(&self.hash()?).ok_or(
                "The work file has no entry with this file's SHA-256, so it was not searched, or has changed since.",
            )?;
            let name = name_in_work(self.input);
            // Where no name tells the copies of a file apart, each gets the regions of them all.
            let own = Vec::from_iter(copies.iter().filter(|it| it.name == name));
            let all = if own.is_empty() { copies.iter().collect() } else { own };
            let work = all[1..].iter().fold(all[0].clone(), |work, other| work.joined(other));
            self.outcome.visible_faces = Some(work.visible_faces());
            self.job = Cow::Owned(order.paths.supply(order.job.clone().with_work(work))?);
        }
        if let Some(file) =
            self.input.on_disk().filter(|_| matches!(self.input.kind, Kind::Picture(_)))
            && let Some(array) = self.converter.engines.open_on_disk(&self.job, file)?
        {
            return self.write_array(outputs, &array);
        }
        match self.open()? {
            Opened::Document(document) => self.write_document(outputs, document),
            Opened::Video(video) => self.write_video(outputs, &video),
        }
    }

    /// The input's SHA-256, which is computed once.
    fn hash(&mut self) -> Result<String> {
        if self.outcome.input_hash.is_none() {
            let hash = match self.input.on_disk() {
                Some(file) => sha256(file),
                None => sha256(&self.piped.insert(self.input.read()?)[..]),
            };
            self.outcome.input_hash = Some(hash.map_err(unreadable)?);
        }
        Ok(self.outcome.input_hash.clone().unwrap_or_default())
    }

    fn open(&mut self) -> Result<Opened> {
        let open_video = || {
            require!(
                !is_pipe(&self.input.path)
                    && self.input.path.metadata().map_err(unreadable)?.is_file(),
                "A video is read more than once, so it must be a file, and not a pipe."
            );
            let _while_ffmpeg_runs = signals::hold();
            Result::Ok(Box::new(Video::open(&self.input.path, self.control)?))
        };
        let video = match self.input.kind {
            Kind::Video => Some(open_video()?),
            Kind::Unknown => match open_video() {
                Err(error) if error.to_string().contains("not on PATH") => {
                    return Err(format!("The file is no picture or array. {error}").into());
                }
                // The reader of pictures is better at saying what else a file is.
                opened => opened.ok(),
            },
            _ => None,
        };
        let opened = match video {
            Some(video) => {
                self.share.wait_for(
                    VIDEO_BYTES_PER_PIXEL * video.size().iter().product::<usize>() as u64,
                );
                self.hold = Some(signals::hold());
                (self.outcome.removed, self.outcome.warnings) =
                    (video.removed.clone(), video.warnings.clone());
                Opened::Video(video)
            }
            None => {
                let bytes = self.piped.take().map_or_else(|| self.input.read(), Ok)?;
                let within_budget =
                    Control::default().on_decoded_size(|bytes| self.share.wait_for(bytes));
                let document = self.job.open(&bytes, &within_budget)?;
                (self.outcome.removed, self.outcome.warnings) =
                    (document.removed.clone(), document.warnings.clone());
                Opened::Document(document)
            }
        };
        self.outcome.timings.decode = milliseconds_since(self.started);
        Ok(opened)
    }

    fn find(&mut self, findings: &Findings) -> Result<()> {
        let (hash, engines) = (self.hash()?, self.converter.engines);
        if findings.has(&hash) {
            self.outcome.skipped = Some("The work file has it.");
            return Ok(());
        }
        let found = match self.open()? {
            Opened::Document(document) => engines.find(&self.job, document, self.control)?,
            Opened::Video(video) => engines.find_in_video(&self.job, &video, self.control)?,
        };
        self.outcome.removed.clear();
        self.outcome.note_search(&self.job, &found);
        self.hold.get_or_insert_with(signals::hold);
        findings.add(self.number, self.job.work_of(&found, name_in_work(self.input), hash)?);
        Ok(())
    }

    fn write_document(&mut self, outputs: &Outputs, document: Document) -> Result<()> {
        let (control, format) = (&Control::default(), self.job.format().unwrap_or(document.format));
        if let [only] = format.extensions() {
            outputs.check(&outputs.path(self.number, only))?;
        }
        let edited = self.converter.engines.edit(&self.job, document, self.control)?;
        self.outcome.note(&edited.report);
        if self.converter.arguments.verify {
            let started = Instant::now();
            let verdict = pollster::block_on(edited.verify(control))?;
            self.outcome.timings.verify = milliseconds_since(started);
            judge(self.outcome.verdict.insert(verdict))?;
        }

        let started = Instant::now();
        let file = edited.save(control)?;
        self.outcome.warnings = file.report.warnings;
        let path = outputs.path(self.number, file.extension);
        let hash = self.converter.arguments.json.then(|| sha256(&file.bytes[..])).transpose()?;
        if outputs.is_stream(&path) {
            outputs.pour(&path, &file.bytes[..])?;
        } else {
            self.hold = Some(signals::hold());
            outputs.write_file(&path, |mut draft| {
                draft.write_all(&file.bytes).map_err(|error| io_error(&path, &error))
            })?;
        }
        (self.outcome.output, self.outcome.output_hash) = (Some(path), hash);
        self.outcome.timings.encode = milliseconds_since(started);
        Ok(())
    }

    fn write_array(&mut self, outputs: &Outputs, array: &DiskArray) -> Result<()> {
        let extension =
            if self.job.format().unwrap_or(array.format) == Format::Npy { "npy" } else { "tif" };
        let path = outputs.path(self.number, extension);
        if outputs.is_stream(&path) {
            let Opened::Document(document) = self.open()? else {
                unreachable!("an array is no video")
            };
            return self.write_document(outputs, document);
        }
        (self.outcome.removed, self.outcome.warnings) =
            (array.removed.clone(), array.warnings.clone());
        self.write_out_of_order(outputs, path, |it, draft| {
            let report =
                it.converter.engines.filter_on_disk(&it.job, array, draft.as_file(), it.control)?;
            it.outcome.note(&report);
            Ok(())
        })
    }

    fn write_video(&mut self, outputs: &Outputs, video: &Video) -> Result<()> {
        let mut saving = VideoSaving::new(outputs.video_format(self.input));
        saving.sound = self.converter.arguments.files.sound != Some(false);
        self.write_out_of_order(
            outputs,
            outputs.path(self.number, saving.format.extension()),
            |it, draft| {
                let saved = it.converter.engines.filter_video(
                    &it.job,
                    video,
                    draft.path(),
                    saving,
                    it.control,
                )?;
                it.outcome.note(&saved.report);
                (it.outcome.frames, it.outcome.verdict) = (Some(saved.frames), saved.verdict);
                it.outcome.verdict.as_ref().map_or(Ok(()), judge)
            },
        )
    }

    /// Has `fill` write a file in any order. A stream gets it afterwards, from a temporary file.
    fn write_out_of_order(
        &mut self,
        outputs: &Outputs,
        path: PathBuf,
        fill: impl FnOnce(&mut Self, &NamedTempFile) -> Result<()>,
    ) -> Result<()> {
        self.hold.get_or_insert_with(signals::hold);
        let fill_and_hash = |draft: &NamedTempFile| {
            fill(self, draft)?;
            let hash = || draft.reopen().and_then(sha256).map_err(|error| io_error(&path, &error));
            self.converter.arguments.json.then(hash).transpose()
        };
        let hash = if outputs.is_stream(&path) {
            let draft = NamedTempFile::new()
                .map_err(|error| io_error(Path::new("A temporary file"), &error))?;
            let (hash, mut unnamed) = (fill_and_hash(&draft)?, draft.into_file());
            // The stream's reader may never come, and nothing is left to clean up.
            self.hold = None;
            unnamed.rewind()?;
            outputs.pour(&path, unnamed).map(|()| hash)?
        } else {
            outputs.write_file(&path, fill_and_hash)?
        };
        (self.outcome.output, self.outcome.output_hash) = (Some(path), hash);
        Ok(())
    }
}

fn judge(&Verdict { passed, max_error, tolerance, .. }: &Verdict) -> Result<()> {
    require!(
        passed,
        "The result is {max_error} off the serial reference, where {tolerance} is allowed, so it was not written."
    );
    Ok(())
}
