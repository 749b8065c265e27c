//! A picture in main memory, halved again and again. The arithmetic must match `shaders/resample.wgsl`.

use std::borrow::Cow;

use super::tile::{FRACTION_BITS, Tile, Walk, level_sizes};
use crate::base::error::Result;
use crate::base::memory;
use crate::base::progress::Progress;
use crate::data::image::{Image, Samples};

/// One level in this many may lie beyond each end of a deep picture's range, as hot pixels and a
/// burnt-in caption do.
const OUTLIER_SHARE: usize = 50;

/// A tile's samples, in rows.
pub type Rgb = Vec<[u8; 3]>;

pub struct Pyramid<'a>(Vec<Level<'a>>);

struct Level<'a> {
    size: [usize; 2],
    /// Each pixel starts with red, green and blue.
    bytes: Cow<'a, [u8]>,
    pixel_bytes: usize,
}

impl<'a> Pyramid<'a> {
    /// The image must be [`as_rgb`] gives it.
    pub async fn new(image: &'a Image, progress: Progress<'_>) -> Result<Self> {
        let (size, meter) = ([image.width, image.height], progress.silent_meter());
        let mut levels =
            vec![Level { size, bytes: image.bytes().into(), pixel_bytes: image.channels }];
        for size @ [width, height] in level_sizes(size).into_iter().skip(1) {
            let mut bytes = memory::zeroed::<u8>(3 * width * height)?;
            for (y, row) in bytes.as_chunks_mut().0.chunks_mut(width).enumerate() {
                levels[levels.len() - 1].halve(y, row);
                meter.spend(16.0 * width as f64).await?;
            }
            levels.push(Level { size, bytes: bytes.into(), pixel_bytes: 3 });
        }
        Ok(Self(levels))
    }

    pub fn size(&self) -> [usize; 2] {
        self.0[0].size
    }

    /// A sample is mixed from the four nearest pixels. Past the picture, its edge is repeated.
    pub fn sample(&self, tile: &Tile) -> Rgb {
        let (level, walk) = tile.walk(self.0.len());
        let mut rgb = vec![[0; 3]; tile.samples()];
        for (y, row) in rgb.chunks_mut(tile.size[0]).enumerate() {
            self.0[level].sample_row(walk, y as i32, row);
        }
        rgb
    }
}

impl Level<'_> {
    /// A pixel's first byte. Past the level, its edge is repeated.
    #[inline(always)]
    fn start_of(&self, x: i32, y: i32) -> usize {
        let (x, y) = (x.min(self.size[0] as i32 - 1).max(0), y.min(self.size[1] as i32 - 1).max(0));
        (y as usize * self.size[0] + x as usize) * self.pixel_bytes
    }

    /// A pixel, and those right of it, under it, and both.
    #[inline(always)]
    fn four(&self, x: i32, y: i32) -> [u64; 4] {
        let (first, last) = (self.start_of(x, y), self.start_of(x + 1, y + 1));
        let right = self.start_of(x + 1, y);
        let bytes = &self.bytes[..];
        [
            spread(bytes, first),
            spread(bytes, right),
            spread(bytes, last - (right - first)),
            spread(bytes, last),
        ]
    }

    /// A row of the next level: the mean of each 2×2 pixels.
    fn halve(&self, y: usize, half: &mut [[u8; 3]]) {
        for (x, half) in half.iter_mut().enumerate() {
            let [a, b, c, d] = self.four(2 * x as i32, 2 * y as i32);
            *half = gathered((a + b + c + d + 2 * EACH) >> 2);
        }
    }

    fn sample_row(&self, Walk { pixel, fraction, right, down }: Walk, y: i32, row: &mut [[u8; 3]]) {
        // A step can be far longer than a tiny picture. Its samples are then all alike, wherever they land.
        let start = |axis: usize| fraction[axis].wrapping_add(y.wrapping_mul(down[axis]));
        let (mut across, mut down) = (start(0), start(1));
        // Most of a large picture's tiles lie on whole pixels.
        let is_whole = (across | down | right[0] | right[1]).trailing_zeros() >= FRACTION_BITS;
        for sample in row {
            let (x, y) = (pixel[0] + (across >> FRACTION_BITS), pixel[1] + (down >> FRACTION_BITS));
            if is_whole {
                sample.copy_from_slice(&self.bytes[self.start_of(x, y)..][..3]);
            } else {
                let [a, b, c, d] = self.four(x, y);
                *sample = gathered(mixed(mixed(a, b, across), mixed(c, d, across), down));
            }
            (across, down) = (across.wrapping_add(right[0]), down.wrapping_add(right[1]));
        }
    }
}

/// A pixel's colours are worked on together, in 16 bits each of one word. This has a 1 for each.
const EACH: u64 = 1 | 1 << 16 | 1 << 32;

#[inline(always)]
fn spread(bytes: &[u8], start: usize) -> u64 {
    let pixel = &bytes[start..start + 3];
    u64::from(pixel[2]) << 32 | u64::from(pixel[1]) << 16 | u64::from(pixel[0])
}

#[inline(always)]
fn gathered(word: u64) -> [u8; 3] {
    [word as u8, (word >> 16) as u8, (word >> 32) as u8]
}

/// What lies between two pixels, at the fraction of a fixed-point position.
#[inline(always)]
fn mixed(a: u64, b: u64, position: i32) -> u64 {
    let share = (position >> (FRACTION_BITS - 8)) as u64 & 255;
    ((a * (256 - share) + b * share + 128 * EACH) >> 8) & (255 * EACH)
}

/// The image in 8-bit RGB or RGBA. Alpha is ignored, so a face that only alpha hides is still found.
pub fn as_rgb(image: &Image) -> Result<Cow<'_, Image>> {
    let (pixels, shift) = (image.width * image.height, if image.top() == 255 { 0 } else { 8 });
    if shift == 0 && image.channels >= 3 {
        return Ok(Cow::Borrowed(image));
    }
    let colours = (0..pixels).flat_map(|pixel| image.rgba(pixel).into_iter().take(3));
    let levels = memory::collect(3 * pixels, colours.map(|level| (level >> shift) as u8))?;
    Image::new(image.width, image.height, 3, levels).map(Cow::Owned)
}

/// The one copy in 8-bit RGB or RGBA that shows most. Text is often black or white on nothing, so what is
/// transparent lies on grey.
pub fn clearest(image: &Image) -> Result<Cow<'_, Image>> {
    if image.is_opaque() {
        return stretched(image)?.map_or_else(|| as_rgb(image), |it| Ok(Cow::Owned(it)));
    }
    let (pixels, top) = (image.width * image.height, f32::from(image.top()));
    let on_grey = |pixel| {
        let [colours @ .., alpha] = image.rgba(pixel).map(|level| f32::from(level) / top);
        colours.map(|it| (128.0 + 255.0 * (it - 0.5) * alpha) as u8)
    };
    let levels = memory::collect(3 * pixels, (0..pixels).flat_map(on_grey))?;
    Image::new(image.width, image.height, 3, levels).map(Cow::Owned)
}

/// An 8-bit copy at full contrast, if the image has 16 bits and uses under half of their range. Cameras
/// store 10 or 12 bits so, and the network would see only black. The copy is searched as well as the
/// image, since it loses whatever is small and far brighter or darker than the rest, as a face can be.
pub fn stretched(image: &Image) -> Result<Option<Image>> {
    let (Samples::U16(_), pixels) = (&image.samples, image.width * image.height) else {
        return Ok(None);
    };
    let colours = |pixel| image.rgba(pixel).into_iter().take(3);
    let mut counts = vec![0_usize; 1 << 16];
    (0..pixels).flat_map(colours).for_each(|level| counts[usize::from(level)] += 1);
    let beyond = 3 * pixels / OUTLIER_SHARE;
    let end = |counts: &mut dyn Iterator<Item = &usize>| {
        let mut sum = 0;
        counts
            .take_while(|&&count| {
                sum += count;
                sum <= beyond
            })
            .count()
    };
    let [low, high] =
        [end(&mut counts.iter()), 65_535 - end(&mut counts.iter().rev())].map(|it| it as f32);
    if high <= low || high - low >= 32_768.0 {
        return Ok(None);
    }
    let levels = (0..pixels)
        .flat_map(colours)
        .map(|it| ((f32::from(it) - low) / (high - low) * 255.0) as u8);
    Image::new(image.width, image.height, 3, memory::collect(3 * pixels, levels)?).map(Some)
}
