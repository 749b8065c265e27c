//! A file's bytes, for the formats that can be read in any order: in memory, or natively on disk.

use std::borrow::Cow;

use super::fault::{Fault, span};

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Memory(&'a [u8]),
    #[cfg(not(target_arch = "wasm32"))]
    Disk(&'a DiskFile),
}

impl<'a> Source<'a> {
    pub fn len(self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            #[cfg(not(target_arch = "wasm32"))]
            Self::Disk(file) => file.length,
        }
    }

    /// Fails unless these bytes lie in the file.
    pub fn check(self, start: u64, length: u64) -> Result<(), Fault> {
        start.checked_add(length).filter(|&end| end <= self.len()).map(drop).ok_or(Fault::CutShort)
    }

    /// Bytes of metadata, which stay in memory.
    pub fn span(self, start: u64, length: u64) -> Result<&'a [u8], Fault> {
        match self {
            Self::Memory(bytes) => span(bytes, start, length),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Disk(file) => self.check(start, length).and_then(|()| file.keep(start, length)),
        }
    }

    /// Bytes of samples, which do not.
    pub fn read(self, start: u64, length: u64) -> Result<Cow<'a, [u8]>, Fault> {
        match self {
            Self::Memory(bytes) => span(bytes, start, length).map(Cow::from),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Disk(file) => {
                self.check(start, length).and_then(|()| file.read(start, length)).map(Cow::from)
            }
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub(super) use on_disk::DiskFile;

#[cfg(not(target_arch = "wasm32"))]
mod on_disk {
    use std::fs::File;
    use std::io;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicU64, Ordering};

    use positioned_io::ReadAt;

    use super::Fault;
    use crate::base::error::Error;
    use crate::base::limits;

    /// The most metadata that is read, which is far more than the most pages need.
    const MOST_KEPT_BYTES: u64 = 200 << 20;

    pub struct DiskFile {
        file: File,
        pub(super) length: u64,
        kept: elsa::sync::FrozenMap<(u64, u64), Vec<u8>>,
        kept_bytes: AtomicU64,
        /// The first failure to read metadata. To a parser, that looks like a missing tag.
        failure: OnceLock<Error>,
    }

    fn unreadable(error: io::Error) -> Error {
        Error::File(format!("It cannot be read: {error}."))
    }

    impl DiskFile {
        pub fn new(file: File) -> Result<Self, Error> {
            let length = file.metadata().map_err(unreadable)?.len();
            Ok(Self {
                file,
                length,
                kept: Default::default(),
                kept_bytes: 0.into(),
                failure: OnceLock::new(),
            })
        }

        pub fn read_into(&self, start: u64, bytes: &mut [u8]) -> Result<(), Fault> {
            self.file.read_exact_at(start, bytes).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => Fault::CutShort,
                _ => unreadable(error).into(),
            })
        }

        pub(super) fn read(&self, start: u64, length: u64) -> Result<Vec<u8>, Fault> {
            if length > limits::DATA_BYTES {
                return Err(Fault::unsupported("a strip or tile of more than 1 GiB"));
            }
            let mut bytes = vec![0; length as usize];
            self.read_into(start, &mut bytes).map(|()| bytes)
        }

        pub(super) fn keep(&self, start: u64, length: u64) -> Result<&[u8], Fault> {
            if let Some(bytes) = self.kept.get(&(start, length)) {
                return Ok(bytes);
            }
            let bytes = match self.kept_bytes.fetch_add(length, Ordering::Relaxed) + length {
                ..=MOST_KEPT_BYTES => self.read(start, length).map_err(|it| it.in_file("TIFF")),
                _ => Err(Error::TooLarge(format!(
                    "The file has more than {} MiB of tags.",
                    MOST_KEPT_BYTES >> 20
                ))),
            };
            let bytes = bytes.inspect_err(|error| _ = self.failure.set(error.clone()))?;
            Ok(self.kept.insert((start, length), bytes))
        }

        /// Fails if any metadata could not be read.
        pub fn check(&self) -> Result<(), Error> {
            self.failure.get().cloned().map_or(Ok(()), Err)
        }
    }
}
