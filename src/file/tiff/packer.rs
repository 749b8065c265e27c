//! Packs the integers that a TIFF stores.

use crate::base::error::Result;
use crate::base::memory;

/// Lays integers of any number of bits into rows, each of which begins with a new byte.
pub struct Packer {
    pub bytes: Vec<u8>,
    bits: usize,
    row: usize,
    /// The numbers in the row so far, and the bits of the last byte that are still free.
    column: usize,
    free: usize,
}

impl Packer {
    pub fn new(bits: usize, row: usize, rows: usize) -> Result<Self> {
        let bytes = memory::collect(
            (row as u64 * bits as u64).div_ceil(8) as usize * rows,
            std::iter::empty(),
        )?;
        Ok(Self { bytes, bits, row, column: 0, free: 0 })
    }

    #[inline]
    pub fn push(&mut self, number: i64) {
        match self.bits {
            8 => self.bytes.push(number as u8),
            16 => self.bytes.extend((number as u16).to_ne_bytes()),
            32 => self.bytes.extend((number as u32).to_ne_bytes()),
            64 => self.bytes.extend(number.to_ne_bytes()),
            _ => self.push_bits(number),
        }
    }

    fn push_bits(&mut self, number: i64) {
        let mut left = self.bits;
        while left > 0 {
            if self.free == 0 {
                self.bytes.push(0);
                self.free = 8;
            }
            let taken = left.min(self.free);
            (left, self.free) = (left - taken, self.free - taken);
            let part = (number >> left & ((1 << taken) - 1)) as u8;
            *self.bytes.last_mut().expect("one was pushed") |= part << self.free;
        }
        self.column = (self.column + 1) % self.row;
        if self.column == 0 {
            self.free = 0;
        }
    }
}
