//! Finds a stack's numbers in a TIFF on disk, and reads any runs of them.

use std::ops::Range;

use super::array;
use super::layout::Layout;
use super::read::contents;
use super::series::{self, Series};
use crate::base::limits;
use crate::data::array::Array;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::notes::Notes;
use crate::file::numbers::Number;
use crate::file::opening::Opening;
use crate::file::profile::Profiles;
use crate::file::source::{DiskFile, Source};
use crate::file::watch::Watch;

/// The pages of one series.
pub struct DiskPages {
    pages: Vec<Page>,
    /// The numbers in a page, and the first page's layout.
    cells: usize,
    layout: Layout,
}

enum Page {
    /// Where the numbers begin, if they lie as they would in memory.
    Raw(u64),
    /// Else where the directory begins.
    Coded(u64),
}

/// The array without its values, their stored type, and where they are. `None` if the file holds
/// anything but one array, or is better read into memory.
pub fn locate(
    file: Source,
    opening: &Opening,
    notes: &mut Notes,
    least_bytes: u64,
) -> Result<Option<(Array, Number, DiskPages)>, Fault> {
    let (mut all, are_pictures): (Vec<Series>, Vec<bool>) =
        contents(file, opening, notes)?.into_iter().unzip();
    let (first, count) = (all[0].pages[0], all.len());
    let layout = Layout::new(&first)?;
    let page_bytes = all[0].decoded_bytes(&layout, are_pictures[0]);
    let bytes = page_bytes.saturating_mul(count as u64);
    let fits_memory = bytes.max(file.len()) <= limits::DATA_BYTES;
    // In memory, a picture keeps its compression and an array its packed bits.
    let is_like_memory =
        layout.bits.is_multiple_of(8) && (!are_pictures[0] || layout.is_raw(&first));
    let is_plain = |it: &Series| {
        let (page, same) = (&it.pages[0], |tag| it.pages[0].bytes(tag) == first.bytes(tag));
        it.about.entries.is_empty()
            && page.number(tag::ORIENTATION).is_none_or(|turn| turn == 1)
            && [tag::X_RESOLUTION, tag::Y_RESOLUTION, tag::PROFILE, tag::GDAL_NO_DATA]
                .into_iter()
                .all(same)
    };
    let is_grey_or_rgb =
        matches!((first.number(tag::PHOTOMETRIC), layout.samples), (Some(0 | 1), 1) | (Some(2), 3));
    if count > 1 && bytes >= least_bytes && is_grey_or_rgb && all.iter().all(is_plain) {
        // Equal pages are an array too, along whose first axis nothing is filtered.
        all = series::stacked(all, 'I');
    }
    let ([series], true) = (&all[..], is_like_memory || !fits_memory) else { return Ok(None) };
    if are_pictures[0] && count == 1 {
        return Ok(None);
    }

    let shape = Vec::from_iter(series.about.shape.iter().map(|&side| side as u64));
    Array::check_shape_within(&shape, limits::DISK_BYTES / 8)?;
    let mut like = array::without_values(series, notes, &mut Profiles::default())?;
    let tiff = &mut like.origin.tiff;
    tiff.is_of_levels |= are_pictures[0];
    if let Some((_, bits)) = tiff.integers.as_mut().filter(|it| !it.1.is_multiple_of(8)) {
        (*bits, tiff.lookup_table) = (bits.next_multiple_of(8), None);
    }
    let (number, cells) =
        (layout.stored_number(), series.about.cells() / series.pages.len() as u64);
    let page = |page: &Directory| match series.is_contiguous {
        true => {
            array::contiguous_start(page, cells.saturating_mul(number.bytes as u64)).map(Page::Raw)
        }
        false => {
            Ok(Layout::new(page)?.raw_start(page)?.map_or(Page::Coded(page.offset), Page::Raw))
        }
    };
    let pages = series.pages.iter().map(page).collect::<Result<_, _>>()?;
    Ok(Some((like, number, DiskPages { pages, cells: cells as usize, layout })))
}

impl DiskPages {
    /// For each axis, the cells that are decoded together.
    pub fn grain(&self, like: &Array) -> Vec<usize> {
        let (mut grain, mut inner) = (vec![1; like.shape.len()], 1);
        let row = self.row_cells();
        for (own, &length) in grain.iter_mut().zip(&like.shape).rev() {
            if matches!(self.pages[0], Page::Coded(_)) && inner < self.cells {
                *own = if inner == row && length == self.layout.height {
                    self.layout.block_height
                } else {
                    length
                };
            }
            inner *= length;
        }
        grain
    }

    fn row_cells(&self) -> usize {
        self.layout.width * self.layout.samples / self.layout.planes
    }

    /// Fills `stored` with runs of the array's numbers, in the file's byte order.
    pub fn read(
        &self,
        file: &DiskFile,
        runs: impl Iterator<Item = Range<usize>>,
        mut stored: &mut [u8],
    ) -> Result<(), Fault> {
        let (cells, size) = (self.cells, self.layout.stored_number().bytes);
        let in_pages = |run: Range<usize>| {
            let part = move |page: usize| {
                (
                    page,
                    run.start.max(page * cells) - page * cells
                        ..run.end.min((page + 1) * cells) - page * cells,
                )
            };
            (run.start / cells..run.end.div_ceil(cells)).map(part)
        };
        for runs in Vec::from_iter(runs.flat_map(in_pages)).chunk_by(|a, b| a.0 == b.0) {
            let page = &self.pages[runs[0].0];
            let (rows, decoded) = match *page {
                Page::Coded(offset) => {
                    self.decode(Directory::first(Source::Disk(file))?.at(offset)?, runs)?
                }
                Page::Raw(_) => Default::default(),
            };
            for (_, run) in runs {
                let part = stored.split_off_mut(..run.len() * size).expect("the runs fill the box");
                if let Page::Raw(start) = page {
                    file.read_into(start + (run.start * size) as u64, part)?;
                } else {
                    let (row, slice) = (self.row_cells(), self.row_cells() * self.layout.height);
                    let first =
                        run.start / slice * rows.len() * row + run.start % slice - rows.start * row;
                    part.copy_from_slice(&decoded[first * size..][..part.len()]);
                }
            }
        }
        Ok(())
    }

    /// The rows that these runs touch, and their numbers in each plane and slice of the page.
    fn decode(
        &self,
        page: Directory,
        runs: &[(usize, Range<usize>)],
    ) -> Result<(Range<usize>, Vec<u8>), Fault> {
        let (row, height, number) =
            (self.row_cells(), self.layout.height, self.layout.stored_number());
        let rows_of = |(_, run): &(usize, Range<usize>)| {
            let (first, last) = (run.start / row, (run.end - 1) / row);
            if first / height == last / height {
                first % height..last % height + 1
            } else {
                0..height
            }
        };
        let rows = runs
            .iter()
            .map(rows_of)
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .unwrap_or_default();
        let mut decoded = vec![0; self.cells / height * rows.len() * number.bytes];
        array::read_page(
            &page,
            rows.clone(),
            &mut decoded,
            &Watch::default(),
            [0, self.pages.len()],
        )?;
        if number.is_big_endian {
            decoded.chunks_exact_mut(number.bytes).for_each(<[u8]>::reverse);
        }
        Ok((rows, decoded))
    }
}
