//! Huffman coding of quantised blocks (section F.1.2).
//!
//! Most coefficients are zero. A 64-bit mask marks the others in the order that they are written,
//! so the coder jumps from one to the next and never looks at a zero.

use bytemuck::cast;
use wide::{i8x16, i16x16};

use super::dct::Coefficients;
use super::tables::{Code, Tables, ZIGZAG};

const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xf0;

/// The size of the buffer of coded words, and the most that one block adds to it.
const BUFFER_WORDS: usize = 256;
const BLOCK_WORDS: usize = 64;

/// The codes of one component, and its last DC coefficient, from which the next is predicted.
pub struct Coder {
    dc: Lookup,
    ac: Lookup,
    last_dc: i16,
}

impl Coder {
    pub fn new(tables: &Tables) -> Self {
        Self { dc: lookup(&tables.dc), ac: lookup(&tables.ac), last_dc: 0 }
    }
}

/// Each symbol's code and its length. Both include the bits of the value that follows the code,
/// whose length is the symbol's low four bits.
type Lookup = [(u32, u32); 256];

/// Assigns the codes as Annex C does: they count up, and double with each bit of length.
fn lookup(code: &Code) -> Lookup {
    let mut lookup = [(0, 0); 256];
    let mut symbols = code.symbols().into_iter();
    let mut next = 0;
    for (length, &count) in (1..).zip(&code.counts) {
        for symbol in symbols.by_ref().take(count.into()) {
            let size = u32::from(symbol & 15);
            lookup[usize::from(symbol)] = (next << size, length + size);
            next += 1;
        }
        next <<= 1;
    }
    lookup
}

/// Writes the coded data of a scan.
pub struct Scan<'a> {
    file: &'a mut Vec<u8>,
    words: [u32; BUFFER_WORDS],
    cursor: Cursor,
    /// Where each coefficient of the zigzag order is in [`Coefficients`].
    places: [u8; 64],
    /// For each column, turns a mask of its eight coefficients into a mask in zigzag order.
    zigzag_masks: Box<[[u64; 256]; 8]>,
}

impl<'a> Scan<'a> {
    pub fn new(file: &'a mut Vec<u8>) -> Self {
        let places = ZIGZAG.map(|index| index % 8 * 8 + index / 8);
        let mut zigzag_masks: Box<[[u64; 256]; 8]> = bytemuck::zeroed_box();
        for (rank, place) in places.iter().enumerate() {
            for (byte, mask) in zigzag_masks[usize::from(place / 8)].iter_mut().enumerate() {
                *mask |= (byte as u64 >> (place % 8) & 1) << rank;
            }
        }
        Self { file, words: [0; BUFFER_WORDS], cursor: Cursor::default(), places, zigzag_masks }
    }

    pub fn write_block(&mut self, block: &Coefficients, coder: &mut Coder) {
        let values: &[i16; 64] = bytemuck::cast_ref(block);
        let mut remaining = self.non_zero(block) & !1;
        // A local copy can stay in registers.
        let (mut cursor, words) = (self.cursor, &mut self.words);

        cursor.put(words, code_value(&coder.dc, 0, values[0] - coder.last_dc));
        coder.last_dc = values[0];
        let mut next = 1;
        while remaining != 0 {
            let rank = remaining.trailing_zeros() as usize;
            remaining &= remaining - 1;
            let mut zeros = rank - next;
            while zeros >= 16 {
                cursor.put(words, coder.ac[SIXTEEN_ZEROS]);
                zeros -= 16;
            }
            let value = values[usize::from(self.places[rank] % 64)];
            cursor.put(words, code_value(&coder.ac, zeros, value));
            next = rank + 1;
        }
        if next < 64 {
            cursor.put(words, coder.ac[END_OF_BLOCK]);
        }

        self.cursor = cursor;
        if cursor.words >= BUFFER_WORDS - BLOCK_WORDS {
            self.flush(4 * cursor.words);
        }
    }

    /// A mask of the coefficients that are not zero, in zigzag order.
    fn non_zero(&self, block: &Coefficients) -> u64 {
        let mut mask = 0;
        for (&pair, [left, right]) in
            block.as_chunks::<2>().0.iter().zip(self.zigzag_masks.as_chunks().0)
        {
            let bytes = i8x16::from_i16x16_saturate(cast::<_, i16x16>(pair));
            let bits = !bytes.simd_eq(i8x16::ZERO).to_bitmask() as usize;
            mask |= left[bits & 255] | right[bits >> 8 & 255];
        }
        mask
    }

    /// Fills the last byte with 1 bits, and writes all that is left.
    pub fn finish(mut self) {
        let length = 4 * self.cursor.words + self.cursor.pending.div_ceil(8) as usize;
        self.cursor.put(&mut self.words, (u32::MAX, 32));
        self.flush(length);
    }

    /// Empties the buffer by moving its first `length` bytes to the file. A zero follows each 0xff,
    /// which would otherwise start a marker.
    #[inline(never)]
    fn flush(&mut self, length: usize) {
        self.cursor.words = 0;
        for word in &mut self.words {
            *word = word.to_be();
        }
        let mut stuffed = [0; 8 * BUFFER_WORDS];
        let mut end = 0;
        for &byte in &bytemuck::bytes_of(&self.words)[..length] {
            stuffed[end] = byte;
            end += 1 + usize::from(byte == 0xff);
        }
        self.file.extend_from_slice(&stuffed[..end]);
    }
}

/// The bits, and their number, that stand for a run of `zeros` and then `value`.
fn code_value(lookup: &Lookup, zeros: usize, value: i16) -> (u32, u32) {
    let value = i32::from(value);
    let size = 32 - value.unsigned_abs().leading_zeros();
    // A negative value is stored as the low bits of the value minus one.
    let bits = (value + (value >> 31)) as u32 & ((1 << size) - 1);
    let (code, length) = lookup[(16 * zeros + size as usize) % 256];
    (code | bits, length)
}

/// A position in the buffer of coded words.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// How many words are complete.
    words: usize,
    /// The latest bits. The lowest `pending` of them are not yet in a complete word.
    bits: u64,
    pending: u32,
}

impl Cursor {
    /// Appends up to 32 bits. The word is stored whether it is complete or not, as a branch on that
    /// would often be mispredicted.
    fn put(&mut self, words: &mut [u32; BUFFER_WORDS], (bits, length): (u32, u32)) {
        self.bits = self.bits << length | u64::from(bits);
        let total = self.pending + length;
        self.pending = total % 32;
        words[self.words % BUFFER_WORDS] = (self.bits >> self.pending) as u32;
        self.words += total as usize / 32;
    }
}
