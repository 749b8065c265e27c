//! Reads a grey TIFF of floats, or of signed or wide integers, as an array of its unscaled values.

use super::compression::Codec;
use super::layout::{Layout, Predictor};
use crate::base::memory;
use crate::data::array::Array;
use crate::file::fault::Fault;
use crate::file::numbers::Number;
use crate::file::watch::Watch;

pub fn read(layout: &Layout, codec: &Codec, number: Number, watch: &Watch) -> Result<Array, Fault> {
    let (shape, size) = ([layout.height, layout.width], number.bytes);
    let count = Array::check_shape(&shape.map(|side| side as u64), number.held_bytes())?;
    let mut stored: Vec<u8> = memory::zeroed(count * size)?;
    codec.visit_rows(watch, &mut |planes, first, columns| {
        unpack_row(layout, planes[0], size, &mut stored[first * size..][..columns * size]);
    })?;
    Ok(Array::new(&shape, number.values(&stored, false)?)?)
}

/// Fills `numbers` with the first ones of a block's row, each with its low byte first.
fn unpack_row(layout: &Layout, row: &[u8], size: usize, numbers: &mut [u8]) {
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
