//! Works out the quality that libwebp was given, from a lossy frame's quantisers. No decoder shows
//! them. Section numbers are those of RFC 6386.

/// The frame's tag, start code and size come before its coded header.
const CODED_HEADER: usize = 10;
const COARSEST: f64 = 127.0;

/// From 1 to 100.
pub fn estimate(frame: &[u8]) -> u8 {
    // libwebp's quantiser is 127 (1 − ∛c), where c is 2/3 of the quality up to 0.75, and then rises to 1.
    let c = (1.0 - quantiser(frame).clamp(0.0, COARSEST) / COARSEST).powi(3);
    let quality = if c < 0.5 { 1.5 * c } else { (c + 1.0) / 2.0 };
    (100.0 * quality).round().max(1.0) as u8
}

/// The mean quantiser index of the frame's segments (section 19.2).
fn quantiser(frame: &[u8]) -> f64 {
    let mut bits = Bits::new(frame.get(CODED_HEADER..).unwrap_or_default());
    let (mut segments, mut is_absolute) = ([0; 4], false);
    // The colour space and the clamping.
    bits.take(2);
    if bits.flag() {
        let (has_map, has_data) = (bits.flag(), bits.flag());
        if has_data {
            is_absolute = bits.flag();
            segments = segments.map(|_| bits.optional_signed(7));
            bits.skip_optional(4, 7);
        }
        if has_map {
            bits.skip_optional(3, 8);
        }
    }
    // The loop filter's type, level and sharpness, and then its adjustments.
    bits.take(10);
    if bits.flag() && bits.flag() {
        bits.skip_optional(8, 7);
    }
    // The count of partitions.
    bits.take(2);
    let base = if is_absolute { 0 } else { bits.take(7) };
    f64::from(base) + f64::from(segments.iter().sum::<i32>()) / 4.0
}

/// The boolean decoder of section 7, for bits that are as likely 0 as 1.
struct Bits<'a> {
    bytes: &'a [u8],
    /// How many bits of `bytes` have gone into `value`.
    used: usize,
    value: u32,
    range: u32,
}

impl<'a> Bits<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, used: 8, value: bytes.first().map_or(0, |&byte| byte.into()), range: 255 }
    }

    fn flag(&mut self) -> bool {
        let split = 1 + (self.range - 1) / 2;
        let is_set = self.value >= split;
        (self.value, self.range) =
            if is_set { (self.value - split, self.range - split) } else { (self.value, split) };
        while self.range < 128 {
            let bit =
                self.bytes.get(self.used / 8).map_or(0, |byte| byte >> (7 - self.used % 8) & 1);
            (self.value, self.range) = (self.value << 1 | u32::from(bit), self.range << 1);
            self.used += 1;
        }
        is_set
    }

    fn take(&mut self, count: usize) -> i32 {
        (0..count).fold(0, |high, _| high << 1 | i32::from(self.flag()))
    }

    fn optional_signed(&mut self, count: usize) -> i32 {
        if self.flag() { self.take(count) * (1 - 2 * self.take(1)) } else { 0 }
    }

    /// Passes `fields` fields, each a flag and, if that is set, `count` bits.
    fn skip_optional(&mut self, fields: usize, count: usize) {
        for _ in 0..fields {
            if self.flag() {
                self.take(count);
            }
        }
    }
}
