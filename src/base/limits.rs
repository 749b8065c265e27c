//! The largest inputs that are accepted. Each is checked before anything is allocated for it.

/// Pixels in an image: above the 200 megapixels of the largest phone cameras.
pub const PIXELS: u64 = 250_000_000;
/// Bytes of decoded pixels or array values. Input and output must both fit wasm's 4 GiB.
pub const DATA_BYTES: u64 = 1 << 30;
/// Bytes of an array that stays on disk. No disk is that large, so this only keeps sums from overflowing.
#[cfg(not(target_arch = "wasm32"))]
pub const DISK_BYTES: u64 = if usize::BITS < 64 { 1 << 31 } else { 1 << 56 };
/// Axes of an array. A stencil runs along at most three of them.
pub const AXES: usize = 6;
/// Bytes in a file.
pub const FILE_BYTES: u64 = 1 << 30;
/// Pixels along a side of the picture in a file. Codecs work on whole rows.
pub const FILE_SIDE: u64 = 16_000_000;
/// Frames in an animation, which together may have [`PIXELS`], or pages in a stack.
pub const FRAMES: u64 = 100_000;
/// Strips or tiles in a TIFF file.
pub const TIFF_STRIPS: usize = 4_000_000;
/// The radius along any axis.
pub const RADIUS: usize = 8192;
/// Repeats of a stencil.
pub const STEPS: usize = 100_000;
/// Any side of a custom kernel, and the length of a motion blur. A kernel may hold its square. One that is a
/// single line may have any radius.
pub const KERNEL_SIDE: usize = 1025;
/// Cells in a median's window, which is a radius of 127 on two axes. Each count then fits 16 bits.
pub const MEDIAN_WINDOW: usize = 255 * 255;
/// Bytes of a custom kernel's text: enough for the largest kernel at full precision.
pub const KERNEL_TEXT: usize = 32_000_000;
/// Weights that a stencil may hold once it is cut to the array; a mirrored pair counts once.
pub const WEIGHTS: u64 = 70_000_000;
/// Regions in one call.
pub const REGIONS: usize = 100_000;
/// Points in all the brush strokes of one region.
pub const BRUSH_POINTS: usize = 100_000;
