//! Progress and cancelling for codecs, which are plain blocking calls. A library is followed by how
//! far it has read or written, and stopped by an I/O error.

use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom, Write};

use crate::base::control::{Control, SizeWatcher};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::progress::{Progress, run_now};

/// How many reports a whole codec call makes, at most.
const REPORTS: usize = 200;

/// The default reports to nobody.
#[derive(Default)]
pub(super) struct Watch<'a> {
    progress: Progress<'a>,
    on_size: Option<&'a SizeWatcher<'a>>,
    reported: Cell<f64>,
    is_cancelled: Cell<bool>,
}

/// Runs a codec. If it is cancelled the error says so, whatever the codec made of that, and where
/// panics unwind, a panic becomes an error.
pub(super) fn run<T>(control: &Control, codec: impl FnOnce(&Watch) -> Result<T>) -> Result<T> {
    let watch = Watch {
        progress: control.progress(),
        on_size: control.on_size.as_deref(),
        ..Watch::default()
    };
    run_now(watch.progress.check())?;
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| codec(&watch)));
    if watch.is_cancelled.get() {
        return Err(Error::Cancelled);
    }
    let output = outcome.map_err(|_| Error::File("The file's codec failed on it.".into()))??;
    // The work is done, so it is too late to cancel.
    let _ = run_now(watch.progress.report(1.0));
    Ok(output)
}

impl Watch<'_> {
    /// A watch that reports no progress.
    pub fn silent(&self) -> Watch<'_> {
        Watch { on_size: self.on_size, ..Watch::default() }
    }

    /// Notes that `done` out of about `total` is done. Fails once the call is cancelled.
    pub fn report(&self, done: usize, total: usize) -> io::Result<()> {
        self.report_share(done as f64 / total as f64)
    }

    /// Tells the caller how many bytes the decoded file will take, before they are taken.
    pub fn announce(&self, bytes: u64) {
        self.on_size.inspect(|watch| watch(bytes.min(limits::DATA_BYTES)));
    }

    pub fn report_share(&self, share: f64) -> io::Result<()> {
        let share = share.min(0.99);
        if share - self.reported.get() >= 1.0 / REPORTS as f64 && !self.is_cancelled.get() {
            self.reported.set(share);
            self.is_cancelled.set(run_now(self.progress.report(share)).is_err());
        }
        if self.is_cancelled.get() { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
    }

    pub fn reader<'a>(&'a self, bytes: &'a [u8]) -> Reader<'a> {
        Reader { cursor: Cursor::new(bytes), watch: self, next_report: 0 }
    }

    /// A buffer for a file of up to about `most` bytes.
    pub fn writer(&self, most: usize) -> Writer<'_> {
        Writer { cursor: Cursor::default(), watch: self, most }
    }
}

pub(super) struct Reader<'a> {
    cursor: Cursor<&'a [u8]>,
    watch: &'a Watch<'a>,
    next_report: u64,
}

impl Reader<'_> {
    /// The bytes between two reports.
    fn stride(&self) -> usize {
        (self.cursor.get_ref().len() / REPORTS).max(4096)
    }

    /// Decoders call this for every few bytes, so it is one comparison.
    #[inline]
    fn report_if_due(&mut self) -> io::Result<()> {
        if self.cursor.position() < self.next_report { Ok(()) } else { self.report() }
    }

    #[cold]
    fn report(&mut self) -> io::Result<()> {
        self.watch.report(self.cursor.position() as usize, self.cursor.get_ref().len())?;
        self.next_report = self.cursor.position() + self.stride() as u64;
        Ok(())
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.report_if_due()?;
        self.cursor.read(bytes)
    }

    #[inline]
    fn read_exact(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.report_if_due()?;
        self.cursor.read_exact(bytes)
    }
}

impl BufRead for Reader<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.report_if_due()?;
        let stride = self.stride();
        self.cursor.fill_buf().map(|rest| &rest[..rest.len().min(stride)])
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.cursor.consume(count);
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.cursor.seek(place)
    }
}

pub(super) struct Writer<'a> {
    cursor: Cursor<Vec<u8>>,
    watch: &'a Watch<'a>,
    most: usize,
}

impl Writer<'_> {
    pub fn into_bytes(self) -> Vec<u8> {
        self.cursor.into_inner()
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch.report(self.cursor.get_ref().len(), self.most)?;
        self.cursor.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Writer<'_> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.cursor.seek(place)
    }
}
