//! Where each output goes, and which paths must not be written.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gpublur::file::Format;
use gpublur::video::VideoFormat;
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::arguments::Arguments;
use crate::drafts::write_whole;
use crate::error::{Result, io_error, require};
use crate::flags_to_job::Order;
use crate::inputs::{Input, is_pipe};
use crate::kinds::Kind;
use crate::names::{self, Name, OutputFormat};

enum Place {
    Pipe,
    File(PathBuf),
    /// With a name for each input.
    Folder(PathBuf, Vec<Name>),
}

pub struct Outputs {
    place: Place,
    /// The formats that the flags or the output's extension ask for.
    pub format: Option<Format>,
    video_format: Option<VideoFormat>,
    replaces: bool,
    /// The true paths of the files that this run reads, and of those that it writes.
    inputs: HashSet<PathBuf>,
    claimed: Mutex<HashSet<PathBuf>>,
}

impl Outputs {
    /// A lone picture, such as a GIF, becomes a video if its output is one.
    pub fn new(arguments: &Arguments, inputs: &mut [Input], order: &Order) -> Result<Self> {
        let (given, mut format, mut video_format) =
            (&arguments.inputs[..], order.job.format(), order.video_format);
        let has_pipe = given.iter().any(|path| is_pipe(path));
        let is_one = matches!(given, [only] if has_pipe || !only.is_dir());
        let output = arguments.output.as_deref().or(has_pipe.then_some(Path::new("-")));
        let output = output.ok_or("Name a file or a folder to write with -o.")?;
        let (of_extension, of_flag) = (
            OutputFormat::of(output),
            format.map(OutputFormat::Picture).or(video_format.map(OutputFormat::Video)),
        );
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
            if let Some(extension) = output.extension().map(|it| it.display()) {
                require!(
                    of_extension.or(of_flag).is_some(),
                    "Files that end in .{extension} cannot be written. Use png, jpg, webp, gif, tif, pgm, ppm or npy, \
                     or for a video mp4, mov, webm or mkv."
                );
                require!(
                    of_flag
                        .zip(of_extension)
                        .is_none_or(|(flag, of_extension)| flag == of_extension),
                    "The flag --format does not agree with the output's extension, .{extension}."
                );
            }
            match of_extension {
                Some(OutputFormat::Picture(own)) => format = Some(own),
                Some(OutputFormat::Video(own)) => video_format = Some(own),
                None => {}
            }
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
            Place::Folder(output.into(), Vec::new())
        };
        if let [only] = inputs
            && is_one
        {
            require!(
                only.kind != Kind::Video || format.is_none(),
                "A video is saved as mp4, mov, webm or mkv."
            );
            if video_format.is_some() {
                only.kind = Kind::Video;
            } else if format.is_some() && only.kind == Kind::Unknown {
                only.kind = Kind::Picture(Vec::new());
            }
        }
        let read =
            inputs.iter().filter(|it| !it.is_skipped()).map(|it| &it.path).chain(&order.sources);
        let read = read.filter_map(|path| path.canonicalize().ok()).collect();
        let mut outputs = Self {
            place,
            format,
            video_format,
            replaces: arguments.force,
            inputs: read,
            claimed: Mutex::default(),
        };
        let choices = Vec::from_iter(
            inputs.iter().map(|it| (&*it.name, outputs.formats_of(it, arguments.files.array))),
        );
        if let Place::Folder(_, names) = &mut outputs.place {
            *names = names::settle(&choices);
        }
        Ok(outputs)
    }

    /// The formats that an input's output may have.
    fn formats_of(&self, input: &Input, as_array: bool) -> Vec<OutputFormat> {
        match (&input.kind, self.format.or(as_array.then_some(Format::Tiff))) {
            (Kind::Skipped(_), _) => Vec::new(),
            (Kind::Video | Kind::Unknown, _) => vec![OutputFormat::Video(self.video_format(input))],
            // An array stays in its own format.
            (Kind::Picture(usual), Some(asked))
                if self.format.is_some() || usual != &[Format::Npy] =>
            {
                vec![OutputFormat::Picture(asked)]
            }
            (Kind::Picture(usual), _) if usual.is_empty() => {
                OutputFormat::of(&input.name).into_iter().collect()
            }
            (Kind::Picture(usual), _) => usual.iter().copied().map(OutputFormat::Picture).collect(),
        }
    }

    pub fn video_format(&self, input: &Input) -> VideoFormat {
        match (self.video_format, OutputFormat::of(&input.name)) {
            (Some(format), _) | (None, Some(OutputFormat::Video(format))) => format,
            _ => VideoFormat::Mp4,
        }
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self.place, Place::Pipe)
    }

    /// Where the result of the input with this number goes, if it has this extension.
    pub fn path(&self, number: usize, extension: &str) -> PathBuf {
        match &self.place {
            Place::Pipe => "-".into(),
            Place::File(path) => path.clone(),
            Place::Folder(folder, names) => folder.join(names[number].with(extension)),
        }
    }

    /// The output of the input with this number, if an earlier run has written it.
    pub fn existing(&self, number: usize) -> Option<PathBuf> {
        let all = match &self.place {
            Place::Pipe => Vec::new(),
            Place::File(path) => vec![path.clone()],
            Place::Folder(folder, names) => names[number].all().map(|it| folder.join(it)).collect(),
        };
        all.into_iter().find(|it| it.is_file() && !self.is_input(it))
    }

    /// Refuses to resume from an output that another input may have written, before this one came.
    pub fn check_owner(&self, number: usize, output: &Path, input: &Input) -> Result<()> {
        let made = |path: &Path| path.metadata().and_then(|it| it.created().or(it.modified())).ok();
        let is_contested =
            matches!(&self.place, Place::Folder(_, names) if names[number].is_contested);
        require!(
            !is_contested || made(output) >= made(&input.path),
            "The output {} is older than this input, and may be another's that had the name. Delete it, and resume.",
            output.display()
        );
        Ok(())
    }

    fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|it| self.inputs.contains(&it))
            || Handle::stdin()
                .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|it| it == stdin))
    }

    /// Refuses a path that must not be written.
    pub fn check(&self, path: &Path) -> Result<()> {
        if self.is_pipe() || !path.is_file() {
            return Ok(());
        }
        let shown = path.display();
        require!(
            !self.is_input(path),
            "The output {shown} is an input, and inputs are never replaced."
        );
        require!(
            self.replaces,
            "The output {shown} exists. Pass --force to replace it, or --resume to keep it."
        );
        Ok(())
    }

    /// Whether a path is a pipe, or such a thing as /dev/null, which must stay what it is.
    pub fn is_stream(&self, path: &Path) -> bool {
        self.is_pipe() || path.exists() && !path.is_file()
    }

    /// Writes to what [`Outputs::is_stream`].
    pub fn pour(&self, path: &Path, mut source: impl Read) -> Result<()> {
        let poured = match self.is_pipe() {
            true => io::copy(&mut source, &mut io::stdout()).and_then(|_| io::stdout().flush()),
            false => File::create(path)
                .and_then(|mut stream| io::copy(&mut source, &mut stream))
                .map(drop),
        };
        poured.map_err(|error| io_error(path, &error))
    }

    /// The file gets its name only once `fill` has succeeded.
    pub fn write_file<T>(
        &self,
        path: &Path,
        fill: impl FnOnce(&NamedTempFile) -> Result<T>,
    ) -> Result<T> {
        let failed = |error: io::Error| io_error(path, &error);
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        fs::create_dir_all(&folder).map_err(failed)?;
        // Links, or a disk that ignores case, can still lead two names to one file.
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
        write_whole(&true_path, self.replaces, fill)
    }
}
