//! Reads a series of pages as an array.

use std::ops::Range;

use super::colour::{self, Colour};
use super::compression::Codec;
use super::layout::{Layout, Predictor};
use super::series::Series;
use super::tags;
use crate::base::memory;
use crate::data::array::Array;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::measurement;
use crate::file::notes::Notes;
use crate::file::numbers::Number;
use crate::file::profile::Profiles;
use crate::file::watch::Watch;

/// `first_page` is the number of the series' first page among the file's `pages`.
pub fn read(
    series: &Series,
    notes: &mut Notes,
    profiles: &mut Profiles,
    watch: &Watch,
    [first_page, pages]: [usize; 2],
) -> Result<Array, Fault> {
    let (first, layout) = (&series.pages[0], Layout::new(&series.pages[0])?);
    let number = layout.stored_number();
    let shape = Vec::from_iter(series.about.shape.iter().map(|&side| side as u64));
    let length = Array::check_shape(&shape, number.held_bytes())? * number.bytes;
    let values = if series.is_contiguous {
        number.values(&first.file.read(contiguous_start(first, length as u64)?, length as u64)?)?
    } else {
        let mut stored: Vec<u8> = memory::zeroed(length)?;
        let parts = stored.chunks_mut(length / series.pages.len());
        for (index, (page, numbers)) in series.pages.iter().zip(parts).enumerate() {
            read_page(page, 0..layout.height, numbers, watch, [first_page + index, pages])?;
        }
        Number { is_big_endian: false, ..number }.values(&stored)?
    };
    Ok(measurement::calibrated(Array { values, ..without_values(series, notes, profiles)? })?)
}

/// Where the numbers of a series begin, if this many bytes of them follow its only directory's.
pub fn contiguous_start(page: &Directory, length: u64) -> Result<u64, Fault> {
    let start = page.number(tag::STRIP_OFFSETS).ok_or(Fault::CutShort)?;
    page.file.check(start, length).map(|()| start)
}

/// All of a series' array but its values.
pub fn without_values(
    series: &Series,
    notes: &mut Notes,
    profiles: &mut Profiles,
) -> Result<Array, Fault> {
    let (first, about, layout) = (&series.pages[0], &series.about, Layout::new(&series.pages[0])?);
    let (mut origin, orientation) = tags::origin_of(first, &layout, Some(about), notes)?;
    let tiff = &mut origin.tiff;
    tiff.orientation =
        orientation.and_then(|it| it.try_into().ok()).filter(|it| (2..=8).contains(it));
    tiff.lookup_table = colour::lookup_table(first, &layout);
    let model = match first.number(tag::PHOTOMETRIC) {
        Some(2 | 6) if layout.samples >= 3 => 2,
        Some(5) if layout.samples >= 4 => 5,
        _ => 1,
    };
    let extras =
        first.numbers(tag::EXTRA_SAMPLES).take(layout.samples).map(|kind| kind.min(2) as u16);
    tiff.colours = (layout.samples > 1).then(|| (model, extras.collect()));
    tiff.is_of_levels = model != 1 && layout.number.is_none() && about.axes.contains('S');
    if let Some(profile) = first.bytes(tag::PROFILE).filter(|_| model == 2 || layout.samples == 1) {
        tiff.profile = profiles.vet(profile, model != 2, notes)?;
    }
    let like = Array::without_values(&about.shape, layout.stored_number().held_bytes() as usize);
    Ok(Array { axes: Some(about.axes.clone()), origin, ..like })
}

/// Fills `numbers` with these rows of each of a page's planes and slices. Each number has its low byte first.
pub fn read_page(
    page: &Directory,
    rows: Range<usize>,
    numbers: &mut [u8],
    watch: &Watch,
    place: [usize; 2],
) -> Result<(), Fault> {
    let layout = &Layout::new(page)?;
    if place[1] > 1 && layout.block_width > layout.width.max(2048).saturating_mul(2) {
        return Err(Fault::damaged(format!("its tiles are {} wide", layout.block_width)));
    }
    let (size, plane_bytes) = (layout.stored_number().bytes, numbers.len() / layout.planes);
    let cell_bytes = size * layout.samples / layout.planes;
    let is_ycbcr = page.number(tag::PHOTOMETRIC) == Some(6) && layout.number.is_none();
    let to_rgb = is_ycbcr.then(|| Colour::new(page, layout)).transpose()?;
    let (mut stored, mut levels) = (Vec::new(), Vec::new());
    Codec::new(page, layout)?.visit_rows(rows, watch, place, &mut |rows, first, columns| {
        let planes = numbers.chunks_mut(plane_bytes);
        let planes = planes.map(|plane| &mut plane[first * cell_bytes..][..columns * cell_bytes]);
        if layout.bits == 8 * size && to_rgb.is_none() {
            return rows.iter().zip(planes).for_each(|(row, plane)| unpack_row(layout, row, plane));
        }
        // These numbers are packed or coded as a picture's levels are.
        layout.unpack_row(rows, columns, &mut stored);
        to_rgb.iter().for_each(|colour| colour.convert(&stored, &mut levels));
        let levels = if to_rgb.is_some() { &levels } else { &stored };
        for (index, plane) in planes.enumerate() {
            let own = levels.iter().skip(index).step_by(layout.planes);
            plane
                .chunks_mut(size)
                .zip(own)
                .for_each(|(to, it)| to.copy_from_slice(&it.to_le_bytes()[..size]));
        }
    })
}

/// Fills `numbers` with the first numbers of a block's row.
fn unpack_row(layout: &Layout, row: &[u8], numbers: &mut [u8]) {
    let (size, samples) = (layout.bits / 8, layout.samples / layout.planes);
    if layout.predictor == Predictor::Floats {
        // The row holds the highest byte of every number, then the next, each less that of the pixel before.
        let (mut sums, count) = (vec![0_u8; samples], layout.block_width * samples);
        for (index, &difference) in row.iter().enumerate() {
            let sum = &mut sums[index % samples];
            *sum = sum.wrapping_add(difference);
            if let Some(slot) = numbers.get_mut(index % count * size + size - 1 - index / count) {
                *slot = *sum;
            }
        }
        return;
    }
    numbers.copy_from_slice(&row[..numbers.len()]);
    if layout.big_endian {
        numbers.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    if layout.predictor == Predictor::Differences {
        for sample in 0..samples {
            let mut sum = 0_u64;
            for number in numbers.chunks_exact_mut(size).skip(sample).step_by(samples) {
                sum = sum
                    .wrapping_add(number.iter().rfold(0, |high, &low| high << 8 | u64::from(low)));
                number.copy_from_slice(&sum.to_le_bytes()[..size]);
            }
        }
    }
}
