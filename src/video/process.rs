//! Runs ffmpeg and ffprobe, and sees to it that neither outlives its call.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::parallel::locked;

/// How soon a cancel is noticed.
const POLL: Duration = Duration::from_millis(40);
/// So many of a program's first lines of errors are kept, and so many of its last.
const KEPT_ERRORS: usize = 2;
const INSTALL: &str = "Install ffmpeg 5.1 or later, which has ffprobe too: apt install ffmpeg, \
    brew install ffmpeg or winget install ffmpeg.";

/// Starts the programs of one call, and carries that call's progress and its cancel between threads.
#[derive(Default)]
pub struct Supervisor {
    children: Mutex<Vec<Weak<Mutex<Child>>>>,
    /// The bits of the share done.
    done: AtomicU64,
    is_stopped: AtomicBool,
}

/// Runs `work` on a thread of its own, while this one serves `control`. A cancel kills the work's
/// programs, which also wakes any thread that waits on their pipes.
pub fn supervised<T: Send>(
    control: &Control,
    work: impl FnOnce(&Supervisor) -> Result<T> + Send,
) -> Result<T> {
    let (supervisor, (sender, outcome)) = (&Supervisor::default(), mpsc::channel());
    thread::scope(|scope| {
        scope.spawn(move || sender.send(work(supervisor)));
        loop {
            let done = f64::from_bits(supervisor.done.load(Ordering::Relaxed));
            pollster::block_on(control.progress().report(done))
                .inspect_err(|_| supervisor.stop())?;
            match outcome.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                outcome => return outcome.unwrap_or(Err(Error::Cancelled)),
            }
        }
    })
}

impl Supervisor {
    pub fn report(&self, done: f64) {
        self.done.store(done.to_bits(), Ordering::Relaxed);
    }

    /// A control that is cancelled with the call.
    pub fn control(&self) -> Control<'_> {
        Control::default().on_progress(|_| match self.is_stopped.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        })
    }

    /// Kills the programs that run, and lets no more start.
    pub fn stop(&self) {
        let children = locked(&self.children);
        self.is_stopped.store(true, Ordering::Relaxed);
        children.iter().filter_map(Weak::upgrade).for_each(|child| drop(locked(&child).kill()));
    }

    /// `is_taken` sees each line of the standard error first. A line that it does not take is an error.
    pub(super) fn start(
        &self,
        mut program: Program,
        mut is_taken: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<Process> {
        let name = program.0.get_program().display().to_string();
        let mut children = locked(&self.children);
        if self.is_stopped.load(Ordering::Relaxed) {
            return Err(Error::Cancelled);
        }
        let mut child = program.0.spawn().map_err(|error| {
            Error::Program(match error.kind() {
                io::ErrorKind::NotFound => {
                    format!("A video needs {name}, which is not on PATH. {INSTALL}")
                }
                _ => format!("{name} could not be started: {error}."),
            })
        })?;
        let (input, output, log) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (output, log) = output.zip(log).expect("both are pipes");
        // Frames pass through Linux's usual 64 kB at half the speed.
        #[cfg(target_os = "linux")]
        for pipe in
            input.iter().map(std::os::fd::AsFd::as_fd).chain([std::os::fd::AsFd::as_fd(&output)])
        {
            _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
        }
        let errors = thread::spawn(move || {
            let mut errors = Vec::new();
            for line in BufReader::new(log).split(b'\n').map_while(io::Result::ok) {
                let line = String::from_utf8_lossy(&line);
                // A muxer's complaint of a time that does not rise is no error: ffmpeg mends it.
                if is_taken(&line) || line.contains("increasing dts to muxer") {
                    continue;
                }
                if errors.len() == 2 * KEPT_ERRORS {
                    errors.remove(KEPT_ERRORS);
                }
                errors.push(without_source(&line).trim().trim_end_matches('.').to_owned());
            }
            errors
        });
        let child = Arc::new(Mutex::new(child));
        children.retain(|it| it.strong_count() > 0);
        children.push(Arc::downgrade(&child));
        Ok(Process { name, child, input, output: BufReader::new(output), errors: Some(errors) })
    }

    /// Runs a program to its end, and gives what it printed.
    pub(super) fn output_of(&self, program: Program) -> Result<Vec<u8>> {
        let (mut process, mut output) = (self.start(program, |_| false)?, Vec::new());
        let read = process.output.read_to_end(&mut output);
        process.finish()?;
        read.map(|_| output)
            .map_err(|error| Error::Program(format!("ffmpeg's answer was lost: {error}.")))
    }
}

/// A line of ffmpeg's log without its start, such as `[h264 @ 0x55d0]`.
fn without_source(line: &str) -> &str {
    match line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
        Some((_, rest)) => without_source(rest),
        None => line,
    }
}

/// A command line in the making.
pub struct Program(Command);

impl Program {
    pub fn new(name: &str) -> Self {
        let mut command = Command::new(name);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // With the first, ffmpeg would write the file's metadata into a log in the working folder.
        command.env_remove("FFREPORT").env("AV_LOG_FORCE_NOCOLOR", "1").args(["-v", "error"]);
        Self(command)
    }

    /// Adds words of our own, which are parted by spaces.
    pub fn words(&mut self, words: &str) -> &mut Self {
        self.0.args(words.split_whitespace());
        self
    }

    /// Adds a file to read. It cannot make ffmpeg reach the network, whatever it holds.
    pub fn input(&mut self, path: &Path) -> &mut Self {
        self.words("-protocol_whitelist file -i").file(path)
    }

    /// Adds a path. After its protocol, no name can pass for an option or a URL.
    pub fn file(&mut self, path: &Path) -> &mut Self {
        self.0.arg(OsString::from_iter(["file:".as_ref(), path.as_os_str()]));
        self
    }

    /// Adds the standard input as a stream to read.
    pub fn piped_input(&mut self) -> &mut Self {
        self.0.stdin(Stdio::piped());
        self.words("-i pipe:0")
    }
}

/// A running program. Dropping it kills it.
pub struct Process {
    name: String,
    child: Arc<Mutex<Child>>,
    pub input: Option<ChildStdin>,
    pub output: BufReader<ChildStdout>,
    errors: Option<JoinHandle<Vec<String>>>,
}

impl Process {
    /// Waits for the program to succeed, and gives the errors that it got over.
    pub fn finish(mut self) -> Result<Vec<String>> {
        self.input = None;
        // The log ends with the program. Waiting on the child itself would lock out a cancel.
        let errors = self.errors.take().and_then(|it| it.join().ok()).unwrap_or_default();
        let cause = match locked(&self.child).wait() {
            Ok(status) if status.success() => return Ok(errors),
            Ok(status) if errors.is_empty() => status.to_string(),
            Ok(_) => errors.join(". "),
            Err(error) => error.to_string(),
        };
        let advice = if cause.contains("Unrecognized option") { INSTALL } else { "" };
        Err(Error::Program(format!("{} failed: {cause}. {advice}", self.name).trim_end().into()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = locked(&self.child);
        _ = child.kill();
        _ = child.wait();
    }
}
