//! The `gpublur` command: flags, paths and threads around the library's public API.

#![forbid(unsafe_code)]

mod arguments;
mod budget;
mod convert;
mod devices;
mod error;
mod flags_to_job;
mod inputs;
mod outcome;
mod outputs;

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use clap::Parser;
use gpublur::{Engines, Job};
use indicatif::{ProgressBar, ProgressStyle};

use arguments::Arguments;
use budget::Budget;
use convert::Converter;
use error::{Result, require};
use flags_to_job::{FACE_LICENCE, job_of};
use inputs::Input;
use outcome::{Outcome, printable};
use outputs::Outputs;

/// glibc's allocator gives each file's buffers back to the system, and getting fresh ones would take
/// two fifths of a run over many files.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The progress bar's steps for each file.
const STEPS_PER_FILE: u64 = 1000;
/// Files are worked on side by side up to about this many bytes of them, as they are stored. The
/// [`Budget`] bounds what they take once they are decoded.
const BYTES_AT_ONCE: u64 = 64 << 20;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.engine.devices || arguments.picture.face_licence {
        let text =
            if arguments.engine.devices { &devices::list(arguments.json) } else { FACE_LICENCE };
        return ExitCode::from(u8::from(writeln!(io::stdout(), "{text}").is_err()));
    }
    match run(&arguments) {
        Ok(_) if outputs::is_interrupted() => ExitCode::from(outputs::INTERRUPTED),
        Ok(failures) => ExitCode::from(u8::from(failures > 0)),
        Err(error) => {
            error.to_string().lines().enumerate().for_each(|(number, line)| {
                complain(&format!(
                    "{}{}",
                    if number == 0 { "error: " } else { "" },
                    printable(line)
                ));
            });
            ExitCode::from(2)
        }
    }
}

/// Unlike `eprintln!`, this does not panic where nobody listens.
fn complain(line: &str) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Returns the number of files that failed.
fn run(arguments: &Arguments) -> Result<usize> {
    let ((job, sources), output) = (job_of(arguments)?, arguments.output.as_deref());
    let (inputs, skipped) = inputs::find(&arguments.inputs, output);
    let read = inputs.iter().map(|input| &input.path).chain(&sources);
    let outputs = &Outputs::new(output, &arguments.inputs, read, job.format(), arguments.force)?;
    let job = &outputs.format.into_iter().fold(job, Job::with_format);
    require!(!inputs.is_empty(), "The folder holds no pictures or arrays.");
    let setup = devices::setup_of(&arguments.engine)?;
    let largest = inputs.iter().map(Input::bytes).max().unwrap_or(0);
    let fitting = (BYTES_AT_ONCE / largest.max(1)) as usize;
    let side_by_side = fitting.min(setup.threads.unwrap_or(1)).clamp(1, inputs.len());
    // Beside the file that each engine has, at least one is being read or written.
    let engine_count = setup.adapters.len().max(1);
    let at_once = side_by_side + engine_count;
    let budget = &Budget::new(devices::cores(), engine_count);
    outputs::finish_writes_on_interrupt();

    let mut engines = Engines::new(&setup, inputs.len(), side_by_side)?;
    if let Some(megabytes) = arguments.engine.memory {
        require!(megabytes > 0.0, "The flag --memory must be above 0, not {megabytes}.");
        engines = engines.with_memory((megabytes * 1e6) as usize);
    }
    let engines = &engines;
    if skipped > 0 {
        complain(&format!(
            "warning: Files that are neither pictures nor arrays were passed over: {skipped}."
        ));
    }
    let tell = |outcome: &Outcome| {
        engines.take_warnings().iter().for_each(|it| complain(&format!("warning: {it}")));
        tell(outcome, arguments, outputs.is_pipe());
    };
    let converter = &Converter { job, verifies: arguments.verify, budget, engines, outputs };
    let failures = run_all(converter, &inputs, at_once, &tell);
    if failures > 0 && inputs.len() > 1 {
        complain(&format!("error: {failures} of {} files failed.", inputs.len()));
    }
    Ok(failures)
}

fn run_all(
    converter: &Converter,
    inputs: &[Input],
    at_once: usize,
    tell: &(dyn Fn(&Outcome) + Sync),
) -> usize {
    let style =
        ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("it is sound");
    let bar = ProgressBar::new(STEPS_PER_FILE * inputs.len() as u64).with_style(style);
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let Some(input) = inputs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let shown = Cell::new(0);
            let watch = &|done: f64| {
                let steps = ((done * STEPS_PER_FILE as f64) as u64).max(shown.get());
                bar.inc(steps - shown.replace(steps));
            };
            let outcome = converter.run(input, watch);
            if outputs::is_interrupted() && outcome.error.is_some() {
                return;
            }
            watch(1.0);
            failures.fetch_add(outcome.error.is_some().into(), Ordering::Relaxed);
            bar.suspend(|| tell(&outcome));
        }
    };
    thread::scope(|scope| (0..at_once.min(inputs.len())).for_each(|_| drop(scope.spawn(work))));
    bar.finish_and_clear();
    failures.into_inner()
}

/// Findings go to standard output, unless the file itself does.
fn tell(outcome: &Outcome, arguments: &Arguments, is_piped: bool) {
    let say = |line: String| {
        if is_piped { complain(&line) } else { _ = writeln!(io::stdout(), "{line}") }
    };
    match arguments.json {
        true => say(outcome.to_json().to_string()),
        false => outcome.findings(arguments.timings).for_each(say),
    }
    outcome.complaints().for_each(|line| complain(&line));
}
