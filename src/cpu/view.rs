//! Draws a view on the CPU. For images, the arithmetic must match `shaders/view.wgsl`.

use super::curve::Curve;
use crate::data::array::Array;
use crate::data::axes;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::data::slabs::Slabs;
use crate::file::ToSrgb;
use crate::spec::view::View;

const NOT_A_NUMBER: [u8; 4] = [255, 0, 255, 255];

/// The content as one slab of the planes that can be drawn.
pub fn planes_of(content: &Content) -> Slabs {
    let names = content.as_array().map_or("YX".into(), Array::axes);
    let mut plane = axes::plane(&names);
    // A line is a plane of one row.
    let shape = if names.len() == 1 { content.dims()[1..].into() } else { content.shape() };
    if plane.len() == 1 {
        plane = vec![0, 1];
    }
    Slabs::new(&shape, &plane)
}

/// The view as 8-bit RGBA, not premultiplied. An array's view must have its range set.
pub fn draw(
    original: &Content,
    result: &Content,
    profile: Option<&ToSrgb>,
    view: &View,
) -> Vec<u8> {
    let planes = planes_of(original);
    let [_, height, width] = planes.dims;
    let [corner, below, beside] = [0, width * usize::from(height > 1), usize::from(width > 1)]
        .map(|it| planes.index_of(view.slice * height * width + it));
    let [down, across] = [below - corner, beside - corner];
    let (rows, columns) =
        (samples(view, view.y, view.height, height), samples(view, view.x, view.width, width));
    let srgb = Curve::new(255, true);
    let [black, white] = view.range.unwrap_or_default();
    let stretch = view.stretch(original.as_image().map_or(1, Image::top));
    let mut bitmap = vec![[0; 4]; view.width * view.height];
    for (line, ys) in bitmap.chunks_mut(view.width).zip(&rows).filter(|(_, ys)| !ys.is_empty()) {
        for (x, (pixel, xs)) in
            line.iter_mut().zip(&columns).enumerate().filter(|(_, (_, xs))| !xs.is_empty())
        {
            let cells =
                ys.iter().flat_map(|y| xs.iter().map(move |x| corner + y * down + x * across));
            let count = (ys.len() * xs.len()) as f64;
            *pixel = match if x < view.split as usize { original } else { result } {
                Content::Image(image) => {
                    let mean = mean_pixel(image, cells, count as f32, stretch);
                    profile.map_or(mean, |profile| converted(mean, profile, &srgb))
                }
                Content::Array(array) => {
                    match cells.map(|cell| array.values.get(cell)).sum::<f64>() / count {
                        mean if mean.is_nan() => NOT_A_NUMBER,
                        mean => {
                            let level = ((mean - black) / (white - black) * 255.0 + 0.5) as u8;
                            [level, level, level, 255]
                        }
                    }
                }
            };
        }
    }
    bitmap.into_flattened()
}

/// For each bitmap pixel along an axis, the picture's cells that it samples: none if it is outside.
fn samples(view: &View, origin: f64, pixels: usize, length: usize) -> Vec<Vec<usize>> {
    let (stride, count) = (view.stride(), view.samples());
    let at = |pixel: usize, share: f64| origin + (pixel as f64 + share) * stride;
    let cells = |pixel: usize| {
        let is_inside = (0.0..length as f64).contains(&at(pixel, 0.5));
        let cell = |sample: usize| {
            (at(pixel, (sample as f64 + 0.5) / count as f64) as usize).min(length - 1)
        };
        (0..if is_inside { count } else { 0 }).map(cell).collect()
    };
    (0..pixels).map(cells).collect()
}

fn mean_pixel(
    image: &Image,
    cells: impl Iterator<Item = usize>,
    count: f32,
    [black, factor]: [f32; 2],
) -> [u8; 4] {
    let mut sum = [0.0; 4];
    cells.for_each(|cell| {
        let [red, green, blue, alpha] = image.rgba(cell).map(f32::from);
        for (sum, level) in sum.iter_mut().zip([red, green, blue, 1.0]) {
            *sum += level * alpha;
        }
    });
    let [red, green, blue, alpha] = sum;
    let top = f32::from(image.top());
    let [red, green, blue] = [red, green, blue].map(|sum| (sum / alpha / top - black) * factor);
    [red, green, blue, alpha / count / top].map(|share| (share * 255.0 + 0.5) as u8)
}

fn converted(pixel: [u8; 4], profile: &ToSrgb, srgb: &Curve) -> [u8; 4] {
    let light: [f32; 3] =
        std::array::from_fn(|channel| profile.curves[256 * channel + usize::from(pixel[channel])]);
    let mix =
        |row: [f32; 3]| row.iter().zip(light).map(|(share, light)| share * light).sum::<f32>();
    let [red, green, blue] = profile.matrix.map(|row| srgb.level(mix(row).into()) as u8);
    [red, green, blue, pixel[3]]
}
