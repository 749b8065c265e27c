//! The work file that `--find` writes.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use gpublur::{Work, WorkFile};

use crate::arguments::Arguments;
use crate::drafts::write_whole;
use crate::error::{Result, io_error, require};
use crate::flags_to_job::text_of;
use crate::inputs::Input;

pub struct Findings {
    path: PathBuf,
    replaces: bool,
    /// The entries of the file that is resumed, and their hashes.
    earlier: Vec<Work>,
    hashes: HashSet<String>,
    /// The new entries, by their inputs' numbers.
    found: Mutex<BTreeMap<usize, Work>>,
}

/// An input's name in a work file, which has `/` between folders on every system.
pub fn name_in_work(input: &Input) -> String {
    Vec::from_iter(input.name.iter().map(|part| part.to_string_lossy())).join("/")
}

impl Findings {
    /// All that could keep the file from being written is met here, before the search.
    pub fn new(path: &Path, arguments: &Arguments, inputs: &[Input]) -> Result<Self> {
        let (shown, failed) = (path.display(), |error| io_error(path, &error));
        let (mut earlier, replaces) = (Vec::new(), arguments.force || arguments.resume);
        let path = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed)?;
        if path.exists() {
            let is_read =
                |it: &Input| !it.is_skipped() && it.path.canonicalize().is_ok_and(|it| it == path);
            require!(
                path.is_file() && !inputs.iter().any(is_read),
                "The work file cannot be {shown}, which is an input or no file."
            );
            require!(
                replaces,
                "The work file {shown} exists. Pass --force to replace it, or --resume to add to it."
            );
            if arguments.resume {
                earlier = WorkFile::from_json(&text_of(&fs::read(&path).map_err(failed)?))?.files;
            }
        }
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map_err(failed)?;
        let hashes = earlier.iter().map(|it| it.sha256.clone()).collect();
        Ok(Self { path, replaces, earlier, hashes, found: Mutex::default() })
    }

    fn found(&self) -> MutexGuard<'_, BTreeMap<usize, Work>> {
        self.found.lock().expect("no holder panics")
    }

    /// Whether an earlier run has searched the file with this hash.
    pub fn has(&self, sha256: &str) -> bool {
        self.hashes.contains(sha256)
    }

    pub fn add(&self, number: usize, work: Work) {
        self.found().insert(number, work);
    }

    /// Writes the file, if anything was searched. That is done after a signal too, so that a run can resume.
    pub fn save(&self) -> Result<()> {
        let found = std::mem::take(&mut *self.found());
        if found.is_empty() {
            return Ok(());
        }
        let text =
            WorkFile { files: self.earlier.iter().cloned().chain(found.into_values()).collect() }
                .to_json();
        write_whole(&self.path, self.replaces, |mut draft| {
            draft.write_all(text.as_bytes()).map_err(|error| io_error(&self.path, &error))
        })
    }
}
