//! Names the output files, and writes each wholly or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, RwLock};
use std::time::Duration;
use std::{process, thread};

use gpublur::file::Format;
use same_file::Handle;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Result, io_error, require};
use crate::inputs::{Input, is_pipe};

/// Each thread that writes a file holds this lock for reading, so an interrupt can wait for them all.
static WRITING: RwLock<()> = RwLock::new(());

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The exit status after a signal.
pub const INTERRUPTED: u8 = 130;

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// Lets the files that are being written get their names, or be given up, before a signal ends the
/// process. SIGHUP is left alone, so that `nohup` works.
pub fn finish_writes_on_interrupt() {
    for signal in [SIGINT, SIGTERM] {
        // Without the handler, the worst that can be left is a hidden temporary file.
        _ = signal_hook::flag::register(signal, IS_INTERRUPTED.clone());
    }
    thread::spawn(|| {
        while !is_interrupted() {
            thread::sleep(Duration::from_millis(20));
        }
        let _alone = WRITING.write();
        process::exit(INTERRUPTED.into());
    });
}

enum Place {
    Pipe,
    File(PathBuf),
    Folder(PathBuf),
}

pub struct Outputs {
    place: Place,
    /// The format that the flags or the output's extension ask for.
    pub format: Option<Format>,
    replaces: bool,
    /// The true paths of the files that this run reads, and of those that it writes.
    inputs: HashSet<PathBuf>,
    claimed: Mutex<HashSet<PathBuf>>,
}

impl Outputs {
    /// `given` are the inputs as they were typed, and `read` all files that the run reads.
    pub fn new<'a>(
        output: Option<&Path>,
        given: &[PathBuf],
        read: impl Iterator<Item = &'a PathBuf>,
        mut format: Option<Format>,
        replaces: bool,
    ) -> Result<Self> {
        let is_one = matches!(given, [only] if !only.is_dir());
        let has_pipe = given.iter().any(|path| is_pipe(path));
        let output = output.or(has_pipe.then_some(Path::new("-")));
        let output = output.ok_or("Name a file or a folder to write with -o.")?;
        let extension = output.extension().map(|extension| extension.to_string_lossy());
        let of_extension = extension.as_deref().and_then(Format::from_extension);
        let is_folder =
            output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        let place = if is_pipe(output) {
            require!(is_one, "A pipe takes one file. For several, name a folder with -o.");
            require!(
                !io::stdout().is_terminal(),
                "The output would go to the terminal. Name a file with -o."
            );
            Place::Pipe
        } else if is_one && !is_folder {
            if let Some(extension) = &extension {
                require!(
                    of_extension.or(format).is_some(),
                    "Files that end in .{extension} cannot be written. Use png, jpg, webp, gif, tif, pgm, ppm or npy. For videos, use the page."
                );
                require!(
                    format
                        .zip(of_extension)
                        .is_none_or(|(flag, of_extension)| flag == of_extension),
                    "The flag --format does not agree with the output's extension, .{extension}."
                );
            }
            format = format.or(of_extension);
            Place::File(output.into())
        } else {
            require!(
                !has_pipe,
                "What a pipe brings has no name. Give it alone, and name a file with -o."
            );
            require!(
                is_folder || of_extension.is_none() && !output.exists(),
                "There are several inputs, so -o must name a folder."
            );
            Place::Folder(output.into())
        };
        let inputs = read.filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self { place, format, replaces, inputs, claimed: Mutex::default() })
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self.place, Place::Pipe)
    }

    /// Where an input's result goes, unless that depends on an `extension` that is not yet known.
    pub fn path(&self, input: &Input, format: Format, extension: Option<&str>) -> Option<PathBuf> {
        let own =
            input.name.extension().and_then(|it| Format::from_extension(&it.to_string_lossy()));
        match &self.place {
            Place::Pipe => Some("-".into()),
            Place::File(path) => Some(path.clone()),
            Place::Folder(folder) if own == Some(format) => Some(folder.join(&input.name)),
            Place::Folder(folder) => {
                extension.map(|it| folder.join(&input.name).with_extension(it))
            }
        }
    }

    /// Refuses a path that must not be written.
    pub fn check(&self, path: &Path) -> Result<()> {
        let (shown, true_path) = (path.display(), path.canonicalize().ok());
        if self.is_pipe() || !path.is_file() {
            return Ok(());
        }
        let is_piped_in =
            Handle::stdin().is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|it| it == stdin));
        require!(
            !is_piped_in && !true_path.is_some_and(|it| self.inputs.contains(&it)),
            "The output {shown} is an input, and inputs are never replaced."
        );
        require!(self.replaces, "The output {shown} exists. Pass --force to replace it.");
        Ok(())
    }

    /// Whether a path is a pipe, or such a thing as /dev/null, which must stay what it is.
    pub fn is_stream(&self, path: &Path) -> bool {
        self.is_pipe() || path.exists() && !path.is_file()
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let failed = |error: io::Error| io_error(path, &error);
        if self.is_pipe() {
            return io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush())
                .map_err(failed);
        }
        if self.is_stream(path) {
            return fs::write(path, bytes).map_err(failed);
        }
        self.write_file(path, |mut file| file.write_all(bytes).map_err(failed))
    }

    /// The file gets its name only once `fill` has succeeded.
    pub fn write_file<T>(&self, path: &Path, fill: impl FnOnce(&File) -> Result<T>) -> Result<T> {
        let failed = |error: io::Error| io_error(path, &error);
        let _writing = WRITING.read();
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        fs::create_dir_all(&folder).map_err(failed)?;
        let mut claimed = self.claimed.lock().expect("no holder panics");
        let true_path = (path.canonicalize())
            .or_else(|_| Ok(folder.canonicalize()?.join(path.file_name().unwrap_or_default())))
            .map_err(failed)?;
        require!(
            !claimed.contains(&true_path),
            "Another input's result is already in {}.",
            path.display()
        );
        self.check(path)?;
        claimed.insert(true_path.clone());
        drop(claimed);

        let draft = (tempfile::Builder::new().prefix(".gpublur-").suffix(".part"))
            .make_in(true_path.parent().unwrap_or(&folder), |draft| File::create_new(draft))
            .map_err(failed)?;
        let filled = fill(draft.as_file())?;
        let named = if self.replaces {
            draft.persist(true_path)
        } else {
            draft.persist_noclobber(true_path)
        };
        named.map(|_| filled).map_err(|error| failed(error.error))
    }
}
