//! The models that a program such as the command holds, which build.rs has fetched.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::definition::Job;
use crate::base::error::{Error, Result, require};

macro_rules! built {
    ($file:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/models/", $file))
    };
}

/// A model that could not be had is empty.
static FILES: [(&str, &[u8]); 3] = [
    ("faces", built!("faces.bin")),
    ("text", built!("text.bin")),
    ("person", built!("person.bin")),
];

/// Where a job's models come from, if not from the program itself.
#[derive(Default)]
pub struct ModelPaths {
    /// What `python3 scripts/models FOLDER` has filled.
    pub folder: Option<PathBuf>,
    /// The face model alone, which wins over the folder's.
    pub faces: Option<PathBuf>,
}

impl ModelPaths {
    /// The licences of the models that the program holds.
    pub const LICENCES: &str = include_str!(concat!(env!("OUT_DIR"), "/licences.txt"));

    /// The file that was named for a model, if one was.
    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        let in_folder =
            || self.folder.as_ref().map(|folder| folder.join(name).with_extension("bin"));
        self.faces.clone().filter(|_| name == "faces").or_else(in_folder)
    }

    /// A model's file: the one that was named, or else the program's own.
    pub fn read(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        let failed = |path: &Path, error| Error::File(format!("{}: {error}.", path.display()));
        let file: Cow<_> = match self.path_of(name) {
            Some(path) => std::fs::read(&path).map_err(|error| failed(&path, error))?.into(),
            None => FILES.iter().find(|it| it.0 == name).map_or(&[][..], |it| it.1).into(),
        };
        require!(
            !file.is_empty(),
            "The model {name}.bin could not be had when this was built. Run python3 scripts/models FOLDER in gpublur's \
             source, and name that folder with --models, or in Python models=. docs/hiding.md says how, if its makers cannot be reached."
        );
        Ok(file)
    }

    /// Gives a job all the models that it needs.
    pub fn supply(&self, mut job: Job) -> Result<Job> {
        for name in job.needed_models() {
            job.models = job.models.with(name, &self.read(name)?)?;
        }
        Ok(job)
    }
}
