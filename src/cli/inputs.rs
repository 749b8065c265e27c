//! Finds the input files, and reads them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use gpublur::file;
use walkdir::{DirEntry, WalkDir};

use crate::error::Result;

pub struct Input {
    pub path: PathBuf,
    /// Where the output goes within a folder, but for a change of extension.
    pub name: PathBuf,
}

pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files, with those of each folder in order of name, and how many others the folders hold. Hidden
/// files are passed over, and so is the `output` folder.
pub fn find(given: &[PathBuf], output: Option<&Path>) -> (Vec<Input>, usize) {
    let (mut inputs, mut skipped) = (Vec::new(), 0);
    let is_output =
        |path: &Path| output.is_some_and(|it| same_file::is_same_file(it, path).unwrap_or(false));
    let is_searched = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.file_type().is_dir() && is_output(entry.path()))
    };
    for path in given {
        if !path.is_dir() {
            inputs.push(Input {
                path: path.clone(),
                name: path.file_name().unwrap_or_default().into(),
            });
            continue;
        }
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_searched) {
            let found = match entry {
                Ok(entry) if entry.path().is_dir() => continue,
                Ok(entry) if has_known_extension(entry.path()) => entry.into_path(),
                Ok(_) => {
                    skipped += 1;
                    continue;
                }
                // A link back to a folder that is being searched.
                Err(error) if error.loop_ancestor().is_some() => continue,
                // Reading it will fail too, and be reported.
                Err(error) => error.path().unwrap_or(path).into(),
            };
            inputs.push(Input {
                name: found.strip_prefix(path).unwrap_or(&found).into(),
                path: found,
            });
        }
    }
    (inputs, skipped)
}

fn has_known_extension(path: &Path) -> bool {
    file::is_known_extension(&path.extension().unwrap_or_default().to_string_lossy())
}

impl Input {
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
        outcome.map(|_| bytes).map_err(|error| format!("It cannot be read: {error}.").into())
    }
}
