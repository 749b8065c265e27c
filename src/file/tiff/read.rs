//! Decides what a TIFF's pages become: pictures, or arrays.

use super::colour::Colour;
use super::layout::Layout;
use super::series::{self, Series};
use super::{array, picture, tags};
use crate::base::error::Error;
use crate::base::limits;
use crate::data::content::Content;
use crate::data::origin::Dialect;
use crate::file::fault::Fault;
use crate::file::notes::{self, Notes};
use crate::file::opening::Opening;
use crate::file::profile::Profiles;
use crate::file::watch::Watch;

/// Reads the first page alone, as a picture if it can be one.
pub fn read_first(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Content, Fault> {
    let (pages, is_whole) = series::pages(bytes, notes)?;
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

/// Reads every page. A stack gives one array, and any other page a picture or an array of its own.
pub fn read_all(
    bytes: &[u8],
    opening: &Opening,
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Vec<Content>, Fault> {
    let (pages, is_whole) = series::pages(bytes, notes)?;
    if pages.iter().any(series::has_pages_below) {
        return Err(Fault::unsupported("full-size pictures in sub-directories"));
    }
    let mut all = series::find(&pages, is_whole)?;
    let is_of_one_page =
        opening.axes.as_ref().is_some_and(|it| it.len() == all[0].about.axes.len());
    if !opening.as_pictures && (opening.as_stack || opening.axes.is_some() && !is_of_one_page) {
        all = series::stacked(all);
    }

    let (mut are_pictures, mut total) = (Vec::new(), 0_u64);
    for series in &all {
        let layout = Layout::new(&series.pages[0])?;
        let is_picture = is_of_pictures(series, &layout, opening)?;
        total = total.saturating_add(series.decoded_bytes(&layout, is_picture));
        are_pictures.push(is_picture);
    }
    // One array's own check names its shape.
    if total > limits::DATA_BYTES && (all.len() > 1 || are_pictures[0] && pages.len() > 1) {
        let [total, most] = [total, limits::DATA_BYTES].map(|bytes| bytes.div_ceil(1 << 20));
        let sentence = format!("The pages hold {total} MiB when decoded; the limit is {most} MiB.");
        return Err(Error::TooLarge(sentence).into());
    }
    watch.announce(total);

    let (mut frames, mut done, profiles) = (Vec::<Content>::new(), 0, &mut Profiles::default());
    for (series, is_picture) in all.iter().zip(are_pictures) {
        if is_picture {
            for page in 0..series.pages.len() {
                let image = picture::read(
                    series,
                    page,
                    notes,
                    profiles,
                    watch,
                    [done + page, pages.len()],
                )?;
                // A region would miss its subject in a smaller copy that is not marked as one.
                let mut originals = frames.first().into_iter().chain(frames.last());
                match originals
                    .any(|it| it.as_image().is_some_and(|it| picture::is_copy(&image, it)))
                {
                    true => notes.remove(notes::THUMBNAIL),
                    false => frames.push(image.into()),
                }
            }
        } else {
            frames.push(array::read(series, notes, profiles, watch, [done, pages.len()])?.into());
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
    let is_whole = Colour::new(page, layout)?.unused_samples() == 0;
    let can_be = is_whole && layout.depth == 1 && !series.is_contiguous;
    let (names, shape) = layout.axes();
    let are_planes = about.pages_like(&names, &shape).is_some();
    let has_channels =
        about.dialect != Dialect::Plain && layout.samples > 1 && !about.axes.contains('S');
    let is_data = series.pages.len() > 1
        || has_channels
        || tags::no_data(page).is_some()
        || opening.as_array
        || opening.axes.is_some();
    Ok(can_be && are_planes && (opening.as_pictures || !is_data))
}
