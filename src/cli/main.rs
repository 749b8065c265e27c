//! The `gpublur` command: flags, paths and threads around the library's public API.

#![deny(unsafe_code)]

mod arguments;
mod budget;
mod convert;
mod devices;
mod drafts;
mod error;
mod findings;
mod flags_to_job;
mod hash;
mod inputs;
mod kinds;
mod names;
mod outcome;
mod outputs;
mod signals;

use std::cell::Cell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use clap::Parser;
use gpublur::{Engines, Job};
use indicatif::{ProgressBar, ProgressStyle};

use arguments::Arguments;
use budget::Budget;
use convert::{Converter, Goal};
use error::{Result, require};
use findings::Findings;
use flags_to_job::order_of;
use inputs::{Input, OF_NO_KIND};
use kinds::Kind;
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
    // Without this variable, Mesa complains twice of Wayland whenever a GPU is looked for.
    #[allow(unsafe_code)]
    if cfg!(target_os = "linux")
        && std::env::var_os("XDG_RUNTIME_DIR").is_none_or(|it| it.is_empty())
    {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/dev/null") };
    }
    // Windows leaves it to each program to expand `*.jpg`.
    let arguments = Arguments::parse_from(wild::args_os());
    if arguments.engine.devices || arguments.picture.face_licence {
        let text = if arguments.engine.devices {
            &devices::list(arguments.json)
        } else {
            gpublur::ModelPaths::LICENCES
        };
        return ExitCode::from(u8::from(writeln!(io::stdout(), "{text}").is_err()));
    }
    match run(&arguments) {
        Ok(is_whole) => ExitCode::from(u8::from(!is_whole)),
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

/// Returns whether all went well.
fn run(arguments: &Arguments) -> Result<bool> {
    let (mut order, output) = (order_of(arguments)?, arguments.output.as_deref());
    let mut inputs = inputs::find(&arguments.inputs, output);
    let goal = &match &arguments.find {
        Some(path) => Goal::Find(Findings::new(path, arguments, &inputs)?),
        None => {
            let outputs = Outputs::new(arguments, &mut inputs, &order)?;
            order.job = outputs.format.into_iter().fold(order.job, Job::with_format);
            Goal::Write(outputs)
        }
    };
    let count = inputs.iter().filter(|it| !it.is_skipped()).count();
    let setup = devices::setup_of(&arguments.engine)?;
    let pictures = inputs.iter().filter(|it| matches!(it.kind, Kind::Picture(_)));
    let fitting = (BYTES_AT_ONCE / pictures.map(Input::bytes).fold(1, u64::max)) as usize;
    let side_by_side = fitting.min(setup.threads.unwrap_or(1)).min(count).max(1);
    // Beside the file that each engine has, at least one is being read or written.
    let engine_count = setup.adapters.len().max(1);
    let at_once = side_by_side + engine_count;
    let budget = &Budget::new(devices::cores(), engine_count);

    let mut engines = Engines::new(&setup, count, side_by_side)?;
    if let Some(megabytes) = arguments.engine.memory {
        require!(megabytes > 0.0, "The flag --memory must be above 0, not {megabytes}.");
        engines = engines.with_memory((megabytes * 1e6) as usize);
    }
    let converter = &Converter { arguments, order: &order, budget, engines: &engines, goal };
    let tally = &Tally::default();
    let is_saved = signals::run(
        || run_all(converter, &inputs, at_once, tally),
        || match goal {
            Goal::Find(findings) => {
                findings.save().map_err(|it| complain(&printable(&format!("error: {it}")))).is_ok()
            }
            Goal::Write(_) => true,
        },
    );
    require!(count > 0, "The folder holds no pictures, videos or arrays.");

    let others = inputs.iter().filter(|it| it.kind == Kind::Skipped(OF_NO_KIND)).count();
    if others > 0 {
        complain(&format!(
            "warning: Files that are no pictures, videos or arrays were passed over: {others}."
        ));
    }
    let [failed, resumed] = [&tally.failed, &tally.resumed].map(|it| it.load(Ordering::Relaxed));
    if resumed > 0 {
        complain(&format!("{resumed} of {count} files were done before."));
    }
    if failed > 0 && count > 1 {
        complain(&format!("error: {failed} of {count} files failed."));
    }
    if let Some(error) = tally.lost_report.get() {
        complain(&format!(
            "error: The report could not be written, so no more files were begun: {error}."
        ));
    }
    Ok(failed == 0 && is_saved && tally.lost_report.get().is_none())
}

#[derive(Default)]
struct Tally {
    failed: AtomicUsize,
    resumed: AtomicUsize,
    lost_report: OnceLock<io::Error>,
}

fn run_all(converter: &Converter, inputs: &[Input], at_once: usize, tally: &Tally) {
    let style =
        ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("it is sound");
    let count = inputs.iter().filter(|it| !it.is_skipped()).count();
    let (bar, next) =
        (ProgressBar::new(STEPS_PER_FILE * count as u64).with_style(style), AtomicUsize::new(0));
    let work = || {
        while let number = next.fetch_add(1, Ordering::Relaxed)
            && let Some(input) = inputs.get(number)
            && tally.lost_report.get().is_none()
            && !signals::is_interrupted()
        {
            let shown = Cell::new(if input.is_skipped() { STEPS_PER_FILE } else { 0 });
            let watch = &|done: f64| {
                let steps = ((done * STEPS_PER_FILE as f64) as u64).max(shown.get());
                bar.inc(steps - shown.replace(steps));
            };
            let (outcome, _until_told) = converter.run(number, input, watch);
            if signals::is_interrupted() && outcome.error.is_some() {
                return;
            }
            watch(1.0);
            tally.failed.fetch_add(outcome.error.is_some().into(), Ordering::Relaxed);
            let is_resumed = outcome.skipped.is_some() && !input.is_skipped();
            tally.resumed.fetch_add(is_resumed.into(), Ordering::Relaxed);
            match bar.suspend(|| tell(&outcome, converter)) {
                Ok(()) => {}
                #[cfg(unix)]
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                    signals::raise_broken_pipe()
                }
                Err(error) => drop(tally.lost_report.set(error)),
            }
        }
    };
    thread::scope(|scope| (0..at_once.min(inputs.len())).for_each(|_| drop(scope.spawn(work))));
    bar.finish_and_clear();
}

/// Findings go to standard output, unless the file itself does.
fn tell(
    outcome: &Outcome,
    Converter { arguments, order, engines, goal, .. }: &Converter,
) -> io::Result<()> {
    engines.take_warnings().iter().for_each(|it| complain(&format!("warning: {it}")));
    let say = |line: String| match goal {
        Goal::Write(outputs) if outputs.is_pipe() => writeln!(io::stderr(), "{line}"),
        _ => writeln!(io::stdout(), "{line}"),
    };
    let said = match arguments.json {
        true => say(outcome.to_json(&order.record).to_string()),
        false => outcome.findings(arguments.timings).try_for_each(say),
    };
    outcome.complaints().for_each(|line| complain(&line));
    said
}
