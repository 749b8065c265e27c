//! Converts between RGB and the planes that pass through the pipes: 8-bit Y, Cb and Cr in limited range,
//! with one chroma sample for 2×2 pixels. Planes are half as large as RGB, and ffmpeg's own quick
//! conversion would darken every frame by a level or two.

use crate::base::error::Result;
use crate::base::simd::vectorized;
use crate::data::image::Image;

/// The shares of red and of blue in luma.
pub type Matrix = [f32; 2];
pub const BT709: Matrix = [0.2126, 0.0722];

/// The levels of luma and of chroma for each of RGB.
const LUMA_SCALE: f32 = 219.0 / 255.0;
const CHROMA_SCALE: f32 = 224.0 / 255.0;
/// Sums are in fixed point, with this many bits after it.
const BITS: u32 = 14;
const HALF: i32 = 1 << (BITS - 1);

fn fixed(factor: f32) -> i32 {
    (factor * (1 << BITS) as f32).round() as i32
}

/// The bytes of a frame's three planes.
pub fn frame_bytes([width, height]: [usize; 2]) -> usize {
    width * height + 2 * width.div_ceil(2) * height.div_ceil(2)
}

pub fn to_image(planes: &[u8], [width, height]: [usize; 2], [red, blue]: Matrix) -> Result<Image> {
    let (luma, chroma) = planes.split_at(width * height);
    let ((cb, cr), half_width) = (chroma.split_at(chroma.len() / 2), width.div_ceil(2));
    let [to_red, to_blue] = [red, blue].map(|share| 2.0 * (1.0 - share) / CHROMA_SCALE);
    let to_green = [blue * to_blue, red * to_red].map(|it| -it / (1.0 - red - blue));
    let factors = [[0.0, to_red], to_green, [to_blue, 0.0]].map(|pair| pair.map(fixed));
    let gain = fixed(1.0 / LUMA_SCALE);
    let mut rgb = vec![0; 3 * width * height];
    // What a row of chroma adds to each pixel's red, green and blue.
    let mut offsets = [(); 3].map(|()| vec![[0; 2]; half_width]);
    vectorized(
        #[inline(always)]
        || {
            for (y, (row, luma)) in rgb.chunks_mut(3 * width).zip(luma.chunks(width)).enumerate() {
                let at = y / 2 * half_width;
                for (offsets, [of_cb, of_cr]) in
                    offsets.iter_mut().zip(factors).filter(|_| y % 2 == 0)
                {
                    for ((pair, &cb), &cr) in offsets.iter_mut().zip(&cb[at..]).zip(&cr[at..]) {
                        let sum = of_cb * (i32::from(cb) - 128) + of_cr * (i32::from(cr) - 128);
                        *pair = [sum + HALF - 16 * gain; 2];
                    }
                }
                let [red, green, blue] = offsets.each_ref().map(|it| &it.as_flattened()[..width]);
                let (row, luma) = (&mut row.as_chunks_mut().0[..width], &luma[..width]);
                for x in 0..width {
                    let level = |offset: i32| {
                        ((gain * i32::from(luma[x]) + offset) >> BITS).clamp(0, 255) as u8
                    };
                    row[x] = [level(red[x]), level(green[x]), level(blue[x])];
                }
            }
        },
    );
    Image::new(width, height, 3, rgb)
}

/// The planes in BT.709 of an 8-bit RGB image.
pub fn to_planes(image: &Image) -> Vec<u8> {
    let ([red, blue], &Image { width, height, .. }) = (BT709, image);
    let shares = [red, 1.0 - red - blue, blue];
    let to_luma = shares.map(|it| fixed(it * LUMA_SCALE));
    let to_chroma = [2, 0].map(|own: usize| {
        let difference = |channel| f32::from(channel == own) - shares[channel];
        [0, 1, 2]
            .map(|channel| fixed(difference(channel) / (2.0 * (1.0 - shares[own])) * CHROMA_SCALE))
    });
    let (mut planes, half_width) = (vec![0; frame_bytes([width, height])], width.div_ceil(2));
    let (luma, chroma) = planes.split_at_mut(width * height);
    let (cb, cr) = chroma.split_at_mut(chroma.len() / 2);
    let pixels: &[[u8; 3]] = image.bytes().as_chunks().0;
    // Red, green and blue, each summed over two rows.
    let mut sums = [(); 3].map(|()| vec![[0; 2]; half_width]);
    vectorized(
        #[inline(always)]
        || {
            for (y, (row, luma)) in pixels.chunks(width).zip(luma.chunks_mut(width)).enumerate() {
                // An odd side repeats its last pixel.
                let (kept, times) = (y as i32 % 2, 1 + i32::from(y % 2 == 0 && y + 1 == height));
                let [red, green, blue] = sums.each_mut().map(|it| it.as_flattened_mut());
                let (row, luma) = (&row[..width], &mut luma[..width]);
                let (red, green, blue) =
                    (&mut red[..width], &mut green[..width], &mut blue[..width]);
                for x in 0..width {
                    let [r, g, b] =
                        [i32::from(row[x][0]), i32::from(row[x][1]), i32::from(row[x][2])];
                    luma[x] = (16
                        + ((to_luma[0] * r + to_luma[1] * g + to_luma[2] * b + HALF) >> BITS))
                        as u8;
                    red[x] = kept * red[x] + times * r;
                    green[x] = kept * green[x] + times * g;
                    blue[x] = kept * blue[x] + times * b;
                }
                if y % 2 == 0 && y + 1 < height {
                    continue;
                }
                for sums in sums.iter_mut().filter(|_| width % 2 == 1) {
                    sums[half_width - 1][1] = sums[half_width - 1][0];
                }
                let [red, green, blue] = sums.each_ref().map(|it| &it[..half_width]);
                for (plane, [of_red, of_green, of_blue]) in
                    [&mut *cb, &mut *cr].into_iter().zip(to_chroma)
                {
                    let row = &mut plane[y / 2 * half_width..][..half_width];
                    for x in 0..half_width {
                        let both = |[left, right]: [i32; 2]| left + right;
                        let sum = of_red * both(red[x])
                            + of_green * both(green[x])
                            + of_blue * both(blue[x]);
                        row[x] = (128 + ((sum + 4 * HALF) >> (BITS + 2))) as u8;
                    }
                }
            }
        },
    );
    planes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_have_the_standards_levels_at_every_size() {
        for (rgb, bt709, bt601) in [
            ([255_u8, 255, 255], [235, 128, 128], [235, 128, 128]),
            ([0, 0, 0], [16, 128, 128], [16, 128, 128]),
            ([255, 0, 0], [63, 102, 240], [81, 90, 240]),
            ([0, 255, 0], [173, 42, 26], [145, 54, 34]),
            ([0, 0, 255], [32, 240, 118], [41, 240, 110]),
        ] {
            for size @ [width, height] in [[1, 1], [2, 3], [35, 2], [66, 5]] {
                let chroma = (frame_bytes(size) - width * height) / 2;
                let planes = |[y, cb, cr]: [u8; 3]| {
                    [vec![y; width * height], vec![cb; chroma], vec![cr; chroma]].concat()
                };
                let image = Image::new(width, height, 3, rgb.repeat(width * height)).unwrap();
                assert_eq!(to_planes(&image), planes(bt709));
                for (levels, matrix) in [(bt709, BT709), (bt601, [0.299, 0.114])] {
                    let back = to_image(&planes(levels), size, matrix).unwrap();
                    assert!(
                        back.bytes().iter().zip(image.bytes()).all(|(a, b)| a.abs_diff(*b) <= 1)
                    );
                }
            }
        }
    }

    #[test]
    fn unfiltered_planes_come_back_as_they_were() {
        let size = [37, 5];
        let planes = Vec::from_iter((0..frame_bytes(size)).map(|at| (100 + at * 37 % 56) as u8));
        assert_eq!(to_planes(&to_image(&planes, size, BT709).unwrap()), planes);
    }
}
