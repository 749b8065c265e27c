//! Writes a file wholly or not at all.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, PersistError};

use crate::error::{Result, io_error};

/// Has `fill` write a hidden file beside `path`, which gets that name only once `fill` has succeeded.
/// A file that it replaces hands on its permissions.
pub fn write_whole<T>(
    path: &Path,
    replaces: bool,
    fill: impl FnOnce(&NamedTempFile) -> Result<T>,
) -> Result<T> {
    let failed = |error: io::Error| io_error(path, &error);
    let (old, mut options) = (path.metadata().ok(), File::options());
    // Whoever could open the draft while it is empty could read all that follows.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if old.is_some() { 0o600 } else { 0o666 },
    );
    options.read(true).write(true).create_new(true);
    let draft = (tempfile::Builder::new().prefix(".gpublur-").suffix(".part"))
        .make_in(path.parent().unwrap_or(path), |draft| options.open(draft))
        .map_err(failed)?;
    let filled = fill(&draft)?;
    if let Some(old) = old {
        // Only a privileged user can give a file away, and some file systems have neither owners nor modes.
        #[cfg(unix)]
        for owner in [None, Some(std::os::unix::fs::MetadataExt::uid(&old))] {
            _ = std::os::unix::fs::fchown(
                draft.as_file(),
                owner,
                Some(std::os::unix::fs::MetadataExt::gid(&old)),
            );
        }
        _ = draft.as_file().set_permissions(old.permissions());
    }
    let named = match if replaces { draft.persist(path) } else { draft.persist_noclobber(path) } {
        // SMB and exFAT can neither link nor refuse to replace, so an empty file reserves the name.
        Err(PersistError { file, error })
            if !replaces && error.kind() != io::ErrorKind::AlreadyExists =>
        {
            File::create_new(path).map_err(failed)?;
            file.persist(path).inspect_err(|_| drop(fs::remove_file(path)))
        }
        named => named,
    };
    named.map(|_| filled).map_err(|error| failed(error.error))
}
