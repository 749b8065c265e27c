//! The picture at each size that is searched.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::memory;
use crate::base::progress::Progress;
use crate::data::image::{Image, Samples};
use crate::file::resized_rgb;

/// A small picture is first enlarged, which finds more of the smallest faces.
const ENLARGEMENT: f64 = 1.6;
/// Halving ends at this longer side. The network then finds a face that fills the frame.
const LAST_SIDE: usize = 160;

/// One level in this many may lie beyond each end of a deep picture's range, as hot pixels and a
/// burnt-in caption do.
const OUTLIER_SHARE: usize = 50;

/// How hard a search tries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Thorough,
    /// For the frames of a video, which are many and make up for each other's misses.
    Brisk,
}

impl Effort {
    /// The most pixels of a picture that is enlarged, and of a first level that is turned as a whole.
    fn limits(self) -> [usize; 2] {
        match self {
            Self::Thorough => [1_400_000, 3_200_000],
            Self::Brisk => [120_000, 0],
        }
    }
}

pub struct Level<'a> {
    pub image: Cow<'a, Image>,
    /// The picture's pixels along one of this level's.
    pub step: f64,
    /// The network knows only upright faces, so tiles are also turned, which makes four times the
    /// work. The first level, with three quarters of the pixels, may be spared that.
    pub is_turned: bool,
}

/// The levels, from the largest to the smallest.
pub async fn levels<'a>(
    image: &'a Image,
    effort: Effort,
    progress: Progress<'_>,
) -> Result<Vec<Level<'a>>> {
    let [most_enlarged, most_turned] = effort.limits();
    let (image, step) = match image.width * image.height <= most_enlarged {
        true => (Cow::Owned(enlarged(image)?), 1.0 / ENLARGEMENT),
        false => (Cow::Borrowed(image), 1.0),
    };
    let is_turned = image.width * image.height <= most_turned;
    let (mut levels, mut level) = (Vec::new(), Level { image, step, is_turned });
    while level.image.width.max(level.image.height) > LAST_SIDE {
        let image = Cow::Owned(halved(&level.image, progress).await?);
        let next = Level { image, step: 2.0 * level.step, is_turned: true };
        levels.push(std::mem::replace(&mut level, next));
    }
    levels.push(level);
    Ok(levels)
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

fn enlarged(image: &Image) -> Result<Image> {
    let mut rgb = Vec::new();
    append_rgb(image, Block::of(0..image.height, 0..image.width), &mut rgb);
    let size = [image.width, image.height];
    let [width, height] = size.map(|side| (side as f64 * ENLARGEMENT).round() as usize);
    Image::new(width, height, 3, resized_rgb(rgb.as_flattened(), size, [width, height]))
}
