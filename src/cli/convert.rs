//! Takes one file from its input to its output. Several threads do this at once, so that reading and
//! writing go on while an engine filters.

use std::ops::ControlFlow;
use std::time::Instant;

use gpublur::file::{DiskArray, Format};
use gpublur::{Control, Engines, Job, Verdict};

use crate::budget::Budget;
use crate::error::{Result, require};
use crate::inputs::Input;
use crate::outcome::Outcome;
use crate::outputs::{self, Outputs};

pub struct Converter<'a> {
    pub job: &'a Job,
    pub verifies: bool,
    pub budget: &'a Budget,
    pub engines: &'a Engines,
    pub outputs: &'a Outputs,
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

impl Converter<'_> {
    /// `watch` gets the share done.
    pub fn run(&self, input: &Input, watch: &dyn Fn(f64)) -> Outcome {
        let (started, mut outcome) = (Instant::now(), Outcome::new(&input.path));
        outcome.error =
            self.convert(input, &mut outcome, watch).err().map(|error| error.to_string());
        outcome.timings.total = milliseconds_since(started);
        outcome
    }

    fn convert(&self, input: &Input, outcome: &mut Outcome, watch: &dyn Fn(f64)) -> Result<()> {
        let (started, control) = (Instant::now(), &Control::default());
        let watched = &Control::default().on_progress(|done| {
            watch(done);
            if outputs::is_interrupted() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if let Some(file) = input.on_disk()
            && let Some(array) = self.engines.open_on_disk(self.job, file)?
            && self.convert_on_disk(input, &array, outcome, watched)?
        {
            return Ok(());
        }
        let share = self.budget.share();
        let within_budget = Control::default().on_decoded_size(|bytes| share.wait_for(bytes));
        let document = self.job.open(&input.read()?, &within_budget)?;
        outcome.timings.decode = milliseconds_since(started);
        (outcome.removed, outcome.warnings) = (document.removed.clone(), document.warnings.clone());
        let format = self.job.format().unwrap_or(document.format);
        if let Some(path) = self.outputs.path(input, format, None) {
            self.outputs.check(&path)?;
        }

        let edited = self.engines.edit(self.job, document, watched)?;
        outcome.note(&edited.report);
        if self.verifies {
            let started = Instant::now();
            let verdict = pollster::block_on(edited.verify(control))?;
            outcome.timings.verify = milliseconds_since(started);
            let Verdict { passed, max_error, tolerance, .. } = *outcome.verdict.insert(verdict);
            require!(
                passed,
                "The result is {max_error} off the serial reference, where {tolerance} is allowed, so it was not written."
            );
        }

        let started = Instant::now();
        let file = edited.save(control)?;
        outcome.warnings = file.report.warnings;
        let path = self.outputs.path(input, format, Some(file.extension));
        let path = path.expect("the extension is known");
        self.outputs.write(&path, &file.bytes)?;
        (outcome.output, outcome.timings.encode) = (Some(path), milliseconds_since(started));
        Ok(())
    }

    /// It gives `false`, and does nothing, if the output can only be written in order.
    fn convert_on_disk(
        &self,
        input: &Input,
        array: &DiskArray,
        outcome: &mut Outcome,
        control: &Control,
    ) -> Result<bool> {
        let format = self.job.format().unwrap_or(array.format);
        let extension = if format == Format::Npy { "npy" } else { "tif" };
        let path =
            self.outputs.path(input, format, Some(extension)).expect("the extension is known");
        if self.outputs.is_stream(&path) {
            return Ok(false);
        }
        (outcome.removed, outcome.warnings) = (array.removed.clone(), array.warnings.clone());
        let report = self.outputs.write_file(&path, |file| {
            Ok(self.engines.filter_on_disk(self.job, array, file, control)?)
        })?;
        outcome.note(&report);
        outcome.output = Some(path);
        Ok(true)
    }
}
