//! The standard's example tables (Annex K), which nearly every encoder uses.

use crate::data::origin::JpegCoding;

/// Below this quality, chroma has half the resolution of luma along both axes.
const FULL_CHROMA_QUALITY: u8 = 90;

/// The coding for a quality from 1 to 100.
pub fn standard_coding(quality: u8) -> JpegCoding {
    JpegCoding {
        steps: Box::new(
            [&LUMA, &CHROMA, &CHROMA].map(|tables| bytemuck::cast(tables.steps(quality))),
        ),
        sampling: [if quality < FULL_CHROMA_QUALITY { 2 } else { 1 }; 2],
    }
}

/// The tables for luma, or for chroma.
pub struct Tables {
    /// The quantisation steps at quality 50, row by row.
    steps: [u8; 64],
    pub dc: Code,
    pub ac: Code,
}

impl Tables {
    /// The quantisation steps, row by row, on the scale of 1 to 100 that libjpeg made customary.
    fn steps(&self, quality: u8) -> [u8; 64] {
        let quality = u32::from(quality);
        let percent = if quality < 50 { 5000 / quality } else { 200 - 2 * quality };
        self.steps.map(|step| ((u32::from(step) * percent + 50) / 100).clamp(1, 255) as u8)
    }
}

/// A Huffman code, in the form that a file stores.
pub struct Code {
    /// How many symbols have a code of 1 bit, of 2 bits, and so on.
    pub counts: [u8; 16],
    /// The symbols whose codes are shorter than 16 bits, shortest first.
    common: &'static [u8],
}

impl Code {
    /// All symbols in the order of their codes. The 16-bit codes go to the remaining AC symbols, in
    /// rising order.
    pub fn symbols(&self) -> Vec<u8> {
        let is_rare =
            |symbol: &u8| (1..=10).contains(&(symbol & 15)) && !self.common.contains(symbol);
        let mut symbols = self.common.to_vec();
        symbols.extend((0..u8::MAX).filter(is_rare).take(self.counts[15].into()));
        symbols
    }
}

const DC_SYMBOLS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[rustfmt::skip]
pub const LUMA: Tables = Tables {
    steps: [
        16, 11, 10, 16,  24,  40,  51,  61,
        12, 12, 14, 19,  26,  58,  60,  55,
        14, 13, 16, 24,  40,  57,  69,  56,
        14, 17, 22, 29,  51,  87,  80,  62,
        18, 22, 37, 56,  68, 109, 103,  77,
        24, 35, 55, 64,  81, 104, 113,  92,
        49, 64, 78, 87, 103, 121, 120, 101,
        72, 92, 95, 98, 112, 100, 103,  99,
    ],
    dc: Code { counts: [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0], common: DC_SYMBOLS },
    ac: Code {
        counts: [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125],
        common: &[
            0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13, 0x51,
            0x61, 0x07, 0x22, 0x71, 0x14, 0x32, 0x81, 0x91, 0xa1, 0x08, 0x23, 0x42, 0xb1, 0xc1,
            0x15, 0x52, 0xd1, 0xf0, 0x24, 0x33, 0x62, 0x72, 0x82,
        ],
    },
};

#[rustfmt::skip]
pub const CHROMA: Tables = Tables {
    steps: [
        17, 18, 24, 47, 99, 99, 99, 99,
        18, 21, 26, 66, 99, 99, 99, 99,
        24, 26, 56, 99, 99, 99, 99, 99,
        47, 66, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,
        99, 99, 99, 99, 99, 99, 99, 99,
    ],
    dc: Code { counts: [0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0], common: DC_SYMBOLS },
    ac: Code {
        counts: [0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119],
        common: &[
            0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07,
            0x61, 0x71, 0x13, 0x22, 0x32, 0x81, 0x08, 0x14, 0x42, 0x91, 0xa1, 0xb1, 0xc1, 0x09,
            0x23, 0x33, 0x52, 0xf0, 0x15, 0x62, 0x72, 0xd1, 0x0a, 0x16, 0x24, 0x34, 0xe1, 0x25,
            0xf1,
        ],
    },
};

/// The order in which a file stores a block's coefficients, each as `8 * row + column`.
pub const ZIGZAG: [u8; 64] = [
    0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20,
    13, 6, 7, 14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59,
    52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
];
