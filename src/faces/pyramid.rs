//! The picture at each size that is searched.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::memory;
use crate::base::progress::Progress;
use crate::data::image::{Image, Samples};

/// A picture of up to this many pixels is also searched at twice its size, which finds more of the
/// smallest faces.
const MOST_DOUBLED_PIXELS: usize = 1_400_000;
/// Halving ends at this longer side. The network then finds a face that fills the frame.
const LAST_SIDE: usize = 160;

pub struct Level<'a> {
    pub image: Cow<'a, Image>,
    /// The picture's pixels along one of this level's.
    pub step: f64,
}

/// From the largest to the smallest.
pub async fn levels<'a>(image: &'a Image, progress: Progress<'_>) -> Result<Vec<Level<'a>>> {
    let mut levels = Vec::new();
    if image.width * image.height <= MOST_DOUBLED_PIXELS {
        levels.push(Level { image: Cow::Owned(doubled(image)?), step: 0.5 });
    }
    let mut level = Level { image: Cow::Borrowed(image), step: 1.0 };
    while level.image.width.max(level.image.height) > LAST_SIDE {
        let image = Cow::Owned(halved(&level.image, progress).await?);
        let next = Level { image, step: 2.0 * level.step };
        levels.push(std::mem::replace(&mut level, next));
    }
    levels.push(level);
    Ok(levels)
}

/// Appends a box of any image as 8-bit RGB. Alpha is ignored, so a face that only alpha hides is
/// still found.
pub fn append_rgb(image: &Image, block: Block, rgb: &mut Vec<[u8; 3]>) {
    let shift = if image.top() == 255 { 0 } else { 8 };
    for y in block.range(1) {
        let pixels = y * image.width + block.start[2]..y * image.width + block.end(2);
        match (&image.samples, image.channels) {
            (Samples::U8(all), 3) => rgb.extend_from_slice(&all.as_chunks().0[pixels]),
            (Samples::U8(all), 4) => {
                rgb.extend(all.as_chunks().0[pixels].iter().map(|&[r, g, b, _]| [r, g, b]))
            }
            _ => rgb.extend(pixels.map(|pixel| {
                let [r, g, b, _] = image.rgba(pixel).map(|level| (level >> shift) as u8);
                [r, g, b]
            })),
        }
    }
}

/// The mean of each 2×2 pixels. An odd side repeats its last pixel.
async fn halved(image: &Image, progress: Progress<'_>) -> Result<Image> {
    let [width, height] = [image.width, image.height].map(|side| side.div_ceil(2));
    let mut half = memory::zeroed::<u8>(3 * width * height)?;
    let (meter, mut rows, mut sums) = (progress.silent_meter(), Vec::new(), Vec::new());
    for (y, half) in half.chunks_mut(3 * width).enumerate() {
        rows.clear();
        append_rgb(image, Block::of(2 * y..image.height.min(2 * y + 2), 0..image.width), &mut rows);
        let (upper, lower) = (&rows[..image.width], &rows[rows.len() - image.width..]);
        let pairs = upper.as_flattened().iter().zip(lower.as_flattened());
        sums.clear();
        sums.extend(pairs.map(|(&upper, &lower)| u16::from(upper) + u16::from(lower)));
        sums.extend_from_within(sums.len() - 3..);
        for (half, sums) in half.as_chunks_mut::<3>().0.iter_mut().zip(sums.as_chunks::<6>().0) {
            *half = [0, 1, 2].map(|colour| ((sums[colour] + sums[colour + 3] + 2) / 4) as u8);
        }
        meter.spend(16.0 * width as f64).await?;
    }
    Image::new(width, height, 3, half)
}

/// By bilinear interpolation.
fn doubled(image: &Image) -> Result<Image> {
    let (width, height, mut rgb) = (image.width, image.height, Vec::new());
    append_rgb(image, Block::of(0..height, 0..width), &mut rgb);
    // The nearest and the second nearest pixel along an axis.
    let nearest = |at: usize, length: usize| [at / 2, (at / 2 + at % 2 * 2).clamp(1, length) - 1];
    let mut double = memory::zeroed::<u8>(12 * width * height)?;
    for (y, row) in double.chunks_mut(6 * width).enumerate() {
        let [near, far] = nearest(y, height).map(|y| &rgb[y * width..][..width]);
        for (x, pixel) in row.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let [first, second] = nearest(x, width);
            *pixel = [0, 1, 2].map(|colour| {
                let down = |x: usize| 3 * u16::from(near[x][colour]) + u16::from(far[x][colour]);
                ((3 * down(first) + down(second) + 8) / 16) as u8
            });
        }
    }
    Image::new(2 * width, 2 * height, 3, double)
}
