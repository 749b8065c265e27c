//! An array that stays in its `.npy` or TIFF file, and is read and written a box at a time.

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;

use positioned_io::{RandomAccessFile, WriteAt};

use super::fault::{Fault, not_written};
use super::format::Format;
use super::notes::Notes;
use super::numbers::Number;
use super::opening::Opening;
use super::source::{DiskFile, Source};
use super::table::FileType;
use super::tiff::{self, DiskPages, Encoding};
use super::{measurement, npy};
use crate::base::boxes::{self, Ranges};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::data::array::{Array, Values};
use crate::data::slabs::Slabs;

/// Where the numbers lie.
enum Storage {
    RowMajor(u64),
    ColumnMajor(u64),
    Pages(DiskPages),
}

/// An array in a file, of any size. [`Engines`](crate::Engines) opens one, and filters it into another file.
pub struct DiskArray {
    file: DiskFile,
    storage: Storage,
    number: Number,
    /// The array without its values.
    pub(crate) like: Array,
    /// The file's own format.
    pub format: Format,
    /// The kinds of metadata that were found, and are dropped.
    pub removed: Vec<&'static str>,
    /// Whatever else is not carried over.
    pub warnings: Vec<Warning>,
}

impl DiskArray {
    /// `None` unless the file holds one array, and its values take at least `least_bytes`.
    pub(crate) fn open(file: File, opening: &Opening, least_bytes: u64) -> Result<Option<Self>> {
        let (file, mut notes) = (DiskFile::new(file)?, Notes::default());
        let source = Source::Disk(&file);
        let file_type =
            source.span(0, source.len().min(64)).ok().and_then(|it| FileType::of(it).ok());
        let Some((name, format)) = file_type.and_then(|it| Some((it.name, it.format()?))) else {
            return Ok(None);
        };
        let is_whole_array = !opening.first_frame_only && !opening.wants_pictures();
        let found = match format {
            _ if !(is_whole_array && opening.output_format.is_none_or(Format::holds_arrays)) => {
                Ok(None)
            }
            Format::Npy => npy::locate(source, &mut notes, limits::DISK_BYTES).map(|it| {
                let storage = if it.is_column_major {
                    Storage::ColumnMajor(it.start)
                } else {
                    Storage::RowMajor(it.start)
                };
                // What is to become of a second array is left to `open`.
                notes.warnings.is_empty().then_some((it.like, it.number, storage))
            }),
            Format::Tiff => tiff::locate(source, opening, &mut notes, least_bytes)
                .map(|it| it.map(|(like, number, pages)| (like, number, Storage::Pages(pages)))),
            _ => Ok(None),
        };
        file.check()?;
        let Some((like, number, storage)) = found.map_err(|fault| fault.in_file(name))? else {
            return Ok(None);
        };
        let mut like = measurement::calibrated(like)?;
        opening.name_axes(&mut like)?;
        let Notes { removed, warnings, .. } = notes;
        let is_large =
            like.shape.iter().product::<usize>() as u64 * number.held_bytes() >= least_bytes;
        Ok(is_large.then_some(Self { file, storage, number, like, format, removed, warnings }))
    }

    /// For each axis, the cells that can only be read together.
    pub(crate) fn grain(&self) -> Vec<usize> {
        match &self.storage {
            Storage::Pages(pages) => pages.grain(&self.like),
            _ => vec![1; self.like.shape.len()],
        }
    }

    /// Whether the first axis is the one along which numbers follow each other.
    pub(crate) fn is_column_major(&self) -> bool {
        matches!(self.storage, Storage::ColumnMajor(_))
    }

    /// A box as an array of its own. `stored` is memory to use again.
    pub(crate) fn read(&self, ranges: &Ranges, stored: &mut Vec<u8>) -> Result<Array> {
        let (shape, size) = (boxes::sizes(ranges), self.number.bytes);
        stored.resize(shape.iter().product::<usize>() * size, 0);
        let read = match &self.storage {
            Storage::Pages(pages) => {
                pages.read(&self.file, boxes::runs(&self.like.shape, ranges), stored)
            }
            &Storage::RowMajor(start) => {
                self.read_runs(start, boxes::runs(&self.like.shape, ranges), stored)
            }
            &Storage::ColumnMajor(start) => {
                let (shape, ranges): (Vec<_>, Vec<_>) =
                    self.like.shape.iter().copied().zip(ranges.iter().cloned()).rev().unzip();
                self.read_runs(start, boxes::runs(&shape, &ranges), stored)
            }
        };
        self.file.check()?;
        read.map_err(|fault| fault.in_file(self.format.file_type().name))?;
        let mut array = Array { shape, values: self.number.values(stored)?, ..self.like.clone() };
        if self.is_column_major() {
            array.values = Slabs::of_column_major(&array.shape).gather(&array, 0)?.values;
        }
        measurement::calibrated(array)
    }

    fn read_runs(
        &self,
        start: u64,
        mut runs: impl Iterator<Item = Range<usize>>,
        mut stored: &mut [u8],
    ) -> std::result::Result<(), Fault> {
        let size = self.number.bytes;
        runs.try_for_each(|run| {
            let part = stored.split_off_mut(..run.len() * size).expect("the runs fill the box");
            self.file.read_into(start + (run.start * size) as u64, part)
        })
    }
}

/// A file with its header written, which takes the boxes of an array in any order and from any thread.
pub struct DiskWriter {
    file: RandomAccessFile,
    format: Format,
    shape: Vec<usize>,
    start: u64,
    /// A TIFF's. A `.npy` file takes the values as they are.
    encoding: Option<Encoding>,
}

impl DiskWriter {
    /// Overwrites the file. A TIFF gets the narrowest of its encodings that is not yet `refused`, and the
    /// widest holds all values.
    pub fn new(
        file: &File,
        like: &Array,
        format: Format,
        refused: usize,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let (header, encoding) = match format {
            Format::Tiff => {
                tiff::header(like, refused).map(|(header, encoding)| (header, Some(encoding)))?
            }
            _ => (npy::header_of(&[&like.clone().into()], warnings)?, None),
        };
        let value_bytes = encoding.map_or(like.value_bytes(), Encoding::bytes);
        let length =
            header.len() as u64 + (like.shape.iter().product::<usize>() * value_bytes) as u64;
        let failed = |error| not_written(format.file_type().name, error);
        let shared = file.try_clone().and_then(RandomAccessFile::try_new).map_err(failed)?;
        let (shape, start) = (like.shape.clone(), header.len() as u64);
        let writer = Self { file: shared, format, shape, start, encoding };
        writer.write_at(0, &header)?;
        // Reserved room is quicker to write, and a full disk then shows at once. Not every file system can.
        match fs4::FileExt::allocate(file, length) {
            Err(error) if error.kind() == ErrorKind::StorageFull => Err(failed(error)),
            _ => file.set_len(length).map(|()| writer).map_err(failed),
        }
    }

    /// Writes `window` of `part` to a box of the file. It gives `false` if the encoding cannot hold that.
    pub fn write(&self, ranges: &Ranges, mut part: Array, window: &Ranges) -> Result<bool> {
        let cells = boxes::sizes(window).into_iter().product();
        if part.values.len() > cells {
            part.values = match &part.values {
                Values::F32(all) => boxes::crop(all, &part.shape, window).into(),
                Values::F64(all) => boxes::crop(all, &part.shape, window).into(),
            };
        }
        let bytes = self
            .encoding
            .map_or(Ok(Some(part.values.bytes().into())), |it| it.encode(&part, cells))?;
        let Some(mut bytes) = bytes.as_deref() else { return Ok(false) };
        let size = bytes.len() / cells;
        for run in boxes::runs(&self.shape, ranges) {
            let own = bytes.split_off(..run.len() * size).expect("the window fills the runs");
            self.write_at(self.start + (run.start * size) as u64, own)?;
        }
        Ok(true)
    }

    fn write_at(&self, place: u64, bytes: &[u8]) -> Result<()> {
        (&self.file)
            .write_all_at(place, bytes)
            .map_err(|error| not_written(self.format.file_type().name, error))
    }
}
