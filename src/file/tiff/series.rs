//! Groups a TIFF's pages into series: a stack that a description gives, or else a single page.

use std::collections::BTreeSet;

use super::layout::Layout;
use super::{description, ome};
use crate::base::error::Error;
use crate::base::limits;
use crate::data::origin::{Calibration, Dialect};
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::notes::{self, Notes};
use crate::file::source::Source;

pub struct Series<'a> {
    /// In the row-major order of the shape.
    pub pages: Vec<Directory<'a>>,
    pub about: Calibration,
    /// Whether only the first page has a directory, and the others follow its numbers.
    pub is_contiguous: bool,
}

impl<'a> Series<'a> {
    /// One page. It keeps the units of a stack that it was taken from.
    pub fn of_page(page: Directory<'a>, layout: &Layout, stack: Option<Calibration>) -> Self {
        let (axes, shape) = layout.axes();
        let about = stack.unwrap_or_else(Calibration::plain).of_part(axes, shape);
        Self { pages: vec![page], about, is_contiguous: false }
    }

    /// At least the memory that the series takes once it is read.
    pub fn decoded_bytes(&self, layout: &Layout, as_pictures: bool) -> u64 {
        let page = &self.pages[0];
        let number_bytes = match as_pictures {
            true if page.has(tag::PALETTE) => 3,
            true => layout.bits.div_ceil(8) as u64,
            false => layout.stored_number().held_bytes(),
        };
        self.about.cells().saturating_mul(number_bytes)
    }
}

/// The chain of directories without its previews, and whether all of it lies in the file.
pub fn pages<'a>(file: Source<'a>, notes: &mut Notes) -> Result<(Vec<Directory<'a>>, bool), Fault> {
    let first = Directory::first(file)?;
    if first.has(tag::DNG_VERSION)
        || file.span(8, 3).is_ok_and(|it| it == b"CR\x02")
        || is_preview(&first) && first.has(tag::SUBDIRECTORIES)
    {
        return Err(Fault::unsupported("camera raw data"));
    }
    // A file may end where it should say that no page follows.
    let (mut all, mut seen) = (vec![first], BTreeSet::from([0, u64::MAX, first.offset]));
    let is_whole = loop {
        let last = all[all.len() - 1];
        if !seen.insert(last.next_offset()) {
            break last.next_offset() != u64::MAX || all.len() == 1;
        }
        let Some(next) = last.next() else { break false };
        if all.len() as u64 == limits::FRAMES {
            let sentence = format!("The stack has more pages than the limit, {}.", limits::FRAMES);
            return Err(Error::TooLarge(sentence).into());
        }
        all.push(next);
    };
    if all.iter().any(is_preview) && !all.iter().all(is_preview) {
        notes.remove(notes::THUMBNAIL);
        all.retain(|page| !is_preview(page));
    }
    Ok((all, is_whole))
}

fn is_preview(page: &Directory) -> bool {
    page.number(tag::SUBFILE_TYPE).is_some_and(|flags| flags & 1 == 1)
        || page.number(tag::OLD_SUBFILE_TYPE) == Some(2)
}

/// Whether a page's sub-directories hold more than smaller copies of it.
pub fn has_pages_below(page: &Directory) -> bool {
    let is_full_size =
        |it: Directory| !is_preview(&it) && it.number(tag::WIDTH) >= page.number(tag::WIDTH);
    page.child(tag::SUBDIRECTORIES).is_some_and(is_full_size)
}

/// Whether a page only says which cells of another are transparent.
pub fn is_mask(page: &Directory) -> bool {
    page.number(tag::PHOTOMETRIC) == Some(4)
}

/// Whether a series is one page, although that describes a stack.
pub fn is_misdescribed(series: &Series) -> bool {
    let (page, about) = (&series.pages[0], &series.about);
    let described = Layout::new(page).ok().and_then(|layout| description::read(page, &layout));
    let is_stack = described.is_some_and(|it| it.cells() != about.cells());
    is_stack || about.dialect == Dialect::Plain && ome::text_of(page).is_some()
}

/// The first page as a series of its own.
pub fn first_of(page: Directory) -> Result<Series, Fault> {
    let layout = Layout::new(&page)?;
    let stack = description::read(&page, &layout).or_else(|| ome::units(&page));
    Ok(Series::of_page(page, &layout, stack))
}

/// Puts each page in one series.
pub fn find<'a>(pages: &[Directory<'a>], is_whole: bool) -> Result<Vec<Series<'a>>, Fault> {
    // OME's description comes last in the file, and without it a stack would pass for pages.
    pages[0].check_present(&[tag::DESCRIPTION])?;
    if let Some(all) = ome::images(pages).filter(|_| is_whole) {
        let series = |(pages, about)| Series { pages, about, is_contiguous: false };
        return Ok(all.into_iter().map(series).collect());
    }
    let mut all = Vec::new();
    for mut alike in pages.chunk_by(|a, b| Layout::kind_of(a) == Layout::kind_of(b)) {
        while !alike.is_empty() {
            let series = starting_at(alike, is_whole, pages.len() == 1)?;
            alike = &alike[series.pages.len()..];
            // ImageJ leaves the directories of a huge stack unfinished.
            if series.is_contiguous && series.about.dialect == Dialect::ImageJ {
                return Ok(vec![series]);
            }
            all.push(series);
        }
    }
    if is_whole { Ok(all) } else { Err(Fault::CutShort) }
}

/// The series that the first of these equal pages begins.
fn starting_at<'a>(
    alike: &[Directory<'a>],
    is_whole: bool,
    is_only_page: bool,
) -> Result<Series<'a>, Fault> {
    let (first, layout) = (alike[0], Layout::new(&alike[0])?);
    let Some(about) = description::read(&first, &layout) else {
        return Ok(Series::of_page(first, &layout, ome::units(&first).filter(|_| is_only_page)));
    };
    let count = about.cells() / layout.cells();
    if count * layout.cells() != about.cells() || count == 0 {
        return Ok(Series::of_page(first, &layout, Some(about)));
    }
    // Pages that were split off a stack still count all of it, but have a directory where the next should be.
    let may_hold_more = match about.dialect {
        Dialect::ImageJ => {
            let start = first.number(tag::STRIP_OFFSETS).unwrap_or(0);
            let end = start.saturating_add(about.cells().saturating_mul(layout.bits as u64 / 8));
            let is_split = (start..end).contains(&first.offset);
            count > alike.len() as u64 && (!is_whole || alike.len() == 1 && !is_split)
        }
        _ => count > 1 && description::is_truncated(&first),
    };
    if may_hold_more && layout.is_raw(&first) {
        return Ok(Series { pages: vec![first], about, is_contiguous: true });
    }
    Ok(match alike.get(..usize::try_from(count).unwrap_or(usize::MAX)) {
        Some(pages) => Series { pages: pages.into(), about, is_contiguous: false },
        None => Series::of_page(first, &layout, Some(about)),
    })
}

/// One stack along an axis of this name in place of several single pages, if those are equal.
pub fn stacked(mut all: Vec<Series>, name: char) -> Vec<Series> {
    let first = &all[0];
    let is_like_first = |it: &Series| {
        (it.pages.len(), it.is_contiguous, &it.about.axes) == (1, false, &first.about.axes)
            && Layout::kind_of(&it.pages[0]) == Layout::kind_of(&first.pages[0])
    };
    if all.len() == 1 || first.about.axes.contains('Z') || !all.iter().all(is_like_first) {
        return all;
    }
    let pages = Vec::from_iter(all.iter().map(|it| it.pages[0]));
    let mut about = all.swap_remove(0).about;
    about.shape.insert(0, pages.len());
    about.axes.insert(0, name);
    vec![Series { pages, about, is_contiguous: false }]
}
