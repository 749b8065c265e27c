//! The command's errors, which are only ever shown.

use std::io;
use std::path::Path;

pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T> = std::result::Result<T, Error>;

/// Returns early with an error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+).into());
        }
    }};
}
pub(crate) use require;

pub fn io_error(path: &Path, error: &io::Error) -> Error {
    format!("{}: {error}.", path.display()).into()
}
