//! A job on an array that stays on disk. Each of a few threads reads a tile, has it filtered and writes
//! it, so those stages overlap, and memory does not grow with the file.

use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use pollster::block_on;

use super::definition::Job;
use super::engines::{Engines, Turn, estimate_for};
use super::report::JobReport;
use super::tiles::{Tile, Tiles};
use crate::base::boxes;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::grid::{self, Block};
use crate::base::limits;
use crate::base::warning::add_new;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::engine::{Engine, Estimate, Report};
use crate::file::{DiskArray, DiskWriter};

/// An array that takes less than this share of the memory is read whole, unless it nears the limit for that.
const WHOLE_SHARE: usize = 10;

/// What a thread tells the caller's.
enum Message {
    /// A tile's number, and the share of it that is done.
    Progress(usize, f64),
    /// A tile's report, or `None` if the file's encoding cannot hold its values.
    Written(Result<Option<Report>>),
}

impl Engines {
    /// The array in a `.npy` file or a TIFF stack, if it is large and the job can be done to it on disk. If
    /// not, give the file's bytes to [`Job::open`].
    pub fn open_on_disk(&self, job: &Job, file: File) -> Result<Option<DiskArray>> {
        if job.is_verifiable || job.saving.max_side.is_some() {
            return Ok(None);
        }
        let least_bytes = ((self.memory / WHOLE_SHARE) as u64).min(limits::DATA_BYTES / 4);
        let mut array = DiskArray::open(file, &job.opening(), least_bytes)?;
        // As for a picture's levels in memory, such a kernel gives a new quantity.
        let tiff = array
            .as_mut()
            .map(|it| &mut it.like)
            .filter(|it| it.axes().starts_with('I') && !it.axes().contains('S'));
        if let Some(tiff) = tiff.map(|it| &mut it.origin.tiff).filter(|it| it.is_of_levels) {
            tiff.integers.take_if(|_| job.options.stencil.is_undivided());
        }
        Ok(array)
    }

    /// Filters an array into `output`, in the job's format or else its own. A TIFF of 4 GiB or more is a
    /// BigTIFF. After an error, the file is unfinished.
    pub fn filter_on_disk(
        &self,
        job: &Job,
        array: &DiskArray,
        output: &File,
        control: &Control,
    ) -> Result<JobReport> {
        let (_turn, files_left) = (self.turn.lock(), self.take_file());
        let cores = if self.uses_only_gpus() { 1 } else { self.threads };
        let tiles = &Tiles::new(array, &job.options, self.memory, cores)?;
        let mut like = array.like.clone();
        job.options.label(&mut like.origin, &mut like.axes);
        let middle =
            Array { shape: boxes::sizes(&tiles.get(tiles.count() / 2).input), ..like.clone() };
        let estimate = self.may_choose().then(|| estimate_for(&job.options, &middle.into()));

        // Whether the results are whole numbers is not known until all are made. Where they are not, that
        // nearly always shows in the first tile.
        for refused in 0.. {
            let mut warnings = [&array.warnings[..], &job.warnings].concat();
            let writer = &DiskWriter::new(
                output,
                &like,
                job.format().unwrap_or(array.format),
                refused,
                &mut warnings,
            )?;
            let pass = Pass { engines: self, job, array, tiles, writer, estimate, files_left };
            if let Some(mut report) = pass.run(control)? {
                add_new(&mut warnings, std::mem::take(&mut report.warnings));
                return Ok(JobReport { warnings, ..report });
            }
        }
        unreachable!("the last encoding holds every value")
    }
}

/// One pass through all tiles.
struct Pass<'a> {
    engines: &'a Engines,
    job: &'a Job,
    array: &'a DiskArray,
    tiles: &'a Tiles,
    writer: &'a DiskWriter,
    estimate: Option<Estimate>,
    files_left: usize,
}

impl Pass<'_> {
    /// `None` if the writer's encoding cannot hold the result.
    fn run(&self, control: &Control) -> Result<Option<JobReport>> {
        let (count, next, cores) = (self.tiles.count(), &AtomicUsize::new(0), self.engines.threads);
        let workers = self.tiles.at_once.min(cores).min(count);
        thread::scope(|scope| {
            // Returning drops the receiver, and each thread's next message then stops it.
            let (sender, messages) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, workers) {
                scope.spawn(move || {
                    let mut stored = Vec::new();
                    while let number = next.fetch_add(1, Ordering::Relaxed)
                        && number < count
                    {
                        let send = |message| {
                            sender
                                .send(message)
                                .map_or(ControlFlow::Break(()), ControlFlow::Continue)
                        };
                        let control = Control::default()
                            .on_progress(|done| send(Message::Progress(number, done)));
                        let turn = Turn {
                            left: (self.files_left * count).saturating_sub(number),
                            threads: cores / workers,
                        };
                        send(Message::Written(self.filter(
                            &self.tiles.get(number),
                            turn,
                            &mut stored,
                            &control,
                        )))?;
                    }
                    ControlFlow::Continue(())
                });
            }
            let (mut whole, mut written) = (None::<JobReport>, 0);
            for message in messages {
                let share = match message {
                    Message::Progress(number, done) => {
                        if number == written {
                            done
                        } else {
                            0.0
                        }
                    }
                    Message::Written(report) => {
                        let Some(report) = report? else { return Ok(None) };
                        JobReport::gather(&mut whole, report);
                        written += 1;
                        0.0
                    }
                };
                block_on(control.progress().report((written as f64 + share) / count as f64))?;
            }
            whole.filter(|_| written == count).map(Some).ok_or(Error::Cancelled)
        })
    }

    fn filter(
        &self,
        tile: &Tile,
        turn: Turn,
        stored: &mut Vec<u8>,
        control: &Control,
    ) -> Result<Option<Report>> {
        let input = Content::from(self.array.read(&tile.input, stored)?);
        let (options, window) = (self.job.options.clone(), as_block(&input.shape(), &tile.window));
        let filter = move |engine: &mut Engine, control: &Control| {
            block_on(engine.filter_window(&input, &options, window, control))
        };
        let filtered = self.engines.run(self.estimate, turn, control, filter)?;
        let Content::Array(part) = filtered.content else {
            unreachable!("an array's result is an array")
        };
        Ok(self.writer.write(&tile.output, part, &tile.window)?.then_some(filtered.report))
    }
}

/// A box in the three axes that the backends see, if it is a box there too.
fn as_block(shape: &[usize], ranges: &[Range<usize>]) -> Option<Block> {
    let (leading, plane) = ranges.split_at(ranges.len().saturating_sub(2));
    let slices = match leading {
        [] => 0..1,
        _ => boxes::runs(&shape[..leading.len()], leading)
            .try_fold(0..0, |so_far, run| so_far.is_empty().then_some(run))?,
    };
    let (starts, sizes): (Vec<_>, Vec<_>) = plane.iter().map(|it| (it.start, it.len())).unzip();
    let (mut start, mut size) = (grid::pad_axes(&starts, 0), grid::pad_axes(&sizes, 1));
    (start[0], size[0]) = (slices.start, slices.len());
    Some(Block { start, size })
}
