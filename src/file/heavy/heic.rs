//! Reads HEIC through `heifer`, which also turns and crops the picture as the file asks.

use heifer::heifer_isobmff::boxes::{ColorInfo, Property};
use heifer::heifer_isobmff::{self as container, HeifFile};

use crate::base::error::Error;
use crate::base::limits;
use crate::data::image::Image;
use crate::data::origin::Coding;
use crate::file::fault::Fault;
use crate::file::notes::{self, Notes};
use crate::file::watch::Watch;
use crate::file::{jpeg, samples};

/// The quality at which a JPEG loses about as much as a phone's HEIC has.
const JPEG_QUALITY: u8 = 85;

impl From<heifer::Error> for Fault {
    fn from(error: heifer::Error) -> Self {
        use heifer::Error::{Container, Hevc, Unsupported};
        match error {
            Container(container::Error::UnexpectedEof) => Self::CutShort,
            // A browser may still be able to.
            Unsupported(_) | Hevc(heifer::heifer_hevc_dec::Error::Unimplemented(_)) => {
                Error::ForeignFormat("HEIC").into()
            }
            _ => Self::undecodable(),
        }
    }
}

impl From<container::Error> for Fault {
    fn from(error: container::Error) -> Self {
        heifer::Error::from(error).into()
    }
}

pub fn read(bytes: &[u8], notes: &mut Notes, watch: &Watch) -> Result<Image, Fault> {
    super::check_rare_readers()?;
    let file = HeifFile::parse(bytes)?;
    let picture = file.primary_id;
    // A photograph is a grid of tiles, which are all coded alike.
    let tile = file.referenced_items(picture, b"dimg").first().copied().unwrap_or(picture);
    let deep = file.hevc_config(tile)?.is_some_and(|config| config.bit_depth_luma > 8);
    if let Some((width, height)) = file.image_size(picture)? {
        samples::check_size(width.into(), height.into(), 4, deep)?;
        watch.announce((4 * u64::from(width) * u64::from(height)) << u8::from(deep));
    }

    let options = heifer::Options { max_pixels: limits::PIXELS, ..Default::default() };
    let (mut image, has_alpha) = if deep {
        let mut it = heifer::decode_with_options(bytes, &options)?;
        let top = it.max_value();
        it.data.iter_mut().for_each(|level| *level = samples::rescale(*level, top, u16::MAX));
        (Image::new(it.width as usize, it.height as usize, 4, it.data)?, it.has_alpha)
    } else {
        let it = heifer::decode_rgba8(bytes, &options)?;
        (Image::new(it.width as usize, it.height as usize, 4, it.data)?, it.has_alpha)
    };
    if !has_alpha {
        samples::drop_alpha(&mut image);
    }

    image.profile = file.icc_profile(picture)?.map(Into::into);
    let mut properties = file.item_properties(picture)?.chain(file.item_properties(tile)?);
    let code_points = properties.find_map(|property| match *property {
        Property::Color(ColorInfo::Nclx { primaries, transfer, .. }) => Some([primaries, transfer]),
        _ => None,
    });
    if let (None, Some(code_points)) = (&image.profile, code_points) {
        notes.origin.colour_chunks.extend(as_png_chunk(code_points));
    }
    notes.origin.coding = Coding::Jpeg(jpeg::standard_coding(JPEG_QUALITY));
    note_items(&file, has_alpha, notes);
    Ok(image)
}

/// The `cICP` chunk for these primaries and transfer curve of ITU-T H.273, unless they are sRGB's.
fn as_png_chunk([primaries, transfer]: [u16; 2]) -> Option<([u8; 4], Vec<u8>)> {
    // 2 is unspecified. Viewers show a photograph with a television's curve as if it had sRGB's, 13.
    let primaries = if primaries == 2 { 1 } else { u8::try_from(primaries).ok()? };
    let transfer = if [1, 2, 6].contains(&transfer) { 13 } else { u8::try_from(transfer).ok()? };
    ([primaries, transfer] != [1, 13]).then(|| (*b"cICP", vec![primaries, transfer, 0, 1]))
}

fn note_items(file: &HeifFile, has_alpha: bool, notes: &mut Notes) {
    let picture = file.primary_id;
    if let Ok(Some(block)) = file.exif(picture) {
        notes.exif(&block);
        // It only repeats the turn that the decoder has made.
        notes.orientation = None;
    }
    if let Ok(Some(packet)) = file.xmp(picture) {
        notes.xmp(&packet);
    }
    if !file.referencing_items(picture, b"thmb").is_empty() {
        notes.remove(notes::THUMBNAIL);
    }
    if file.referencing_items(picture, b"auxl").len() > usize::from(has_alpha) {
        notes.remove(notes::ATTACHMENTS);
    }
    // An HDR rendition is derived from the picture itself.
    let is_another =
        |&id: &_| id != picture && !file.referenced_items(id, b"dimg").contains(&picture);
    if file.top_level_image_ids().iter().any(is_another) {
        notes.several_pictures();
    }
}
