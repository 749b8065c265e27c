//! What a page's tags say beside its numbers: what is kept, and what is removed.

use std::sync::Arc;

use super::description;
use super::layout::Layout;
use crate::data::origin::{Calibration, Origin, Resolution};
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::notes::{self, Notes};

/// Notes what is removed, and gives what is kept, and the EXIF orientation.
pub fn origin_of(
    page: &Directory,
    layout: &Layout,
    about: Option<&Calibration>,
    notes: &mut Notes,
) -> Result<(Origin, Option<u64>), Fault> {
    page.check_present(&[tag::PALETTE, tag::PROFILE, tag::GDAL_NO_DATA, tag::GDAL_METADATA])?;
    notes.tags(page);
    let named = [tag::EXIF, tag::GPS, tag::IPTC, tag::PHOTOSHOP, tag::PROFILE, tag::GDAL_NO_DATA];
    let is_unnamed = |tag| {
        !named.contains(&tag)
            && !tag::GEOTIFF.contains(&tag)
            && ![tag::DEPTH, tag::TILE_DEPTH].contains(&tag)
    };
    if page
        .tags()
        .any(|tag| tag::NAMES.contains(&tag) || tag >= tag::FIRST_PRIVATE && is_unnamed(tag))
    {
        notes.remove(notes::OTHER);
    }

    let mut origin = std::mem::take(&mut notes.origin);
    if origin.resolution.is_none() {
        // Square pixels in no unit that TIFF knows are in the description's, or one that the user knows.
        let density =
            page.reals(tag::X_RESOLUTION).next().filter(|&it| it.is_normal() && it != 1.0);
        origin.resolution = density.map(|it| Resolution { density: [it; 2], is_per_inch: false });
    }
    origin.no_data = no_data(page);
    let (tiff, number) = (&mut origin.tiff, layout.stored_number());
    tiff.is_uncompressed = page.number(tag::COMPRESSION).unwrap_or(1) == 1;
    tiff.is_metric = page.number(tag::RESOLUTION_UNIT) == Some(3);
    tiff.is_white_at_zero = page.number(tag::PHOTOMETRIC) == Some(0);
    tiff.is_planar = layout.planes > 1;
    tiff.integers = (number.kind != b'f').then_some((number.kind == b'i', layout.bits));
    tiff.top_level = page.number(tag::MAX_SAMPLE_VALUE).and_then(|it| it.try_into().ok());
    tiff.band_items = band_items(page, layout.samples).unwrap_or_default();
    tiff.calibration = about.cloned().map(Arc::new);
    Ok((origin, notes.orientation.take()))
}

/// The number with which GDAL marks cells that have no data.
pub fn no_data(page: &Directory) -> Option<f64> {
    let text = str::from_utf8(page.bytes(tag::GDAL_NO_DATA)?).ok()?;
    text.trim_end_matches('\0').trim().replace(',', ".").parse().ok()
}

fn band_items(page: &Directory, bands: usize) -> Option<Vec<(String, usize, String)>> {
    let text = str::from_utf8(page.bytes(tag::GDAL_METADATA)?).ok()?;
    let document = roxmltree::Document::parse(text.trim_end_matches('\0')).ok()?;
    let item = |node: roxmltree::Node| {
        let role =
            node.attribute("role").filter(|it| ["scale", "offset", "unittype"].contains(it))?;
        let value = node.text().filter(|it| it.is_ascii() && description::is_plain(it))?;
        Some((role.into(), node.attribute("sample")?.parse().ok()?, value.into()))
    };
    Some(document.descendants().filter_map(item).take(3 * bands).collect())
}
