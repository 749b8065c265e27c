//! The person in front, by MediaPipe's selfie segmentation.
//!
//! The network sees the picture at 256×256, so its edge is coarse. A fast guided filter (He and Sun, 2015)
//! moves that edge to the picture's own: in each small window it fits the chance as a linear function of
//! the colour, and then applies those functions to a far finer copy of the picture.

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::network::{Network, Runner, chance_at};
use super::tile::Tile;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::mask::{Bitmap, Outline};
use crate::spec::shape::{Shape, Stroke};

const SIDE: usize = 256;
/// The windows' radius, as a share of the picture's longer side.
const RADIUS: f64 = 1.0 / 80.0;
/// Colours that vary by less than the root of this, from 0 to 1, count as noise and not as an edge.
const NOISE: f32 = 4e-4;
/// The fitted chances that become covers of 0 and of 1.
const RAMP: [f32; 2] = [0.3, 0.7];

/// The most cells along the longer side: of the mask, and of the grid on which the functions are fitted.
#[derive(Clone, Copy)]
pub struct Detail([usize; 2]);

impl Detail {
    pub const STILL: Self = Self([2048, 320]);
    pub const MOVING: Self = Self([640, 128]);
}

/// A mask that is 255 on the person, and is to be stretched over the picture.
pub async fn find_person(
    runner: &dyn Runner,
    network: &Network,
    Detail(sides): Detail,
    progress: Progress<'_>,
) -> Result<Shape> {
    let picture = runner.size();
    let longer = picture[0].max(picture[1]);
    let [size, grid] =
        sides.map(|most| picture.map(|side| (side * most.min(longer)).div_ceil(longer)));
    let whole = |size: [usize; 2]| {
        let [across, down] = [0, 1].map(|axis| picture[axis] as f64 / size[axis] as f64);
        Tile::new(picture.map(|side| side as f64 / 2.0), across, 0.0, size).stretched(down / across)
    };
    let outputs = runner.run(network, &[whole([SIDE; 2])], Some(whole(size)), progress).await?;
    let chance = |x, y| f32::from(chance_at(&outputs.words, SIDE, x, y)) / 255.0;
    Ok(Shape::Mask {
        data: refined(&chance, &outputs.glimpse, size, grid),
        width: size[0],
        height: size[1],
    })
}

/// Whether a mask holds too little to be a person.
pub fn is_nobody(person: &Shape) -> bool {
    let Shape::Mask { data, .. } = person else { return false };
    data.iter().filter(|&&cover| cover > 127).count() <= data.len() / 1000
}

/// Takes strokes out of a mask that is stretched over a picture of this width and height.
pub fn erase(person: &mut Shape, strokes: &[Stroke], picture: [usize; 2]) {
    let Shape::Mask { data, width, height } = person else { return };
    let (size, texel) = (
        [*width, *height],
        [picture[0] as f64 / *width as f64, picture[1] as f64 / *height as f64],
    );
    for Stroke { points, width } in strokes {
        for (at, &to) in points.iter().enumerate() {
            let from = points[at.saturating_sub(1)];
            let outline = Outline::stroke(from, to, *width, texel[0]);
            let [columns, rows] = [0, 1].map(|axis| {
                let [low, high] =
                    [from[axis].min(to[axis]) - width, from[axis].max(to[axis]) + width];
                (low / texel[axis] - 1.0) as usize
                    ..((high / texel[axis] + 2.0) as usize).min(size[axis])
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let left =
                    1.0 - outline.cover([(x as f64 + 0.5) * texel[0], (y as f64 + 0.5) * texel[1]]);
                data[y * size[0] + x] = data[y * size[0] + x].min((255.0 * left) as u8);
            }
        }
    }
}

/// `chance` takes a column and a row of the network's output, and `guide` is the picture at the mask's `size`.
fn refined(
    chance: &dyn Fn(usize, usize) -> f32,
    guide: &[[u8; 3]],
    size: [usize; 2],
    grid: [usize; 2],
) -> Vec<u8> {
    let radius = (RADIUS * grid[0].max(grid[1]) as f64).ceil() as usize;
    let nearest = |at: usize, axis: usize, length: usize| (2 * at + 1) * length / (2 * grid[axis]);
    let mut moments = Vec::with_capacity(grid[0] * grid[1]);
    for y in 0..grid[1] {
        let (row, chance_row) = (&guide[nearest(y, 1, size[1]) * size[0]..], nearest(y, 1, SIDE));
        moments.extend((0..grid[0]).map(|x| {
            let [r, g, b] = row[nearest(x, 0, size[0])].map(|level| f32::from(level) / 255.0);
            let p = chance(nearest(x, 0, SIDE), chance_row);
            let (own, colour) =
                (f32x4::from_array([r, g, b, p]), f32x4::from_array([r, g, b, 0.0]));
            [own, own * p, colour * r, f32x4::from_array([g * g, g * b, b * b, 0.0])]
        }));
    }
    box_mean(moments.as_flattened_mut(), grid, radius);
    let mut functions =
        Vec::from_iter(moments.iter().map(|&it| f32x4::from_array(fitted(cast(it)))));
    box_mean(&mut functions, grid, radius);
    applied(&functions, grid, guide, size)
}

/// Each pixel's cover, by functions that are stretched bilinearly as a mask is. It takes four pixels at a time.
fn applied(functions: &[f32x4], grid: [usize; 2], guide: &[[u8; 3]], size: [usize; 2]) -> Vec<u8> {
    let stretch = Bitmap { data: Vec::new(), size: grid, picture: size };
    let place = |axis: usize, at: usize| {
        let (cell, share) = stretch.position(axis, at.min(size[axis] - 1));
        (cell, (cell + 1).min(grid[axis] - 1), share as f32)
    };
    let lerp = |a: f32x4, b: f32x4, share: f32| a + (b - a) * share;
    let columns = Vec::from_iter((0..size[0].next_multiple_of(4)).map(|x| place(0, x)));
    // A row of the grid at the mask's width, with a vector for each factor.
    let widened = |y: usize| {
        let row = &functions[y * grid[0]..];
        let own = |(left, right, share): (usize, usize, f32)| lerp(row[left], row[right], share);
        let four = |it: &[_]| f32x4::transpose([own(it[0]), own(it[1]), own(it[2]), own(it[3])]);
        Vec::from_iter(columns.chunks(4).map(four))
    };
    let (mut mask, mut between, mut lines) = (vec![0; guide.len() + 3], None, Default::default());
    let mut pixels = vec![[0; 3]; columns.len()];
    for (y, row) in guide.chunks(size[0]).enumerate() {
        let (upper, lower, share) = place(1, y);
        if between.replace(upper) != Some(upper) {
            lines = (widened(upper), widened(lower));
        }
        pixels[..size[0]].copy_from_slice(row);
        // What spills over a row's end is overwritten by the next row.
        let covers = mask[y * size[0]..].as_chunks_mut::<4>().0.iter_mut();
        for (((covers, four), a), b) in
            covers.zip(pixels.as_chunks::<4>().0).zip(&lines.0).zip(&lines.1)
        {
            let mut sum = f32x4::ZERO;
            for at in 0..3 {
                let levels = [
                    four[0][at].into(),
                    four[1][at].into(),
                    four[2][at].into(),
                    four[3][at].into(),
                ];
                sum += lerp(a[at], b[at], share) * i32x4::from_array(levels).round_float();
            }
            let chance = sum * (1.0 / 255.0) + lerp(a[3], b[3], share);
            let share = ((chance - RAMP[0]) * (1.0 / (RAMP[1] - RAMP[0])))
                .fast_max(f32x4::ZERO)
                .fast_min(f32x4::ONE);
            let [a, b, c, d] =
                (255.0 * share * share * (3.0 - 2.0 * share)).fast_round_int().to_array();
            *covers = [a as u8, b as u8, c as u8, d as u8];
        }
    }
    mask.truncate(guide.len());
    mask
}

/// The factors of red, green and blue, and the term, that fit a window's chances best by least squares.
fn fitted([r, g, b, p, rp, gp, bp, _, rr, rg, rb, _, gg, gb, bb, _]: [f32; 16]) -> [f32; 4] {
    if !(0.02..0.98).contains(&p) {
        return [0.0, 0.0, 0.0, p];
    }
    let (rr, gg, bb) = (rr - r * r + NOISE, gg - g * g + NOISE, bb - b * b + NOISE);
    let (rg, rb, gb) = (rg - r * g, rb - r * b, gb - g * b);
    let adjugate = [
        [gg * bb - gb * gb, gb * rb - rg * bb, rg * gb - gg * rb],
        [gb * rb - rg * bb, rr * bb - rb * rb, rg * rb - rr * gb],
        [rg * gb - gg * rb, rg * rb - rr * gb, rr * gg - rg * rg],
    ];
    let determinant = rr * adjugate[0][0] + rg * adjugate[0][1] + rb * adjugate[0][2];
    let [by_r, by_g, by_b] = adjugate.map(|it| {
        (it[0] * (rp - r * p) + it[1] * (gp - g * p) + it[2] * (bp - b * p)) / determinant
    });
    [by_r, by_g, by_b, p - by_r * r - by_g * g - by_b * b]
}

/// Replaces each cell's numbers by their means over a square. Past the grid, its edge is repeated.
fn box_mean(values: &mut [f32x4], [width, height]: [usize; 2], radius: usize) {
    let (pitch, share) = (values.len() / height, 1.0 / (2 * radius + 1).pow(2) as f32);
    let (cell, source) = (pitch / width, values.to_vec());
    let add = |sums: &mut [f32x4], terms: &[f32x4]| {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += *term)
    };
    let mut column_sums = vec![f32x4::ZERO; pitch + 2 * radius * cell];
    for (y, row) in values.chunks_mut(pitch).enumerate() {
        column_sums.fill(f32x4::ZERO);
        for near in y..=y + 2 * radius {
            let near = near.saturating_sub(radius).min(height - 1);
            add(&mut column_sums[radius * cell..], &source[near * pitch..][..pitch]);
        }
        for spare in 0..radius {
            column_sums.copy_within(radius * cell..(radius + 1) * cell, spare * cell);
            let last = (radius + width - 1) * cell;
            column_sums.copy_within(last..last + cell, last + (spare + 1) * cell);
        }
        row.fill(f32x4::ZERO);
        (0..=2 * radius).for_each(|near| add(row, &column_sums[near * cell..]));
        row.iter_mut().for_each(|sum| *sum *= f32x4::splat(share));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarse_edge_moves_to_the_pictures_own() {
        // The picture's edge is at 500 of 1000. The network's is soft, and 4 pixels off.
        let guide = Vec::from_iter(
            (0..1000 * 20).map(|at| if at % 1000 < 500 { [200, 60, 40] } else { [60, 90, 160] }),
        );
        let chance = |x: usize, _| (0.5 + (128.5 - x as f32) / 4.0).clamp(0.0, 1.0);
        let mask = refined(&chance, &guide, [1000, 20], [320, 7]);
        for row in mask.chunks(1000) {
            assert!(row[..500].iter().all(|&it| it > 250), "{:?}", &row[490..510]);
            assert!(row[500..].iter().all(|&it| it < 8), "{:?}", &row[490..510]);
        }
    }
}
