//! Finds the input files, and reads them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gpublur::file;
use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::kinds::{Kind, kind_of};

pub struct Input {
    pub path: PathBuf,
    /// The path within the folder that was given, or else the file's name.
    pub name: PathBuf,
    pub kind: Kind,
}

pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Every file that was given, or is under a folder that was, in order of name.
pub fn find(given: &[PathBuf], output: Option<&Path>) -> Vec<Input> {
    let in_path = |path: &PathBuf| {
        if path.is_dir() && !is_pipe(path) {
            return find_in(path, output);
        }
        let kind = if path.is_file() && !is_pipe(path) {
            kind_of(path)
        } else {
            Kind::Picture(Vec::new())
        };
        vec![Input { path: path.clone(), name: path.file_name().unwrap_or_default().into(), kind }]
    };
    given.iter().flat_map(in_path).collect()
}

fn find_in(folder: &Path, output: Option<&Path>) -> Vec<Input> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let path = match &entry {
            Ok(entry) => entry.path(),
            Err(error) => error.path().unwrap_or(folder),
        };
        let name = path.strip_prefix(folder).unwrap_or(path);
        let kind = match &entry {
            Ok(entry) if entry.file_type().is_dir() => {
                let is_output = output.is_some_and(|it| {
                    it.is_dir() && same_file::is_same_file(it, path).unwrap_or(false)
                });
                outputs.extend((is_output && entry.depth() > 0).then(|| path.to_owned()));
                continue;
            }
            _ if name.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) => {
                Kind::Skipped("It is hidden.")
            }
            _ if outputs.iter().any(|it| path.starts_with(it)) => {
                Kind::Skipped("It is in the output folder.")
            }
            Err(error) if error.loop_ancestor().is_some() => {
                Kind::Skipped("It links to a folder that holds it.")
            }
            // Reading it will fail too, and be reported.
            Err(_) => Kind::Picture(Vec::new()),
            Ok(entry) if !entry.file_type().is_file() => {
                Kind::Skipped("It is a pipe, a socket or a device.")
            }
            Ok(_) => match kind_of(path) {
                Kind::Unknown => Kind::Skipped(OF_NO_KIND),
                kind => kind,
            },
        };
        inputs.push(Input { path: path.into(), name: name.into(), kind });
    }
    inputs
}

pub const OF_NO_KIND: &str = "It is no picture, video or array.";

impl Input {
    pub fn is_skipped(&self) -> bool {
        matches!(self.kind, Kind::Skipped(_))
    }

    /// The file's length, if that is known.
    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    /// The file, unless it is a pipe or anything else that can only be read in order.
    pub fn on_disk(&self) -> Option<File> {
        (!is_pipe(&self.path) && self.path.is_file()).then(|| File::open(&self.path).ok())?
    }

    pub fn read(&self) -> Result<Vec<u8>> {
        file::check_length(self.bytes())?;
        let (mut bytes, most) = (Vec::with_capacity(self.bytes() as usize), file::MOST_BYTES + 1);
        let outcome = match is_pipe(&self.path) {
            true => io::stdin().take(most).read_to_end(&mut bytes),
            false => {
                File::open(&self.path).and_then(|file| file.take(most).read_to_end(&mut bytes))
            }
        };
        outcome.map(|_| bytes).map_err(unreadable)
    }
}

pub fn unreadable(error: io::Error) -> Error {
    format!("It cannot be read: {error}.").into()
}
