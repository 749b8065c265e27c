//! How much memory a device may take, and so how large its tiles are.
//!
//! WebGPU does not tell how much there is. So large pictures get small tiles on every device, and a
//! device that runs out all the same is opened again with a ceiling.

/// WebGPU's default limit for a storage binding. No tile is larger, unless its halo needs that.
pub const ORDINARY_BYTES: usize = 128 << 20;
/// Without a ceiling, no tile is smaller.
const SMALL_TILE_BYTES: f64 = (16 << 20) as f64;
/// The target for the pictures and the tiles together. iOS ends a page at about twice this.
const MODEST_BYTES: f64 = 720e6;
/// The bytes that a picture takes on the GPU and the host together, for each byte on the GPU.
const WITH_HOST_COPIES: f64 = 1.8;
/// A tile takes two buffers of its size, and an FFT one more and a spectrum.
const BUFFERS_PER_TILE: f64 = 4.0;
/// A device that fails with less than this in use has some other trouble.
const LOWEST_CEILING: f64 = (8 << 20) as f64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MemoryBudget {
    /// The most memory to use, in bytes.
    ceiling: f64,
}

impl MemoryBudget {
    pub const UNKNOWN: Self = Self { ceiling: f64::INFINITY };

    /// The smaller budget to try after a failure with `peak` bytes in use, if any is left.
    pub fn after_failure(self, peak: u64) -> Option<Self> {
        let ceiling = self.ceiling.min(peak as f64) * 2.0 / 3.0;
        (ceiling >= LOWEST_CEILING).then_some(Self { ceiling })
    }

    /// Whether this many bytes of pixels leave enough for tiles.
    pub fn holds(self, pixels: u64) -> bool {
        pixels as f64 <= 0.75 * self.ceiling
    }

    /// The bytes of a tile's buffer, beside this many bytes of pixels: ordinarily, and at the very
    /// most.
    pub fn tile_bytes(self, pixels: u64) -> [usize; 2] {
        let pixels = pixels as f64;
        let most = (self.ceiling - pixels).max(self.ceiling / 4.0) / BUFFERS_PER_TILE;
        let modest = (MODEST_BYTES - WITH_HOST_COPIES * pixels) / BUFFERS_PER_TILE;
        let ordinary = modest.clamp(SMALL_TILE_BYTES, ORDINARY_BYTES as f64).min(most);
        [ordinary, most].map(|bytes| 1 << (bytes as usize).ilog2())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn tiles_shrink_as_pictures_grow() {
        let ordinary =
            |megapixels: u64| MemoryBudget::UNKNOWN.tile_bytes(8_000_000 * megapixels)[0] / MIB;
        assert_eq!([0, 12, 24, 48, 100].map(ordinary), [128, 128, 64, 16, 16]);
    }

    #[test]
    fn each_failure_lowers_the_budget_until_none_is_left() {
        let first = MemoryBudget::UNKNOWN.after_failure(450 * MIB as u64).unwrap();
        assert_eq!(first.tile_bytes(96_000_000), [32 * MIB; 2]);
        assert!(first.holds(96_000_000) && !first.holds(384_000_000));
        assert_eq!(std::iter::successors(Some(first), |it| it.after_failure(1 << 40)).count(), 9);
    }
}
