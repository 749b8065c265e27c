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
    if colour.is_palette() {
        origin.no_data = None;
    } else {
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
    codec.visit_rows(0..height, watch, place, &mut |planes, first, columns| {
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
