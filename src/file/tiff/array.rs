//! Reads grey pages as an array of their unscaled values.

use super::compression::Codec;
use super::layout::{Layout, Predictor};
use crate::base::memory;
use crate::data::array::Array;
use crate::file::fault::{Fault, span};
use crate::file::ifd::{Directory, tag};
use crate::file::numbers::Number;
use crate::file::watch::Watch;

/// The type of a page's numbers, if each of its planes has one number for each cell.
pub fn number_of(page: &Directory, layout: &Layout) -> Option<Number> {
    let says = |start: &[u8]| page.bytes(tag::DESCRIPTION).is_some_and(|it| it.starts_with(start));
    let is_grey = match layout.samples {
        // ImageJ stores a lookup table as a palette.
        1 => matches!(page.number(tag::PHOTOMETRIC), None | Some(0 | 1)) || says(b"ImageJ="),
        // tifffile writes an array of three or four slices as that many planes of colour.
        samples => layout.planes == samples && says(br#"{"shape""#),
    };
    let is_unsigned = is_grey && layout.bits >= 8;
    layout.number.or(Number::new(b'u', layout.bits.div_ceil(8)).filter(|_| is_unsigned))
}

/// Reads pages of one size and type. A single page of one plane gives two axes.
pub fn read(pages: &[Directory], number: Number, watch: &Watch) -> Result<Array, Fault> {
    let Layout { planes, height, width, .. } = Layout::new(&pages[0])?;
    let shape = [pages.len() * planes, height, width];
    let (shape, size) = (&shape[usize::from(shape[0] == 1)..], number.bytes);
    let mut stored: Vec<u8> = memory::zeroed(count_of(shape, number)? * size)?;
    for (index, (page, numbers)) in
        pages.iter().zip(stored.chunks_mut(planes * height * width * size)).enumerate()
    {
        let layout = &Layout::new(page)?;
        if pages.len() > 1 && layout.block_width > width.max(2048).saturating_mul(2) {
            return Err(Fault::damaged(format!("its tiles are {} wide", layout.block_width)));
        }
        Codec::new(page, layout)?.visit_rows(
            watch,
            [index, pages.len()],
            &mut |rows, first, columns| {
                for (row, slice) in rows.iter().zip(numbers.chunks_mut(height * width * size)) {
                    unpack_row(layout, row, size, &mut slice[first * size..][..columns * size]);
                }
            },
        )?;
    }
    Ok(Array::new(shape, number.values(&stored, false)?)?)
}

/// Reads slices that lie one after another, uncompressed, and of which only the first has a directory.
pub fn read_contiguous(first: &Directory, slices: u64, number: Number) -> Result<Array, Fault> {
    let Layout { height, width, big_endian, .. } = Layout::new(first)?;
    let shape = [usize::try_from(slices).unwrap_or(usize::MAX), height, width];
    let start = first.number(tag::STRIP_OFFSETS).ok_or(Fault::CutShort)?;
    let stored = span(first.file, start, (count_of(&shape, number)? * number.bytes) as u64)?;
    Ok(Array::new(&shape, number.values(stored, big_endian)?)?)
}

fn count_of(shape: &[usize], number: Number) -> Result<usize, Fault> {
    let shape: Vec<u64> = shape.iter().map(|&side| side as u64).collect();
    Ok(Array::check_shape(&shape, number.held_bytes())?)
}

/// Fills `numbers` with the first numbers of a block's row, each with its low byte first.
fn unpack_row(layout: &Layout, row: &[u8], size: usize, numbers: &mut [u8]) {
    if layout.bits < 8 * size {
        // Numbers of 9 to 15 bits are packed as a picture's levels are.
        let mut levels = Vec::new();
        layout.unpack_row(&[row], numbers.len() / size, &mut levels);
        let pairs = numbers.as_chunks_mut().0.iter_mut().zip(levels.iter().step_by(layout.samples));
        pairs.for_each(|(number, level)| *number = level.to_le_bytes());
        return;
    }
    if layout.predictor == Predictor::Floats {
        // The row holds the highest byte of every number, then the next, each less the one before.
        let mut byte = 0_u8;
        for (index, &difference) in row.iter().enumerate() {
            byte = byte.wrapping_add(difference);
            let (rank, column) = (index / layout.block_width, index % layout.block_width);
            if let Some(slot) = numbers.get_mut(column * size + size - 1 - rank) {
                *slot = byte;
            }
        }
        return;
    }
    numbers.copy_from_slice(&row[..numbers.len()]);
    if layout.big_endian {
        numbers.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    if layout.predictor == Predictor::Differences {
        let mut sum = 0_u64;
        for number in numbers.chunks_exact_mut(size) {
            sum = sum.wrapping_add(number.iter().rfold(0, |high, &low| high << 8 | u64::from(low)));
            number.copy_from_slice(&sum.to_le_bytes()[..size]);
        }
    }
}
