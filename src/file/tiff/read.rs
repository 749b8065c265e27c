//! Decides what a TIFF's pages become: pictures, or arrays.

use super::colour::Colour;
use super::layout::Layout;
use super::series::{self, Series};
use super::{array, picture, tags};
use crate::base::error::Error;
use crate::base::limits;
use crate::base::warning::WarningCode;
use crate::data::content::Content;
use crate::data::origin::Dialect;
use crate::file::fault::Fault;
use crate::file::notes::Notes;
use crate::file::opening::Opening;
use crate::file::profile::Profiles;
use crate::file::source::Source;
use crate::file::watch::Watch;

/// Reads the first page alone, as a picture if it can be one.
pub fn read_first(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Content, Fault> {
    let (pages, is_whole) = series::pages(Source::Memory(bytes), notes)?;
    let (series, layout) = (series::first_of(pages[0])?, Layout::new(&pages[0])?);
    let is_picture = layout.number.is_none();
    let holds_more = series::find(&pages[..1], true).is_ok_and(|all| all[0].is_contiguous);
    if pages.len() > 1 || !is_whole || holds_more || is_picture && layout.depth > 1 {
        notes.pages();
    }
    watch.announce(series.decoded_bytes(&layout, is_picture));
    let profiles = &mut Profiles::default();
    match is_picture {
        true => picture::read(&series, 0, notes, profiles, watch, [0, 1]).map(Content::from),
        false => array::read(&series, notes, profiles, watch, [0, 1]).map(Content::from),
    }
}

/// Each series, and whether its pages are to be pictures.
pub fn contents<'a>(
    file: Source<'a>,
    opening: &Opening,
    notes: &mut Notes,
) -> Result<Vec<(Series<'a>, bool)>, Fault> {
    let (pages, is_whole) = series::pages(file, notes)?;
    if pages.iter().any(series::has_pages_below) {
        return Err(Fault::only_first("full-size pictures in sub-directories"));
    } else if pages.iter().any(series::is_mask) {
        return Err(Fault::only_first("a transparency mask"));
    }
    let mut all = series::find(&pages, is_whole)?;
    if pages.len() > 1 && series::is_misdescribed(&all[0]) {
        let sentence = "The file describes a stack that its pages do not make up, so each page is filtered alone, and the axes are not saved.";
        notes.warn(WarningCode::AxesLost.with(sentence));
    }
    let is_of_one_page =
        opening.axes.as_ref().is_some_and(|it| it.len() == all[0].about.axes.len());
    if !opening.wants_pictures() && (opening.as_stack || opening.axes.is_some() && !is_of_one_page)
    {
        all = series::stacked(all, 'Z');
    }
    let with_kind = |series: Series<'a>| {
        is_of_pictures(&series, &Layout::new(&series.pages[0])?, opening).map(|it| (series, it))
    };
    all.into_iter().map(with_kind).collect()
}

/// Reads every page. A stack gives one array, and any other page a picture or an array of its own.
pub fn read_all(
    bytes: &[u8],
    opening: &Opening,
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Vec<Content>, Fault> {
    let (all, mut total, mut pages) = (contents(Source::Memory(bytes), opening, notes)?, 0_u64, 0);
    for (series, is_picture) in &all {
        total = total
            .saturating_add(series.decoded_bytes(&Layout::new(&series.pages[0])?, *is_picture));
        pages += series.pages.len();
    }
    // One array's own check names its shape.
    if total > limits::DATA_BYTES && (all.len() > 1 || all[0].1 && pages > 1) {
        let [total, most] = [total, limits::DATA_BYTES].map(|bytes| bytes.div_ceil(1 << 20));
        let sentence = format!("The pages hold {total} MiB when decoded; the limit is {most} MiB.");
        return Err(Error::TooLarge(sentence).into());
    }
    watch.announce(total);

    let (mut frames, mut done, profiles) = (Vec::<Content>::new(), 0, &mut Profiles::default());
    for (series, is_picture) in &all {
        if *is_picture {
            for page in 0..series.pages.len() {
                let place = [done + page, pages];
                frames.push(picture::read(series, page, notes, profiles, watch, place)?.into());
            }
        } else {
            frames.push(array::read(series, notes, profiles, watch, [done, pages])?.into());
        }
        done += series.pages.len();
    }
    Ok(frames)
}

fn is_of_pictures(series: &Series, layout: &Layout, opening: &Opening) -> Result<bool, Fault> {
    let (page, about) = (&series.pages[0], &series.about);
    if layout.number.is_some() {
        return Ok(false);
    }
    let colour = Colour::new(page, layout)?;
    let can_be = colour.unused_samples() == 0 && layout.depth == 1 && !series.is_contiguous;
    let (names, shape) = layout.axes();
    let are_planes = about.pages_like(&names, &shape).is_some()
        && [about.length_of('Y'), about.length_of('X')] == [layout.height, layout.width];
    let has_channels =
        about.dialect != Dialect::Plain && layout.samples > 1 && !about.axes.contains('S');
    let is_data = series.pages.len() > 1
        || has_channels
        || tags::no_data(page).is_some() && !colour.is_palette()
        || opening.as_array
        || opening.axes.is_some();
    Ok(can_be && are_planes && (opening.wants_pictures() || !is_data))
}
