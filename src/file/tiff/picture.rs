//! Reads a page as a picture.

use super::colour::{self, Colour};
use super::compression::Codec;
use super::layout::Layout;
use super::series::Series;
use super::tags;
use crate::base::warning::WarningCode;
use crate::data::image::{Image, Samples};
use crate::data::origin::Coding;
use crate::file::fault::Fault;
use crate::file::heavy::inks::Inks;
use crate::file::ifd::tag;
use crate::file::notes::Notes;
use crate::file::profile::Profiles;
use crate::file::watch::Watch;
use crate::file::{geometry, samples};

/// Two pictures are compared by their means over so many rows of as many cells.
const GRID: usize = 16;

/// Reads one of a series' pages, upright. `place` is its number among the file's pages, and their count.
pub fn read(
    series: &Series,
    index: usize,
    notes: &mut Notes,
    profiles: &mut Profiles,
    watch: &Watch,
    place: [usize; 2],
) -> Result<Image, Fault> {
    let page = &series.pages[index];
    let layout = Layout::new(page)?;
    let (codec, colour) = (Codec::new(page, &layout)?, Colour::new(page, &layout)?);
    let about = Some(&series.about).filter(|_| index == 0);
    let (mut origin, orientation) = tags::origin_of(page, &layout, about, notes)?;
    let inks = if colour.is_cmyk() { Inks::new(page.bytes(tag::PROFILE), notes)? } else { None };
    let mut image = read_pixels(&layout, &codec, (&colour, inks), watch, place)?;
    if let Some(profile) = page.bytes(tag::PROFILE).filter(|_| !colour.is_cmyk()) {
        image.profile = profiles.vet(profile, samples::is_grey(&image), notes)?;
    }
    if colour.unused_samples() > 0 {
        let sentence = "Channels beyond the colour and its alpha were dropped.";
        notes.warn(WarningCode::ChannelsChanged.with(sentence));
    }
    if layout.bits < 8 || page.has(tag::PALETTE) {
        origin.coding = Coding::Indexed;
    }
    if !colour.is_palette() {
        origin.maxval = Some(layout.top_level());
        origin.tiff.lookup_table = colour::lookup_table(page, &layout);
    }
    Ok(geometry::upright(Image { origin, ..image }, orientation))
}

fn read_pixels(
    layout: &Layout,
    codec: &Codec,
    (colour, inks): (&Colour, Option<Inks>),
    watch: &Watch,
    place: [usize; 2],
) -> Result<Image, Fault> {
    let (width, height, channels) = (layout.width, layout.height, colour.channels());
    let mut image = samples::blank(width as u64, height as u64, channels, colour.is_deep())?;
    let (mut stored, mut pixels) = (Vec::new(), Vec::new());
    codec.visit_rows(watch, place, &mut |planes, first, columns| {
        // Of a page that is a volume, this is the first slice.
        if first >= width * height {
            return;
        }
        layout.unpack_row(planes, columns, &mut stored);
        colour.convert(&stored, &mut pixels);
        if let Some(inks) = &inks {
            let amounts = stored.chunks(layout.samples).flat_map(|pixel| &pixel[..4]).copied();
            let printed = inks.to_srgb(amounts, [layout.top_level(), image.top()]);
            let pairs = pixels.chunks_mut(channels).zip(printed.chunks(3));
            pairs.for_each(|(pixel, colour)| pixel[..3].copy_from_slice(colour));
        }
        let start = first * channels;
        match &mut image.samples {
            Samples::U8(samples) => {
                let pairs = samples[start..].iter_mut().zip(&pixels);
                pairs.for_each(|(sample, &level)| *sample = level as u8);
            }
            Samples::U16(samples) => samples[start..][..pixels.len()].copy_from_slice(&pixels),
        }
    })?;
    Ok(image)
}

/// Whether a picture shows the same as a larger one.
pub fn is_copy(small: &Image, large: &Image) -> bool {
    let scale = small.width as f64 / large.width as f64;
    let has_its_shape = (scale * large.height as f64 - small.height as f64).abs() <= 1.5;
    if scale > 0.9 || !has_its_shape || small.width.min(small.height) < GRID {
        return false;
    }
    let [small, large] = [small, large].map(means);
    let mean = large.iter().sum::<f32>() / large.len() as f32;
    let contrast: f32 = large.iter().map(|level| (level - mean).abs()).sum();
    small.iter().zip(large).map(|(a, b)| (a - b).abs()).sum::<f32>() < 0.2 * contrast
}

/// The mean brightness of each cell of the grid, from 0 to 1, on a sample of a large picture.
fn means(image: &Image) -> [f32; GRID * GRID] {
    let (mut sums, step) =
        ([[0.0; 2]; GRID * GRID], image.width.min(image.height).div_ceil(32 * GRID));
    for y in (0..image.height).step_by(step) {
        for x in (0..image.width).step_by(step) {
            let [sum, count] = &mut sums[y * GRID / image.height * GRID + x * GRID / image.width];
            *sum +=
                image.rgba(y * image.width + x)[..3].iter().copied().map(f32::from).sum::<f32>();
            *count += 3.0 * f32::from(image.top());
        }
    }
    sums.map(|[sum, count]| sum / count)
}
